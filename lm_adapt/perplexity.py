"""How well a model predicts a text."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from smt_postedit.lm_adapt.arpa import write_arpa
from smt_postedit.lm_adapt.estimate import bracketed
from smt_postedit.lm_adapt.model import START_ID, SYMBOLS, UNKNOWN_ID, BackoffModel
from smt_postedit.lm_adapt.trie import Array, find, pack
from smt_postedit.text.errors import InputError


@dataclass(frozen=True)
class Perplexity:
    """Both perplexities count each sentence's end. `perplexity` scores unknown words as <unk>; the other skips them."""

    perplexity: float
    known_perplexity: float
    sentences: int
    words: int
    unknown_words: int

    @property
    def unknown_rate(self) -> float:
        """In percent."""
        return 100 * self.unknown_words / max(self.words, 1)


def load_kenlm(model: BackoffModel) -> Any:
    """The model as a `kenlm.Model`. KenLM reads a copy that is known to be sound, never a user's file."""
    import kenlm

    config = kenlm.Config()
    config.show_progress = False
    config.arpa_complain = kenlm.ARPALoadComplain.NONE
    with TemporaryDirectory() as folder:
        write_arpa(model, path := Path(folder, "model.arpa"))
        return kenlm.Model(str(path), config)


def perplexity(model: BackoffModel, sentences: Iterable[Sequence[str]]) -> Perplexity:
    """Measured by KenLM, a sentence at a time."""
    queries = load_kenlm(model)
    total = unknown_total = 0.0
    count = words = unknown_words = 0
    for sentence in sentences:
        count += 1
        words += len(sentence)
        for score, _, unknown in queries.full_scores(" ".join(sentence)):
            total += score
            if unknown:
                unknown_total += score
                unknown_words += 1
    if not count:
        raise InputError("There are no sentences to measure. Give some text.")
    known = 10 ** ((unknown_total - total) / (words + count - unknown_words))
    return Perplexity(10 ** (-total / (words + count)), known, count, words, unknown_words)


def score_words(model: BackoffModel, sentences: Sequence[Sequence[str]]) -> tuple[Array, Array]:
    """The log10 probability of each word and sentence end, and whether the model knows it.

    For a model that is in memory and is asked once, this is much quicker than loading it into KenLM.
    """
    numbers = {word: number for number, word in enumerate(model.vocabulary) if number >= len(SYMBOLS)}
    words = [numbers.get(word, UNKNOWN_ID) for sentence in sentences for word in sentence]
    text = bracketed(words, [len(sentence) for sentence in sentences])
    scores = model.probabilities[0][text].astype(float)
    rows = text  # of the n-gram that ends at each position, or -1
    for depth in range(1, model.order):
        contexts = np.where(text == START_ID, -1, np.roll(rows, 1))
        scores[contexts >= 0] += model.backoffs[depth - 1][contexts[contexts >= 0]]
        rows = find(model.trie[depth], pack(contexts, text))
        scores[rows >= 0] = model.probabilities[depth][rows[rows >= 0]]
    return scores[text != START_ID], text[text != START_ID] != UNKNOWN_ID
