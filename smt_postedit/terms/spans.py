"""Which stretches of heard words could be a misheard term, and which terms they sound like."""

from typing import NamedTuple

import numpy as np

from smt_postedit.compiled.hashing import look_up
from smt_postedit.compiled.jit import Array, jit
from smt_postedit.compiled.ragged import Ragged, slices
from smt_postedit.phonetics.distance import default_costs, distances
from smt_postedit.terms.heard import Heard
from smt_postedit.terms.targets import Targets, pair_keys, span_keys

SPAN_FEATURES = (
    *("words", "phonemes", "score", "lowest_score", "first_score", "last_score", "next_score", "context_gain"),
    *("lowest_zipf", "highest_zipf", "first_zipf", "last_zipf", "lowest_kin", "most_capitals", "first_capitals"),
    *("last_capitals", "pause", "lowest_order", "has_model"),
)
WIDEST_LIMIT = 0.42
_USUAL_WORDS, MOST_WORDS = 4, 14
_SHORT_WORD = 2.6  # phonemes, on average, in a run of spoken letters
_MOST_PHONEMES = 80
_NEAREST = 3


class Candidates(NamedTuple):
    """Heard words [firsts, ends) may be row `targets` of the list, said in the way that is row `ways` of its index."""

    firsts: Array
    ends: Array
    targets: Array
    ways: Array
    distances: Array
    span_features: Array

    def take(self, rows: Array) -> "Candidates":
        return Candidates(*(column[rows] for column in self))


def spans_of(heard: Heard, targets: Targets, start: int, stop: int) -> tuple[Array, Array, Array]:
    """(firsts, ends, features) of the spans that begin at words [start, stop)."""
    pairs = pair_keys(heard.stems[start : stop + MOST_WORDS])
    opens, closes = (np.ascontiguousarray(look_up(targets.long_ends, sign * pairs)["row"]) for sign in (1, -1))
    firsts, ends = _list_spans(start, stop, heard.clause_ends, heard.sounds.offsets, opens, closes)
    features = np.empty((len(firsts), len(SPAN_FEATURES)), np.float32)
    columns = heard.scores, heard.orders, heard.zipfs, heard.kin, heard.capitals, heard.words.gaps
    _describe_spans(firsts, ends, heard.clause_ends, heard.sounds.offsets, *columns, features)
    features[:, -1] = heard.has_model
    return firsts, ends, features


@jit
def _list_spans(
    start: int, stop: int, clause_ends: Array, offsets: Array, opens: Array, closes: Array
) -> tuple[Array, Array]:
    """Every short span, and long ones that are spoken letters or that begin or end as a long term does."""
    firsts, ends = np.empty((stop - start) * MOST_WORDS, np.int64), np.empty((stop - start) * MOST_WORDS, np.int64)
    count = 0
    for first in range(start, stop):
        for end in range(first + 1, min(first + MOST_WORDS, clause_ends[first]) + 1):
            size, phonemes = end - first, offsets[end] - offsets[first]
            if offsets[end] == offsets[end - 1] or phonemes > _MOST_PHONEMES:
                break
            if (
                size <= _USUAL_WORDS
                or (size <= 8 and phonemes <= _SHORT_WORD * size)
                or -3 <= size - opens[first - start] <= 2
                or -3 <= size - closes[end - 2 - start] <= 2
            ):
                firsts[count], ends[count] = first, end
                count += 1
    return firsts[:count], ends[:count]


@jit
def _describe_spans(
    firsts: Array,
    ends: Array,
    clause_ends: Array,
    offsets: Array,
    scores: Array,
    orders: Array,
    zipfs: Array,
    kin: Array,
    capitals: Array,
    gaps: Array,
    out: Array,
) -> None:
    for row in range(len(firsts)):
        first, end = firsts[row], ends[row]
        total = alone = lowest = highest_zipf = 0.0
        lowest_zipf = lowest_kin = lowest_order = 9.0
        most_capitals = pause = 0
        for word in range(first, end):
            total, alone, lowest = total + scores[word], alone + zipfs[word] - 9, min(lowest, scores[word])
            lowest_zipf, highest_zipf = min(lowest_zipf, zipfs[word]), max(highest_zipf, zipfs[word])
            lowest_kin, lowest_order = min(lowest_kin, kin[word]), min(lowest_order, orders[word])
            most_capitals, pause = max(most_capitals, capitals[word]), max(pause, gaps[word] == 1 and word > first)
        out[row, 0], out[row, 1], out[row, 2], out[row, 3] = end - first, offsets[end] - offsets[first], total, lowest
        out[row, 4], out[row, 5] = scores[first], scores[end - 1]
        out[row, 6] = scores[end] - zipfs[end] + 9 if end < clause_ends[first] else 0
        out[row, 7], out[row, 8], out[row, 9] = total - alone, lowest_zipf, highest_zipf
        out[row, 10], out[row, 11], out[row, 12] = zipfs[first], zipfs[end - 1], lowest_kin
        out[row, 13], out[row, 14], out[row, 15] = most_capitals, capitals[first], capitals[end - 1]
        out[row, 16], out[row, 17] = pause, lowest_order


def spanned(stream: Ragged, firsts: Array, ends: Array) -> Ragged:
    """The sounds or letters of each span of words."""
    return slices(stream.values, stream.offsets[firsts], stream.offsets[ends])


def search(heard: Heard, targets: Targets, firsts: Array, ends: Array, features: Array, limits: Array) -> Candidates:
    """The nearest terms within each span's limit of distance, and any term with a span's very letters or sounds."""
    costs, letters = default_costs(targets.lang), heard.letters
    same = look_up(targets.by_letters, span_keys(letters.values, letters.offsets[firsts], letters.offsets[ends]))
    spelt = np.flatnonzero(same["key"])
    ways = targets.first_way[same["row"][spelt]]
    apart = distances(spanned(heard.sounds, firsts[spelt], ends[spelt]), targets.sounds.take(ways), costs)
    sounds = heard.sounds
    same = look_up(targets.by_sounds, span_keys(sounds.values, sounds.offsets[firsts], sounds.offsets[ends]))
    said = np.flatnonzero(same["key"])
    parts = [(spelt, ways, apart), (said, same["row"][said], np.zeros(len(said), np.float32))]

    suspects = np.flatnonzero(limits > 0)
    twice = suspects[heard.differing_before[ends[suspects]] > heard.differing_before[firsts[suspects]]]
    for stream, rows in (heard.sounds, suspects), (heard.other_sounds, twice):
        queries = spanned(stream, firsts[rows], ends[rows])
        found, ways, apart = targets.index.search(queries, costs, _NEAREST + 1, limits[rows])
        parts.append((rows[found], ways, apart))

    spans, ways, apart = map(np.concatenate, zip(*parts, strict=True))
    pairs = spans * len(targets.listed) + targets.target_of[ways]
    order = np.lexsort((apart, pairs))
    best = order[np.flatnonzero(np.diff(pairs[order], prepend=-1))]
    spans, ways = spans[best], ways[best]
    return Candidates(firsts[spans], ends[spans], targets.target_of[ways], ways, apart[best], features[spans])
