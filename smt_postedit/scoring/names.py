"""How well names come out: listed terms in running text, and ranked matches from a catalog."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from smt_postedit.text.errors import InputError
from smt_postedit.text.tokens import words


class TermScores(NamedTuple):
    """Mentions of listed terms in the references, in the hypotheses, and in both within one line."""

    said: int
    written: int
    hits: int

    @property
    def recall(self) -> float | None:
        return 100 * self.hits / self.said if self.said else None

    @property
    def precision(self) -> float | None:
        return 100 * self.hits / self.written if self.written else None


class Ranking(NamedTuple):
    """Precision at rank one, and the mean reciprocal rank, both in percent."""

    p_at_1: float
    mrr: float


def _stems(text: str) -> tuple[str, ...]:
    return tuple([key.removesuffix("'s") for key in words(text)])


def term_scores(hypotheses: Sequence[str], references: Sequence[str], terms: Iterable[str]) -> TermScores:
    """Whole terms count, in any case and with or without a possessive."""
    known = set(map(_stems, terms)) - {()}
    lengths: dict[str, set[int]] = {}
    for term in known:
        lengths.setdefault(term[0], set()).add(len(term))

    def mentions(text: str) -> Counter[tuple[str, ...]]:
        keys = _stems(text)
        return Counter(
            keys[start : start + length]
            for start, key in enumerate(keys)
            for length in lengths.get(key, ())
            if start + length <= len(keys) and keys[start : start + length] in known
        )

    said = written = hits = 0
    for output, truth in zip(map(mentions, hypotheses), map(mentions, references), strict=True):
        said, written, hits = said + truth.total(), written + output.total(), hits + (output & truth).total()
    return TermScores(said, written, hits)


def rank_of(truth: str, names: Sequence[str]) -> int:
    """The first place of the right name, counted from 1, whatever its case and punctuation; 0 if it is absent."""
    wanted = words(truth)
    return next((rank for rank, name in enumerate(names, 1) if words(name) == wanted), 0)


def ranking(ranks: Sequence[int]) -> Ranking:
    """From each mention's `rank_of`."""
    if not ranks:
        raise InputError("There are no mentions to score.")
    return Ranking(100 * ranks.count(1) / len(ranks), 100 * sum(1 / rank for rank in ranks if rank) / len(ranks))
