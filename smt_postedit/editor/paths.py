"""A set of edits that do not overlap, and what any one edit would gain with the others in place."""

import numpy as np

from smt_postedit.align.corpus import Corpus
from smt_postedit.align.errors import word_errors
from smt_postedit.compiled.jit import Array, inner, int64, jit
from smt_postedit.compiled.ragged import Ragged, ranges
from smt_postedit.compiled.words import Words
from smt_postedit.editor.candidates import Candidates
from smt_postedit.lm_adapt.table import END, expect_ngrams, score_word

_LABEL_CONTEXT = 5  # words on each side that are compared with the reference, at least


def best_set(candidates: Candidates, values: Array) -> Array:
    """The rows of the edits that do not overlap and have the highest total value."""
    rows = np.flatnonzero(values > 0)
    starts, ends = candidates.cells
    rows = rows[np.argsort(starts[rows], kind="stable")]
    return rows[_schedule(np.searchsorted(starts[rows], ends[rows]), values[rows].astype(np.float64))]


@jit
def _schedule(following: Array, values: Array) -> Array:
    """Weighted interval scheduling. following[i] is the first interval that starts after interval i ends."""
    advantage = np.zeros(len(values) + 1)  # of the best set from here on, over the best from the next interval on
    taken = np.zeros(len(values), np.bool_)
    for row in range(len(values) - 1, -1, -1):
        value = values[row]
        for skipped in range(row + 1, following[row]):
            value -= advantage[skipped]
        advantage[row] = max(value, 0.0)
    row = 0
    while row < len(values):
        taken[row] = advantage[row] > 0
        row = following[row] if taken[row] else row + 1
    return taken


@jit
def best_rivals(starts: Array, ends: Array, scores: Array, floor: float) -> Array:
    """The highest score among the other intervals that overlap each."""
    size = 0
    for end in ends:
        size = max(size, end)
    best = np.full((size, 2), floor, np.float32)  # the two highest scores over each cell
    for row in range(len(scores)):
        for cell in range(starts[row], ends[row]):
            best[cell, 1] = max(best[cell, 1], min(best[cell, 0], scores[row]))
            best[cell, 0] = max(best[cell, 0], scores[row])
    rivals = np.full(len(scores), floor, np.float32)
    for row in range(len(scores)):
        for cell in range(starts[row], ends[row]):
            rivals[row] = max(rivals[row], best[cell, int(best[cell, 0] == scores[row])])
    return rivals


class Path:
    """The text that `edits` make of `words`."""

    def __init__(self, words: Words, edits: Candidates | None = None) -> None:
        self.words, size = words, len(words)
        places = np.arange(size + 1)
        # For each gap: where it lies in the output, before and after what is inserted there,
        # and the nearest gaps to its left and right that are not inside an edit.
        self.output, self.before, self.after, self.left, self.right = words.hashes, places, places, places, places
        self.covered = np.zeros(size, bool)
        if edits is None or not len(edits):
            return
        spans = ranges(edits.start, edits.end)
        self.covered[spans.values] = True
        inserts = edits.start == edits.end
        inserted, written = np.zeros(size + 1, np.int64), np.append(~self.covered, 0)
        inserted[edits.start[inserts]] = edits.target.lengths[inserts]
        written[edits.start[~inserts]] = edits.target.lengths[~inserts]
        self.after = np.cumsum(inserted + written) - written
        self.before = self.after - inserted
        self.output = np.empty(self.after[-1], np.int64)
        self.output[self.after[:-1][~self.covered]] = words.hashes[~self.covered]
        first = np.where(inserts, self.before[edits.start], self.after[edits.start])
        self.output[ranges(first, first + edits.target.lengths).values] = edits.target.values
        inside = ranges(np.minimum(edits.start + 1, edits.end), edits.end)
        self.left, self.right = places.copy(), places.copy()
        self.left[inside.values] = np.repeat(edits.start, inside.lengths)
        self.right[inside.values] = np.repeat(edits.end, inside.lengths)

    @property
    def sentences(self) -> Ragged:
        """The output, markers included."""
        return Ragged(self.output, self.before[self.words.bounds])

    def _cuts(self, edits: Candidates) -> Array:
        """Each edit's text is output[:a] + raw[b:start] + its words + raw[end:c] + output[d:]: the path's own
        edits stay, unless they overlap it. The columns are a, b, start, end, c and d."""
        left, right = self.left[edits.start], self.right[edits.end]
        replaces = (edits.start == edits.end) & (left == right)
        outer = (
            np.where(replaces, self.before[left], self.after[left]),
            np.where(replaces, self.after[right], self.before[right]),
        )
        return np.column_stack([outer[0], left, edits.start, edits.end, right, outer[1]])

    def lm_gains(self, edits: Candidates, lm: Array, order: int) -> tuple[Array, Array]:
        """The log10 probability that each edit adds, and the mean length of the n-grams that then match."""
        before, after, matched = _lm_scores(self.words.hashes, self.output, self._cuts(edits), *edits.target, lm, order)
        return after - before, matched

    def error_gains(self, edits: Candidates, corpus: Corpus) -> tuple[Array, Array]:
        """How many word errors each edit removes, and how many words it changes."""
        heard, meant = corpus.matches
        heard, meant = heard[~self.covered[heard]], meant[~self.covered[heard]]
        sentence, bounds = self.words.sentence[edits.start], self.words.bounds
        left = np.searchsorted(heard, np.maximum(edits.start - _LABEL_CONTEXT, bounds[sentence]), "right") - 1
        right = np.searchsorted(heard, np.minimum(edits.end + _LABEL_CONTEXT, bounds[sentence + 1] - 1))
        windows = np.column_stack([self.after[heard[left]], self.after[heard[right]], meant[left], meant[right]])
        gains = _error_gains(
            self.words.hashes, self.output, self._cuts(edits), *edits.target, corpus.corrected.hashes, windows
        )
        return gains[0], gains[1]


