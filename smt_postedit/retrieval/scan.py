"""Candidates from an exhaustive, bit-parallel scan of longest common subsequences.

A badly heard name shares hardly an n-gram with the right one, but keeps much of its order. So each form is compared
with the mention in three views: by close sounds, by loosely alike sounds, and by letters. Forms of like length sit
in blocks, one machine integer each, so the processor compares 8 or 16 with one instruction, and blocks whose length
rules them out are never read.
"""

from collections.abc import Callable
from typing import Any, NamedTuple, cast

import numpy as np
from numba.extending import intrinsic

from smt_postedit.compiled.jit import Array, inner, jit
from smt_postedit.compiled.ragged import Ragged
from smt_postedit.retrieval.forms import LETTERS, LONGEST, SOUNDS, unpack

_VIEWS = 3
_SIDES = (SOUNDS, SOUNDS, LETTERS)
_REWARDS = (5, 7, 4)  # for each symbol in common, by view
_CHARGES = (5, 0, 1)  # for each symbol of the form
_BEAM = 30  # how far under the best score a candidate may be
_CLOSE, _LOOSE = 0.3, 0.6  # the most that a confusion of sounds may cost, in the first two views
_BLOCK = 2048  # forms
_WIDEST = 64  # symbols: the first so many sounds, and the last so many letters
_OWN_ROWS, _SHARED_ROWS = 40, 8  # rarer symbols share rows, which bounds the size
_GAPS = 256  # scores further than this under the best are not told apart
_LOWEST = -1024  # under any form's score


