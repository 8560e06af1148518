"""What counts as a word when scoring."""

import unicodedata
from collections.abc import Callable, Sequence
from functools import cache
from typing import Literal, get_args

from smt_postedit.text.errors import InputError
from smt_postedit.text.tokens import is_unspaced, words

Normaliser = Literal["none", "basic", "whisper"]


def basic_words(chunk: str) -> list[str]:
    """The words in one run of non-space characters: lower case, with punctuation taken as a space.

    A run in a script without spaces stays one word.
    """
    if chunk.isascii() and chunk.isalnum():
        return [chunk.lower()]
    keys = words(chunk)
    return ["".join(keys)] if not chunk.isascii() and any(map(is_unspaced, keys)) else keys


def chunk_splitter(normalise: Normaliser) -> Callable[[str], list[str]]:
    return basic_words if normalise == "basic" else str.split


@cache
def _whisper() -> Callable[[str], str]:
    from whisper_normalizer.english import EnglishTextNormalizer

    return EnglishTextNormalizer()


def prepare_lines(lines: Sequence[str], normalise: Normaliser) -> list[str]:
    """The part of normalising that needs whole lines. Accents are always composed."""
    if normalise not in get_args(Normaliser):
        raise InputError(f"There is no normaliser {normalise!r}. Choose from: {', '.join(get_args(Normaliser))}.")
    composed = [line if line.isascii() else unicodedata.normalize("NFC", line) for line in lines]
    return list(map(_whisper(), composed)) if normalise == "whisper" else composed


def scored_words(text: str, normalise: Normaliser = "basic") -> list[str]:
    split = chunk_splitter(normalise)
    return [word for chunk in prepare_lines([text], normalise)[0].split() for word in split(chunk)]
