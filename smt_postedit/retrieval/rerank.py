"""The reranker: for each candidate, the log-odds that it was meant, against none of them having been."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from smt_postedit.compiled.jit import Array, inner, int64, jit
from smt_postedit.compiled.ragged import Ragged
from smt_postedit.phonetics.distance import alignment_cost, default_costs
from smt_postedit.retrieval.channel import ALPHABETS, CONTEXTS, OUTCOMES, log_chance
from smt_postedit.retrieval.forms import LETTERS, LONGEST, SOUNDS, unpack

SHIPPED = Path(__file__).with_name("reranker.npz")
LOG_STEP = 1 / 12  # the channels' weights are shipped as bytes, in steps of this many nats
FEATURES = 16

_SAME_LETTERS = 7  # the feature
_LITERAL_LEAD = 0.7  # nats; a name spelt as it was heard is at least twice as likely as any other
_NATS_BY_CHANCE = 3.0  # to guess one sound
_MOST_ADDED = 6  # sounds that count in a name's favour; a recogniser's loop of one common sound must not
_SMALLEST, _LARGEST = 200, 300_000  # entries; a smaller catalog gets no more benefit of the doubt
_LETTER_COSTS = 1 - np.eye(256, dtype=np.float32)
_LETTER_SHARE = 0.35  # of the first, cheap cost
_LENGTH_CREDIT = 0.1  # for each sound of a name, in that cost
_PRIOR_SHARE = 0.2  # cost for each nat
_BEAM = 2.6  # how far over the lowest cost a candidate may be


@dataclass(frozen=True)
class Reranker:
    """A small network over alignment costs, the two channels, and the words that a name shares with the mention."""

    costs: Array
    channels: Array  # float32 [side, row, outcome]; empty for a language other than English
    hidden: Array  # [FEATURES + 1, units]; the last row is the bias
    output: Array  # [units + FEATURES + 1]: the units, the features themselves, then the bias

    def describe(
        self, mention: Array, forms: Ragged, owners: Array, priors: Array, rows: Array, least: int, most: int, size: int
    ) -> tuple[Array, Array]:
        """The likeliest entries that own the forms at `rows`, and their features. `size` entries were searched."""
        return _describe(mention, *forms, owners, priors, rows, least, most, size, self.costs, self.channels)

    def log_odds(self, features: Array) -> Array:
        return _log_odds(features, self.hidden, self.output)


@cache
def reranker(lang: str) -> Reranker:
    kind = "english" if lang == "en" else "other"
    with np.load(SHIPPED) as shipped:
        steps = shipped["channels"] if lang == "en" else np.zeros((0, 0, 0), np.uint8)
        return Reranker(
            default_costs(lang), channel_weights(steps), shipped[f"{kind}_hidden"], shipped[f"{kind}_output"]
        )


def channel_weights(steps: Array) -> Array:
    return np.exp((np.arange(256, dtype=np.float32) - 128) * LOG_STEP)[steps]


@jit
def _log_odds(features: Array, hidden: Array, output: Array) -> Array:
    units = hidden.shape[1]
    odds = np.full(len(features), output[-1])
    for row in range(len(features)):
        for unit in range(units):
            total = hidden[FEATURES, unit]
            for feature in range(FEATURES):
                total += features[row, feature] * hidden[feature, unit]
            odds[row] += total / np.sqrt(1 + total * total) * output[unit]
        for feature in range(FEATURES):
            odds[row] += features[row, feature] * output[units + feature]
    ceiling = -np.inf
    for row in range(len(features)):
        if features[row, _SAME_LETTERS]:
            ceiling = max(ceiling, odds[row] - _LITERAL_LEAD)
    for row in range(len(features)):
        if ceiling > -np.inf and not features[row, _SAME_LETTERS]:
            odds[row] = min(odds[row], ceiling)
    return odds


@inner
def _unshared_words(form: Array, other: Array) -> tuple[float, float, float]:
    """Of the words of `form` that `other` lacks: their number, their sounds, and those weighted by commonness."""
    count = sounds = common = 0.0
    start = 0
    while start < len(form):
        length = 3 + int64(form[start + 1]) + int64(form[start + 2])
        position, shared = 0, False
        while position < len(other) and not shared:
            shared = form[start + 1] == other[position + 1]
            for letter in range(3, 3 + form[start + 1] if shared else 0):
                shared &= form[start + letter] == other[position + letter]
            position += 3 + int64(other[position + 1]) + int64(other[position + 2])
        if not shared:
            count += 1
            sounds += form[start + 2]
            common += form[start + 2] * max(0.0, form[start] / 10 - 2.5)
        start += length
    return count, sounds, common


@jit
def _describe(
    mention: Array,
    values: Array,
    offsets: Array,
    owners: Array,
    priors: Array,
    rows: Array,
    least: int,
    most: int,
    size: int,
    costs: Array,
    channels: Array,
) -> tuple[Array, Array]:
    buffers = np.empty((6, LONGEST + 1), np.uint8)
    meant, places, scratch = buffers[0], buffers[1], np.empty(LONGEST + 1, np.float32)
    sounds = buffers[2, : unpack(mention, SOUNDS, buffers[2], places)]
    letters = buffers[3, : unpack(mention, LETTERS, buffers[3], places)]
    heard = buffers[4, : len(sounds)]
    for index in range(len(sounds)):
        heard[index] = ALPHABETS[SOUNDS, sounds[index]]

    cheap, found = np.empty(len(rows)), np.empty((len(rows), 3))
    for index in range(len(rows)):
        form = values[offsets[rows[index]] : offsets[rows[index] + 1]]
        length = unpack(form, SOUNDS, meant, places)
        by_sound = alignment_cost(sounds, meant[:length], costs, scratch)
        by_letter = alignment_cost(letters, meant[: unpack(form, LETTERS, meant, places)], _LETTER_COSTS, scratch)
        found[index, 0], found[index, 1], found[index, 2] = by_sound, by_letter, length
        credit = _LENGTH_CREDIT * min(length, len(sounds)) + _PRIOR_SHARE * priors[owners[rows[index]]]
        cheap[index] = (by_sound + _LETTER_SHARE * by_letter if by_letter else 0) - credit

    contexts, chances, paths = np.empty(CONTEXTS, np.int64), np.empty(OUTCOMES, np.float32), np.empty(LONGEST + 1)
    own = np.zeros(2)  # what the channels give a name that is the mention itself
    for side in range(len(channels)):
        length = unpack(mention, side, meant, places)
        own[side] = log_chance(heard, meant[:length], places, side, channels[side], contexts, chances, paths)

    most = min(most, len(rows))
    entries, features = np.empty(most, np.int64), np.zeros((most, FEATURES))
    count, limit = 0, np.inf
    while count < most:
        index = int(np.argmin(cheap))
        if cheap[index] == np.inf or (count >= least and cheap[index] > limit):
            break
        limit = min(limit, cheap[index] + _BEAM)
        entries[count] = owners[rows[index]]
        for other in range(len(rows)):
            if owners[rows[other]] == entries[count]:
                cheap[other] = np.inf
        form, row = values[offsets[rows[index]] : offsets[rows[index] + 1]], features[count]
        explained = min(len(sounds), found[index, 2] + _MOST_ADDED)
        for side in range(len(channels)):
            length = unpack(form, side, meant, places)
            chance = log_chance(heard, meant[:length], places, side, channels[side], contexts, chances, paths)
            row[side], row[2 + side] = (chance + _NATS_BY_CHANCE * explained) / 10, (chance - own[side]) / 10
        by_sound, by_letter, longer = found[index, 0], found[index, 1], max(found[index, 2], len(sounds), 1)
        if not len(channels):  # how much better than by chance, as for the channels
            row[0], row[1] = (0.4 * len(sounds) - by_sound) / 2, (0.5 * len(letters) - by_letter) / 4
        row[4], row[5], row[6] = by_sound / 2, by_letter / 5, 3 * by_sound / longer
        row[_SAME_LETTERS], row[8], row[9] = by_letter == 0, np.log(1 + len(sounds)), np.log(longer)
        missing, missing_sounds, missing_common = _unshared_words(form, mention)
        _, extra_sounds, extra_common = _unshared_words(mention, form)
        row[10], row[11], row[12] = missing / 2, missing_sounds / 10, missing_common / 10
        row[13], row[14], row[15] = (
            extra_sounds / 10,
            extra_common / 10,
            np.log(min(max(size, _SMALLEST), _LARGEST) / 1e5) / 4,
        )
        count += 1
    return entries[:count], features[:count]
