"""What is known of a word out of context: how it sounds, how it is spelt and how ordinary it is."""

import unicodedata
from collections.abc import Sequence
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from smt_postedit.compiled.hashing import look_up, word_hash, word_hashes
from smt_postedit.compiled.jit import Array
from smt_postedit.compiled.ragged import Ragged, ragged_bytes
from smt_postedit.phonetics.inventory import IDS, encode
from smt_postedit.phonetics.memo import BatchMemo
from smt_postedit.phonetics.pronouncer import pronouncer
from smt_postedit.retrieval.lexicon import COMMON_WORDS, lexicon
from smt_postedit.storage.cache import cached_arrays
from smt_postedit.terms.scan import stem

NO_KIN = -3.0
_NUMBER_ZIPF = 4.0
_RARE_ZIPF = 3.0
_ACRONYM_ZIPFS = {2: 5, 3: 4.2, 4: 2.5}  # by length: a word rarer than this may be said letter by letter
_COMPOUND_ZIPF, _HALF_ZIPF = 2.5, 3.4
_UNKNOWN_LANGUAGE_ZIPF = 4.0  # with no word list, any word may be an ordinary one
_ER, _SCHWA, _R = (bytes([IDS[symbol]]) for symbol in "ɝəɹ")
_ENDINGS = ("s", "es", "ed", "d", "ing", "ly")


class Facts(NamedTuple):
    """One row for each word. All but `hashes` describe the word without its possessive ending."""

    hashes: Array
    stems: Array
    zipfs: Array
    known: Array  # it is in the language's word list
    kin: Array  # the zipf of its commonest other inflection, less its own; names have few inflections
    ordinary: Array
    sounds: Ragged
    other_sounds: Ragged  # a second opinion, mostly the same
    letters: Ragged


def plain_sounds(sounds: bytes) -> bytes:
    """With the vowel of "her" as two sounds, since a guess at a name's stress often turns one into the other."""
    return sounds.replace(_ER + _R, _ER).replace(_ER, _SCHWA + _R)


def letters_of(key: str) -> bytes:
    """A word's letters as phoneme ids, so that one distance serves for spelling too."""
    return encode(unicodedata.normalize("NFD", key.replace("&", "and")))


def _describe(lang: str, rough: bool, keys: list[str]) -> list[tuple[int, int, bytes, bytes, bytes]]:
    stems = [stem(key) for key in keys]
    voice = pronouncer(lang, rough)
    stem_hashes = list(map(word_hash, stems))
    zipfs = lexicon(lang).zipf(np.array(stem_hashes, np.int64)).tolist()
    others = pronouncer(lang, rough=True).pronounce(stems)
    for row, (word, zipf) in enumerate(zip(stems, zipfs, strict=True)):
        if word.isalpha() and zipf < _ACRONYM_ZIPFS.get(len(word), 0):
            others[row] = voice.spell(word)
    if lang == "en" and not rough:
        for row, halves in _compounds(stems, zipfs).items():
            others[row] = b"".join(voice.pronounce(halves))
    sounds, others = list(map(plain_sounds, voice.pronounce(stems))), list(map(plain_sounds, others))
    return list(zip(map(word_hash, keys), stem_hashes, sounds, others, map(letters_of, stems), strict=True))


def _compounds(keys: list[str], zipfs: list[float]) -> dict[int, tuple[str, str]]:
    """The rare keys that are two common words run together, as many brands are."""
    cuts = [
        (row, key[:cut], key[cut:])
        for row, key in enumerate(keys)
        if zipfs[row] < _COMPOUND_ZIPF and len(key) <= 20
        for cut in range(3, len(key) - 2)
    ]
    halves = lexicon("en").zipf(word_hashes(half for cut in cuts for half in cut[1:])).reshape(-1, 2)
    short = np.array([len(half) == 3 for cut in cuts for half in cut[1:]], bool).reshape(-1, 2)
    rarer = (halves - short).min(axis=1, initial=9)
    return {cuts[at][0]: cuts[at][1:] for at in np.argsort(rarer, kind="stable").tolist() if rarer[at] >= _HALF_ZIPF}


@cache
def _describer(lang: str, rough: bool) -> BatchMemo[tuple[int, int, bytes, bytes, bytes]]:
    return BatchMemo(partial(_describe, lang, rough), size=100_000)


@cache
def _english_kin() -> Array:
    def build() -> dict[str, Array]:
        words = lexicon("en").words(range(4 * COMMON_WORDS))
        zipfs = dict(zip(words, lexicon("en").zipfs.tolist(), strict=False))
        kin = [max(zipfs.get(other, 0) for other in _inflections(word)) - zipfs[word] for word in words[:COMMON_WORDS]]
        return {"kin": np.array([*kin, NO_KIN], np.float32).clip(NO_KIN, 1)}

    return cached_arrays("english-kin-1", build)["kin"]


def _inflections(word: str) -> list[str]:
    bases = [word.removesuffix(ending) for ending in _ENDINGS if word.endswith(ending) and len(word) > len(ending) + 2]
    changed = {"e": "ing", "y": "ies"}.get(word[-1])
    return [*(word + ending for ending in _ENDINGS), *bases, word[:-1] + changed if changed else word + "y"]


def facts_of(keys: Sequence[str], lang: str, rough: bool = False) -> Facts:
    columns = list(zip(*_describer(lang, rough)(keys), strict=True)) or [()] * 5
    hashes, stems = (np.array(column, np.int64) for column in columns[:2])
    sounds, other_sounds, letters = map(ragged_bytes, columns[2:])
    words = lexicon(lang)
    listed = look_up(words.table, stems)
    known = (listed["key"] != 0) | (not len(words))
    # An unknown word is rarer than the list's last, and a short list lacks many ordinary words.
    unknown_zipf = words.zipfs[-1] - 1 if len(words) else _UNKNOWN_LANGUAGE_ZIPF
    numbers = np.array([not key[0].isalpha() and not key[-1].isalpha() for key in keys], bool)
    zipfs = np.select([numbers, listed["key"] != 0], [_NUMBER_ZIPF, listed["zipf"]], unknown_zipf).astype(np.float32)
    if lang == "en":
        kin = _english_kin()[np.where(known, listed["row"], COMMON_WORDS).clip(max=COMMON_WORDS)]
        ordinary = (zipfs >= np.where(letters.lengths <= 3, 4.6, 5.5)) | ((kin > -1.5) & (zipfs >= _RARE_ZIPF))
    else:
        kin, ordinary = np.full(len(keys), NO_KIN / 2, np.float32), zipfs >= 3.5
    return Facts(hashes, stems, zipfs, known | numbers, kin, ordinary & ~numbers, sounds, other_sounds, letters)


def has_name(facts: Facts, rows: Array, lang: str) -> bool:
    """Whether any of these words is likelier a name than a word: it is rare, or nearly as common in other languages."""
    rows = rows[~facts.ordinary[rows]]
    if lang != "en" or not len(rows) or facts.zipfs[rows].min() < _RARE_ZIPF:
        return bool(len(rows))
    abroad = np.minimum(*(lexicon(other).zipf(facts.stems[rows]) for other in ("de", "es")))
    gaps = facts.zipfs[rows] - abroad
    return bool(((gaps > 0.35) & (gaps < 1)).any())  # a smaller gap marks a word that they share, such as radio
