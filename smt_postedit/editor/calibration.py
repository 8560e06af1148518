"""Setting the bars from held-out edits, and telling the user what to expect."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from smt_postedit.align.rewrites import EditWriter
from smt_postedit.align.spellings import Spellings
from smt_postedit.compiled.jit import Array
from smt_postedit.editor.chooser import LEAST_CONFIDENCE, Bars, Judged, stands_alone
from smt_postedit.editor.familiarity import unknown_words
from smt_postedit.editor.paths import Path, best_set
from smt_postedit.editor.reasons import explain
from smt_postedit.editor.samples import Sample
from smt_postedit.scoring.error_rates import LineErrors
from smt_postedit.scoring.significance import paired_test

RISK_PRECISION = 0.9
_FEWEST_RISKY_EDITS = 10
_MARGINS = (0.04, 0.07, 0.1, 0.15, 0.2, 0.3, 0.4, 0.55, 0.7)
_USUAL_MARGIN, _PULL = 0.1, 30  # word errors that moving a margin by 1 must save
_LEAST_LONE_MARGIN = 0.2
_MOST_HARM = 0.0035  # words changed for each word of already-correct text
_HARM_WEIGHT = 0.25  # how much of a user's text is taken to be correct already
_FEWEST_ERRORS = 40  # with fewer, held-out figures mean little
_HIGHEST_GATE = 0.06
_GATE_LOSS = 0.01  # the share of the gain given up for looking up fewer sounds
_STRANGE_LOSS = 0.002  # and for sparing text of other domains
_SURELY_STRANGE, _LEAST_UNKNOWN_RATE = 3.0, 0.02
_NEW_DOCUMENTS = 2.5  # times the held-out rate of unknown words, which tomorrow's speakers and topics may bring

HeldOut = Sequence[tuple[Sample, Judged]]


@dataclass(frozen=True)
class Outlook:
    """Figures on text that was held out. Rates are in percent of the reference's words."""

    words: int = 0
    before: float = 0
    after: float = 0
    interval: tuple[float, float] = (0, 0)  # of the change, at 95%
    harm: float = 0  # WER of the output, given already-correct text
    gains: dict[str, float] = field(default_factory=dict)  # by kind of edit


def _gains(sample: Sample, judged: Judged, rows: Array) -> Array:
    edits = judged.edits.take(rows)
    return Path(sample.corpus.raw, edits).error_gains(edits, sample.corpus)[0]


def set_bars(held_out: HeldOut) -> Bars:
    if sum(int(sample.errors().sum()) for sample, _ in held_out) < _FEWEST_ERRORS:
        return Bars(attested_only=True)
    bars = Bars(margins=(0, 0), trusts_rules=_rules_deserve_trust(held_out))
    held_out = [(sample, bars.review(judged)) for sample, judged in held_out]
    raw = [(sample, judged) for sample, judged in held_out if not sample.is_correct]
    bars = replace(bars, risks=_risk_bars(raw))
    bars = replace(bars, margins=_best_margins(held_out, bars))
    chosen = [bars.choose(judged) for _, judged in raw]
    gains = np.concatenate([_gains(*part, rows) for part, rows in zip(raw, chosen, strict=True)])
    if gains.sum() <= np.sqrt((gains**2).sum()):  # within one standard error of nothing
        return replace(bars, margins=(1.0, 1.0))
    bars = replace(bars, unknown_rate=_unknown_rate([sample for sample, _ in raw]))
    made = [(judged, rows) for (_, judged), rows in zip(raw, chosen, strict=True)]
    gates = np.concatenate([np.asarray(judged.gates)[rows] for judged, rows in made])
    strange = np.concatenate([bars.strangeness_of(judged)[rows] for judged, rows in made])
    return replace(
        bars,
        gate=min(_highest_bar(gates, gains, _GATE_LOSS), _HIGHEST_GATE),
        strangest=max(-_highest_bar(-strange, gains, _STRANGE_LOSS), _SURELY_STRANGE),
    )


def _highest_bar(scores: Array, gains: Array, loss: float) -> float:
    """The highest score such that the edits below it make no more than this share of the gain."""
    order = np.argsort(scores)
    affordable = np.count_nonzero(np.maximum.accumulate(np.cumsum(gains[order])) <= loss * gains.sum())
    return float(scores[order][affordable])


def _unknown_rate(samples: Sequence[Sample]) -> float:
    unknown = sum(int(unknown_words(sample.reading).sum()) for sample in samples)
    rate = _NEW_DOCUMENTS * unknown / sum(int(sample.corpus.raw.is_word.sum()) for sample in samples)
    return min(max(rate, _LEAST_UNKNOWN_RATE), 1)


