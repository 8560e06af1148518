"""Every measure of one output, in one call."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from smt_postedit import __version__
from smt_postedit.scoring.error_rates import Alignment, LineErrors
from smt_postedit.scoring.names import TermScores, term_scores
from smt_postedit.scoring.normalisers import Normaliser
from smt_postedit.scoring.significance import RESAMPLES, Interval, interval, resampling_unit
from smt_postedit.scoring.translation import Metric, translation_scores


@dataclass(frozen=True)
class Scores:
    """Rates are in percent. `exact_wer` keeps case and punctuation; `entity_error_rate` counts lines with any error."""

    wer: float
    interval: Interval
    substitutions: int
    deletions: int
    insertions: int
    cer: float
    exact_wer: float
    entity_error_rate: float
    signature: str
    terms: TermScores | None
    metrics: dict[str, Metric]
    lines: LineErrors

    def as_dict(self) -> dict[str, Any]:
        """What `postedit score --json` prints."""
        record = {name: value for name, value in vars(self).items() if name not in ("terms", "metrics", "lines")}
        record |= {"errors": sum(self.lines.errors), "words": sum(self.lines.lengths), "lines": len(self.lines.errors)}
        if self.terms:
            record |= {"term_recall": self.terms.recall, "term_precision": self.terms.precision}
            record |= {f"terms_{name}": count for name, count in self.terms._asdict().items()}
        for name, metric in self.metrics.items():
            record |= {name: metric.score, f"{name}_signature": metric.signature}
        return record


def score(
    hypotheses: Sequence[str],
    references: Sequence[str],
    *,
    documents: Sequence[str] = (),
    normalise: Normaliser = "basic",
    terms: Iterable[str] | None = None,
    metrics: Iterable[str] = (),
    seed: int = 0,
) -> Scores:
    """Score lines against their references. `documents` names each line's document, and `metrics` sacrebleu's."""
    aligned = Alignment(hypotheses, references, normalise)
    lines = aligned.words
    in_use = sum(1 for errors, length in zip(*lines, strict=True) if errors or length)
    resampling = f"{RESAMPLES}-by-{resampling_unit(documents)}"
    return Scores(
        lines.rate,
        interval(lines, documents, seed),
        *aligned.operations(),
        cer=aligned.characters.rate,
        exact_wer=aligned.exact_words.rate,
        entity_error_rate=100 * (len(lines.errors) - lines.errors.count(0)) / in_use,
        signature=f"normalise:{normalise}|bootstrap:{resampling}|seed:{seed}|version:{__version__}",
        terms=None if terms is None else term_scores(hypotheses, references, terms),
        metrics=translation_scores(hypotheses, references, metrics, normalise),
        lines=lines,
    )
