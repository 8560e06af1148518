"""The default engine: many proposers, one chooser, and the user's written form."""

import json
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import ClassVar, Literal

import numpy as np

from smt_postedit.align.corpus import Corpus, align_pairs
from smt_postedit.align.rewrites import write_changes
from smt_postedit.align.spellings import Spellings, learn_spellings
from smt_postedit.compiled.ragged import ranges
from smt_postedit.compiled.words import Words, read_words
from smt_postedit.editor import casing
from smt_postedit.editor.calibration import Outlook, outlook, set_bars
from smt_postedit.editor.casing import Casing, Recasing
from smt_postedit.editor.chooser import Bars, Chooser
from smt_postedit.editor.document import Batch, Proposal
from smt_postedit.editor.fitting import Fitter, default_chooser
from smt_postedit.editor.knowledge import Knowledge
from smt_postedit.editor.paths import best_set
from smt_postedit.editor.policy import Policy
from smt_postedit.editor.reading import Reading
from smt_postedit.editor.reasons import explain
from smt_postedit.editor.samples import cross_fitted
from smt_postedit.phrase.language import ExtraText
from smt_postedit.storage.arrays import map_arrays, write_arrays
from smt_postedit.text.edits import Edit, in_order, outside
from smt_postedit.text.passages import Pair, Passage, Progress, no_progress

_NEAR_MISS = 0.15  # the least confidence of a suggestion
_SURE = 0.9  # the least confidence of a change of case, where nothing could be learnt about words
_THREADS = 2  # a fixed number of forests and folds at a time keeps memory predictable


