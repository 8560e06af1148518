"""NIST's CTM: a line for each word, with its recording, channel, start, duration and perhaps a confidence."""

import re
from collections import Counter, defaultdict
from typing import NamedTuple

from smt_postedit.corpora.decoding import LINE_END
from smt_postedit.corpora.formats.layers import Layer, Slot
from smt_postedit.corpora.formats.text_layers import TextChanges
from smt_postedit.corpora.formats.times import Span, in_seconds, read_time, share_of, write_time
from smt_postedit.corpora.formats.tracks import Changes, Track, TrackedTranscript, WordLayer
from smt_postedit.corpora.formats.word_layers import NewWord, is_mark, lowest_confidence
from smt_postedit.corpora.json_values import as_number
from smt_postedit.corpora.transcript import Layout
from smt_postedit.text.errors import InputError

_START, _DURATION, _WORD, _CONFIDENCE, _SPEAKER = 2, 3, 4, 5, 7
_ALTERNATION = ("<ALT_BEGIN>", "<ALT>", "<ALT_END>")
_SILENCE = ("<eps>", "<sil>", "<s>", "</s>", "<b>", "@")
_FIELD = re.compile(r"(\S+)")


class _Row(NamedTuple):
    line: int
    fields: list[str]

    @property
    def optional(self) -> bool:
        return len(word := self.fields[_WORD]) > 2 and word[0] + word[-1] == "()"

    @property
    def span(self) -> Span | None:
        start, duration = read_time(self.fields[_START]), read_time(self.fields[_DURATION])
        return None if start is None or duration is None else (start, start + duration)


class Ctm(TrackedTranscript):
    """Each channel of each recording is a track. No edit reaches into or out of an alternative or an optional word."""

    omits_silence = True

    def __init__(self, text: str, name: str, first_line: int = 1) -> None:
        self._parts = LINE_END.split(text)
        channels: dict[tuple[str, str], list[Slot]] = defaultdict(list)
        branch = 0
        for index, line in enumerate(self._parts[::2]):
            if not (fields := line.split()) or fields[0].startswith(";;"):
                continue
            times = [in_seconds(field) for field in fields[_START:_WORD]]
            if len(fields) <= _WORD or (None in times and fields[_START] != "*"):
                raise InputError(
                    f"{name}:{first_line + index}: expected a recording, a channel, a start, a duration and a word, "
                    f"found {line.strip()!r:.60}. Mend the line, or name another --format."
                )
            row, word = _Row(index, fields), fields[_WORD]
            if word.upper() in _ALTERNATION:
                branch += 1
            elif word not in _SILENCE:
                speaker = (branch, index if row.optional else None, *fields[_SPEAKER : _SPEAKER + 1])
                slot = Slot(word[1:-1] if row.optional else word, row, None, speaker, first_line + index, times[0])
                slot.ends = None if times[0] is None or times[1] is None else times[0] + times[1]
                slot.glued = is_mark(word)
                confidence = as_number(fields[_CONFIDENCE]) if len(fields) > _CONFIDENCE else None
                slot.confidence = None if slot.glued else confidence
                channels[fields[0], fields[1]].append(slot)
        counts = Counter(recording for recording, _ in channels)
        ids = [key[0] if counts[key[0]] == 1 else "-".join(key) for key in channels]
        super().__init__(
            text, name, [Track([WordLayer(s)], id_) for s, id_ in zip(channels.values(), ids, strict=True)]
        )

    def _write(self, changes: Changes, layout: Layout) -> str:
        parts = self._parts.copy()
        newline = parts[1] if len(parts) > 1 else "\n"
        for layer, changed in changes.items():
            assert not isinstance(changed, TextChanges)
            for host, words in changed.items():
                position = 2 * layer.slots[host].home.line
                end = "".join(parts[position + 1 : position + 2])
                parts[position] = (end or newline).join(_line(parts[position], layer, host, word) for word in words)
                if end and not words:
                    parts[position + 1] = ""
        return "".join(parts)


def _line(line: str, layer: Layer, host: int, word: NewWord) -> str:
    """The host's line for a new word, with its spacing and any further columns."""
    row: _Row = layer.slots[host].home
    fields = row.fields.copy()
    fields[_WORD] = "_".join(word.text.split()).join(("(", ")") if row.optional else ("", ""))
    spans = [span for index in word.sources if (span := layer.slots[index].home.span)]
    if spans and row.span and (span := share_of(spans, word.share)) != row.span:
        fields[_START] = fields[_START] if span[0] == row.span[0] else write_time(span[0], fields[_START])
        fields[_DURATION] = write_time(span[1] - span[0], fields[_DURATION])
    if len(fields) > _CONFIDENCE and (lowest := lowest_confidence(layer, word)) is not None:
        fields[_CONFIDENCE] = layer.slots[lowest].home.fields[_CONFIDENCE]
    pieces = _FIELD.split(line)
    pieces[1::2] = fields
    return "".join(pieces)
