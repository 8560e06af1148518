"""Training for `smt_postedit.retrieval.channel`, by stochastic gradient on the likelihood. fit_reranker.py runs it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from smt_postedit.align.confusions import count_confusions
from smt_postedit.compiled.jit import Array, jit
from smt_postedit.compiled.ragged import ragged_bytes
from smt_postedit.phonetics.distance import default_costs, feature_costs
from smt_postedit.phonetics.english import ARPABET_IDS, English
from smt_postedit.retrieval.channel import ALPHABETS, CONTEXTS, OUTCOMES, ROWS, SYMBOLS, find_chances, find_contexts
from smt_postedit.retrieval.forms import LONGEST, SOUNDS, letter_ids, symbols_of, unpack
from smt_postedit.retrieval.lexicon import lexicon
from smt_postedit.retrieval.rerank import LOG_STEP

Example = tuple[bytes, bytes]  # the forms of what was heard and what was meant
RATE = 0.2  # Adagrad's
QUICK_CONTEXTS = (0, 7)  # their few rows learn faster


@dataclass(frozen=True)
class Channel:
    side: int
    weights: Array
    damping: float

    @classmethod
    def untrained(cls, side: int) -> "Channel":
        """Sounds start out near their like, and letters near the sounds whose ARPAbet names hold them."""
        weights = np.ones((ROWS, OUTCOMES), np.float32)
        first = weights[:SYMBOLS]
        first[:, 0], first[:, 1:SYMBOLS], first[:, SYMBOLS:] = 2, 0.15, 0.02
        first[:, SYMBOLS] = first[:, 2 * SYMBOLS :] = 1e-5
        sounds = list(ARPABET_IDS.values())
        for name, sound in ARPABET_IDS.items():
            if side == SOUNDS:
                first[ALPHABETS[side, sounds], ALPHABETS[side, sound]] += 30 * np.exp(
                    -6 * feature_costs()[sound, sounds]
                )
            else:
                first[list(letter_ids(name.lower())), ALPHABETS[SOUNDS, sound]] = 8
        return cls(side, weights, 5.0)

    def trained(self, examples: Sequence[Example], epochs: int) -> "Channel":
        """Adagrad starts again, gently if the channel has been trained before, since the data is of a new kind."""
        weights, squares = self.weights.copy(), np.full_like(self.weights, self.damping)
        heard, meant = map(ragged_bytes, zip(*examples, strict=True))
        random = np.random.default_rng(0)
        for _ in range(epochs):
            _descend(*heard, *meant, random.permutation(len(examples)), self.side, weights, squares)
        return Channel(self.side, weights, 50.0)

    def steps(self) -> Array:
        return np.rint(np.log(self.weights) / LOG_STEP + 128).clip(0, 255).astype(np.uint8)


@jit
def _descend(
    heard: Array,
    heard_at: Array,
    meant: Array,
    meant_at: Array,
    order: Array,
    side: int,
    weights: Array,
    squares: Array,
) -> None:
    said, name, places = np.empty(LONGEST, np.uint8), np.empty(LONGEST, np.uint8), np.empty(LONGEST + 1, np.uint8)
    forward, backward = np.zeros((LONGEST + 2, LONGEST + 1)), np.zeros((LONGEST + 2, LONGEST + 1))
    chances, rows = np.zeros((LONGEST + 1, OUTCOMES), np.float32), np.zeros((LONGEST + 1, CONTEXTS), np.int64)
    slopes = np.zeros(OUTCOMES, np.float32)
    for example in order:
        sounds = unpack(heard[heard_at[example] : heard_at[example + 1]], SOUNDS, said, places)
        end = unpack(meant[meant_at[example] : meant_at[example + 1]], side, name, places)
        for i in range(sounds):
            said[i] = ALPHABETS[SOUNDS, said[i]]
        for j in range(end + 1):
            find_contexts(name[:end], places, side, j, rows[j])
            total = find_chances(weights, rows[j], j == end, chances[j])
            for x in range(OUTCOMES):
                chances[j, x] /= total
            for i in range(sounds + 1):
                forward[j, i] = forward[j - 1, i] * chances[j - 1, 0] if j else i == 0
                if i:
                    forward[j, i] += forward[j, i - 1] * chances[j, SYMBOLS + said[i - 1]]
                if i and j:
                    forward[j, i] += forward[j - 1, i - 1] * chances[j - 1, said[i - 1]]
        likelihood = forward[end, sounds] * chances[end, 0] + 1e-300
        backward[end + 1, :sounds], backward[end + 1, sounds] = 0, 1
        for j in range(end, -1, -1):
            slopes[:] = 0
            for i in range(sounds, -1, -1):
                share, backward[j, i] = forward[j, i] / likelihood, chances[j, 0] * backward[j + 1, i]
                slopes[0] += share * backward[j, i]
                for step in range(2 if i < sounds else 0):  # say the sound, or add it
                    outcome = said[i] + step * SYMBOLS
                    rest = chances[j, outcome] * backward[j + 1 - step, i + 1]
                    backward[j, i] += rest
                    slopes[outcome] += share * rest
            visits = slopes.sum()
            for x in range(OUTCOMES):
                slopes[x] -= visits * chances[j, x]
            for context in range(CONTEXTS):
                weight, square = weights[rows[j, context]], squares[rows[j, context]]
                rate = np.float32(RATE * (2 if context in QUICK_CONTEXTS else 1))
                for x in range(OUTCOMES):
                    square[x] += slopes[x] * slopes[x]
                    change = rate * slopes[x] / np.sqrt(square[x])
                    weight[x] *= np.float32(1) + change * (np.float32(1) + change * np.float32(0.5))


def corrupted_dictionary(misheard: Sequence[Example]) -> list[Example]:
    """The dictionary's words, with their sounds confused as in `misheard`. They teach how letters are said."""
    heard, meant = (ragged_bytes([symbols_of(form, SOUNDS) for form in side]) for side in zip(*misheard, strict=True))
    counts = count_confusions(heard, meant, default_costs("en")).astype(float)
    added = counts[:, 0].sum() / counts[:, 1:].sum()
    bounds = np.cumsum(counts / counts.sum(axis=0).clip(1), axis=0)
    keys = [key for key in lexicon("en").words(range(len(lexicon("en")))) if key.isalpha()]
    random, examples = np.random.default_rng(0), []
    for key, sounds in zip(keys, English().look_up(keys), strict=True):
        if sounds:
            slots = [slot for sound in sounds for slot in ([0] if random.random() < added else []) + [sound]]
            noisy = bytes((bounds[:, slots] < random.random(len(slots))).sum(axis=0).tolist()).replace(b"\0", b"")
            letters = letter_ids(key)
            examples.append((bytes([0, 0, len(noisy)]) + noisy, bytes([20, len(letters), 0]) + letters))
    return examples
