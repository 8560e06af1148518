"""The Transformer's second opinion for a catalog's `resolve`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from smt_postedit.compiled.jit import Array
from smt_postedit.corpora.simulator import Example, keys_of
from smt_postedit.neural.rewriter import Rewriter
from smt_postedit.neural.trie import Trie
from smt_postedit.retrieval.catalog import Catalog

_BEAM = 8
_PROPOSED = 5
_WEIGHTS = (0.0, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.7, 1.0)
_FEWEST_MENTIONS, _MOST_MENTIONS = 50, 1000  # to fit the weight on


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

    def fitted(self, dev: Sequence[Example]) -> "NameResolver":
        """With the weight under which the right names are likeliest, if enough of `dev` are mentions of the names."""
        dev = [(keys_of(heard), keys) for heard, meant in dev if (keys := keys_of(meant)) in self._spellings]
        dev = dev[:: len(dev) // _MOST_MENTIONS + 1]
        if len(dev) < _FEWEST_MENTIONS:
            return self
        witness = _Witness(self)
        catalog = Catalog(self.names, lang=self.rewriter.codec.lang)
        catalog.resolve_all([heard for heard, _ in dev], second_opinion=witness)
        answers = set(dev)
        cases = [
            (right, logits, opinion)
            for heard, names, logits, opinion in witness.seen
            if (right := np.array([(heard, keys_of(name)) in answers for name in names], bool)).any()
        ]

        def likelihood(resolver: NameResolver) -> float:
            return sum(np.logaddexp.reduce(resolver.combine(*opinions)[right]) for right, *opinions in cases)

        return max((replace(self, weight=weight) for weight in _WEIGHTS), key=likelihood)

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


class _Witness:
    """A second opinion that changes nothing, and notes each mention's candidates with both models' views of them."""

    def __init__(self, resolver: NameResolver) -> None:
        self._resolver, self.propose = resolver, resolver.propose
        self.seen: list[tuple[str, list[str], Array, Array]] = []

    def rescore(self, mentions: list[str], names: list[list[str]], logits: list[Array]) -> list[Array]:
        self.seen += zip(mentions, names, logits, self._resolver.log_probabilities(mentions, names), strict=True)
        return logits
