"""What counts as a word when scoring."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import cache
from typing import Literal, get_args

from smt_postedit.text.errors import InputError
from smt_postedit.text.tokens import is_unspaced, words

Normaliser = Literal["none", "basic", "whisper"]
_WIDE_SPACE = re.compile("[\x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]")


def basic_words(chunk: str) -> list[str]:
    """The words in one run of non-space characters: lower case, with punctuation taken as a space.

    A run in a script without spaces stays one word.
    """
    if chunk.isascii() and (bare := chunk.rstrip(",.?!")).isalnum():
        return [bare.lower()]
    keys = words(chunk)
    return ["".join(keys)] if not chunk.isascii() and any(map(is_unspaced, keys)) else keys


@cache
def _whisper() -> Callable[[str], str]:
    from whisper_normalizer.english import EnglishTextNormalizer

    return EnglishTextNormalizer()


def prepare_lines(lines: Sequence[str], normalise: Normaliser) -> list[str]:
    """The part of normalising that needs whole lines. Accents are always composed, and all spaces are ASCII."""
    if normalise not in get_args(Normaliser):
        raise InputError(f"There is no normaliser {normalise!r}. Choose from: {', '.join(get_args(Normaliser))}.")
    composed = [line if line.isascii() else _WIDE_SPACE.sub(" ", unicodedata.normalize("NFC", line)) for line in lines]
    return list(map(_whisper(), composed)) if normalise == "whisper" else composed


def scored_words(text: str, normalise: Normaliser = "basic") -> list[str]:
    chunks = prepare_lines([text], normalise)[0].split()
    return [word for chunk in chunks for word in basic_words(chunk)] if normalise == "basic" else chunks
