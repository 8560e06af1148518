"""The three sets of trees that judge candidates, each dearer than the last and run on fewer of them."""

from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np

from smt_postedit.compiled.forest import Forest
from smt_postedit.compiled.jit import Array
from smt_postedit.terms.company import MENTION_FEATURES, RIVAL_FEATURES
from smt_postedit.terms.evidence import FEATURES, FIT_FEATURES
from smt_postedit.terms.spans import WIDEST_LIMIT

DEFAULT_CHOOSER = Path(__file__).with_name("default_chooser.npz")
ALL_FEATURES = FEATURES + FIT_FEATURES + RIVAL_FEATURES + MENTION_FEATURES
LEAST_ODDS = -5.0  # of the screen, for a candidate to go on
_FORESTS = ("suspicion", "screen", "judge")


@dataclass(frozen=True)
class TermChooser:
    """`suspicion` says how far from a span to search. `screen` weighs each candidate alone, and `judge` weighs those
    that pass among their rivals and earlier mentions. `refuted` holds keys of edits that a user's pairs showed wrong,
    and `real_word_chance` is the confidence from which they showed that even a real word should give way.
    """

    suspicion: Forest
    screen: Forest
    judge: Forest
    refuted: Array
    real_word_chance: float = np.inf

    def limits(self, span_features: Array, list_size: float) -> Array:
        """The distance to search within for each span: less where the span is ordinary or the list is long."""
        crowding = max(list_size - 3.3, 0)
        odds = self.suspicion.log_odds(span_features) - crowding
        return np.interp(odds, [-7.2, -7.19, -6, -4], [0, 0.16, 0.28, WIDEST_LIMIT]) / (1 + 0.35 * crowding)

    def save(self, path: Path) -> None:
        trees = {key: array for name in _FORESTS for key, array in getattr(self, name).arrays(f"{name}_").items()}
        np.savez_compressed(
            path, names=np.array(ALL_FEATURES), refuted=self.refuted, real_word_chance=self.real_word_chance, **trees
        )

    @classmethod
    def load(cls, path: Path) -> "TermChooser":
        """Trees that were fitted on other features than this release has give way to the default ones."""
        with np.load(path) as stored:
            if path != DEFAULT_CHOOSER and tuple(stored["names"]) != ALL_FEATURES:
                return replace(default_chooser(), refuted=stored["refuted"])
            suspicion, screen, judge = (Forest.from_arrays(stored, f"{name}_") for name in _FORESTS)
            return cls(suspicion, screen, judge, stored["refuted"], float(stored["real_word_chance"]))


@cache
def default_chooser() -> TermChooser:
    return TermChooser.load(DEFAULT_CHOOSER)
