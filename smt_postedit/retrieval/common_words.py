"""A language's commonest words, as the vocabulary of the simulated recogniser."""

import numpy as np

from smt_postedit.corpora.mishearing import Vocabulary
from smt_postedit.retrieval.lexicon import COMMON_WORDS, common_sounds, lexicon


def common_words(lang: str) -> Vocabulary:
    """Words with letters that the commonest few thousand lack, such as those of another script, count as unknown."""
    known = lexicon(lang)
    words = known.words(range(min(len(known), COMMON_WORDS)))
    alphabet = set("".join(words[:3000]))
    zipfs = known.zipfs[: len(words)] * np.array([alphabet.issuperset(word) for word in words], bool)
    return Vocabulary(lang, words, zipfs, common_sounds(lang))
