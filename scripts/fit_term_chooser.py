"""Fit the term chooser that the package ships, on the train splits of the sets in term_trials.py.

usage: python scripts/fit_term_chooser.py DATA
"""

import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np
from term_trials import Trial, trials

from smt_postedit.compiled.forest import Forest, fit_forest
from smt_postedit.compiled.jit import Array
from smt_postedit.terms.chooser import ALL_FEATURES, DEFAULT_CHOOSER, TermChooser
from smt_postedit.terms.evidence import FEATURES
from smt_postedit.terms.heard import Heard
from smt_postedit.terms.learning import examples, right_candidates
from smt_postedit.terms.lists import parse_terms
from smt_postedit.terms.scan import scan
from smt_postedit.terms.spans import WIDEST_LIMIT, Candidates, spans_of
from smt_postedit.terms.targets import Targets
from smt_postedit.terms.weighing import BLOCK, candidates_of, count_listed
from smt_postedit.text.passages import Pair

Prepared = Sequence[tuple[Trial, Targets]]
Examples = list[tuple[Array, Array, Array]]  # features, labels, weights

# The trees may use these features in one direction only, which helps them to carry over to other recognisers.
RISING = (
    "shared_information changed_capitals score_gain neighbour_gain own_odds lead_over_other_term lead_over_other_span "
    "lead_over_any name_fit_before name_fit_after exact_mentions other_mishearings"
)
FALLING = (
    "distance sound_cost changed_distance letter_distance letter_cost changed_letter_distance first_sound_cost "
    "consonant_cost plain_distance last_sound_cost list_size changed_zipf score lowest_score context_gain"
)
chance = np.random.default_rng(0)


def thinned(features: Array, right: Array, kept: Array | float) -> tuple[Array, Array, Array]:
    """Every right example, and a share of the wrong ones, weighted to stand for them all."""
    shares = np.where(right, 1, kept)
    rows = chance.random(len(right)) < shares
    return features[rows], right[rows], 1 / shares[rows]


def fit(parts: Examples, names: Sequence[str], trees: int, depth: int, rate: float) -> Forest:
    features, right, weights = map(np.concatenate, zip(*parts, strict=True))
    print(f"Fitting {trees} trees on {len(right):,} examples, {right.sum():,} of them right.", flush=True)
    directions = [(name in RISING.split()) - (name in FALLING.split()) for name in names]
    settings = {"monotone_constraints": directions} if names else {}
    settings |= {"learning_rate": rate, "feature_fraction": 0.6, "min_data_in_leaf": 40, "max_delta_step": 3}
    return fit_forest(features, right, weights, trees=trees, depth=depth, **settings)


def labelled(
    pairs: Sequence[Pair], targets: Targets, limits: Callable[[Array, float], Array]
) -> Iterator[tuple[Candidates, Array, Array]]:
    """Block by block: candidates, their evidence, and which of them are right."""
    words, corrected = scan([pair.raw for pair in pairs]), [pair.corrected for pair in pairs]
    heard, listed_before = Heard(words, targets.lang), count_listed(len(words), list(targets.phrases.find(words)))
    for start in range(0, len(words), BLOCK):
        found, features = candidates_of(heard, targets, listed_before, limits, start)
        yield found, features, right_candidates(words, corrected, targets, found)


def fit_suspicion(prepared: Prepared) -> Forest:
    """Spans that the widest search shows to be a misheard term, against a sample of all spans."""
    parts: Examples = []
    for trial, targets in prepared:
        if targets.names > 5000:
            continue
        raw, meant = scan([pair.raw for pair in trial.pairs]), scan([pair.corrected for pair in trial.pairs])
        written, said = (
            {(int(w.text_of[first]), rows[0]) for first, _, rows in targets.phrases.find(w)} for w in (raw, meant)
        )
        missed = [trial.pairs[line] for line in sorted({line for line, _ in said - written})]
        for found, _, right in labelled(missed, targets, widest) if missed else ():
            parts.append((found.span_features[right], right[right], np.ones(right.sum())))
        sample = scan([pair.raw for pair in trial.pairs[::8]])
        features = spans_of(Heard(sample, trial.lang), targets, 0, len(sample))[2][::3]
        parts.append((features, np.zeros(len(features), bool), np.full(len(features), 24)))
    return fit(parts, (), 24, 4, 0.35)


def widest(span_features: Array, list_size: float) -> Array:
    return np.full(len(span_features), WIDEST_LIMIT)


def fit_screen(prepared: Prepared, chooser: TermChooser) -> Forest:
    parts: Examples = []
    for trial, targets in prepared:
        for found, features, right in labelled(trial.pairs, targets, chooser.limits):
            parts.append(thinned(features, right, np.interp(found.distances, [0.1, 0.25, 0.35], [1, 0.3, 0.1])))
    return fit(parts, FEATURES, 140, 5, 0.14)


def fit_judge(prepared: Prepared, chooser: TermChooser) -> Forest:
    parts: Examples = []
    for trial, targets in prepared:
        features, right, _, _ = examples(trial.pairs, targets, chooser)
        if len(right):
            parts.append(thinned(features, right, np.where(features[:, ALL_FEATURES.index("own_odds")] > -4, 1, 0.4)))
    return fit(parts, ALL_FEATURES, 250, 5, 0.06)


def main(data: Path) -> None:
    prepared = [(trial, Targets(parse_terms(trial.terms).terms, trial.lang)) for trial in trials(data, "train")]
    suspicion, nothing = fit_suspicion(prepared), np.zeros(0, np.int64)
    screen = fit_screen(prepared, TermChooser(suspicion, suspicion, suspicion, nothing))
    judge = fit_judge(prepared, TermChooser(suspicion, screen, screen, nothing))
    TermChooser(suspicion, screen, judge, nothing).save(DEFAULT_CHOOSER)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
