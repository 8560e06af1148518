"""Text from outside the model's domain, where what the forests learnt does not hold.

A model of restaurant bookings has learnt that a word it does not expect is noise. In a news report that word is right.
"""

from math import log

import numpy as np

from smt_postedit.compiled.jit import Array
from smt_postedit.compiled.ragged import sums
from smt_postedit.editor.candidates import Candidates
from smt_postedit.editor.reading import Features, Reading

_MORE_UNKNOWN = 0.25  # the share of otherwise known words that text of another domain is taken to replace
_WINDOW_ODDS = -4.0, 9.0  # the least and most that earlier text adds
_STEADY = 0.6  # a rule's rate: two corrections of two, or better
_EVERYDAY_ZIPF, _FUNCTION_ZIPF = 4.5, 5.5


def unknown_words(reading: Reading) -> Array:
    """At each position, whether the word is on neither side of the training pairs."""
    return (reading.features["heard"] + reading.features["written"] == 0) & reading.words.is_word


def strangeness(reading: Reading, unknown_rate: float) -> Array:
    """For each sentence, the log-odds that it has too many unknown words for a domain with this rate of them."""
    is_word, bounds = reading.words.is_word, reading.words.bounds
    if unknown_rate >= 1:
        return np.zeros(len(bounds) - 1)
    unknown = unknown_words(reading)
    for_known = log(1 - _MORE_UNKNOWN)
    for_unknown = log(1 + _MORE_UNKNOWN * (1 - unknown_rate) / unknown_rate)

    def odds(starts: Array, ends: Array) -> Array:
        return (for_unknown - for_known) * sums(unknown, starts, ends) + for_known * sums(is_word, starts, ends)

    return odds(bounds[:-1], bounds[1:]) + odds(reading.horizon, bounds[:-1]).clip(*_WINDOW_ODDS)


def holds_anywhere(reading: Reading, edits: Candidates, features: Features) -> Array:
    """Whether each edit is a form of numbers that the user writes, or a steady rule for more than everyday words."""
    is_word = reading.words.is_word
    telling = (features["old zipf"] < _EVERYDAY_ZIPF) | (features["old words"] > 1) | (features["distance"] == 0)
    steady = telling & (features["rule rate ANY"] > _STEADY)
    for context, side, position in (("LEFT", "before", edits.start - 1), ("RIGHT", "after", edits.end)):
        is_content = is_word[position] & (features[f"zipf {side}"] < _FUNCTION_ZIPF)
        steady |= is_content & (features[f"rule rate {context}"] > _STEADY)
    replaces = np.minimum(features["old words"], features["new words"]) > 0
    return (features["class made"] > 1) | (steady & replaces)
