"""Learning from pairs which candidates are right."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from rapidfuzz.distance import Levenshtein

from smt_postedit.compiled.forest import fit_forest
from smt_postedit.compiled.jit import Array
from smt_postedit.terms.chooser import TermChooser
from smt_postedit.terms.company import Mentions
from smt_postedit.terms.heard import Heard
from smt_postedit.terms.scan import Words, scan, stem
from smt_postedit.terms.spans import Candidates
from smt_postedit.terms.targets import Targets
from smt_postedit.terms.weighing import weigh
from smt_postedit.text.passages import Pair
from smt_postedit.text.tokens import words as keys_of

_BATCH = 5000  # pairs
_FEWEST_RIGHT = 20  # examples of a misheard term, for new trees to be worth fitting
_TREES = 30


def right_candidates(words: Words, corrected: Sequence[str], targets: Targets, found: Candidates) -> Array:
    """Which candidates write a term of the corrected text, and remove more errors than any overlapping span would."""
    bounds = np.searchsorted(words.text_of, np.arange(len(corrected) + 1)).tolist()
    references: dict[int, tuple[list[str], str]] = {}
    terms = {row: [stem(key) for key in targets.keys(row)] for row in set(found.targets.tolist())}
    joined = {row: f" {' '.join(term)} " for row, term in terms.items()}
    gains: dict[tuple[int, str], list[tuple[int, int, int, int]]] = defaultdict(list)
    columns = words.text_of[found.firsts].tolist(), found.firsts.tolist(), found.ends.tolist(), found.targets.tolist()
    for index, (text, first, end, row) in enumerate(zip(*columns, strict=True)):
        if text not in references:
            meant = [stem(key) for key in keys_of(corrected[text])]
            references[text] = meant, f" {' '.join(meant)} "
        meant, meant_text = references[text]
        if joined[row] in meant_text:
            raw, start = [stem(key) for key in words.keys(bounds[text], bounds[text + 1])], bounds[text]
            edited = raw[: first - start] + terms[row] + raw[end - start :]
            if (gain := Levenshtein.distance(raw, meant) - Levenshtein.distance(edited, meant)) > 0:
                gains[text, joined[row]].append((index, first, end, gain))
    right = np.zeros(len(found.firsts), bool)
    for group in gains.values():
        for index, first, end, gain in group:
            right[index] = all(other <= gain for _, a, b, other in group if a < end and first < b)
    return right


def examples(pairs: Sequence[Pair], targets: Targets, chooser: TermChooser) -> tuple[Array, Array, Array]:
    """(features, whether right, keys) of the candidates that reach the judge, reading the pairs as one document."""
    mentions, parts = Mentions(), []
    for first in range(0, len(pairs), _BATCH):
        batch = pairs[first : first + _BATCH]
        if len(words := scan([pair.raw for pair in batch])):
            exact, positions = list(targets.phrases.find(words)), mentions.advance(words, ())
            weighed = weigh(Heard(words, targets.lang), targets, exact, chooser, mentions, positions)
            right = right_candidates(words, [pair.corrected for pair in batch], targets, weighed.candidates)
            parts.append((weighed.features, right, weighed.keys))
    if not parts:
        return np.zeros((0, 0), np.float32), np.zeros(0, bool), np.zeros(0, np.int64)
    features, right, keys = map(np.concatenate, zip(*parts, strict=True))
    return features, right, keys


def adapt(chooser: TermChooser, targets: Targets, pairs: Sequence[Pair], dev: Sequence[Pair], seed: int) -> TermChooser:
    """The chooser with more trees, fitted to these pairs, and the edits that they refute.

    The trees are kept only if they predict `dev` better, or else the last fifth of the pairs.
    """
    features, right, keys = examples(pairs, targets, chooser)
    wrong = Counter(keys[~right].tolist())
    refuted = sorted({key for key, count in wrong.items() if count >= 2} - set(keys[right].tolist()))
    chooser = replace(chooser, refuted=np.array(refuted, np.int64))
    if right.sum() < _FEWEST_RIGHT:
        return chooser
    held_features, held_right, _ = examples(dev, targets, chooser)
    if held_right.sum() < _FEWEST_RIGHT:
        cut = len(right) * 4 // 5
        features, held_features, right, held_right = features[:cut], features[cut:], right[:cut], right[cut:]
    judge = fit_forest(features, right, trees=_TREES, base=chooser.judge, seed=seed, learning_rate=0.05, lambda_l2=20)
    signs = np.where(held_right, -1, 1)
    before, after = (np.logaddexp(0, signs * forest.log_odds(held_features)).sum() for forest in (chooser.judge, judge))
    return replace(chooser, judge=judge) if after < before else chooser
