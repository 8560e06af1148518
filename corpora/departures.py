"""Telling where an editor cut, added or rewrote a passage from where they corrected what was misheard."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rapidfuzz.distance import Indel

from smt_postedit.text.kinds import FILLERS
from smt_postedit.text.spoken import readings

# In words that no mishearing explains, less the matching words among them.
_ANYWHERE = 5
_AT_SENTENCE_EDGE = 2.5
# The share of letters that unrelated phrases have in common, and that from which two count as the same speech.
_CHANCE, _ALIKE = 0.3, 0.55
_LONGEST_MISHEARING = 40  # words


class Wording(NamedTuple):
    """A document's keys, and the indices of those that start a sentence."""

    keys: Sequence[str]
    sentences: Sequence[int]


def _said(keys: Sequence[str]) -> list[str]:
    """Without fillers, and with numbers in words."""
    ways = ((key, readings(key) if not key.isalpha() else ()) for key in keys if key not in FILLERS)
    return [word for key, found in ways for word in (found[0].words if found else (key,))]


def _unexplained(raw: Sequence[str], corrected: Sequence[str]) -> float:
    if (most := max(len(raw), len(corrected))) > _LONGEST_MISHEARING:
        return most
    heard, meant = _said(raw), _said(corrected)
    likeness = Indel.normalized_similarity("".join(heard), "".join(meant))
    doubt = min(max((_ALIKE - likeness) / (_ALIKE - _CHANCE), 0), 1)
    return doubt * min(most, max(len(heard), len(meant)))


def _at_edge(wording: Wording, span: range) -> bool:
    index = bisect_left(wording.sentences, span.start)
    return len(span) > 1 and index < len(wording.sentences) and wording.sentences[index] <= span.stop


def departures(
    raw: Wording, corrected: Wording, differences: Sequence[tuple[range, range]]
) -> Iterator[tuple[range, range]]:
    """The stretches of both sides that are not recognition errors: the runs of differences that score highest."""
    scores = [_unexplained(raw.keys[a.start : a.stop], corrected.keys[b.start : b.stop]) for a, b in differences]
    first = 0
    while first < len(differences):
        total = best = scores[first]
        last = following = first
        while total > 0 and (following := following + 1) < len(differences):
            total -= differences[following][0].start - differences[following - 1][0].stop
            if total < 0 or total < best - _ANYWHERE:
                break
            if (total := total + scores[following]) > best:
                best, last = total, following
        ours = range(differences[first][0].start, differences[last][0].stop)
        theirs = range(differences[first][1].start, differences[last][1].stop)
        if best >= _ANYWHERE or (best >= _AT_SENTENCE_EDGE and (_at_edge(raw, ours) or _at_edge(corrected, theirs))):
            yield ours, theirs
        first = last + 1
