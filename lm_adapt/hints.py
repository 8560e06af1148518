"""A ranked list of phrases, for hosted recognisers that take hints but no language model."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from smt_postedit.lm_adapt.model import BackoffModel
from smt_postedit.text.kinds import FILLERS
from smt_postedit.text.sentences import split_sentences
from smt_postedit.text.tokens import fold, is_opaque, is_unspaced, tokenize

_LONGEST = 3  # words
_COMMON = -3.5  # the log10 probability above which a word needs no hint, and cannot start or end a phrase
_RAREST = -7.0  # all words below this count as equally rare
_BOUND = 0.7  # the share of a word's occurrences that a phrase must hold to stand for it

Phrase = tuple[str, ...]


class Hint(NamedTuple):
    """A phrase as it is usually written, and how much there is to gain by it."""

    phrase: str
    score: float


def _phrases(text: str) -> Iterator[tuple[Phrase, str, bool]]:
    """Each run of words with no punctuation inside: its keys, how it is written, and whether it opens a sentence."""
    for start, end in split_sentences(text):
        sentence = text[start:end]
        tokens = tokenize(sentence)
        for first, opening in enumerate(tokens):
            keys: Phrase = ()
            position = opening.start
            for token in tokens[first : first + _LONGEST]:
                if (
                    sentence[position : token.start] not in ("", " ", "-")
                    or token.key in FILLERS
                    or is_opaque(token.key)
                ):
                    break
                keys, position = (*keys, token.key), token.end
                yield keys, sentence[opening.start : position], first == 0


def _is_wordy(text: str) -> bool:
    """A number or a lone letter is no use as a hint."""
    return any(map(str.isalpha, text)) and (len(text) > 1 or is_unspaced(text))


def rank_hints(general: BackoffModel, texts: Sequence[str], heard: Sequence[str] | None = None) -> list[Hint]:
    """Words and set phrases that are commoner in `texts` than in general, best first.

    Given what the recogniser `heard` for each text, only the times that it missed a phrase count.
    """
    counts: Counter[Phrase] = Counter()
    missed: Counter[Phrase] = Counter()
    spellings: dict[Phrase, Counter[str]] = defaultdict(Counter)
    for index, text in enumerate(texts):
        here: Counter[Phrase] = Counter()
        for keys, written, opens in _phrases(text):
            here[keys] += 1
            spellings[keys][written] += 1 if opens else 100  # a capital that opens a sentence says little
        counts.update(here)
        missed.update(here - Counter(keys for keys, _, _ in _phrases(heard[index])) if heard else here)
    usual = dict(zip(general.renamed(fold).vocabulary, general.probabilities[0].tolist(), strict=True))
    total = sum(count for keys, count in counts.items() if len(keys) == 1)
    scores: dict[Phrase, float] = {}
    covered: set[Phrase] = set()
    for keys in sorted(missed, key=len, reverse=True):
        rarities = [max(usual.get(key, _RAREST), _RAREST) for key in keys]
        held = [(key,) for key in keys if counts[keys] >= _BOUND * counts[key,]]
        if keys in covered or max(rarities[0], rarities[-1]) > _COMMON or not _is_wordy("".join(keys)):
            continue
        if len(keys) > 1 and (
            counts[keys] < 2 or not held or min(counts[keys[:-1]], counts[keys[1:]]) > counts[keys] / _BOUND
        ):
            continue
        if (excess := math.log10(counts[keys] / total) - min(rarities)) > 0:
            scores[keys] = missed[keys] * excess
            covered.update(held, (part for part in (keys[:-1], keys[1:]) if counts[keys] >= _BOUND * counts[part]))
    hints = [Hint(spellings[keys].most_common(1)[0][0], score) for keys, score in scores.items()]
    return sorted(hints, key=lambda hint: (-hint.score, hint.phrase))
