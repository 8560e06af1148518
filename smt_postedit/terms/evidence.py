"""What speaks for and against each candidate, taken alone: its sound, its spelling and its context."""

from functools import cache
from typing import NamedTuple

import numpy as np

from smt_postedit.compiled.jit import Array
from smt_postedit.compiled.ragged import Ragged, offsets_of, ranges
from smt_postedit.phonetics.distance import default_costs, distances, feature_costs
from smt_postedit.phonetics.inventory import PHONEMES
from smt_postedit.terms.facts import Facts, facts_of
from smt_postedit.terms.heard import CONTEXT, Heard, word_scores
from smt_postedit.terms.scan import COMMA
from smt_postedit.terms.spans import SPAN_FEATURES, Candidates, spanned
from smt_postedit.terms.targets import Targets

MATCH_FEATURES = (
    *("distance", "sound_cost", "changed_distance", "letter_distance", "letter_cost", "changed_letter_distance"),
    *("first_sound_cost", "last_sound_cost", "extra_phonemes", "term_phonemes", "term_words", "shared_words"),
    *("zipf_before", "zipf_after", "capitals_before", "capitals_after"),
    *("consonant_cost", "extra_letters", "plain_distance"),
    *("shared_information", "changed_words", "written_words", "changed_zipf", "changed_kin", "changed_capitals"),
    *("written_zipf", "written_kin", "term_score", "score_gain", "neighbour_gain", "target_kind", "list_size"),
)
FEATURES = SPAN_FEATURES + MATCH_FEATURES
FIT_FEATURES = ("name_fit_before", "name_fit_after")
_FAMILIAR_NAMES = ("john", "microsoft", "chicago")
_SMALLEST_LIST = 100  # a shorter list is no likelier to be said: it is left on for all kinds of text


class Change(NamedTuple):
    """Heard words [firsts, ends) give way to words [starts, stops) of `Targets.words`; the rest is shared."""

    firsts: Array
    ends: Array
    starts: Array
    stops: Array


def list_size(targets: Targets) -> float:
    return float(np.log10(max(targets.names, _SMALLEST_LIST)))


@cache
def _consonant_costs(lang: str) -> Array:
    """Costs under which any vowel may stand for any other."""
    costs = default_costs(lang).copy()
    vowels = [number for number, phoneme in enumerate(PHONEMES) if phoneme.manner == "vowel"]
    costs[np.ix_(vowels, vowels)] = 0
    return costs


def change_of(heard: Heard, targets: Targets, candidates: Candidates) -> Change:
    offsets, term_words = targets.words.offsets, targets.words.values
    firsts, ends = candidates.firsts.copy(), candidates.ends.copy()
    starts, stops = offsets[candidates.targets], offsets[candidates.targets + 1]
    for heard_edge, term_edge, step in (firsts, starts, 1), (ends, stops, -1):
        rows, inside = np.arange(len(firsts)), min(step, 0)
        while len(rows := rows[(firsts[rows] < ends[rows]) & (starts[rows] < stops[rows])]):
            listed = targets.facts.stems[term_words[term_edge[rows] + inside]]
            rows = rows[heard.stems[heard_edge[rows] + inside] == listed]
            heard_edge[rows] += step
            term_edge[rows] += step
    return Change(firsts, ends, starts, stops)


def over_rows(operation: np.ufunc, values: Array, offsets: Array, empty: float) -> Array:
    """A reduction of each row of ragged values."""
    reduced = operation.reduceat(np.append(values, values.dtype.type(empty)), offsets)[:-1]
    return np.where(offsets[1:] > offsets[:-1], reduced, empty)


