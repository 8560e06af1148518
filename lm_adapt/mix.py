"""Static linear interpolation of back-off models, with weights fitted by expectation maximisation.

As in SRILM, a model gives nothing to a word that only the others know.
"""

from collections.abc import Iterable, Sequence
from itertools import chain

import numpy as np

from smt_postedit.lm_adapt.model import IMPOSSIBLE, START_ID, BackoffModel, log10, spread
from smt_postedit.lm_adapt.perplexity import score_words
from smt_postedit.lm_adapt.trie import Array, Trie, contexts_of, suffix_rows, union, words_of

_LEAST_LEFT_OVER = 1e-6  # float32 scores cannot tell a smaller share of a context from none
_MAX_ITERATIONS = 1000


def mix(models: Sequence[BackoffModel], weights: Sequence[float] | Array) -> BackoffModel:
    """One model in which each n-gram of any part has its interpolated probability, and every context sums to one."""
    parts = [(model, weight / sum(weights)) for model, weight in zip(models, weights, strict=True) if weight > 0]
    vocabulary = list(dict.fromkeys(chain.from_iterable(model.vocabulary for model, _ in parts)))
    numbers = {word: number for number, word in enumerate(vocabulary)}
    word_maps = [np.array([numbers[word] for word in model.vocabulary]) for model, _ in parts]
    trie, rows = union([model.trie for model, _ in parts], word_maps, len(vocabulary))
    suffixes = suffix_rows(trie)
    mixed = [np.zeros(len(keys)) for keys in trie]
    for index, (model, weight) in enumerate(parts):
        scores, _ = spread(trie, suffixes, [places[index] for places in rows], model.probabilities, model.backoffs)
        for total, part in zip(mixed, scores, strict=True):
            total += weight * np.exp(part * np.log(10))
    backoffs = _normalise(trie, suffixes, mixed)
    return BackoffModel(vocabulary, trie, [log10(probabilities) for probabilities in mixed], backoffs)


def cased_alike(models: Sequence[BackoffModel]) -> list[BackoffModel]:
    """The models, with words in capitals if those of the first are, and otherwise not."""
    capitals = models[0].in_capitals
    return [m if m.in_capitals == capitals else m.renamed(str.upper if capitals else str.lower) for m in models]


def _normalise(trie: Trie, suffixes: Sequence[Array], probabilities: Sequence[Array]) -> list[Array]:
    """The back-off weights that make each context sum to one. Where none can, its probabilities are scaled."""
    probabilities[0][START_ID] = 0
    probabilities[0][:] /= probabilities[0].sum()
    backoffs = []
    for keys, shorter, lower, current in zip(trie[1:], suffixes[1:], probabilities, probabilities[1:], strict=False):
        contexts = contexts_of(keys)
        current[words_of(keys) == START_ID] = 0
        listed = np.bincount(contexts, current, len(lower))
        room = 1 - np.bincount(contexts, lower[shorter], len(lower))  # of the shorter context, for the other words
        full = (listed > 0) & ((listed > 1 - _LEAST_LEFT_OVER) | (room < _LEAST_LEFT_OVER))
        current[full[contexts]] *= (1 - _LEAST_LEFT_OVER) / listed[contexts[full[contexts]]]
        backoffs.append(log10(np.where(full, _LEAST_LEFT_OVER, 1 - listed) / np.maximum(room, _LEAST_LEFT_OVER)))
    return [*backoffs, np.zeros(len(trie[-1]), np.float32)]


def fit_weights(models: Sequence[BackoffModel], sentences: Iterable[Sequence[str]]) -> list[float]:
    """The weights that make held-out sentences likeliest. Words that no model knows take no part."""
    held_out = list(sentences)
    scored = [score_words(model, held_out) for model in models]
    scores = np.column_stack([np.where(known, values, IMPOSSIBLE) for values, known in scored])  # [words, models]
    likelihoods = 10.0 ** scores[np.any([known for _, known in scored], axis=0)]
    weights = np.full(len(models), 1 / len(models))
    if not len(likelihoods):
        return weights.tolist()
    for _ in range(_MAX_ITERATIONS):
        before, weights = weights, weights * (1 / (likelihoods @ weights) @ likelihoods) / len(likelihoods)
        if np.abs(weights - before).max() < 1e-7:
            break
    # Where one model is best alone, the iterations approach it but never arrive.
    return max([weights, *np.eye(len(models))], key=lambda choice: np.log(likelihoods @ choice).sum()).tolist()
