"""Words as strings of phoneme ids, in any language."""

import re
from collections.abc import Sequence
from functools import cache
from itertools import chain

from smt_postedit.phonetics.english import English
from smt_postedit.phonetics.inventory import symbols
from smt_postedit.phonetics.languages import EPITRAN_RULES, language_code
from smt_postedit.phonetics.memo import BatchMemo
from smt_postedit.phonetics.rules import SpellingRules
from smt_postedit.text.spoken import readings
from smt_postedit.text.tokens import is_opaque

_LONGEST_WORD = 64  # characters; nobody says a longer one
_NOT_ONLY_LETTERS = re.compile(r"[\d\s.,&%@_$¢-¥₠-₿‹</:-]")
_PARTS = re.compile(r"[^\s.,&%@_$¢-¥₠-₿/:-]+")


class Pronouncer:
    """Gives one byte for each phoneme. Get one from `pronouncer`; threads may share it."""

    symbols = staticmethod(symbols)

    def __init__(self, lang: str, rough: bool) -> None:
        self.lang, self._rough = lang, rough
        self._voice = English(rough) if lang == "en" else SpellingRules(EPITRAN_RULES.get(lang))
        self._memo = BatchMemo(self._work_out)

    def __reduce__(self) -> tuple[object, ...]:
        return pronouncer, (self.lang, self._rough)

    def pronounce(self, keys: Sequence[str]) -> list[bytes]:
        """The likeliest pronunciation of each key. It is empty for links, tags and other things that are not said."""
        return self._memo(keys)

    def spell(self, key: str) -> bytes:
        """A word said letter by letter."""
        return self._voice.spell(key)

    def _work_out(self, keys: list[str]) -> list[bytes]:
        spoken = [self._spoken_words(key) for key in keys]
        distinct = list(dict.fromkeys(chain.from_iterable(spoken)))
        sounds = dict(zip(distinct, self._voice.sound_out(distinct), strict=True))
        if self.lang == "en":
            sounds["a"] = self.spell("a")  # within a1 or a.m. it is the letter
        said = [b"".join(map(sounds.__getitem__, words)) for words in spoken]
        if "a" in keys:
            said[keys.index("a")] = self._voice.sound_out(["a"])[0]
        return said

    def _spoken_words(self, key: str) -> Sequence[str]:
        if len(key) > _LONGEST_WORD:
            return ()
        if key.isalpha() or not _NOT_ONLY_LETTERS.search(key):
            return (key,)
        if is_opaque(key):
            return ()
        ways = readings(key, self.lang)
        return _PARTS.findall(" ".join(ways[0].words) if ways else key)


_shared = cache(Pronouncer)


def pronouncer(lang: str = "en", rough: bool = False) -> Pronouncer:
    """The pronouncer of a language. One with no spelling rules is compared by its letters.

    The `rough` one reads English words that the dictionary lacks by letter rules: less often right than the network,
    but far quicker, and never far off on long or foreign words.
    """
    code = language_code(lang)
    return _shared(code, rough and code == "en")
