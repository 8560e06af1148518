"""Word error counts inside compiled loops, for tuning and for labelling candidate edits."""

import numpy as np

from smt_postedit.compiled.jit import Array, inner, jit


@inner
def shared_ends(old: Array, new: Array) -> tuple[int, int]:
    front, back, shortest = 0, 0, min(len(old), len(new))
    while front < shortest and old[front] == new[front]:
        front += 1
    while front + back < shortest and old[len(old) - 1 - back] == new[len(new) - 1 - back]:
        back += 1
    return front, back


@inner
def word_errors(output: Array, reference: Array, scratch: Array) -> int:
    """The Levenshtein distance. `scratch` holds more integers than the reference has words."""
    first, back = shared_ends(output, reference)
    wanted = reference[first : len(reference) - back]
    for column in range(len(wanted)):
        scratch[column] = column + 1
    left = len(wanted)
    for row in range(len(output) - back - first):
        word, diagonal, left = output[first + row], row, row + 1
        for column in range(len(wanted)):
            above = scratch[column]
            left = min(min(above + 1, diagonal + (word != wanted[column])), left + 1)
            scratch[column], diagonal = left, above
    return left


@jit
def row_errors(outputs: Array, output_offsets: Array, references: Array, starts: Array, ends: Array) -> Array:
    """The errors of each row of a ragged array against references[starts[row]:ends[row]]."""
    errors = np.empty(len(starts), np.int64)
    scratch = np.empty(len(references) + 1, np.int64)
    for row in range(len(starts)):
        output = outputs[output_offsets[row] : output_offsets[row + 1]]
        errors[row] = word_errors(output, references[starts[row] : ends[row]], scratch)
    return errors


@jit
def common_ends(old: Array, old_offsets: Array, new: Array, new_offsets: Array) -> tuple[Array, Array]:
    """How many words the rows of two ragged arrays share at the front, and then at the back."""
    fronts, backs = np.empty(len(old_offsets) - 1, np.int64), np.empty(len(old_offsets) - 1, np.int64)
    for row in range(len(fronts)):
        fronts[row], backs[row] = shared_ends(
            old[old_offsets[row] : old_offsets[row + 1]], new[new_offsets[row] : new_offsets[row + 1]]
        )
    return fronts, backs
