"""A form is one way to say a name or a mention, packed into bytes.

For each word it holds how common the word is (Zipf times ten), its numbers of letters and of sounds, and then
those letters and sounds. Indexes store forms, so this layout and the letter ids never change.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import chain, islice, product

import numpy as np
from rapidfuzz.distance import Levenshtein

from smt_postedit.compiled.hashing import word_hashes
from smt_postedit.compiled.jit import Array, inner, int64
from smt_postedit.phonetics.inventory import FIRST_LETTER_ID
from smt_postedit.phonetics.pronouncer import pronouncer
from smt_postedit.retrieval.entries import Entry
from smt_postedit.retrieval.lexicon import lexicon
from smt_postedit.text.spoken import readings
from smt_postedit.text.tokens import words

LONGEST = 120  # letters or sounds; the rest of a longer form is not compared
SOUNDS, LETTERS = 0, 1
RARE_ZIPF, COMMON_ZIPF = 25, 40
# What stands before a symbol: more of its word, or the start of a rare, middling or common word. Then the form's end.
INSIDE, RARE_WORD, MIDDLING_WORD, COMMON_WORD, END = range(5)
PLACES = 5

_MOST_WAYS = 3  # of reading one name's capitals and abbreviations; twice as many if it has a number
_DISPUTE = 3  # edits; two pronunciations of a word that differ by more are both kept
_MEMO_SIZE = 100_000
_ASCII_IDS = {character: number for number, character in enumerate("abcdefghijklmnopqrstuvwxyz0123456789", 1)}
_ASCII_TABLE = bytes(_ASCII_IDS.get(chr(code), 0) for code in range(256))
_PLAIN = str.maketrans({"ß": "ss", "æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ı": "i"})
_UNUSUAL = re.compile(r"[\d&+%$]|\b[A-Z]{2,5}\b|\b(?:St|Dr|Mt|Ft|Ste)\b")
_ROMAN = dict(
    zip(["ii", "iii", "iv", "vi", "vii", "viii", "ix", "xi", "xii"], (2, 3, 4, 6, 7, 8, 9, 11, 12), strict=True)
)
_NEAR_THE_FIRST = ("a", "hundred", "thousand")  # a reading that starts so hardly differs from "one hundred ..."
_ABBREVIATIONS = {"st": "saint", "ste": "saint", "dr": "doctor", "mt": "mount", "ft": "fort"}

Keys = tuple[str, ...]


def letter_ids(key: str) -> bytes:
    """One byte a letter, without accents. Letters outside a to z share the ids from 64 up."""
    if key.isascii():
        return key.encode().translate(_ASCII_TABLE).replace(b"\0", b"")
    plain = unicodedata.normalize("NFKD", key).lower().translate(_PLAIN)
    said = (c for c in plain if c.isalnum() or (c >= "\u0900" and unicodedata.category(c)[0] in "MS"))
    return bytes(_ASCII_IDS.get(c) or 64 + ord(c) % 191 for c in said)


class _Packer:
    """Packs words, and remembers a bounded number of them."""

    def __init__(self, lang: str, rough: bool) -> None:
        self._lang, self._rough = lang, rough
        self._memo: dict[str, bytes] = {}

    def packed(self, keys: Iterable[str]) -> dict[str, bytes]:
        """A table that holds at least these keys."""
        memo, distinct = self._memo, dict.fromkeys(keys)
        if missing := [key for key in distinct if key not in memo]:
            if len(memo) + len(missing) > _MEMO_SIZE:
                memo, missing = {}, list(distinct)  # other threads keep the old one
                self._memo = memo if len(missing) <= _MEMO_SIZE else {}
            memo.update(zip(missing, self._pack(missing), strict=True))
        return memo

    def _pack(self, keys: list[str]) -> Iterator[bytes]:
        zipfs = lexicon(self._lang).zipf(word_hashes(key.removesuffix(".") for key in keys)).tolist()
        for key, zipf, sounds in zip(keys, zipfs, pronouncer(self._lang, self._rough).pronounce(keys), strict=True):
            letters = (letter_ids(key) or bytes(64 + ord(sign) % 191 for sign in key))[:LONGEST]
            sounds = sounds[:LONGEST] or bytes(FIRST_LETTER_ID + letter % 128 for letter in letters)
            yield bytes([round(10 * zipf), len(letters), len(sounds)]) + letters + sounds


class FormMaker:
    """Packs texts of one language into forms. Get one from `form_maker`; threads may share it.

    Unknown English words of a name are read by the network, and those of a mention by the much quicker rules.
    """

    def __init__(self, lang: str) -> None:
        self.lang = lang
        self._careful = _Packer(lang, rough=False)
        self._quick = _Packer(lang, rough=True) if lang == "en" else self._careful

    def of_mentions(self, texts: Sequence[str]) -> list[bytes]:
        """The likeliest form of each text. It is empty for a text that has no words."""
        ways = list(map(self._likeliest, texts))
        packed = self._quick.packed(chain.from_iterable(ways))
        return [b"".join(map(packed.__getitem__, way)) for way in ways]

    def of_names(self, names: Sequence[str]) -> tuple[list[bytes], list[int]]:
        """A few forms for each name, as "U2" and "WALL-E" can be said in several ways, and the name of each form."""
        ways = [(number, way) for number, name in enumerate(names) for way in self._ways(name)]
        keys = list(dict.fromkeys(key for _, way in ways for key in way))
        careful, quick = self._careful.packed(keys), self._quick.packed(keys)
        disputed = {key: quick[key] for key in keys if Levenshtein.distance(careful[key], quick[key]) > _DISPUTE}
        forms, owners = [], []
        for number, way in ways:
            forms.append(b"".join(map(careful.__getitem__, way)))
            owners.append(number)
            if not disputed.keys().isdisjoint(way):
                forms.append(b"".join(disputed.get(key, careful[key]) for key in way))
                owners.append(number)
        return forms, owners

    def of_entries(self, entries: Sequence[Entry]) -> tuple[list[bytes], Array]:
        """The forms of every name and alias, and the entry of each form."""
        forms, names = self.of_names([name for entry in entries for name in (entry.name, *entry.aliases)])
        return forms, np.repeat(np.arange(len(entries)), [1 + len(entry.aliases) for entry in entries])[names]

    def _keys(self, text: str) -> list[str]:
        """A name that is all signs, such as "!!!", is its own word."""
        return words(text.replace("+", " plus ") if self.lang == "en" else text) or text.split()

    def _readings(self, key: str) -> list[Keys]:
        if key.isalpha():
            return [(key,)]
        if self.lang == "en" and key == "&":
            return [("and",)]
        first, *others = [reading.words for reading in readings(key, self.lang)] or [(key,)]
        return [first, *(way for way in others if "and" not in way and way[0] not in _NEAR_THE_FIRST)]

    def _likeliest(self, text: str) -> Keys:
        keys = self._keys(text)
        plain = all(map(str.isalpha, keys))
        return tuple(keys if plain else chain.from_iterable(self._readings(key)[0] for key in keys))

    def _ways(self, name: str) -> Iterator[Keys]:
        if not _UNUSUAL.search(name):
            yield self._likeliest(name)
            return
        keys = self._keys(name)
        choices = [self._readings(key) + self._other_readings(key, name, len(keys)) for key in keys]
        for way in islice(product(*choices), _MOST_WAYS * (1 + any(map(str.isdigit, name)))):
            yield tuple(chain.from_iterable(way))

    def _other_readings(self, key: str, name: str, length: int) -> list[Keys]:
        if self.lang == "en" and key in _ABBREVIATIONS:
            return [(_ABBREVIATIONS[key],)]
        if not (key.isalpha() and 2 <= len(key) <= 5 and key.upper() in name):
            return []
        if key in _ROMAN and length > 1:
            return self._readings(str(_ROMAN[key]))[:1]
        shouted = length > 1 and name.isupper() and len(key) > 3
        return [] if shouted else [tuple(f"{letter}." for letter in key)]


form_maker = cache(FormMaker)


def symbols_of(form: bytes, side: int) -> bytes:
    """A form's sounds or letters."""
    symbols, places = np.empty(LONGEST, np.uint8), np.empty(LONGEST + 1, np.uint8)
    return symbols[: unpack(np.frombuffer(bytearray(form), np.uint8), side, symbols, places)].tobytes()


@inner
def unpack(form: Array, side: int, symbols: Array, places: Array) -> int:
    """Write a form's sounds or letters, and the place of each and of the end. Returns how many there are."""
    length = position = 0
    while position < len(form):
        zipf, letters, sounds = form[position], int64(form[position + 1]), int64(form[position + 2])
        start, count = (position + 3, letters) if side == LETTERS else (position + 3 + letters, sounds)
        count = min(count, LONGEST - length)
        for index in range(count):
            symbols[length + index], places[length + index] = form[start + index], INSIDE
        places[length] = RARE_WORD + (zipf >= RARE_ZIPF) + (zipf >= COMMON_ZIPF)
        length += count
        position += 3 + letters + sounds
    places[length] = END
    return length
