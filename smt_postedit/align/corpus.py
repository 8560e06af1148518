"""Pairs, aligned and cut into sentences where the raw text's own sentences end."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from smt_postedit.align.words import Block, align_numbered
from smt_postedit.compiled.jit import Array
from smt_postedit.compiled.ragged import Ragged, ranges
from smt_postedit.compiled.words import Words, numbered, read_words
from smt_postedit.phonetics.pronouncer import pronouncer
from smt_postedit.text.passages import Pair

Aligner = Callable[[Sequence[Sequence[str]], Sequence[Sequence[str]]], list[list[Block]]]
"""Another aligner in place of ours, with the arguments and result of `align_words`."""


@dataclass(frozen=True)
class Corpus:
    """Sentence i of `corrected` is the correction of sentence i of `raw`.

    The blocks are the smallest differing stretches, as spans of positions, in order.
    """

    pairs: Sequence[Pair]
    lang: str
    raw: Words
    corrected: Words
    written: Words  # the corrected text, cut at its own sentence ends
    raw_start: Array
    raw_end: Array
    start: Array
    end: Array

    def select(self, sentences: Array) -> "Corpus":
        """Only these sentences, in rising order. `pairs` and `written` stay whole."""
        raw, corrected = self.raw.select(sentences), self.corrected.select(sentences)
        blocks = np.flatnonzero(np.isin(self.raw.sentence[self.raw_start], sentences))
        old = self.raw.sentence[self.raw_start[blocks]]
        new = np.searchsorted(sentences, old)
        raw_shift, shift = raw.bounds[new] - self.raw.bounds[old], corrected.bounds[new] - self.corrected.bounds[old]
        spans = {name: getattr(self, name)[blocks] + raw_shift for name in ("raw_start", "raw_end")}
        spans |= {name: getattr(self, name)[blocks] + shift for name in ("start", "end")}
        return replace(self, raw=raw, corrected=corrected, **spans)

    @cached_property
    def raw_changed(self) -> Array:
        return _covered(len(self.raw), self.raw_start, self.raw_end)

    @cached_property
    def matches(self) -> tuple[Array, Array]:
        """The raw and corrected positions of every word and marker that the correction kept."""
        return np.flatnonzero(~self.raw_changed), np.flatnonzero(~_covered(len(self.corrected), self.start, self.end))


def phrase_sounds(words: Words, starts: Array, ends: Array, lang: str) -> Ragged:
    """The phonemes of each span of positions. Most unknown words are a recogniser's own, so rough ones will do."""
    return words.spelt(starts, ends, pronouncer(lang, rough=True).pronounce)


def _covered(size: int, starts: Array, ends: Array) -> Array:
    covered = np.zeros(size, bool)
    covered[ranges(starts, ends).values] = True
    return covered


def align_pairs(pairs: Sequence[Pair], lang: str, aligner: Aligner | None = None) -> Corpus:
    raw, written = read_words([pair.raw for pair in pairs]), read_words([pair.corrected for pair in pairs])
    heard, meant = raw.passage_positions(), written.passage_positions()
    blocks = _blocks(raw, written, heard, meant, lang, aligner)
    blocks = blocks[heard.lengths[blocks[:, 0]] > 0]  # nothing is ever written into an empty passage
    pair = blocks[:, 0]
    # From here on, words are counted through the whole text, without markers.
    raw_start, raw_end = (blocks[:, column] + heard.offsets[pair] for column in (1, 2))
    start, end = (blocks[:, column] + meant.offsets[pair] for column in (3, 4))

    # Words added between two sentences join the later, unless the corrected text ends a sentence after them.
    before = np.append(written.is_word[meant.values + 1], False)[end - 1]
    joins_earlier = (raw_start == raw_end) & (raw_start > heard.offsets[pair])
    joins_earlier &= (raw_start == heard.offsets[pair + 1]) | ~before
    sentence = np.minimum.accumulate(raw.sentence[heard.values[raw_start - joins_earlier]][::-1])[::-1]
    # A block that runs over a sentence's end keeps its first part, and the rest counts as deleted.
    sentence_ends = raw.sentence_positions().offsets[1:]
    overflow = np.flatnonzero(raw_end > sentence_ends[sentence])
    rest = ranges(sentence_ends[sentence[overflow]], raw_end[overflow])
    at = np.repeat(overflow + 1, rest.lengths)
    raw_end = np.insert(np.minimum(raw_end, sentence_ends[sentence]), at, rest.values + 1)
    raw_start = np.insert(raw_start, at, rest.values)
    sentence = np.insert(sentence, at, raw.sentence[heard.values[rest.values]])
    start, end = np.insert(start, at, end[at - 1]), np.insert(end, at, end[at - 1])

    growth = (end - start) - (raw_end - raw_start)
    lengths = np.diff(sentence_ends, prepend=0) + np.bincount(sentence, growth, len(sentence_ends)).astype(np.int64)
    kept = meant.take(np.flatnonzero(heard.lengths)).values
    corrected = written.regrouped(Ragged(kept, np.append(0, np.cumsum(lengths))))
    markers = 2 * sentence + 1
    placed = raw_start + markers + np.cumsum(growth) - growth
    return Corpus(
        pairs, lang, raw, corrected, written, raw_start + markers, raw_end + markers, placed, placed + end - start
    )


def _blocks(raw: Words, written: Words, heard: Ragged, meant: Ragged, lang: str, aligner: Aligner | None) -> Array:
    keys, shared = numbered(written.keys, raw.keys)
    sides = Ragged(raw.key[heard.values], heard.offsets), Ragged(shared[written.key[meant.values]], meant.offsets)
    if aligner is None:
        return align_numbered(*sides, keys, lang)
    aligned = aligner(*([[keys[key] for key in side.row(row)] for row in range(side.rows)] for side in sides))
    rows = [(pair, *block) for pair, blocks in enumerate(aligned) for block in blocks]
    return np.array(rows, np.int64).reshape(-1, 5)