@inner
def _copy(source: Array, start: int, end: int, buffer: Array, size: int) -> int:
    for position in range(start, end):
        buffer[size + position - start] = source[position]
    return size + end - start


@inner
def _assemble(
    raw: Array, output: Array, cut: Array, middle: Array, first: int, last: int, buffer: Array
) -> tuple[int, int]:
    """Write an edit's text from output[first] to output[last]. Returns where `middle` starts in it, and its length."""
    size = _copy(output, first, cut[0], buffer, int64(0))
    start = _copy(raw, cut[1], cut[2], buffer, size)
    size = _copy(middle, int64(0), len(middle), buffer, start)
    size = _copy(raw, cut[3], cut[4], buffer, size)
    return start, _copy(output, cut[5], last, buffer, size)


@jit
def _lm_scores(raw: Array, output: Array, cuts: Array, targets: Array, offsets: Array, lm: Array, order: int) -> Array:
    scores = np.zeros((3, len(cuts)), np.float32)
    buffer = np.empty(len(raw) + len(targets) + 2 * order, np.int64)
    for row in range(len(cuts)):
        cut = cuts[row]
        first, last = max(cut[0] - order + 1, 0), min(cut[5] + order - 1, len(output))
        for side in range(2):
            if side == 0 and row and cut[2] == cuts[row - 1, 2] and cut[3] == cuts[row - 1, 3]:
                scores[0, row] = scores[0, row - 1]
                continue
            middle = targets[offsets[row] : offsets[row + 1]] if side else raw[cut[2] : cut[3]]
            start, size = _assemble(raw, output, cut, middle, first, last, buffer)
            lengths = scored = 0
            matched, end = order, min(size, start + len(middle) + order - 1)
            for position in range(start, min(end, start + len(middle) + 1)):
                expect_ngrams(lm, buffer, max(0, position - 2), position)
            for position in range(start, end):
                # No context is longer than the n-gram that matched the word before.
                probability, matched = score_word(lm, buffer, max(0, position - min(matched, order - 1)), position)
                scores[side, row] += probability
                lengths, scored = lengths + matched, scored + 1
                if buffer[position] == END:
                    break
            scores[2, row] = lengths / scored
    return scores


@jit
def _error_gains(
    raw: Array, output: Array, cuts: Array, targets: Array, offsets: Array, reference: Array, windows: Array
) -> Array:
    results = np.empty((2, len(cuts)), np.int64)
    buffer = np.empty(len(raw) + len(output) + len(targets), np.int64)
    scratch = np.empty(len(reference) + len(targets) + 1, np.int64)
    before = 0
    for row in range(len(cuts)):
        cut, (first, last, start, end) = cuts[row], windows[row]
        old, new = raw[cut[2] : cut[3]], targets[offsets[row] : offsets[row + 1]]
        if row == 0 or cut[2] != cuts[row - 1, 2] or cut[3] != cuts[row - 1, 3]:
            size = _assemble(raw, output, cut, old, first, last, buffer)[1]
            before = word_errors(buffer[:size], reference[start:end], scratch)
        size = _assemble(raw, output, cut, new, first, last, buffer)[1]
        results[0, row] = before - word_errors(buffer[:size], reference[start:end], scratch)
        results[1, row] = word_errors(old, new, scratch)
    return results
