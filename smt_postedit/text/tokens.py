"""Words with character offsets. Matching uses their keys, which ignore case and punctuation."""

import unicodedata
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import regex

# Matches keep the interpreter's lock (concurrent=False): each is far quicker than winning it back from another thread.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}ー"
_LETTER = rf"[[\w%]--[{_UNSPACED}]]"
_WORD_CHARACTER = rf"[{_LETTER}\p{{Sc}}&@]"
# Links, addresses, tags and entities are one token each, so no edit reaches inside them.
_OPAQUE = r"""(?:[a-zA-Z]{2,10}://|www\.)[^\s<>"]*[\w/]|</?\w+/?>|&#?\w+;"""
# An apostrophe or a full stop joins letters, a comma only digits; a soft hyphen is invisible.
_JOINER = r"(?:['’.\u00ad]|(?<=\d),(?=\d))"
_TOKEN = regex.compile(
    rf"{_OPAQUE}|{_WORD_CHARACTER}+(?:{_JOINER}{_WORD_CHARACTER}+)*|[[{_UNSPACED}]&&\w]\p{{M}}*", regex.V1
)
_IS_UNSPACED = regex.compile(rf"[{_UNSPACED}]")
_IS_OPAQUE = regex.compile(rf"{_OPAQUE}|[\w.]+@\w+\.[\w.]+")
_CACHED_CHUNK_LENGTH = 64


class Token(NamedTuple):
    """The word at characters [start, end) of a text."""

    key: str
    start: int
    end: int


def fold(word: str) -> str:
    """The key of a word: composed, in lower case, with a straight apostrophe.

    A tag's brackets become ‹ and ›, so that no key is a toolkit's symbol such as <s>.
    """
    if not word.isascii():
        word = unicodedata.normalize("NFC", word).replace("’", "'").replace("\u00ad", "")
    return f"‹{word[1:-1].lower()}›" if word.startswith("<") else word.lower()


def tokenize(text: str) -> list[Token]:
    """Words of any script. Combining marks stay with their word; unspaced scripts go by character."""
    return [Token(fold(match[0]), *match.span()) for match in _TOKEN.finditer(text, concurrent=False)]


def _keys(chunk: str) -> tuple[str, ...]:
    return tuple(map(fold, _TOKEN.findall(chunk, concurrent=False)))


_cached_keys = lru_cache(maxsize=1 << 16)(_keys)


def words(text: str) -> list[str]:
    """The keys of `tokenize(text)`, several times faster."""
    chunks = text.split()
    short = len(text) <= _CACHED_CHUNK_LENGTH * len(chunks)
    return list(chain.from_iterable(map(_cached_keys if short else _keys, chunks)))


def is_unspaced(text: str) -> bool:
    """Whether `text` starts in a script that puts no spaces between words."""
    return not text.isascii() and _IS_UNSPACED.match(text, concurrent=False) is not None


def is_opaque(word: str) -> bool:
    """Whether a token, or its key, is a link, an address, a tag or an entity rather than speech."""
    return not word.isalnum() and (word.startswith("‹") or _IS_OPAQUE.fullmatch(word, concurrent=False) is not None)


def separator(left: str, right: str) -> str:
    """What stands between two words: a space, or nothing in an unspaced script."""
    return "" if not left or not right or (is_unspaced(right) and is_unspaced(_base_end(left))) else " "


def _base_end(word: str) -> str:
    return next((c for c in reversed(word) if not unicodedata.category(c).startswith("M")), word[-1])


def join_words(parts: list[str] | tuple[str, ...]) -> str:
    return "".join(separator(left, right) + right for left, right in zip(("", *parts), parts, strict=False))
