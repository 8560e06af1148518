"""Deciding which cue gets each new word, so that no cue ends up empty."""

from collections import Counter
from collections.abc import Hashable, Sequence

from smt_postedit.corpora.formats.layers import Slot

Piece = tuple[Hashable, str]
"""Some text, after the cue that holds it."""


def _weight(text: str) -> int:
    return sum(map(str.isalnum, text))


class Room:
    """Counts the letters left in each cue. `in_step` lets a replacement of equally many words stay word for word."""

    def __init__(self, slots: Sequence[Slot], *, in_step: bool = True, drop_cues: bool = True) -> None:
        self._in_step, self._drop_cues = in_step, drop_cues
        self._left: Counter[Hashable] = Counter()
        for slot in slots:
            if slot.cue is not None:
                self._left[slot.cue] += _weight(slot.text)
        self._spoken = {cue for cue, left in self._left.items() if left}

    @property
    def emptied(self) -> set[Hashable]:
        return {cue for cue in self._spoken if not self._left[cue]}

    def take(self, old: Sequence[Piece], new: Sequence[Piece]) -> bool:
        """Replace some pieces with others, unless that leaves a cue with no word. Only a deletion may drop a cue."""
        change: Counter[Hashable] = Counter()
        for sign, pieces in ((-1, old), (1, new)):
            for cue, text in pieces:
                change[cue] += sign * _weight(text)
        empties = any(by and cue in self._spoken and not self._left[cue] + by for cue, by in change.items())
        if empties and (not self._drop_cues or any(_weight(text) for _, text in new)):
            return False
        self._left.update(change)
        return True

    def share(self, old: Sequence[Piece], new: Sequence[str]) -> list[int] | None:
        """For each new word, the index of the old piece whose place it takes. None if no way leaves every cue a word.

        All go to the first, unless that would empty a later cue.
        """
        last = len(old) - 1
        spread = [min(index, last) for index in range(len(new) - 1)] + [last] * bool(new)
        ways = [[0] * len(new), spread, [last] * len(new)]
        for hosts in [spread, *ways] if self._in_step and len(old) == len(new) else ways:
            if self.take(old, [(old[host][0], word) for host, word in zip(hosts, new, strict=True)]):
                return hosts
        return None
