"""Edits that the training pairs contain."""

import numpy as np

from smt_postedit.align.corpus import Corpus
from smt_postedit.compiled.hashing import SEED, combine, extend, make_table, slot_of, span_keys
from smt_postedit.compiled.jit import Array, jit
from smt_postedit.compiled.ragged import sums
from smt_postedit.compiled.words import Words, numbered
from smt_postedit.editor.candidates import Proposal
from smt_postedit.editor.counts import Context, Spans, context_keys, read_counts
from smt_postedit.editor.phrases import PhraseIndex

SOURCE = np.dtype([("key", np.int64)])
_MOST_BLOCKS, _LONGEST_SOURCE, _LONGEST_TARGET = 3, 5, 10
_STRETCH = 300  # words that count as one document, where pairs name none
_TRIGGERS = (Context.ANY, Context.LEFT, Context.RIGHT, Context.BOTH)
_LEAST_RATE, _LEAST_INSERTION_RATE, _MOST_TARGETS = 0.04, 0.1, 6


class RuleExamples:
    """Every differing block of a corpus, and every short run of adjacent ones."""

    def __init__(self, corpus: Corpus) -> None:
        self.corpus = corpus
        apart = corpus.raw_start[1:] != corpus.raw_end[:-1]
        firsts = np.tile(np.arange(len(corpus.start)), _MOST_BLOCKS)
        lasts = firsts + np.repeat(np.arange(_MOST_BLOCKS), len(corpus.start))
        firsts, lasts = firsts[lasts < len(corpus.start)], lasts[lasts < len(corpus.start)]
        spans = np.array([corpus.raw_start[firsts], corpus.raw_end[lasts], corpus.start[firsts], corpus.end[lasts]])
        short = (spans[1] - spans[0] <= _LONGEST_SOURCE) & (spans[3] - spans[2] <= _LONGEST_TARGET)
        spans = spans[:, short & (sums(apart, firsts, lasts) == 0)]
        sources = span_keys(corpus.raw.hashes, spans[0], spans[1])
        edits = combine(sources, span_keys(corpus.corrected.hashes, spans[2], spans[3]))
        once = np.unique(combine(edits, spans[0]), return_index=True)[1]  # "uh uh" is one case of adding "uh"
        self.raw_start, self.raw_end, self.start, self.end = (row[once] for row in spans)
        self.source_keys, self.edit_keys = sources[once], edits[once]
        self.sources = make_table(SOURCE, np.unique(self.source_keys))

    def _spans(self, keys: Array) -> Spans:
        return keys, self.corpus.raw.hashes, self.raw_start, self.raw_end

    def tallies(self) -> list[tuple[Spans, Array]]:
        """Every gap, word and longer source, a hit where it was changed; and the edits.

        An edit is always a hit, so that it is never left out as rare, and its first case in a document is one more.
        """
        raw = self.corpus.raw
        (starts, ends), (more_starts, more_ends) = raw.spans(0, 1), source_spans(self.sources, raw, 2)
        starts, ends = np.append(starts, more_starts), np.append(ends, more_ends)
        filled = np.zeros(len(raw), bool)
        filled[self.raw_start[self.raw_start == self.raw_end]] = True
        changed = np.where(starts == ends, filled[starts], sums(self.corpus.raw_changed, starts, ends) > 0)
        occurrences = span_keys(raw.hashes, starts, ends), raw.hashes, starts, ends
        return [(occurrences, changed), (self._spans(self.edit_keys), 1 + self._is_first_in_document())]

    def _is_first_in_document(self) -> Array:
        """Ten cases in one document say less about the next document than one case in each of ten."""
        raw, names = self.corpus.raw, [pair.document for pair in self.corpus.pairs]
        stretch = self.raw_start // _STRETCH
        if any(names):
            stretch = numbered(names)[1][raw.passage[raw.sentence[self.raw_start]]]
        is_first = np.zeros(len(stretch), bool)
        is_first[np.unique(combine(self.edit_keys, stretch), return_index=True)[1]] = True
        return is_first

    def rows(self, counts: Array) -> list[tuple[str, str, int, int]]:
        """Each edit that was made more than once, commonest first, with its count and its source's."""
        _, rows, made = np.unique(self.edit_keys, return_index=True, return_counts=True)
        order = np.lexsort((rows, -made))[: np.count_nonzero(made > 1)]
        rows, made = rows[order], made[order]
        seen = read_counts(counts, *self._spans(self.source_keys))[0][Context.ANY, rows].astype(int)
        old = self.corpus.raw.phrases(self.raw_start[rows], self.raw_end[rows])
        new = self.corpus.corrected.phrases(self.start[rows], self.end[rows])
        return list(zip(map(" ".join, old), map(" ".join, new), made.tolist(), seen.tolist(), strict=True))

    def index(self, counts: Array) -> PhraseIndex:
        """Each edit, under its source in the widest contexts in which it is not rare."""
        seen, made = (read_counts(counts, *self._spans(keys))[0] for keys in (self.source_keys, self.edit_keys))
        inserts = self.raw_start == self.raw_end
        common = made >= np.where(inserts, _LEAST_INSERTION_RATE, _LEAST_RATE) * (seen + 1)
        common[: Context.BOTH] &= ~inserts | (made[: Context.BOTH] > 1)
        common[1:] &= ~common[Context.ANY]
        common[Context.BOTH] &= ~common[Context.LEFT] & ~common[Context.RIGHT]
        keys = np.array([context_keys(*self._spans(self.source_keys), int(context)) for context in _TRIGGERS])
        trigger, example = np.nonzero(common[: len(_TRIGGERS)])
        spans = self.corpus.corrected.hashes, self.start[example], self.end[example]
        return PhraseIndex.build(keys[trigger, example], *spans, most=_MOST_TARGETS)


@jit
def _mark_sources(sources: Array, words: Array, found: Array) -> None:
    for start in range(len(words)):
        key = SEED
        for length in range(min(_LONGEST_SOURCE + 1, len(words) - start)):
            found[start, length] = sources[slot_of(sources, key)]["key"] != 0
            key = extend(key, words[start + length])


def source_spans(sources: Array, words: Words, shortest: int = 0) -> tuple[Array, Array]:
    found = np.zeros((len(words), _LONGEST_SOURCE + 1), bool)
    _mark_sources(sources, words.hashes, found)
    found[words.bounds[:-1]] = found[:, :shortest] = False
    starts, lengths = np.divmod(np.flatnonzero(found), _LONGEST_SOURCE + 1)
    return starts, starts + lengths


def propose_rules(sources: Array, index: PhraseIndex, words: Words, doubtful: Array) -> Proposal:
    """Insertions anywhere, and other rules where their source holds a `doubtful` word."""
    starts, ends = source_spans(sources, words)
    tried = (starts == ends) | (sums(doubtful, starts, ends) > 0)
    starts, ends = starts[tried], ends[tried]
    spans = span_keys(words.hashes, starts, ends), words.hashes, starts, ends
    places, rows = index.find(np.concatenate([context_keys(*spans, int(context)) for context in _TRIGGERS]))
    places %= max(len(starts), 1)
    return Proposal(starts[places], ends[places], index.phrases.take(rows), {"rule": 1.0})