def evidence(heard: Heard, targets: Targets, candidates: Candidates, change: Change) -> Array:
    """A row of `FEATURES` for each candidate."""
    firsts, ends, rows = candidates.firsts, candidates.ends, candidates.targets
    costs, facts = default_costs(targets.lang), targets.facts
    way_starts, way_ends = targets.sounds.offsets[candidates.ways], targets.sounds.offsets[candidates.ways + 1]
    sound_starts, sound_ends = heard.sounds.offsets[firsts], heard.sounds.offsets[ends]
    phonemes = np.maximum(sound_ends - sound_starts, way_ends - way_starts)
    heard_letters, term_letters = spanned(heard.letters, firsts, ends), targets.letters.take(rows)
    letter_distance = distances(heard_letters, term_letters, feature_costs())
    letters = np.maximum(heard_letters.lengths, term_letters.lengths)

    heard_sounds, term_sounds = spanned(heard.sounds, firsts, ends), targets.sounds.take(candidates.ways)
    consonant_distances = [
        distances(sounds, term_sounds, _consonant_costs(targets.lang))
        for sounds in (heard_sounds, spanned(heard.other_sounds, firsts, ends))
    ]

    def shared_length(stream: Ragged) -> Array:
        return (
            stream.offsets[change.firsts] - stream.offsets[firsts] + stream.offsets[ends] - stream.offsets[change.ends]
        )

    whole, changed = ranges(firsts, ends), ranges(change.firsts, change.ends)
    written, written_offsets = ranges(change.starts, change.stops)
    written = targets.words.values[written]
    information = [over_rows(np.add, 9 - heard.zipfs[words], offsets, 0) for words, offsets in (whole, changed)]
    term_score, neighbour_gain = _in_context(heard, firsts, ends, targets.words.take(rows), facts)
    columns = _neighbours(heard, firsts, ends) | {
        "distance": candidates.distances,
        "sound_cost": candidates.distances * phonemes,
        "changed_distance": candidates.distances * phonemes / np.maximum(phonemes - shared_length(heard.sounds), 1),
        "plain_distance": distances(heard_sounds, targets.sounds.take(targets.first_way[rows]), costs),
        "consonant_cost": np.minimum(*consonant_distances) * phonemes,
        "extra_letters": heard_letters.lengths - term_letters.lengths,
        "letter_distance": letter_distance,
        "letter_cost": letter_distance * letters,
        "changed_letter_distance": letter_distance * letters / np.maximum(letters - shared_length(heard.letters), 1),
        "first_sound_cost": costs[
            heard.sounds.values[sound_starts], targets.sounds.values.take(way_starts, mode="clip")
        ],
        "last_sound_cost": costs[heard.sounds.values[sound_ends - 1], targets.sounds.values[way_ends - 1]],
        "extra_phonemes": sound_ends - sound_starts - way_ends + way_starts,
        "term_phonemes": way_ends - way_starts,
        "term_words": targets.words.offsets[rows + 1] - targets.words.offsets[rows],
        "shared_words": whole.lengths - changed.lengths,
        "shared_information": np.round(information[0] - information[1], 3),
        "changed_words": changed.lengths,
        "written_words": change.stops - change.starts,
        "changed_zipf": over_rows(np.minimum, heard.zipfs[changed.values], changed.offsets, 9),
        "changed_kin": over_rows(np.minimum, heard.kin[changed.values], changed.offsets, 9),
        "changed_capitals": over_rows(np.maximum, heard.capitals[changed.values], changed.offsets, 1),
        "written_zipf": over_rows(np.minimum, facts.zipfs[written], written_offsets, 9),
        "written_kin": over_rows(np.minimum, facts.kin[written], written_offsets, 9),
        "term_score": term_score,
        "score_gain": term_score + neighbour_gain - candidates.span_features[:, SPAN_FEATURES.index("score")],
        "neighbour_gain": neighbour_gain,
        "target_kind": targets.kinds[rows],
        "list_size": np.full(len(rows), list_size(targets)),
    }
    return np.column_stack([candidates.span_features, np.array([columns[n] for n in MATCH_FEATURES], np.float32).T])


def name_fit(heard: Heard, firsts: Array, ends: Array) -> Array:
    """A row of `FIT_FEATURES` for each span: how well a familiar name would fit there.

    The language model has never seen most listed terms, so it cannot say that of the terms themselves.
    """
    if not heard.has_model or not len(firsts):
        return np.zeros((len(firsts), len(FIT_FEATURES)))
    names, single = facts_of(_FAMILIAR_NAMES, "en"), np.arange(len(firsts) + 1)
    fits = [
        np.column_stack(_in_context(heard, firsts, ends, Ragged(np.full(len(firsts), row), single), names))
        for row in range(len(_FAMILIAR_NAMES))
    ]
    return np.max(np.array(fits) - [[[zipf - 9, 0]] for zipf in names.zipfs], axis=0)


def _neighbours(heard: Heard, firsts: Array, ends: Array) -> dict[str, Array]:
    """A rare or capitalised word beside a span suggests that both belong to some other name."""
    columns = {}
    beside = (
        ("before", firsts - 1, firsts > heard.clause_starts[firsts]),
        ("after", ends, ends < heard.clause_ends[firsts]),
    )
    for (side, words, inside), gaps in zip(beside, (firsts, ends), strict=True):
        joined = inside & (heard.words.gaps.take(gaps, mode="clip") != COMMA)
        columns[f"zipf_{side}"] = np.where(joined, heard.zipfs.take(words, mode="clip"), 9)
        columns[f"capitals_{side}"] = np.where(joined, heard.capitals.take(words, mode="clip"), -1)
    return columns


def _in_context(heard: Heard, firsts: Array, ends: Array, term: Ragged, facts: Facts) -> tuple[Array, Array]:
    """The score of each term in place of its span, and how much it raises the scores of the words after it."""
    before = ranges(np.maximum(firsts - CONTEXT, heard.clause_starts[firsts]), firsts)
    after = ranges(ends, np.minimum(ends + CONTEXT, heard.clause_ends[firsts]))
    offsets = offsets_of(before.lengths + term.lengths + after.lengths)
    hashes, zipfs = np.empty(offsets[-1], np.int64), np.empty(offsets[-1], np.float32)
    places, starts = [], offsets[:-1]
    for part, source in (before, heard), (term, facts), (after, heard):
        places.append(ranges(starts, starts + part.lengths).values)
        hashes[places[-1]], zipfs[places[-1]] = source.hashes[part.values], source.zipfs[part.values]
        starts = starts + part.lengths
    scores, _ = word_scores(heard.table, hashes, zipfs, np.repeat(offsets[:-1], np.diff(offsets)))
    gains = scores[places[2]] - heard.scores[after.values]
    return over_rows(np.add, scores[places[1]], term.offsets, 0), over_rows(np.add, gains, after.offsets, 0)
