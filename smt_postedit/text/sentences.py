"""The one segmenter, for training and correcting alike, since users' lines and cues are not sentences."""

from itertools import pairwise

import regex

MAX_SENTENCE_LENGTH = 2000  # characters; longer stretches are cut at a space

_ABBREVIATION = r"(?<![\w'’])(?i:\p{L}|mrs?|ms|drs?|st|prof|vs)\."
_AFTER = r"""["'”’»)\]]*+[ \t\u00a0]++"""
_END = regex.compile(
    rf"[.!?…।؟。！？\n\r](?:(?<=[。！？\n\r])|(?<!\.){_AFTER}|(?<!{_ABBREVIATION}){_AFTER}(?!\p{{Ll}}))"
)


def sentence_starts(text: str) -> list[int]:
    """Where each sentence begins: at 0, after a line end, and after a stop that is no abbreviation's."""
    starts = [0, *map(regex.Match.end, _END.finditer(text, concurrent=False))]
    long = [span for span in pairwise([*starts, len(text)]) if span[1] - span[0] > MAX_SENTENCE_LENGTH]
    for start, end in long:
        while end - start > MAX_SENTENCE_LENGTH:
            start = text.rfind(" ", start, start + MAX_SENTENCE_LENGTH) + 1 or start + MAX_SENTENCE_LENGTH
            starts.append(start)
    return sorted(starts) if long else starts


def split_sentences(text: str) -> list[tuple[int, int]]:
    """Spans that cover the whole text, each with the spaces that follow it."""
    starts = sentence_starts(text)
    return [(start, end) for start, end in zip(starts, [*starts[1:], len(text)], strict=True) if end > start]
