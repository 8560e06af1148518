"""Learning the simulator's error patterns: from pairs word by word, and by sound for the words that no pair holds."""

import os
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple, Protocol

import numpy as np

from smt_postedit.align.confusions import learn_costs
from smt_postedit.align.words import align_words
from smt_postedit.compiled.jit import Array
from smt_postedit.compiled.ragged import Ragged, offsets_of, ragged_bytes, ranges, slices
from smt_postedit.corpora.simulator import LONGEST_PATTERN, Confusions, Example, count_patterns
from smt_postedit.phonetics.distance import default_costs, distances
from smt_postedit.phonetics.pronouncer import pronouncer
from smt_postedit.text.passages import Pair, Progress, no_progress
from smt_postedit.text.tokens import words

_CUT_CHANCE = 0.22  # of a word boundary, for each phoneme after the third
_RUN_TOGETHER = 0.25  # the share of cut words that are written as one invented word
_NATS_PER_COST = 5.0
_NATS_PER_ZIPF = 1.5
_LEEWAY = 0.35  # how much further off than its noise a result may sound
_CHUNK = 2000


class SoundSearch(Protocol):
    """See `retrieval.sound_index.SoundIndex`."""

    def search(self, queries: Ragged, costs: Array, top: int, max_distance: float) -> tuple[Array, Array, Array]: ...


class Vocabulary(NamedTuple):
    """The words that the simulated recogniser can write, how common they are, and an index of their sounds."""

    lang: str
    words: Sequence[str]
    zipfs: Array
    by_sound: SoundSearch


def learn_confusions(
    pairs: Sequence[Pair],
    names: Iterable[str],
    vocabulary: Vocabulary,
    seed: int = 0,
    tries: int = 24,
    progress: Progress = no_progress,
    noise: float = 0.15,
) -> Confusions:
    """The errors in `pairs` at their counts, and for each word of `names` what `tries` attempts to mishear it gave.

    `noise` is the share of phonemes that are swapped or lost. A word's errors by sound together weigh as much as one
    observed error.
    """
    errors = list(_observed_errors(pairs, vocabulary.lang))
    confusions = count_patterns(errors)
    costs = default_costs(vocabulary.lang)
    if swaps := [error for error in errors if error[0]]:
        heard, meant = (phrase_sounds(side, vocabulary.lang) for side in zip(*swaps, strict=True))
        costs = learn_costs(heard, meant, costs)
    recogniser = _Recogniser(vocabulary, costs, noise)
    keys = sorted({key for name in names for key in name.split()}) if vocabulary.words else []
    firsts = range(0, len(keys), _CHUNK)

    def mishear(first: int) -> Confusions:
        return recogniser.mishear(keys[first : first + _CHUNK], tries, np.random.default_rng([abs(seed), first]))

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for done, by_sound in enumerate(pool.map(mishear, firsts), 1):
            for key, row in by_sound.items():
                observed, total = confusions.setdefault(key, {}), sum(row.values())
                observed.update({text: observed.get(text, 0) + weight / total for text, weight in row.items()})
            progress("Mishearing names", done, len(firsts))
    return confusions


def phrase_sounds(phrases: Sequence[str], lang: str) -> Ragged:
    """The phonemes of each phrase of keys."""
    split = [phrase.split() for phrase in phrases]
    sounds = ragged_bytes(pronouncer(lang).pronounce([key for keys in split for key in keys]))
    return Ragged(sounds.values, sounds.offsets[offsets_of(list(map(len, split)))])


def _observed_errors(pairs: Sequence[Pair], lang: str) -> Iterator[Example]:
    """Each smallest differing stretch. Inserted words count as an error of the word that follows them."""
    raws, correcteds = [words(pair.raw) for pair in pairs], [words(pair.corrected) for pair in pairs]
    for raw, corrected, blocks in zip(raws, correcteds, align_words(raws, correcteds, lang), strict=True):
        for raw_start, raw_end, start, end in blocks:
            if start == end and raw[raw_end : raw_end + 1] == corrected[end : end + 1]:
                raw_end, end = raw_end + 1, end + 1
            if corrected[start:end]:
                yield " ".join(raw[raw_start:raw_end]), " ".join(corrected[start:end])