def _rules_deserve_trust(held_out: HeldOut) -> bool:
    """Whether the edits that only trust would add leave no more errors, in raw and in correct text together."""
    gain = 0
    for sample, judged in held_out:
        added = (judged.trusting_rules().value > _USUAL_MARGIN) & (judged.value <= _USUAL_MARGIN)
        gain += _gains(sample, judged, best_set(judged.edits, added)).sum()
    return bool(gain >= 0)


def _best_margins(held_out: HeldOut, bars: Bars) -> list[float]:
    """The margins that leave fewest errors in raw text and do little harm to correct text."""
    errors, sizes = np.zeros((len(_MARGINS), 2, 2)), np.ones((2, 2))  # by whether correct, and whether alone
    for sample, judged in held_out:
        words, worth, correct = sample.corpus.raw, bars.worth(judged), int(sample.is_correct)
        alone = stands_alone(judged.reading)[words.bounds[:-1]]
        sizes[correct] += np.bincount(alone, np.diff(words.bounds) - 2, 2)
        for index, margin in enumerate(_MARGINS):
            rows = best_set(judged.edits, worth * (1 - margin / np.maximum(judged.value, 1e-6)))
            errors[index, correct] += np.bincount(alone, sample.errors(judged.edits.take(rows)), 2)
    rate, harm = (errors / sizes).swapaxes(0, 1)
    costs = rate + _HARM_WEIGHT * harm + 2 * np.maximum(harm - _MOST_HARM, 0)
    costs += np.abs(np.array(_MARGINS) - _USUAL_MARGIN)[:, None] * _PULL / sizes[0]
    usual, lone = (_MARGINS[index] for index in costs.argmin(axis=0))
    return [usual, max(usual, lone, _LEAST_LONE_MARGIN)]


def _risk_bars(held_out: HeldOut) -> dict[str, float]:
    """For each class of risk, the lowest confidence from which held-out edits were right often enough."""
    outcomes: dict[str, list[tuple[float, bool]]] = {}
    for sample, judged in held_out:
        rows = best_set(judged.edits, judged.features["size"] * (judged.value - _MARGINS[0]))
        columns = (
            judged.confidence[rows],
            _gains(sample, judged, rows) >= judged.features["size"][rows],
            judged.is_attested(rows),
        )
        for risk, confidence, right, attested in zip(judged.risks(rows), *(c.tolist() for c in columns), strict=True):
            if risk and attested:
                outcomes.setdefault(risk, []).append((confidence, right))
    bars = {}
    for name, cases in outcomes.items():
        confidences, rights = np.array(sorted(cases, reverse=True)).T
        made = np.arange(1, len(cases) + 1)
        precise = (np.cumsum(rights) >= RISK_PRECISION * (made + 1)) & (made >= _FEWEST_RISKY_EDITS)
        if precise.any():
            bars[name] = max(float(confidences[precise][-1]), 2 * LEAST_CONFIDENCE)
    return bars


def outlook(held_out: HeldOut, bars: Bars, spellings: Spellings) -> Outlook:
    """On dev where there is one, else on the folds."""
    has_dev = any(sample.is_dev for sample, _ in held_out)
    before, after, lengths, documents = [], [], [], []
    gains: Counter[str] = Counter()
    harmed = correct_words = 0
    for sample, judged in held_out:
        if sample.is_dev != has_dev:
            continue
        judged = bars.review(judged)
        corpus, rows = sample.corpus, bars.choose(judged)
        errors, sizes = sample.errors(judged.edits.take(rows)), np.diff(corpus.corrected.bounds) - 2
        if sample.is_correct:
            harmed, correct_words = harmed + errors.sum(), correct_words + sizes.sum()
            continue
        before += sample.errors().tolist()
        after += errors.tolist()
        lengths += sizes.tolist()
        documents += [corpus.pairs[pair].document for pair in corpus.raw.passage.tolist()]
        writer = EditWriter(corpus.raw, spellings, corpus.lang)
        for change, gain in zip(explain(judged, rows), _gains(sample, judged, rows).tolist(), strict=True):
            if edit := writer.write(change)[1]:
                gains[edit.kind] += gain
    if not (words := sum(lengths)):
        return Outlook()
    lines = LineErrors(before, lengths), LineErrors(after, lengths)
    interval = paired_test(*lines, documents).interval
    by_kind = {kind: 100 * gain / words for kind, gain in gains.most_common()}
    return Outlook(words, lines[0].rate, lines[1].rate, interval, float(100 * harmed / max(correct_words, 1)), by_kind)
