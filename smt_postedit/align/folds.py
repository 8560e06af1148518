"""Splitting pairs so that a held-out part is as new to the rest as future text will be."""

from collections import Counter
from collections.abc import Sequence
from itertools import compress
from operator import not_

import numpy as np

from smt_postedit.compiled.jit import Array
from smt_postedit.compiled.words import numbered
from smt_postedit.text.passages import Pair

_FEWEST_TO_SPLIT, _HELD_OUT_PAIRS = 100, 1500


def assign_folds(pairs: Sequence[Pair], dev: Sequence[Pair], folds: int) -> Array:
    """Each pair's fold: whole documents where there are enough, else contiguous blocks.

    Repeats of one sentence share a fold, unless new text repeats old sentences about as often.
    """
    documents, document = numbered(pair.document for pair in pairs)
    sizes = np.bincount(document)
    by_document = len(documents) >= folds and sizes.max() < len(pairs) / 2
    place = (np.cumsum(sizes) - sizes / 2)[document] if by_document else np.arange(len(pairs))
    fold = (place * folds // len(pairs)).astype(np.int64)

    sentences, sentence = numbered(pair.corrected for pair in pairs)
    if dev:
        known = set(sentences)
        spread = Counter(index for index, _ in set(zip(sentence.tolist(), fold.tolist(), strict=True)))
        repeats = np.mean([spread[index] > 1 for index in sentence.tolist()])
        if np.mean([pair.corrected in known for pair in dev]) >= repeats / 2:
            return fold
    elif by_document:
        return fold
    together = fold[np.unique(sentence, return_index=True)[1]][sentence]
    return together if np.bincount(together).max() <= len(pairs) / 2 else fold


def held_out_split(pairs: Sequence[Pair]) -> tuple[Sequence[Pair], Sequence[Pair]]:
    """Pairs to train on and pairs to tune on. Of very few pairs, none is held out."""
    if len(pairs) < _FEWEST_TO_SPLIT:
        return pairs, []
    fold = assign_folds(pairs, (), min(max(len(pairs) // _HELD_OUT_PAIRS, 5), 50))
    held_out = (fold == fold.max()).tolist()
    return list(compress(pairs, map(not_, held_out))), list(compress(pairs, held_out))