class _Recogniser:
    """Disturbs a word's phonemes, cuts them into pieces, and writes a common word that sounds like each piece."""

    def __init__(self, vocabulary: Vocabulary, costs: Array, noise: float) -> None:
        self.vocabulary, self.costs, self.noise = vocabulary, costs, noise
        self.sounds = phrase_sounds(vocabulary.words, vocabulary.lang)
        possible = np.isin(np.arange(256), self.sounds.values)
        possible[0] = True
        chances = np.exp(-_NATS_PER_COST * costs.T) * possible * (1 - np.eye(256)) + 1e-12
        # swaps[phoneme] holds 256 evenly spaced quantiles of what it is misheard as; 0 is the gap.
        totals = np.cumsum(chances, axis=1) / chances.sum(axis=1, keepdims=True)
        self.swaps = np.array([np.searchsorted(row, (np.arange(256) + 0.5) / 256) for row in totals], np.uint8)

    def mishear(self, keys: Sequence[str], tries: int, random: np.random.Generator) -> Confusions:
        meant = phrase_sounds(keys, self.vocabulary.lang).take(np.repeat(np.arange(len(keys)), tries))
        pieces, bounds = self._cut(self._disturb(meant, random), random)
        written = self._look_up(pieces, random)
        found = self.sounds.take(written.clip(0))
        apart = distances(Ragged(found.values, found.offsets[bounds]), meant, self.costs)
        usable = (np.minimum.reduceat(written, bounds[:-1]) >= 0) & (apart <= self.noise + _LEEWAY)
        rarity = np.add.reduceat(6 - self.vocabulary.zipfs[written].clip(max=5.5), bounds[:-1])
        weights = np.exp(-2 * apart - rarity / 2).tolist()  # few, common, close words are likeliest
        joiners = np.where(random.random(meant.rows) < _RUN_TOGETHER, "", " ").tolist()
        texts, cuts = [self.vocabulary.words[row] for row in written.tolist()], bounds.tolist()
        confusions: Confusions = {}
        for attempt in np.flatnonzero(usable).tolist():
            key, heard = keys[attempt // tries], joiners[attempt].join(texts[cuts[attempt] : cuts[attempt + 1]])
            if heard != key:
                row = confusions.setdefault(key, {})
                row[heard] = row.get(heard, 0) + weights[attempt]
        return confusions

    def _disturb(self, sounds: Ragged, random: np.random.Generator) -> Ragged:
        swapped = self.swaps[sounds.values, random.integers(256, size=len(sounds.values))]
        values = np.where(random.random(len(swapped)) < self.noise, swapped, sounds.values)
        return Ragged(values[values > 0], offsets_of(values > 0)[sounds.offsets])

    @staticmethod
    def _cut(sounds: Ragged, random: np.random.Generator) -> tuple[Ragged, Array]:
        """Pieces of roughly equal length, and the offsets of each row's pieces among them."""
        counts = (1 + random.binomial((sounds.lengths - 3).clip(0), _CUT_CHANCE)).clip(max=LONGEST_PATTERN)
        rank, bounds = ranges(np.zeros_like(counts), counts)
        row = np.repeat(np.arange(sounds.rows), counts)
        share = (rank + random.uniform(-0.35, 0.35, len(rank)) * (rank > 0)) / counts[row]
        starts = sounds.offsets[row] + np.rint(share * sounds.lengths[row]).astype(np.int64)
        return slices(sounds.values, starts, np.append(starts[1:], sounds.offsets[-1])), bounds

    def _look_up(self, pieces: Ragged, random: np.random.Generator) -> Array:
        """For each piece a word's row, drawn by its sound and its frequency, or -1."""
        piece, row, apart = self.vocabulary.by_sound.search(pieces, self.costs, 6, 0.35)
        merit = _NATS_PER_ZIPF * self.vocabulary.zipfs[row] - _NATS_PER_COST * apart * pieces.lengths[piece]
        order = np.lexsort((-merit - random.gumbel(size=len(merit)), piece))
        found, best = np.unique(piece[order], return_index=True)
        written = np.full(pieces.rows, -1)
        written[found] = row[order[best]]
        return written
