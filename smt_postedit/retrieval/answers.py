"""What `resolve` answers, and how the reranker's odds become that answer."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple, Protocol

from smt_postedit.compiled.jit import Array
from smt_postedit.retrieval.entries import Entry

Status = Literal["match", "ambiguous", "none"]
Candidate = tuple[int, int]
"""Which of a mention's pools, and which entry of that pool's segment."""
Odds = dict[Candidate, float]
"""Natural log-odds against no entry having been meant."""

MIN_SCORE = 0.85  # the least at which 96% of matches were right for each recogniser of the dev mentions
_SOME_ENTRY = 0.5  # the least chance that one of the candidates is right, for "ambiguous"
_PRIOR_REACH = 4.0  # nats; popularity settles close calls, and never outweighs a clear one
_HOPELESS_SHARE = 0.02  # how much a hypothesis counts when it fits no entry


class Match(NamedTuple):
    """An entry, and the chance that it was meant."""

    id: str
    name: str
    score: float
    fields: Mapping[str, str]


class Resolution(NamedTuple):
    """The likeliest entries, best first. Only when `status` is "match" is the first one safe to act on."""

    mention: str
    status: Status
    matches: tuple[Match, ...]

    def as_dict(self) -> dict[str, Any]:
        matches = [
            {"id": id, "name": name, "score": float(f"{score:.4g}")} | ({"fields": fields} if fields else {})
            for id, name, score, fields in self.matches
        ]
        return {"mention": self.mention, "status": self.status, "matches": matches}


class SecondOpinion(Protocol):
    """Another model's view, such as a neural engine's."""

    def propose(self, mentions: list[str]) -> list[list[str]]:
        """Names whose entries should join each mention's candidates."""

    def rescore(self, mentions: list[str], names: list[list[str]], logits: list[Array]) -> list[Array]:
        """New log-odds for each mention's candidates."""


def _log_total(odds: Odds) -> float:
    """The log of the summed odds, those of no entry included."""
    peak = max(0.0, *odds.values()) if odds else 0.0
    return peak + math.log(math.exp(-peak) + sum(math.exp(value - peak) for value in odds.values()))


def pooled(hypotheses: Sequence[Odds]) -> Odds:
    """The mean of an n-best list's opinions, weighted by rank and by how well each hypothesis fits any entry."""
    if len(hypotheses) == 1:
        return hypotheses[0]
    chances: dict[Candidate, float] = {}
    none = 1e-300
    for rank, odds in enumerate(hypotheses, 1):
        total = _log_total(odds)
        weight = (1 - math.exp(-total) + _HOPELESS_SHARE) / rank
        none += weight * math.exp(-total)
        for candidate, value in odds.items():
            chances[candidate] = chances.get(candidate, 1e-300) + weight * math.exp(value - total)
    return {candidate: math.log(chance) - math.log(none) for candidate, chance in chances.items()}


def ranked(odds: Odds, priors: Mapping[Candidate, float]) -> list[tuple[Candidate, float]]:
    """Each candidate's chance, best first. Priors only share out the chance that some entry is right."""
    if not odds:
        return []
    best = max(odds, key=odds.__getitem__)
    peak, centre = odds[best], priors[best]
    shares = {
        candidate: math.exp(value - peak + max(-_PRIOR_REACH, min(_PRIOR_REACH, priors[candidate] - centre)))
        for candidate, value in odds.items()
    }
    scale = -math.expm1(-_log_total(odds)) / sum(shares.values())
    order = sorted(shares, key=lambda candidate: (-shares[candidate], -priors[candidate], candidate))
    return [(candidate, shares[candidate] * scale) for candidate in order]


def answer(mention: str, best: Sequence[tuple[Entry, float]], some_entry: float, min_score: float) -> Resolution:
    """`some_entry` is the chance that any entry was meant. Among namesakes that tie, the one written alike leads."""
    matches: dict[tuple[str, str], Match] = {}
    for entry, score in best:
        twin = matches.get((entry.id, entry.name))  # a call's extra entry may repeat one of the catalog
        matches[entry.id, entry.name] = Match(entry.id, entry.name, score + (twin.score if twin else 0), entry.fields)
    order = tuple(sorted(matches.values(), key=lambda match: (-match.score, match.name != mention)))
    if order and order[0].score >= min_score and (len(order) == 1 or order[0].score > order[1].score):
        return Resolution(mention, "match", order)
    return Resolution(mention, "ambiguous" if some_entry >= _SOME_ENTRY else "none", order)
