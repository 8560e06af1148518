"""The same letters, with spaces put in or taken out."""

from collections.abc import Mapping

import numpy as np

from smt_postedit.compiled.hashing import word_hash, word_hashes
from smt_postedit.compiled.jit import Array
from smt_postedit.compiled.ragged import Ragged, ragged
from smt_postedit.compiled.words import Words, numbered
from smt_postedit.editor.candidates import Proposal
from smt_postedit.retrieval.lexicon import Lexicon

_LONGEST_WORD, _MOST_PIECES = 30, 4


def _split(word: str, rarity: Mapping[str, float]) -> tuple[str, ...]:
    """The likeliest way to read a word as other words of the corrected text, or nothing."""
    letters = word.lstrip("$€£")
    best: dict[int, tuple[float, tuple[str, ...]]] = {0: (0, ())}
    for start in range(len(letters)):
        if start in best and len(best[start][1]) < _MOST_PIECES:
            cost, pieces = best[start]
            for end in range(start + 1, len(letters) + 1):
                if (piece := letters[start:end]) in rarity and cost + rarity[piece] < best.get(end, (np.inf,))[0]:
                    best[end] = cost + rarity[piece], (*pieces, piece)
    return best.get(len(letters), (0, ()))[1]


def propose_splits(words: Words, positions: Array, rarity: Mapping[str, float]) -> Proposal:
    """`rarity` holds minus the log frequency of each word of the corrected text."""
    distinct, word = np.unique(words.key[positions], return_inverse=True)
    keys = [words.keys[key] for key in distinct.tolist()]
    splits = [_split(key, rarity) if len(key) <= _LONGEST_WORD and key not in rarity else () for key in keys]
    target = ragged([list(map(word_hash, pieces)) for pieces in splits])
    found = target.lengths[word] > 0
    return Proposal(positions[found], positions[found] + 1, target.take(word[found]), {"respaced": 1.0})


def propose_joins(words: Words, starts: Array, ends: Array, known: Lexicon, spellings: dict[int, str]) -> Proposal:
    """Words run together, or joined by an apostrophe, where the language has the result. Adds it to `spellings`."""
    phrases, span = numbered(words.phrases(starts, ends))
    joined = [joiner.join(phrase) for joiner in ("", "'") for phrase in phrases]
    hashes = word_hashes(joined)
    usable = known.zipf(hashes) > 0
    usable[len(phrases) :] |= np.array([phrase[1:] == ("s",) for phrase in phrases], bool)  # any name has a possessive
    spellings.update((hashes[row].item(), joined[row]) for row in np.flatnonzero(usable).tolist())
    span = np.append(span, span + len(phrases))
    found = usable[span]
    target = Ragged(hashes[span[found]], np.arange(found.sum() + 1))
    return Proposal(np.tile(starts, 2)[found], np.tile(ends, 2)[found], target, {"respaced": 1.0})
