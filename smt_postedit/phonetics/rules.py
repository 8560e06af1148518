"""Pronunciations from Epitran's spelling rules, applied to a whole batch of words at once.

Epitran itself takes seconds to load, goes a word at a time and reconfigures the program's logging.
"""

import csv
import re
import unicodedata
from collections.abc import Sequence

import regex

from smt_postedit.phonetics.inventory import encode
from smt_postedit.phonetics.packaged import packaged_file

_DEFINITION = re.compile(r"(::\w+::)\s*=\s*(.+)")
_RULE = re.compile(r"(\S+)\s*->\s*(\S+)\s*/\s*(\S*)\s*_\s*(\S*)")

Rewrite = tuple["regex.Pattern[str]", str]


def _lines(name: str) -> list[str]:
    path = packaged_file("epitran", f"data/{name}")
    return unicodedata.normalize("NFD", path.read_text("utf-8")).splitlines() if path.is_file() else []


def _rewrites(name: str) -> list[Rewrite]:
    """Lines such as `c -> s / _ (::front::)`, as substitutions on text that has a word on each line."""
    classes: dict[str, str] = {}
    rewrites = []
    for line in map(str.strip, _lines(name)):
        if definition := _DEFINITION.match(line):
            classes[definition[1]] = definition[2]
        elif line and not line.startswith("%"):
            while (expanded := re.sub(r"::\w+::", lambda symbol: classes[symbol[0]], line)) != line:
                line = expanded
            old, new, left, right = _RULE.findall(line)[0]
            pattern = (
                f"(?P<left>{left.replace('#', '^')})(?:{old.replace('0', '')})(?P<right>{right.replace('#', '$')})"
            )
            new = r"\g<sw2>\g<sw1>" if "<sw1>" in old else new.replace("0", "").replace("\\", r"\\")
            rewrites.append((regex.compile(pattern.replace("[^", r"[^\n"), regex.M), rf"\g<left>{new}\g<right>"))
    return rewrites


class SpellingRules:
    """`name` is one of Epitran's, such as ron-Latn. With none, every word stands for itself."""

    def __init__(self, name: str | None) -> None:
        self._silent = {ord(mark): None for mark in _lines(f"strip/{name}.csv") if len(mark) == 1}
        self._before, self._after = _rewrites(f"pre/{name}.txt"), _rewrites(f"post/{name}.txt")
        self._sounds = {row[0]: row[1] for row in csv.reader(_lines(f"map/{name}.csv")[1:]) if row and row[0]}
        self._grapheme = re.compile("|".join(map(re.escape, sorted(self._sounds, key=len, reverse=True))) or "(?!)")

    def transcribe(self, words: Sequence[str]) -> list[str]:
        """Decomposed IPA for each word."""
        text = unicodedata.normalize("NFD", "\n".join(words)).translate(self._silent)
        for pattern, new in self._before:
            text = pattern.sub(new, text)
        text = self._grapheme.sub(lambda grapheme: self._sounds[grapheme[0]], text)
        for pattern, new in self._after:
            text = pattern.sub(new, text)
        return text.split("\n") if words else []

    def sound_out(self, words: Sequence[str]) -> list[bytes]:
        return [encode(ipa) for ipa in self.transcribe([word.replace("'", "") for word in words])]

    def spell(self, word: str) -> bytes:
        """Letter by letter, with each consonant named as most European languages name it."""
        names = [c if c in "aeiouy" or not c.isascii() else f"e{c}" if c in "flmnrsx" else f"{c}e" for c in word]
        return b"".join(self.sound_out(names))
