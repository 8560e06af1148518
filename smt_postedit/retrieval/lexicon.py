"""How common a language's words are, from wordfreq, and which of its commonest words sound like a query."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

import numpy as np

from smt_postedit.compiled.hashing import look_up, make_table, word_hashes
from smt_postedit.compiled.jit import Array
from smt_postedit.compiled.ragged import Ragged, ragged_bytes
from smt_postedit.phonetics.languages import language_code
from smt_postedit.phonetics.packaged import packaged_file
from smt_postedit.phonetics.pronouncer import pronouncer
from smt_postedit.retrieval.sound_index import SoundIndex
from smt_postedit.storage.cache import cached_arrays

WORD = np.dtype([("key", np.int64), ("zipf", np.float32), ("row", np.int32)])
COMMON_WORDS = 50_000
_MOST_WORDS = 400_000
_WORDFREQ_CODES = {"no": "nb", "nn": "nb", "hr": "sh", "bs": "sh", "sr": "sh", "tl": "fil"}


@dataclass(frozen=True)
class Lexicon:
    """Row i is a language's i-th commonest word. A language that wordfreq lacks has no rows.

    Zipf is log10 of a word's uses in a billion words: 7 for "the", 3 for a rare word, 0 for an unknown one.
    """

    table: Array  # a hash table of WORD, by `word_hash`
    spellings: Ragged  # UTF-8
    hashes: Array
    zipfs: Array

    def __len__(self) -> int:
        return len(self.hashes)

    def zipf(self, hashes: Array) -> Array:
        return look_up(self.table, hashes)["zipf"]

    def words(self, rows: Iterable[int]) -> list[str]:
        return [self.spellings.row(row).tobytes().decode() for row in rows]


def _word_list(code: str) -> dict[str, Array]:
    zipfs: dict[str, float] = {}
    for size in ("large", "small"):
        if not zipfs and (path := packaged_file("wordfreq", f"data/{size}_{code}.msgpack.gz")).is_file():
            from wordfreq import read_cBpack

            bands = enumerate(read_cBpack(str(path)))  # band n holds the words that are n centibels below 1
            zipfs = {word: 9 - n / 100 for n, band in bands for word in band if word.replace("'", "")[:1].isalpha()}
    words = [word for word in zipfs if "0" not in word][:_MOST_WORDS]  # wordfreq writes all digits as 0
    if code == "el":
        zipfs = {(word[:-1] + "ς" if word.endswith("σ") else word): zipfs[word] for word in words}
        words = list(zipfs)
    hashes, values = word_hashes(words), np.array([zipfs[word] for word in words], np.float32)
    letters, offsets = ragged_bytes([word.encode() for word in words])
    table = make_table(WORD, hashes, zipf=values, row=np.arange(len(words)))
    return {"table": table, "letters": letters, "offsets": offsets, "hashes": hashes, "zipfs": values}


@cache
def lexicon(lang: str) -> Lexicon:
    code = _WORDFREQ_CODES.get(language_code(lang), language_code(lang))
    arrays = cached_arrays(f"lexicon-{code}-1", lambda: _word_list(code))
    return Lexicon(
        arrays["table"].view(WORD), Ragged(arrays["letters"], arrays["offsets"]), arrays["hashes"], arrays["zipfs"]
    )


@cache
def common_sounds(lang: str) -> SoundIndex:
    """The sounds of the first `COMMON_WORDS` rows of the language's lexicon."""

    def build() -> dict[str, Array]:
        words = lexicon(lang).words(range(min(len(lexicon(lang)), COMMON_WORDS)))
        return SoundIndex.build(ragged_bytes(pronouncer(lang).pronounce(words))).arrays()

    return SoundIndex.from_arrays(cached_arrays(f"common-sounds-{language_code(lang)}-1", build))
