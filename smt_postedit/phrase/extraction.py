"""From aligned sentences to a phrase table."""

from dataclasses import replace

import numpy as np

from smt_postedit.align.corpus import Corpus
from smt_postedit.compiled.hashing import combine, span_keys
from smt_postedit.compiled.jit import Array
from smt_postedit.compiled.ragged import Ragged, ranges, ranks, slices, stacked, sums
from smt_postedit.compiled.words import numbered
from smt_postedit.phrase.filter import rule_distances
from smt_postedit.phrase.table import SCORES, PhraseTable

MAX_BLOCKS = 4  # words or differing blocks in one rule
_DISCOUNT = 0.75  # taken from each edit's count and given to leaving the source alone
_MIN_PROBABILITY = 0.02  # an edit rarer than this never wins
_MAX_TARGETS = 19  # with the copy, Moses's table limit


def extract_table(corpus: Corpus) -> PhraseTable:
    """Every run of blocks with words on both sides is a rule, which anchors insertions and deletions."""
    raw, corrected = corpus.raw, corpus.corrected
    blocks, changed = _all_blocks(corpus)
    raw_start, raw_end, start, end = blocks
    marker = ~changed & ~raw.is_word[raw_start]
    firsts = np.tile(np.arange(len(changed)), MAX_BLOCKS)
    lasts = firsts + np.repeat(np.arange(MAX_BLOCKS), len(changed))
    firsts, lasts = firsts[lasts < len(changed)], lasts[lasts < len(changed)]
    usable = (
        (sums(marker, firsts, lasts + 1) == 0) & (raw_end[lasts] > raw_start[firsts]) & (end[lasts] > start[firsts])
    )
    firsts, lasts = firsts[usable], lasts[usable]

    source_keys = span_keys(raw.hashes, raw_start[firsts], raw_end[lasts])
    target_keys = span_keys(corrected.hashes, start[firsts], end[lasts])
    # A word that is deleted, or is part of a longer block, still occurred.
    whole = (raw_end - raw_start == 1) & (end > start)
    loose = raw.is_word.copy()
    loose[raw_start[whole]] = False
    loose_at = np.flatnonzero(loose)
    source, seen = _counted(np.append(source_keys, span_keys(raw.hashes, loose_at, loose_at + 1)))
    target, written = _counted(target_keys)
    _, example, counts = np.unique(combine(source_keys, target_keys), return_index=True, return_counts=True)
    source, target, firsts, lasts = source[example], target[example], firsts[example], lasts[example]
    edits = source_keys[example] != target_keys[example]

    discounted = np.where(edits, counts - _DISCOUNT, counts + _DISCOUNT * np.bincount(source, edits)[source])
    direct = discounted / seen[source]
    kept = edits & (direct >= _MIN_PROBABILITY) & (ranks(source, -direct) < _MAX_TARGETS)
    # A longer copy matters only as the rival of an edit.
    kept |= ~edits & ((firsts == lasts) | np.isin(source, source[kept]))
    inverse_lexical, direct_lexical = _lexical_scores(corpus, blocks)
    columns = {
        "inverse phrase": np.log(np.minimum(discounted / written[target], 1)),
        "inverse lexical": sums(inverse_lexical, firsts, lasts + 1),
        "direct phrase": np.log(direct),
        "direct lexical": sums(direct_lexical, firsts, lasts + 1),
        "phonetic": np.zeros(len(counts)),
        "edit": -1.0 * edits,
        "seen once": -1.0 * (edits & (counts == 1)),
    }
    scores = np.column_stack([columns[name][kept] for name in SCORES]).astype(np.float32)
    vocabulary, shared = numbered(corrected.keys, raw.keys)
    firsts, lasts = firsts[kept], lasts[kept]
    sides = slices(raw.key, raw_start[firsts], raw_end[lasts]), slices(shared[corrected.key], start[firsts], end[lasts])
    table = PhraseTable(
        vocabulary, *sides, scores, counts[kept].astype(np.float32), seen[source[kept]].astype(np.float32)
    )
    table = _with_copies(table, np.bincount(raw.key[raw.is_word]))
    table.scores[:, SCORES.index("phonetic")] = -rule_distances(table, corpus.lang)
    return table


def _all_blocks(corpus: Corpus) -> tuple[Array, Array]:
    """Differing and matching blocks in order, as the rows raw start, raw end, start and end; and which differ."""
    raw_kept, kept = corpus.matches
    differing = np.array([corpus.raw_start, corpus.raw_end, corpus.start, corpus.end])
    blocks = np.hstack([differing, np.array([raw_kept, raw_kept + 1, kept, kept + 1])])
    order = np.argsort(blocks[0] + blocks[2])
    return blocks[:, order], order < differing.shape[1]


def _counted(keys: Array) -> tuple[Array, Array]:
    """Each key's group, and each group's size."""
    return np.unique(keys, return_inverse=True, return_counts=True)[1:]


def _lexical_scores(corpus: Corpus, blocks: Array) -> tuple[Array, Array]:
    """Koehn's lexical weights of each block, in which every word links to every word of the other side, or to null."""
    raw_start, raw_end, start, end = blocks
    rows, columns = np.maximum(raw_end - raw_start, 1), np.maximum(end - start, 1)
    block = np.repeat(np.arange(len(rows)), rows * columns)
    row, column = np.divmod(ranges(np.zeros_like(rows), rows * columns).values, columns[block])
    raw_at = np.where((raw_end > raw_start)[block], raw_start[block] + row, -1)
    at = np.where((end > start)[block], start[block] + column, -1)
    heard, meant = np.append(corpus.raw.hashes, 1)[raw_at], np.append(corpus.corrected.hashes, 1)[at]
    link, link_counts = _counted(combine(heard, meant))

    def weights(given: Array, positions: Array, links: Array, starts: Array, ends: Array) -> Array:
        word, word_counts = _counted(given)
        shares = link_counts[link] / word_counts[word] / links[block]
        totals = np.bincount(positions + 1, shares)[1:]
        return sums(np.log(totals), starts, ends)

    return weights(meant, raw_at, columns, raw_start, raw_end), weights(heard, at, rows, start, end)


def _with_copies(table: PhraseTable, word_counts: Array) -> PhraseTable:
    """Let every raw word stay as it is. Else it would have to be rewritten, or pay the unknown word's penalty."""
    copied = table.sources.take(np.flatnonzero(table.copies() & (table.sources.lengths == 1))).values
    words = np.setdiff1d(np.flatnonzero(word_counts), copied)
    added = Ragged(words, np.arange(len(words) + 1))
    scores = np.zeros((len(words), len(SCORES)), np.float32)
    for name in ("direct phrase", "direct lexical"):
        scores[:, SCORES.index(name)] = np.log(_DISCOUNT / word_counts[words])
    return replace(
        table,
        sources=stacked([table.sources, added]),
        targets=stacked([table.targets, added]),
        scores=np.vstack([table.scores, scores]),
        counts=np.append(table.counts, np.zeros(len(words), np.float32)),
        source_counts=np.append(table.source_counts, word_counts[words].astype(np.float32)),
    )
