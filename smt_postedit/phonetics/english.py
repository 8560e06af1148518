"""English pronunciations: the CMU dictionary that pocketsphinx carries, then g2p_en's network for other words."""

import math
import re
import unicodedata
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import numpy.typing as npt

from smt_postedit.phonetics.inventory import IDS, encode
from smt_postedit.phonetics.letter_rules import read_by_rule
from smt_postedit.phonetics.network import Network
from smt_postedit.phonetics.packaged import packaged_file
from smt_postedit.storage.cache import cached_arrays

_ARPABET = (
    "AA ɑ AE æ AH ə AO ɔ AW aʊ AY aɪ B b CH t͡ʃ D d DH ð EH ɛ ER ɝ EY eɪ F f G ɡ HH h IH ɪ IY i JH d͡ʒ K k L l M m "
    "N n NG ŋ OW oʊ OY ɔɪ P p R ɹ S s SH ʃ T t TH θ UH ʊ UW u V v W w Y j Z z ZH ʒ"
)
ARPABET_IDS = {name: IDS[symbol] for name, symbol in re.findall(r"(\S+) (\S+)", _ARPABET)}
_WIDTH = 24  # bytes for a word of the dictionary; longer words are left to the network
_LONGEST_PIECE = 18  # letters; the network loses its way in longer words
_PLAIN = str.maketrans({"ß": "ss", "æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ð": "th", "þ": "th", "ı": "i"})
_ACCENTS = re.compile("[\u0300-\u036f]")
_LATIN = re.compile("[a-z']+")
_VOWEL = re.compile("[aeiouy]")
_HISSING = {ARPABET_IDS[name] for name in ("S", "Z", "SH", "ZH", "CH", "JH")}
_VOICELESS = {ARPABET_IDS[name] for name in ("P", "T", "K", "F", "TH")}


def _read_dictionary() -> dict[str, npt.NDArray[Any]]:
    """Each word's first pronunciation, as two sorted arrays of fixed-width bytes."""
    lines = packaged_file("pocketsphinx", "model/en-us/cmudict-en-us.dict").read_text("utf-8").splitlines()
    entries = sorted(
        (word.encode(), bytes(map(ARPABET_IDS.__getitem__, phones)))
        for word, *phones in map(str.split, lines)
        if len(word) < _WIDTH and not word.endswith(")")
    )
    words, sounds = zip(*entries, strict=True)
    return {"words": np.array(words, f"S{_WIDTH}"), "sounds": np.array(sounds)}


def _plain(word: str) -> str:
    return word if word.isascii() else _ACCENTS.sub("", unicodedata.normalize("NFKD", word)).translate(_PLAIN)


def _pieces(word: str) -> list[str]:
    size = math.ceil(len(word) / math.ceil(len(word) / _LONGEST_PIECE))
    return [word[start : start + size] for start in range(0, len(word), size)]


def _possessive(stem: bytes) -> bytes:
    names = ("IH", "Z") if stem[-1] in _HISSING else ("S",) if stem[-1] in _VOICELESS else ("Z",)
    return stem + bytes(ARPABET_IDS[name] for name in names)


class English:
    def __init__(self, rough: bool = False) -> None:
        self._guess = read_by_rule if rough else self._predict
        self._dictionary = cached_arrays("cmu-dictionary-1", _read_dictionary)
        self._letters = dict(zip("abcdefghijklmnopqrstuvwxyz", self.look_up("bbcdefghijklmnopqrstuvwxyz"), strict=True))
        self._letters["a"] = bytes([ARPABET_IDS["EY"]])  # the dictionary has the article

    @cached_property
    def _network(self) -> Network:
        return Network(ARPABET_IDS)

    def look_up(self, words: Sequence[str]) -> list[bytes]:
        """The dictionary's pronunciations; empty for a word that it lacks."""
        known = self._dictionary["words"]
        wanted = np.array([word.encode("ascii", "replace") for word in words], known.dtype)
        rows = np.searchsorted(known, wanted).clip(max=len(known) - 1)
        return np.where(known[rows] == wanted, self._dictionary["sounds"][rows], b"").tolist()

    def spell(self, word: str) -> bytes:
        return b"".join(self._letters.get(letter, b"") for letter in _plain(word))

    def sound_out(self, words: Sequence[str]) -> list[bytes]:
        """Pronunciations of words that are made of letters and apostrophes."""
        plain = [_plain(word) for word in words]
        found = dict(zip(plain, self.look_up(plain), strict=True))
        stems = {word: word.removesuffix("'s").replace("'", "") for word, sounds in found.items() if not sounds}
        sounds = dict(zip(stems.values(), self.look_up(list(stems.values())), strict=True))
        unknown = []
        for stem in [stem for stem, known in sounds.items() if not known]:
            if not _LATIN.fullmatch(stem):
                sounds[stem] = encode(stem)
            elif len(stem) <= 2 or not _VOWEL.search(stem):
                sounds[stem] = self.spell(stem)
            else:
                unknown.append(stem)
        if unknown:
            sounds.update(zip(unknown, self._guess(unknown), strict=True))
        for word, stem in stems.items():
            found[word] = _possessive(sounds[stem]) if word.endswith("'s") and sounds[stem] else sounds[stem]
        return [found[word] for word in plain]

    def _predict(self, words: Sequence[str]) -> list[bytes]:
        pieces = [_pieces(word) for word in words]
        guessed = self._network.predict({piece for parts in pieces for piece in parts})
        return [b"".join(map(guessed.__getitem__, parts)) for parts in pieces]
