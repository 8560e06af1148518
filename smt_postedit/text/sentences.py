"""The one segmenter, for training and correcting alike, since users' lines and cues are not sentences."""

import re

MAX_SENTENCE_LENGTH = 2000  # characters; longer stretches are cut at a space

_END = re.compile(r"""[.!?…।؟]["'”’»)\]]*[ \t\u00a0]+|[。！？\n\r]""")
_ABBREVIATION = re.compile(r"(?:^|[^\w'’])(?:[^\W\d]|mrs?|ms|drs?|st|prof|vs)$", re.IGNORECASE)


def sentence_starts(text: str) -> list[int]:
    """Where each sentence begins: at 0, after a line end, and after a stop that is no abbreviation's."""
    starts = [0]
    for match in _END.finditer(text):
        stop, start = match.span()
        if text[stop] == "." and (
            text[start : start + 1].islower() or _ABBREVIATION.search(text[max(0, stop - 6) : stop])
        ):
            continue
        if start - starts[-1] > MAX_SENTENCE_LENGTH:
            _cut_until(text, starts, start)
        starts.append(start)
    _cut_until(text, starts, len(text))
    return starts


def _cut_until(text: str, starts: list[int], end: int) -> None:
    while end - starts[-1] > MAX_SENTENCE_LENGTH:
        limit = starts[-1] + MAX_SENTENCE_LENGTH
        starts.append(text.rfind(" ", starts[-1], limit) + 1 or limit)


def split_sentences(text: str) -> list[tuple[int, int]]:
    """Spans that cover the whole text, each with the spaces that follow it."""
    starts = sentence_starts(text)
    return [(start, end) for start, end in zip(starts, [*starts[1:], len(text)], strict=True) if end > start]
