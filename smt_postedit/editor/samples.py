"""Text for fitting the chooser, read with knowledge that has not seen it, or every rule would look right."""

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace

import numpy as np

from smt_postedit.align.corpus import Corpus, align_pairs
from smt_postedit.align.errors import row_errors
from smt_postedit.align.folds import assign_folds
from smt_postedit.compiled.jit import Array
from smt_postedit.editor.candidates import Candidates
from smt_postedit.editor.knowledge import Knowledge
from smt_postedit.editor.paths import Path
from smt_postedit.editor.reading import Reading
from smt_postedit.phrase.language import ExtraText
from smt_postedit.text.passages import Pair, Passage

_MOST_WORDS, _MOST_ERRORS = 180_000, 32_000  # more held-out text would cost time and teach the chooser little
_RUN = 20  # pairs in a row that are treated alike
_FRESH = 0.02  # the share of other pairs that are read as a document's first
_ALONE, _BARE = 0.2, 0.25  # the shares of runs read without earlier text, and without confidences and alternatives


@dataclass(frozen=True)
class Sample:
    corpus: Corpus
    reading: Reading
    is_correct: bool  # whether its raw text is already-corrected text
    is_dev: bool

    def half(self, positions: Array) -> Array:
        """The chooser is tested on each half after fitting on the other."""
        return positions >= self.corpus.raw.bounds[len(self.corpus.raw.bounds) // 2]

    def errors(self, edits: Candidates | None = None) -> Array:
        """Word errors in each sentence after these edits."""
        references = self.corpus.corrected
        outputs = Path(self.corpus.raw, edits).sentences
        return row_errors(*outputs, references.hashes, references.bounds[:-1], references.bounds[1:])


def cross_fitted(
    corpus: Corpus, dev: Sequence[Pair], knowledge: Knowledge, extra: ExtraText | None, seed: int, pool: Executor
) -> list[Sample]:
    """The folds of the corpus, and dev read with the full `knowledge`; each also as already-correct text."""
    size = len(corpus.raw)
    share = min(1, _MOST_WORDS / size, _MOST_ERRORS / max(len(corpus.start), 1))
    folds = max(10 if size < 60_000 else 5, round(1 / share))
    fold = assign_folds(corpus.pairs, dev, folds)[corpus.raw.passage]
    used = np.unique(fold)[: max(1, round(folds * share))].tolist()

    def held_out(index: int) -> list[Sample]:
        rest = corpus.select(np.flatnonzero(fold != index))
        if not len(rest.raw):
            return []
        return read_held_out(corpus.select(np.flatnonzero(fold == index)), Knowledge.build(rest, extra), seed + index)

    parts = pool.map(held_out, used)
    samples = read_held_out(align_pairs(dev, corpus.lang), knowledge, seed, True) if dev else []
    return [sample for part in parts for sample in part] + samples


def read_held_out(
    corpus: Corpus, knowledge: Knowledge, seed: int, is_dev: bool = False, correct_words: int = 8000
) -> list[Sample]:
    """A sample of the raw text, and one of its corrected text: a quarter of it, but at least `correct_words`."""
    random = np.random.default_rng(seed)
    present = np.unique(corpus.raw.passage)
    share = max(0.25, correct_words / len(corpus.raw))
    chosen = present[_runs(random, len(present), share)].tolist()
    correct = [replace(corpus.pairs[i], raw=corpus.pairs[i].corrected, confidences=(), alternatives=()) for i in chosen]
    samples = []
    for part in (corpus, align_pairs(correct, corpus.lang)):
        pairs = part.pairs
        openings = _runs(random, len(pairs), _ALONE) | (random.random(len(pairs)) < _FRESH)
        bare = np.ones(len(pairs), bool)
        bare[part.raw.passage] = _runs(random, len(pairs), 0 if is_dev else _BARE)[part.raw.passage]
        passages = [
            Passage("") if without else pair.passage for pair, without in zip(pairs, bare.tolist(), strict=True)
        ]
        reading = Reading(knowledge, part.raw, passages, openings)
        if len(part.raw):
            samples.append(Sample(part, reading, part is not corpus, is_dev))
    return samples


def _runs(random: np.random.Generator, count: int, share: float) -> Array:
    return np.repeat(random.random(count // _RUN + 1) < share, _RUN)[:count]
