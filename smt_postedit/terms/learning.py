"""Learning from pairs which candidates are right."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein

from smt_postedit.compiled.forest import Forest, fit_forest
from smt_postedit.compiled.jit import Array
from smt_postedit.terms.chooser import ALL_FEATURES, TermChooser
from smt_postedit.terms.company import Mentions
from smt_postedit.terms.doubts import REAL_WORD, Proposal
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
_LIKELY, _AGREEMENT = 0.3, 0.75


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


class Examples(NamedTuple):
    """Candidates that reached the judge. `real` marks likely ones that are held back only for being real words."""

    features: Array
    right: Array
    keys: Array
    real: Array


def examples(pairs: Sequence[Pair], targets: Targets, chooser: TermChooser) -> Examples:
    """The pairs are read as one document."""
    mentions, none = Mentions(), np.zeros(0, bool)
    parts = [Examples(np.zeros((0, len(ALL_FEATURES)), np.float32), none, np.zeros(0, np.int64), none)]
    for first in range(0, len(pairs), _BATCH):
        batch = pairs[first : first + _BATCH]
        if len(words := scan([pair.raw for pair in batch])):
            heard, exact = Heard(words, targets.lang), list(targets.phrases.find(words))
            found, change, features, keys = weigh(heard, targets, exact, chooser, mentions, mentions.advance(words, ()))
            real = np.zeros(len(keys), bool)
            for row in np.flatnonzero(chooser.judge.predict(features) >= _LIKELY).tolist():
                named = dict(zip(ALL_FEATURES, features[row].tolist(), strict=True))
                proposal = Proposal(heard, targets, found.targets[row], np.inf, named, *(edge[row] for edge in change))
                real[row] = proposal.doubt() == REAL_WORD
            parts.append(
                Examples(features, right_candidates(words, [p.corrected for p in batch], targets, found), keys, real)
            )
    return Examples(*map(np.concatenate, zip(*parts, strict=True)))


def adapt(chooser: TermChooser, targets: Targets, pairs: Sequence[Pair], dev: Sequence[Pair], seed: int) -> TermChooser:
    """The chooser with what these pairs teach: more trees, the edits they refute, and how far to trust real words."""
    seen = examples(pairs, targets, chooser)
    wrong, right = Counter(seen.keys[~seen.right].tolist()), Counter(seen.keys[seen.right].tolist())
    refuted = np.array(sorted(key for key, count in wrong.items() if count >= 2 + 3 * right[key]), np.int64)
    if seen.right.sum() < _FEWEST_RIGHT:
        return replace(chooser, refuted=refuted)
    judge = _boosted(chooser.judge, seen, examples(dev, targets, chooser), seed)
    chance = _real_word_chance(judge.predict(seen.features[seen.real]), seen.right[seen.real], seen.keys[seen.real])
    return replace(chooser, judge=judge, refuted=refuted, real_word_chance=chance)


def _boosted(judge: Forest, seen: Examples, held: Examples, seed: int) -> Forest:
    """New trees are kept only if they predict `held` better or, where that is too small, the last fifth of `seen`."""
    if held.right.sum() < _FEWEST_RIGHT:
        cut = len(seen.right) * 4 // 5
        seen, held = Examples(*(column[:cut] for column in seen)), Examples(*(column[cut:] for column in seen))
    boosted = fit_forest(
        seen.features, seen.right, trees=_TREES, base=judge, seed=seed, learning_rate=0.05, lambda_l2=20
    )
    signs = np.where(held.right, -1, 1)
    return min(judge, boosted, key=lambda forest: np.logaddexp(0, signs * forest.log_odds(held.features)).sum())


def _real_word_chance(chances: Array, right: Array, keys: Array) -> float:
    """The least confidence from which the corrections agreed with many different edits of real words, and with most."""
    _, firsts = np.unique(keys, return_index=True)
    for least in np.arange(_LIKELY, 0.9, 0.05).tolist():
        agreed = right[firsts][chances[firsts] >= least]
        if agreed.sum() >= _FEWEST_RIGHT and agreed.mean() >= _AGREEMENT:
            return least
    return np.inf
