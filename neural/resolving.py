"""The Transformer's second opinion for a catalog's `resolve`."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from smt_postedit.compiled.jit import Array
from smt_postedit.corpora.simulator import keys_of
from smt_postedit.neural.rewriter import Rewriter
from smt_postedit.neural.trie import Trie

_BEAM = 8
_PROPOSED = 5


@dataclass(frozen=True)
class NameResolver:
    """`names` are those that the model was trained on.

    Its log probabilities count `weight` times as much as the index's, and never fall more than `floor` below the best.
    """

    rewriter: Rewriter
    names: Sequence[str]
    weight: float = 0.1
    floor: float = 12.0

    @cached_property
    def _spellings(self) -> dict[str, list[str]]:
        spellings: dict[str, list[str]] = {}
        for name in self.names:
            spellings.setdefault(keys_of(name), []).append(name)
        return spellings

    @cached_property
    def _trie(self) -> Trie:
        return self.rewriter.trie(list(self._spellings))

    def propose(self, mentions: Sequence[str]) -> list[list[str]]:
        """The likeliest names for each mention by constrained search; with no names, its likeliest rewrites."""
        texts = [keys_of(mention) for mention in mentions]
        found = self.rewriter.search(texts, _BEAM, _PROPOSED, self._trie if self.names else None)
        return [
            [name for rewrite in rewrites for name in self._spellings.get(rewrite.text, [rewrite.text]) if text]
            for text, rewrites in zip(texts, found, strict=True)
        ]

    def rescore(self, mentions: Sequence[str], names: Sequence[Sequence[str]], logits: Sequence[Array]) -> list[Array]:
        """The index's log odds of each mention's candidates, shared out anew, with the same total."""
        return list(map(self.combine, logits, self.log_probabilities(mentions, names)))

    def log_probabilities(self, mentions: Sequence[str], names: Sequence[Sequence[str]]) -> list[Array]:
        """Of each candidate, given its mention; NaN for a name that the model's own list lacks."""
        examples = [
            (text, keys_of(name)) for text, row in zip(map(keys_of, mentions), names, strict=True) for name in row
        ]
        scores = self.rewriter.log_probabilities(examples).astype(np.float64)
        if self.names:
            scores[[name not in self._spellings for _, name in examples]] = np.nan
        return np.split(scores, np.cumsum([len(row) for row in names], dtype=int))[:-1]

    def combine(self, logits: Array, log_probabilities: Array) -> Array:
        """A name that the model never learnt is not held against the others: its odds stay as they were."""
        logits, judged = np.array(logits, np.float64), ~np.isnan(log_probabilities)
        if judged.any():
            opinion = log_probabilities[judged] - log_probabilities[judged].max()
            combined = logits[judged] + self.weight * opinion.clip(-self.floor)
            logits[judged] = combined + np.logaddexp.reduce(logits[judged]) - np.logaddexp.reduce(combined)
        return logits
