"""How an English name comes out of a recogniser: the chance of the heard sounds, given its sounds or its letters.

At each symbol of the name, and at its end, the recogniser says a sound for it, drops it, or adds a sound and stays.
The odds of those outcomes are a product of learnt rows, one for each aspect of the symbol's context. The channel
from letters needs no pronunciation of the name, which matters most for the names that no dictionary has.
"""

import numpy as np

from smt_postedit.compiled.jit import Array, inner
from smt_postedit.phonetics.english import ARPABET_IDS
from smt_postedit.phonetics.inventory import PHONEMES
from smt_postedit.retrieval.forms import INSIDE, LETTERS, PLACES, SOUNDS

SYMBOLS = 41  # 0 is no symbol, and the last stands for all that English lacks
OUTCOMES = 88  # 0 drops the symbol, s says sound s for it, and SYMBOLS + s adds s; the rest is padding
CONTEXTS = 8
_GROUPS = 9
_SIZES = SYMBOLS * np.array([1, SYMBOLS, SYMBOLS, _GROUPS**2, _GROUPS**2, _GROUPS**2, PLACES, 1])
_FIRST_ROWS = np.cumsum(_SIZES) - _SIZES
ROWS = int(_SIZES.sum())


def _alphabets() -> tuple[Array, Array]:
    """By side: the channel's symbol for each byte of a form, and each symbol's group of like ones."""
    symbols, groups = np.full((2, 256), SYMBOLS - 1, np.uint8), np.zeros((2, SYMBOLS), np.int64)
    sounds = sorted(ARPABET_IDS.values())
    manners = sorted({PHONEMES[sound].manner for sound in sounds})
    symbols[SOUNDS, sounds] = range(1, len(sounds) + 1)
    groups[SOUNDS, 1 : len(sounds) + 1] = [1 + manners.index(PHONEMES[sound].manner) for sound in sounds]
    symbols[LETTERS, :37] = range(37)
    groups[LETTERS, 1:] = 1
    for group, letters in enumerate(("aou", "e", "iy", "r", "h", "lmn"), 2):
        groups[LETTERS, [ord(letter) - ord("a") + 1 for letter in letters]] = group
    return symbols, groups


ALPHABETS, _GROUP_OF = _alphabets()


@inner
def find_contexts(meant: Array, places: Array, side: int, position: int, rows: Array) -> None:
    """Write the rows of the weights that apply at `position`, which may be the end."""
    alphabet, group, end = ALPHABETS[side], _GROUP_OF[side], len(meant)
    symbol = np.int64(alphabet[meant[position]]) if position < end else 0
    joined = position == end or places[position] == INSIDE
    before = np.int64(alphabet[meant[position - 1]]) if position > 0 and joined else 0
    earlier = alphabet[meant[position - 2]] if before and places[position - 1] == INSIDE else 0
    after = np.int64(alphabet[meant[position + 1]]) if position < end and places[position + 1] == INSIDE else 0
    later = alphabet[meant[position + 2]] if after and places[position + 2] == INSIDE else 0
    word = position
    while places[word] == INSIDE:
        word -= 1
    rows[0] = symbol
    rows[1] = symbol * SYMBOLS + after
    rows[2] = symbol * SYMBOLS + before
    rows[3] = (symbol * _GROUPS + group[before]) * _GROUPS + group[after]
    rows[4] = (symbol * _GROUPS + group[after]) * _GROUPS + group[later]
    rows[5] = (symbol * _GROUPS + group[before]) * _GROUPS + group[earlier]
    rows[6] = symbol * PLACES + places[word]
    rows[7] = group[symbol] * 4 + (position == 0) + 2 * (position == end - 1)
    for context in range(CONTEXTS):
        rows[context] += _FIRST_ROWS[context]


@inner
def find_chances(weights: Array, rows: Array, at_end: bool, chances: Array) -> float:
    """Write each outcome's odds, and return their sum. At the end, to drop the symbol is to stop."""
    a, b, c, d = weights[rows[0]], weights[rows[1]], weights[rows[2]], weights[rows[3]]
    e, f, g, h = weights[rows[4]], weights[rows[5]], weights[rows[6]], weights[rows[7]]
    for x in range(OUTCOMES):
        chances[x] = (a[x] * b[x]) * (c[x] * d[x]) * ((e[x] * f[x]) * (g[x] * h[x]))
    if at_end:
        chances[1:SYMBOLS] = 0
    total = 0.0
    for x in range(0, OUTCOMES, 4):
        total += (chances[x] + chances[x + 1]) + (chances[x + 2] + chances[x + 3])
    return total


@inner
def log_chance(
    heard: Array, meant: Array, places: Array, side: int, weights: Array, rows: Array, chances: Array, paths: Array
) -> float:
    """log P(heard | meant), summed over alignments. `heard` is in the channel's symbols; the last three are scratch."""
    paths[: len(heard) + 1] = 0
    paths[0] = 1
    for position in range(len(meant) + 1):
        find_contexts(meant, places, side, position, rows)
        scale = 1 / find_chances(weights, rows, position == len(meant), chances)
        dropped = chances[0] * scale
        here = paths[0]  # the chance of standing at this symbol with so many sounds heard
        paths[0] = here * dropped
        for index in range(len(heard)):
            said = here * (chances[heard[index]] * scale)
            here = paths[index + 1] + here * (chances[SYMBOLS + heard[index]] * scale)
            paths[index + 1] = said + here * dropped
    return np.log(paths[len(heard)] + 1e-300)