class Scanner(NamedTuple):
    """In each block and view, a row of `masks` has a bit for each position of each form that a heard symbol fits."""

    masks: Array  # uint8; row 0 of each block and view fits nothing
    rows: Array  # uint8 [view, heard symbol]
    starts: Array  # int64 [block, view]: offset in `masks`
    longest: Array  # int64 [block, view]
    order: Array  # int32 [block, lane]: the form, or -1
    handicaps: Array  # int16 [block, lane]: what a form's score starts from
    best_handicaps: Array  # int64 [block]

    @classmethod
    def build(cls, forms: Ragged, bonuses: Array, costs: Array) -> "Scanner":
        """`bonuses` are added to the forms' scores. `costs` are those of the language's sounds."""
        fits = np.array([costs <= _CLOSE, costs <= _LOOSE, np.eye(256, dtype=bool)])  # [view, heard, meant]
        fits[:, 0] = False
        lengths, counts = np.empty((forms.rows, _VIEWS), np.int16), np.zeros((_VIEWS, 256))
        _measure(*forms, lengths, counts)
        rows, rows_of_meant = np.zeros((_VIEWS, 256), np.uint8), np.zeros((_VIEWS, 256), np.int64)
        for view in range(_VIEWS):
            uses = counts[view] + fits[view] @ counts[view] / 1000
            for rank, heard in enumerate(np.argsort(-uses, kind="stable")[: np.count_nonzero(uses)].tolist()):
                rows[view, heard] = row = 1 + (rank if rank < _OWN_ROWS else _OWN_ROWS + rank % _SHARED_ROWS)
                rows_of_meant[view, fits[view, heard]] |= 1 << row
        by_length = np.lexsort((lengths[:, 0], lengths[:, 2] > 32, lengths[:, 2] > 16, lengths[:, 0] // 2))
        order = np.pad(by_length, (0, -forms.rows % _BLOCK), constant_values=-1).astype(np.int32).reshape(-1, _BLOCK)
        longest = lengths[order].max(axis=1, where=order[..., None] >= 0, initial=0).astype(np.int64)
        sizes = np.select([longest <= 16, longest <= 32], [2, 4], 8) * _BLOCK * (rows.max(axis=1).astype(int) + 1)
        handicaps = (bonuses - lengths @ np.array(_CHARGES)).astype(np.int16)[order]
        handicaps[order < 0] = 4 * _LOWEST
        starts = np.cumsum(sizes).reshape(sizes.shape) - sizes
        masks = np.zeros(sizes.sum(), np.uint8)
        _fill(*forms, order, starts, longest, rows_of_meant, masks.view(np.uint16))
        return cls(masks, rows, starts, longest, order, handicaps, handicaps.max(axis=1).astype(np.int64))

    def search(self, mention: Array, allowed: Array, least: int, most: int) -> Array:
        """The forms that score best, best first: `least` of them, or up to `most` if they are close.

        `allowed` is a boolean for each form, or empty to allow all.
        """
        return _search(mention, allowed, least, most, *self)


@jit
def _view_symbols(form: Array, view: int, symbols: Array, places: Array) -> Array:
    length = unpack(form, _SIDES[view], symbols, places)
    return symbols[max(0, length - _WIDEST) : length] if _SIDES[view] == LETTERS else symbols[: min(length, _WIDEST)]


@jit
def _measure(values: Array, offsets: Array, lengths: Array, counts: Array) -> None:
    symbols, places = np.empty(LONGEST, np.uint8), np.empty(LONGEST + 1, np.uint8)
    for form in range(len(lengths)):
        for view in range(_VIEWS):
            seen = _view_symbols(values[offsets[form] : offsets[form + 1]], view, symbols, places)
            lengths[form, view] = len(seen)
            for symbol in seen:
                counts[view, symbol] += 1


@cast(Callable[[Any], Callable[[Any], int]], intrinsic)
def _zeros(context: Any, integer: Any) -> Any:
    """The number of clear bits, at the integer's own width."""
    return integer(integer), lambda context, builder, signature, arguments: builder.ctpop(builder.not_(*arguments))


@jit
def _fill(
    values: Array, offsets: Array, order: Array, starts: Array, longest: Array, rows_of_meant: Array, masks: Array
) -> None:
    """`masks` is taken as little-endian 16-bit pieces, so that one loop serves every width."""
    symbols, places = np.empty(LONGEST, np.uint8), np.empty(LONGEST + 1, np.uint8)
    for block in range(len(order)):
        for view in range(_VIEWS):
            pieces = 1 if longest[block, view] <= 16 else 2 if longest[block, view] <= 32 else 4
            for lane in range(_BLOCK):
                form = order[block, lane]
                if form < 0:
                    break
                seen = _view_symbols(values[offsets[form] : offsets[form + 1]], view, symbols, places)
                for position in range(len(seen)):
                    first = starts[block, view] // 2 + lane * pieces + position // 16
                    rows = rows_of_meant[view, seen[position]]
                    while rows:
                        row = _zeros(rows | -rows)  # the lowest set bit
                        masks[first + row * _BLOCK * pieces] |= 1 << (position % 16)
                        rows &= rows - 1


@inner
def _add_common(masks: Array, steps: Array, state: Array, reward: int, scores: Array) -> None:
    """Add `reward` for each symbol of each lane's longest common subsequence (Hyyrö's recurrence, four at a time)."""
    state[:] = -1
    for step in range(0, len(steps), 4):
        one, two = masks[steps[step] :], masks[steps[step + 1] :]
        three, four = masks[steps[step + 2] :], masks[steps[step + 3] :]
        for lane in range(_BLOCK):
            free = state[lane]
            free = (free + (free & one[lane])) | (free & ~one[lane])
            free = (free + (free & two[lane])) | (free & ~two[lane])
            free = (free + (free & three[lane])) | (free & ~three[lane])
            state[lane] = (free + (free & four[lane])) | (free & ~four[lane])
    for lane in range(_BLOCK):
        scores[lane] += reward * _zeros(state[lane])


@inner
def _keep_best(found: Array, count: int, least: int, most: int, tally: Array, ordered: Array) -> int:
    """Sort the first `count` columns by score into `ordered`, by counting. Returns how many are worth keeping."""
    best = _LOWEST
    for index in range(count):
        best = max(best, found[1, index])
    tally[:] = 0
    for index in range(count):
        tally[1 + min(best - found[1, index], _GAPS - 1)] += 1
    for gap in range(_GAPS):
        tally[gap + 1] += tally[gap]
    kept = min(max(tally[_BEAM + 1], least), most, count)
    for index in range(count):
        gap = min(best - found[1, index], _GAPS - 1)
        ordered[0, tally[gap]], ordered[1, tally[gap]] = found[0, index], found[1, index]
        tally[gap] += 1
    return kept


@jit
def _search(
    mention: Array,
    allowed: Array,
    least: int,
    most: int,
    masks: Array,
    rows: Array,
    starts: Array,
    longest: Array,
    order: Array,
    handicaps: Array,
    best_handicaps: Array,
) -> Array:
    symbols, places = np.empty(LONGEST, np.uint8), np.empty(LONGEST + 1, np.uint8)
    steps, heard = np.zeros((_VIEWS, _WIDEST), np.int64), np.zeros(_VIEWS, np.int64)
    bounds = best_handicaps.copy()
    for view in range(_VIEWS):
        for symbol in _view_symbols(mention, view, symbols, places):
            steps[view, heard[view]] = np.int64(rows[view, symbol]) * _BLOCK
            heard[view] += 1
        for block in range(len(order)):
            bounds[block] += _REWARDS[view] * min(heard[view], longest[block, view])
    # A form of another length would have to match perfectly to reach its bound, which hardly happens.
    perfect = bounds.max()
    for block in range(len(order)):
        bounds[block] = max(_LOWEST + 1, 2 * bounds[block] - perfect)
    masks16, masks32, masks64 = masks.view(np.int16), masks.view(np.int32), masks.view(np.int64)
    state16, state32, state64 = np.empty(_BLOCK, np.int16), np.empty(_BLOCK, np.int32), np.empty(_BLOCK, np.int64)
    scores = np.empty(_BLOCK, np.int16)
    found, spare = np.zeros((2, most + _BLOCK), np.int32), np.zeros((2, most + _BLOCK), np.int32)  # forms; scores
    tally, count, floor = np.empty(_GAPS + 1, np.int32), 0, _LOWEST
    while True:
        block = int(np.argmax(bounds))
        if bounds[block] <= floor or (count >= least and bounds[block] < found[1, 0] - _BEAM):
            return found[0, :count].astype(np.int64)
        bounds[block] = _LOWEST
        for lane in range(_BLOCK):
            scores[lane] = handicaps[block, lane]
        for view in range(_VIEWS):
            start, taken, reward = starts[block, view], steps[view, : (heard[view] + 3) // 4 * 4], _REWARDS[view]
            if longest[block, view] <= 16:
                _add_common(masks16[start // 2 :], taken, state16, reward, scores)
            elif longest[block, view] <= 32:
                _add_common(masks32[start // 4 :], taken, state32, reward, scores)
            else:
                _add_common(masks64[start // 8 :], taken, state64, reward, scores)
        kept = count
        for lane in range(_BLOCK):
            if scores[lane] > floor and (len(allowed) == 0 or allowed[order[block, lane]]):
                found[0, count], found[1, count] = order[block, lane], scores[lane]
                count += 1
        if count > kept:
            count = _keep_best(found, count, least, most, tally, spare)
            found, spare = spare, found
            if count >= least:
                floor = found[1, most - 1] if count == most else min(found[1, least - 1], found[1, 0] - _BEAM - 1)