@dataclass(frozen=True, eq=False)
class AutoEngine:
    name: ClassVar[Literal["auto"]] = "auto"

    knowledge: Knowledge
    spellings: Spellings
    casing: Casing
    chooser: Chooser
    bars: Bars
    outlook: Outlook
    inputs: tuple[str, ...]  # which of a passage's confidences and alternatives it was trained with
    fitted_length: int  # characters of raw text when the chooser was fitted

    @classmethod
    def train(
        cls,
        pairs: Sequence[Pair],
        dev: Sequence[Pair] = (),
        lang: str = "en",
        extra: ExtraText | None = None,
        seed: int = 0,
        progress: Progress = no_progress,
    ) -> "AutoEngine":
        progress("Learning rules", 0, 2)
        corpus = align_pairs(pairs, lang)
        with ThreadPoolExecutor(_THREADS) as pool:
            knowledge = Knowledge.build(corpus, extra, pool)
            progress("Learning rules", 1, 2)
            written_form = pool.submit(_written_form, corpus)
            samples = cross_fitted(corpus, dev, knowledge, extra, seed, pool)
            progress("Learning rules", 2, 2)
            chooser, judged = Fitter(default_chooser(), seed, pool).fit_chooser(samples, progress)
        held_out = list(zip(samples, judged, strict=True))
        bars, (spellings, cases) = set_bars(held_out), written_form.result()
        inputs = tuple(name for name in ("confidences", "alternatives") if any(getattr(pair, name) for pair in pairs))
        return cls(
            knowledge, spellings, cases, chooser, bars, outlook(held_out, bars, spellings), inputs, _length(pairs)
        )

    def relearn(self, pairs: Sequence[Pair], extra: ExtraText | None = None) -> "AutoEngine":
        """Everything counted again from these pairs, under the same chooser."""
        corpus = align_pairs(pairs, self.knowledge.lang)
        with ThreadPoolExecutor(1) as pool:
            written_form = pool.submit(_written_form, corpus)
            knowledge = Knowledge.build(corpus, extra, pool)
        spellings, cases = written_form.result()
        return replace(self, knowledge=knowledge, spellings=spellings, casing=cases)

    def is_outgrown_by(self, pairs: Sequence[Pair]) -> bool:
        """Whether the chooser should be fitted again: the text has grown by half, or it had found nothing."""
        return _length(pairs) > 1.5 * self.fitted_length or self.bars.is_silent or self.bars.attested_only

    def choose(self, batch: Batch, policy: Policy) -> list[Proposal]:
        """Each passage's edits and near misses."""
        unused = {name: () for name in ("confidences", "alternatives") if name not in self.inputs}
        passages = [replace(p, **unused) if p.confidences or p.alternatives else p for p in batch.passages]  # type: ignore[arg-type]
        passages = [Passage(batch.earlier), *passages]
        words = read_words([passage.text for passage in passages])
        lang = self.knowledge.lang
        if not len(words):
            return [((), ())] * (len(passages) - 1)
        reading = Reading(self.knowledge, words, passages, np.array([True, *batch.openings]))
        judged = self.bars.review(self.chooser.judge(reading, self.bars.gate))
        new = judged.edits.start >= np.searchsorted(words.start, words.passage_starts[1])
        worth = self.bars.worth(judged, policy.min_confidence) * new
        rows = best_set(judged.edits, worth)
        edits = write_changes(words, explain(judged, rows), self.spellings, lang)

        free = words.start >= words.passage_starts[1]
        free[ranges(judged.edits.start[rows], judged.edits.end[rows]).values] = False
        least = casing.LEAST_CONFIDENCE if policy.min_confidence is None else max(policy.min_confidence, 0.5)
        least = max(least, _SURE) if self.bars.is_silent else least
        _add_recasings(words, self.casing.find(words, reading.horizon < words.bounds[:-1], free, least), edits)
        if not policy.suggest:
            return [(made, ()) for made in edits[1:]]
        worth = judged.confidence * (judged.confidence >= _NEAR_MISS) * new
        worth[rows] = 100
        missed = best_set(judged.edits, worth)
        misses = write_changes(words, explain(judged, missed[~np.isin(missed, rows)]), self.spellings, lang)
        return [(made, list(outside(near, made))) for made, near in zip(edits[1:], misses[1:], strict=True)]

    def save(self, folder: Path) -> None:
        with (folder / "engine.arrays").open("wb") as file:
            write_arrays(file, self.knowledge.arrays() | self.casing.arrays() | self.chooser.arrays())
        settings = {"lang": self.knowledge.lang, "inputs": self.inputs, "fitted_length": self.fitted_length}
        settings |= {"bars": asdict(self.bars), "outlook": asdict(self.outlook)}
        (folder / "settings.json").write_text(json.dumps(settings, indent=1), "utf-8")
        self.spellings.save(folder / "spellings.json")
        (folder / "rules.tsv").write_bytes(self.knowledge.listing.tobytes())

    @classmethod
    def load(cls, folder: Path) -> "AutoEngine":
        arrays, spellings = map_arrays(folder / "engine.arrays"), Spellings.load(folder / "spellings.json")
        settings = json.loads((folder / "settings.json").read_text("utf-8"))
        learnt = (
            Knowledge.from_arrays(arrays, settings["lang"]),
            spellings,
            Casing.from_arrays(arrays, spellings.capitalises),
        )
        fitted = Chooser.from_arrays(arrays), Bars(**settings["bars"]), Outlook(**settings["outlook"])
        return cls(*learnt, *fitted, tuple(settings["inputs"]), settings["fitted_length"])


def _length(pairs: Sequence[Pair]) -> int:
    return sum(len(pair.raw) for pair in pairs)


def _written_form(corpus: Corpus) -> tuple[Spellings, Casing]:
    spellings = learn_spellings(corpus.written)
    lowered = sum(pair.raw.isupper() and not pair.corrected.isupper() for pair in corpus.pairs)
    spellings = replace(spellings, keeps_capitals=lowered <= len(corpus.pairs) / 2)
    return spellings, Casing.learn(corpus, spellings.capitalises)


def _add_recasings(words: Words, recasings: Iterable[Recasing], edits: list[list[Edit]]) -> None:
    offsets = words.passage_starts.tolist()
    added: dict[int, list[Edit]] = {}
    for start, end, new, confidence, kind, reason in recasings:
        passage = bisect_right(offsets, start) - 1
        span = start - offsets[passage], end - offsets[passage], words.text[start:end]
        added.setdefault(passage, []).append(Edit(*span, new, "written form", confidence, kind, reason))
    for passage, more in added.items():
        edits[passage] = in_order([*edits[passage], *outside(more, edits[passage])])
