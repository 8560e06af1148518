"""The classical post-editor of Cucu et al. (2013), with a phonetic filter."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import ClassVar, Literal

import numpy as np

from smt_postedit.align.corpus import Aligner, Corpus, align_pairs
from smt_postedit.align.folds import held_out_split
from smt_postedit.align.rewrites import Change, differences, write_changes
from smt_postedit.align.spellings import Spellings, learn_spellings
from smt_postedit.compiled.jit import Array
from smt_postedit.compiled.words import Words, read_words
from smt_postedit.corpora.spreadsheets import write_table
from smt_postedit.lm_adapt.arpa import write_arpa
from smt_postedit.lm_adapt.model import BackoffModel
from smt_postedit.phrase.decoder import Decoder, Weights
from smt_postedit.phrase.extraction import extract_table
from smt_postedit.phrase.filter import DEFAULT_THRESHOLD
from smt_postedit.phrase.language import ExtraText, corrected_model, model_arrays, model_from_arrays
from smt_postedit.phrase.search import INSIDE
from smt_postedit.phrase.table import SCORES, PhraseTable
from smt_postedit.phrase.tuning import DEFAULT_WEIGHTS, Tuner
from smt_postedit.storage.arrays import map_arrays, write_arrays
from smt_postedit.text.edits import Edit
from smt_postedit.text.passages import Pair, Passage, Progress, no_progress
from smt_postedit.text.tokens import join_words

ORDER = 4


@dataclass(frozen=True, eq=False)
class SmtEngine:
    """`table` holds the rules that passed the phonetic filter at `threshold`."""

    name: ClassVar[Literal["smt", "smt-moses"]] = "smt"

    table: PhraseTable
    lm: BackoffModel
    weights: Weights
    lang: str = "en"
    threshold: float = DEFAULT_THRESHOLD
    spellings: Spellings = field(default_factory=Spellings)

    @classmethod
    def train(
        cls,
        pairs: Sequence[Pair],
        dev: Sequence[Pair] = (),
        *,
        lang: str = "en",
        extra: ExtraText | None = None,
        aligner: Aligner | None = None,
        progress: Progress = no_progress,
    ) -> "SmtEngine":
        """Without `dev`, a model of most of the pairs is tuned on the rest. Very few pairs get default settings."""
        tuning_pairs, held_out = (pairs, dev) if dev else held_out_split(pairs)
        progress("Learning rules", 0, 1)
        engine = cls.unfiltered(align_pairs(tuning_pairs, lang, aligner), extra)
        progress("Learning rules", 1, 1)
        if held_out:
            tuner = Tuner(engine.decoder, align_pairs(held_out, lang))
            weights = tuner.weights(progress)
            engine = replace(engine, weights=weights, threshold=tuner.threshold(weights, engine.distances))
        return engine.filtered() if len(tuning_pairs) == len(pairs) else engine.relearn(pairs, extra, aligner)

    @classmethod
    def unfiltered(cls, corpus: Corpus, extra: ExtraText | None = None) -> "SmtEngine":
        lm = corrected_model(corpus.corrected, ORDER, extra)
        return cls(extract_table(corpus), lm, DEFAULT_WEIGHTS, corpus.lang, spellings=learn_spellings(corpus.written))

    @property
    def distances(self) -> Array:
        """Each rule's phonetic distance, in a table of our own."""
        return -self.table.scores[:, SCORES.index("phonetic")]

    def filtered(self) -> "SmtEngine":
        return replace(self, table=self.table.take(np.flatnonzero(self.distances <= self.threshold)))

    def relearn(
        self, pairs: Sequence[Pair], extra: ExtraText | None = None, aligner: Aligner | None = None
    ) -> "SmtEngine":
        """Rules and a language model from these pairs, under the same weights and threshold."""
        engine = self.unfiltered(align_pairs(pairs, self.lang, aligner), extra)
        return replace(engine, weights=self.weights, threshold=self.threshold).filtered()

    @cached_property
    def decoder(self) -> Decoder:
        return Decoder(self.table, self.lm.table(), self.lm.order)

    @cached_property
    def _rule_scores(self) -> Array:
        return self.decoder.rule_scores(self.weights)

    @cached_property
    def _changes_text(self) -> Array:
        """For each rule, and for the two negative entries of a path."""
        return np.append(~self.table.copies(), [False, False])

    def fired(self, words: Words) -> tuple[Array, Array]:
        """The positions at which the best path uses a rule that changes the text, and those rules."""
        rules = self.decoder.decode(words, self._rule_scores, self.weights.lm).rules[0]
        positions = np.flatnonzero(self._changes_text[rules])
        return positions, rules[positions]

    def edits(self, passages: Sequence[Passage]) -> list[list[Edit]]:
        words = read_words([passage.text for passage in passages])
        positions, rules = (array.tolist() for array in self.fired(words))
        described = {rule: self._describe(rule) for rule in set(rules)}
        changes = (
            Change(position + change.start, position + change.end, *change[2:])
            for position, rule in zip(positions, rules, strict=True)
            for change in described[rule]
        )
        return write_changes(words, changes, self.spellings, self.lang)

    def _describe(self, rule: int) -> list[Change]:
        source, target = self.table.source(rule), self.table.target(rule)
        count, seen = float(self.table.counts[rule]), float(self.table.source_counts[rule])
        reason = f"'{join_words(source)}' was corrected to '{join_words(target)}' {count:.0f} of {seen:.0f} times"
        return [Change(*run, self.name, count / (seen + 1), reason) for run in differences(source, target)]

    def nbest(self, text: str, n: int = 10) -> list[list[tuple[str, float]]]:
        """For each sentence of `text`, up to n distinct outputs as keys, with their scores, best first."""
        words = read_words([text])
        paths = self.decoder.decode(words, self._rule_scores, self.weights.lm, n)
        lists: list[list[tuple[str, float]]] = [[] for _ in words.bounds[1:]]
        for rank, sentence in zip(*np.nonzero(np.isfinite(paths.scores)), strict=True):
            keys: list[str] = []
            for position in range(words.bounds[sentence], words.bounds[sentence + 1]):
                if (rule := paths.rules[rank, position]) != INSIDE:
                    keys += self.table.target(rule) if rule >= 0 else words.phrase(position, position + 1)
            lists[sentence].append((join_words(keys), float(paths.scores[rank, sentence])))
        return lists

    def save(self, folder: Path) -> None:
        """The arrays are what loads; the rules' table and the ARPA file are for people and other tools."""
        with (folder / "phrases.arrays").open("wb") as file:
            write_arrays(file, self.table.arrays() | model_arrays(self.lm))
        settings = {"weights": self.weights._asdict(), "lang": self.lang, "threshold": self.threshold}
        (folder / "settings.json").write_text(json.dumps(settings, indent=1), "utf-8")
        self.spellings.save(folder / "spellings.json")
        write_arpa(self.lm, folder / "lm.arpa")
        edits = np.flatnonzero(self._changes_text)
        table = self.table.take(edits[np.argsort(-self.table.counts[edits], kind="stable")])
        counts = table.counts.astype(int).tolist(), table.source_counts.astype(int).tolist()
        rows = zip(table.texts(table.sources), table.texts(table.targets), *counts, strict=True)
        write_table(folder / "rules.tsv", ("raw", "corrected", "corrections", "occurrences"), rows)

    @classmethod
    def load(cls, folder: Path) -> "SmtEngine":
        arrays = map_arrays(folder / "phrases.arrays")
        settings = json.loads((folder / "settings.json").read_text("utf-8"))
        weights = Weights(**settings["weights"] | {"translation": tuple(settings["weights"]["translation"])})
        parts = PhraseTable.from_arrays(arrays), model_from_arrays(arrays), weights
        return cls(*parts, settings["lang"], settings["threshold"], Spellings.load(folder / "spellings.json"))
