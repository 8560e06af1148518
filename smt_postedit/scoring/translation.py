"""sacrebleu's scores."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from smt_postedit.scoring.normalisers import Normaliser, scored_words
from smt_postedit.text.errors import InputError

METRICS = {"bleu": "BLEU", "ter": "TER", "chrf": "chrF"}


class Metric(NamedTuple):
    score: float
    signature: str


def metric_names(requested: Iterable[str]) -> list[str]:
    """The distinct names in lists such as "bleu,chrF" or "all"."""
    names = [name for item in requested for name in item.lower().replace(",", " ").split()]
    for name in names:
        if name not in (*METRICS, "all"):
            raise InputError(f"There is no metric {name!r}. Give a list from: {', '.join(METRICS)}, all.")
    return [name for name in METRICS if name in names or "all" in names]


def translation_scores(
    hypotheses: Sequence[str], references: Sequence[str], metrics: Iterable[str], normalise: Normaliser = "basic"
) -> dict[str, Metric]:
    """Of the normalised text, with sacrebleu's default settings."""
    if not (names := metric_names(metrics)):
        return {}
    import sacrebleu

    outputs, truths = ([" ".join(scored_words(line, normalise)) for line in side] for side in (hypotheses, references))
    scores = {}
    for name in names:
        scorer = sacrebleu.BLEU(force=True) if name == "bleu" else getattr(sacrebleu, name.upper())()
        scores[name] = Metric(scorer.corpus_score(outputs, [truths]).score, str(scorer.get_signature()))
    return scores
