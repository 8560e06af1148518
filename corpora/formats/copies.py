"""Finding the same words in another copy of the speech, which may differ in case, punctuation, numbers and order."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence

from smt_postedit.corpora.formats.layers import Layer, Splice, spliced
from smt_postedit.corpora.matching import matching_runs
from smt_postedit.text.edits import deletion
from smt_postedit.text.spoken import readings, same_spoken
from smt_postedit.text.tokens import Token, join_words, tokenize, words

_SOLID_RUN = 3  # words
_PASSES = 6
_LONGEST_FORM = 12  # words in the spoken form of one number


def partners(first: Sequence[str], second: Sequence[str]) -> list[int]:
    """For each key of `first`, the index of the same word in `second`, or -1.

    Channels may be interleaved in one copy and apart in another, so what one pass leaves goes to the next.
    """
    if first == second:
        return list(range(len(first)))
    found = [-1] * len(first)
    ours, theirs = list(range(len(first))), list(range(len(second)))
    for remaining in range(_PASSES, 0, -1):
        runs = matching_runs([first[i] for i in ours], [second[j] for j in theirs])
        solid = [run for run in runs if run.length >= _SOLID_RUN] if remaining > 1 else []
        for run in solid or runs:
            for offset in range(run.length):
                found[ours[run.first + offset]] = theirs[run.second + offset]
        if not solid:
            break
        taken = set(found)
        ours, theirs = [i for i in ours if found[i] < 0], [j for j in theirs if j not in taken]
    return found


def _keys(layer: Layer, tokens: Sequence[Token], by_channel: bool) -> list[str]:
    if by_channel:
        return [f"{layer.slots[layer.slot_at(token.start)].channel} {token.key}" for token in tokens]
    return [token.key for token in tokens]


class Bridge:
    """Carries spans and splices from the main layer over to another."""

    def __init__(self, main: Layer, copy: Layer) -> None:
        text = main.text
        self._text, self._copy = text, copy
        self._same = text == copy.text
        self._tokens: list[Token] = [] if self._same else tokenize(text)
        self._theirs: list[Token] = [] if self._same else tokenize(copy.text)
        self._starts, self._ends = [token.start for token in self._tokens], [token.end for token in self._tokens]
        channels = [{slot.channel for slot in layer.slots} for layer in (main, copy)]
        by_channel = channels[0] == channels[1] and len(channels[0]) > 1  # two channels may say the same
        self._partners = partners(_keys(main, self._tokens, by_channel), _keys(copy, self._theirs, by_channel))

    def slot_spans(self) -> Iterator[tuple[int, int, int]]:
        """The (start, end, slot) of each stretch of the text that a slot of the copy holds, in the text's order."""
        if self._same:
            yield from zip(self._copy.starts, self._copy.ends, range(len(self._copy.slots)), strict=True)
            return
        for token, partner in zip(self._tokens, self._partners, strict=True):
            if partner >= 0:
                yield token.start, token.end, self._copy.slot_at(self._theirs[partner].start)

    def carry(self, splices: Iterable[Splice]) -> list[Splice]:
        """The same changes in the copy. Those to words that it does not have are left out."""
        carried = splices if self._same and not self._copy.lexical else map(self._carried, splices)
        kept: list[Splice] = []
        for splice in sorted(filter(None, carried), key=lambda splice: splice[:2]):
            if kept and splice.start < kept[-1].end:  # two deletions may each have tidied away the same space
                last = kept.pop()
                splice = Splice(last.start, max(last.end, splice.end), last.new + splice.new, last.edits + splice.edits)
            kept.append(splice)
        return kept

    def _carried(self, splice: Splice) -> Splice | None:
        if self._same:
            return splice._replace(new=splice.new.lower())
        tokens, text, copy = self._tokens, self._text, self._copy.text
        first, last = bisect_right(self._ends, splice.start), bisect_left(self._starts, splice.end)
        if first >= last:  # it lies between words, so a neighbour anchors it
            first -= first > 0 and (first == len(tokens) or tokens[first].start != splice.start)
            last = first + 1
        if last > len(tokens) or not (span := self._counterpart(first, last)):
            return None
        start, end = min(splice.start, tokens[first].start), max(splice.end, tokens[last - 1].end)
        shift = span[0] - tokens[first].start
        if not self._copy.lexical and start + shift >= 0 and copy.startswith(text[start:end], start + shift):
            return splice._replace(start=splice.start + shift, end=splice.end + shift)
        new = spliced(text, [splice], start, end)
        if not (written := tokenize(new)):
            return Splice(*deletion(copy, *span), splice.edits)
        if not self._copy.lexical:
            return Splice(*span, new[written[0].start : written[-1].end], splice.edits)
        keys = [token.key for token in written]
        return None if same_spoken(words(copy[span[0] : span[1]]), keys) else Splice(*span, _spoken(keys), splice.edits)

    def _counterpart(self, first: int, last: int) -> tuple[int, int] | None:
        """The span in the copy of tokens [first, last), as they are or in another written form."""
        found = self._partners
        start, end = found[first], found[last - 1] + 1
        if start < 0:
            start = 0 if first == 0 else found[first - 1] + 1 if found[first - 1] >= 0 else -1
        if end <= 0:
            end = len(self._theirs) if last == len(found) else found[last]
        if not 0 <= start < end <= start + (last - first) * _LONGEST_FORM:
            return None
        ours, theirs = [t.key for t in self._tokens[first:last]], [t.key for t in self._theirs[start:end]]
        same = "".join(ours).replace(".", "") == "".join(theirs).replace(".", "") or same_spoken(ours, theirs)
        return (self._theirs[start].start, self._theirs[end - 1].end) if same else None


def _spoken(keys: Sequence[str]) -> str:
    """A lexical form has its numbers in words."""
    numbers = (readings(key) if any(map(str.isdigit, key)) else [] for key in keys)
    return join_words([" ".join(ways[0].words) if ways else key for key, ways in zip(keys, numbers, strict=True)])
