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
_PRIOR_WORDS = 100  # of a good recogniser, so that a short document is judged as its output
_USUAL_SWAPS = 0.15  # the share of words up to which a recogniser counts as good


class Wording(NamedTuple):
    """A document's keys, and the indices of those that start a sentence."""

    keys: Sequence[str]
    sentences: Sequence[int]


def _said(keys: Sequence[str]) -> list[str]:
    """Without fillers, and with numbers in words."""
    ways = ((key, readings(key) if not key.isalpha() else ()) for key in keys if key not in FILLERS)
    return [word for key, found in ways for word in (found[0].words if found else (key,))]


def _unexplained(raw: Sequence[str], corrected: Sequence[str], surprise: float) -> float:
    if (most := max(len(raw), len(corrected))) > _LONGEST_MISHEARING:
        return most
    heard, meant = _said(raw), _said(corrected)
    likeness = Indel.normalized_similarity("".join(heard), "".join(meant))
    doubt = min(max((_ALIKE - likeness) / (_ALIKE - _CHANCE), 0), 1)
    longer = min(most, max(len(heard), len(meant)))
    swapped = min(longer, len(heard), len(meant))
    return doubt * (longer - swapped + surprise * swapped)


def _surprise(length: int, differences: Sequence[tuple[range, range]]) -> float:
    """How much a swapped word tells. With a weak recogniser, long runs of them are ordinary."""
    matched = length - sum(len(gone) for gone, _ in differences)
    wrong = sum(min(len(gone), len(added), _ANYWHERE) for gone, added in differences)
    return min(1.0, _USUAL_SWAPS * (matched + wrong + _PRIOR_WORDS) / max(wrong, 1))


def _at_edge(wording: Wording, span: range) -> bool:
    index = bisect_left(wording.sentences, span.start)
    return len(span) > 1 and index < len(wording.sentences) and wording.sentences[index] <= span.stop


def departures(
    raw: Wording, corrected: Wording, differences: Sequence[tuple[range, range]]
) -> Iterator[tuple[range, range]]:
    """The stretches of both sides that are not recognition errors: the runs of differences that score highest."""
    surprise = _surprise(len(raw.keys), differences)
    scores = [
        _unexplained(raw.keys[a.start : a.stop], corrected.keys[b.start : b.stop], surprise) for a, b in differences
    ]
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
