"""Words as strings of phoneme ids, in any language."""

import re
from collections.abc import Sequence
from functools import cache
from itertools import chain

from smt_postedit.phonetics.english import English
from smt_postedit.phonetics.inventory import symbols
from smt_postedit.phonetics.languages import EPITRAN_RULES, language_code
from smt_postedit.phonetics.rules import SpellingRules
from smt_postedit.text.spoken import readings
from smt_postedit.text.tokens import is_opaque

_MEMO_SIZE = 200_000
_LONGEST_WORD = 64  # characters; nobody says a longer one
_NOT_ONLY_LETTERS = re.compile(r"[\d\s.,&%@_$¢-¥₠-₿‹</:-]")
_PARTS = re.compile(r"[^\s.,&%@_$¢-¥₠-₿/:-]+")


class Pronouncer:
    """Gives one byte for each phoneme. Get one from `pronouncer`; threads may share it."""

    symbols = staticmethod(symbols)

    def __init__(self, lang: str) -> None:
        self.lang = lang
        self._voice = English() if lang == "en" else SpellingRules(EPITRAN_RULES.get(lang))
        self._memo: dict[str, bytes] = {}

    def __reduce__(self) -> tuple[object, ...]:
        return pronouncer, (self.lang,)

    def pronounce(self, keys: Sequence[str]) -> list[bytes]:
        """The likeliest pronunciation of each key. It is empty for links, tags and other things that are not said."""
        memo = self._memo
        if missing := [key for key in dict.fromkeys(keys) if key not in memo]:
            if len(memo) + len(missing) > _MEMO_SIZE:
                memo, missing = {}, list(dict.fromkeys(keys))  # other threads keep the old one
                self._memo = memo if len(missing) <= _MEMO_SIZE else {}
            memo.update(zip(missing, self._work_out(missing), strict=True))
        return [memo[key] for key in keys]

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


def pronouncer(lang: str = "en") -> Pronouncer:
    """The pronouncer of a language. One with no spelling rules is compared by its letters."""
    return _shared(language_code(lang))
