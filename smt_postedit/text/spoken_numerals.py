"""Each language's words for whole numbers, both ways. English is built in; the rest come from num2words."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, lru_cache
from itertools import product
from typing import NamedTuple

from smt_postedit.text.tokens import words

Words = tuple[str, ...]
LONGEST_CARDINAL = 15  # digits

ONES = (
    *("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"),
    *("thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen"),
)
TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
SCALES = {"trillion": 10**12, "billion": 10**9, "million": 10**6, "thousand": 1000}
VALUES = {word: n for n, word in enumerate(ONES)} | {word: 20 + 10 * n for n, word in enumerate(TENS)}
_IRREGULAR_ORDINALS = {
    "one": "first",
    "two": "second",
    "three": "third",
    "five": "fifth",
    "eight": "eighth",
    "nine": "ninth",
    "twelve": "twelfth",
}
_PERCENT = {
    "ca": "per cent",
    "cs": "procent",
    "da": "procent",
    "de": "prozent",
    "es": "por ciento",
    "fi": "prosenttia",
    "fr": "pour cent",
    "id": "persen",
    "it": "per cento",
    "nl": "procent",
    "no": "prosent",
    "pl": "procent",
    "pt": "por cento",
    "ro": "la sută",
    "ru": "процентов",
    "sv": "procent",
}
# Everyday forms that num2words does not write.
_VARIANTS = {
    "no": {"ett": 1, "ein": 1, "eitt": 1, "sju": 7, "syv": 7, "tyve": 20, "tredve": 30, "hundre": 100},
    "ro": {"una": 1, "două": 2, "douăsprezece": 12},
    "de": {"hundert": 100},
}
_SAME_LANGUAGE = {"nb": "no", "nn": "no"}


class Number(NamedTuple):
    """A number that ends before keys[end], as digits with at most a full stop, and how it was said."""

    end: int
    digits: str
    style: str


def is_digits(key: str) -> bool:
    return key.isascii() and key.isdigit()


def ordinal_word(word: str) -> str:
    return _IRREGULAR_ORDINALS.get(word) or (word[:-1] + "ieth" if word.endswith("y") else word + "th")


def plural_word(word: str) -> str:
    return word[:-1] + "ies" if word.endswith("y") else word + ("es" if word.endswith("x") else "s")


def english_cardinal(value: int, conjunction: Words = ()) -> Words:
    if value < 20:
        return (ONES[value],)
    if value < 100:
        return (TENS[value // 10 - 2], *([ONES[value % 10]] if value % 10 else []))
    name, size = next(((name, size) for name, size in SCALES.items() if value >= size), ("hundred", 100))
    count, rest = divmod(value, size)
    tail = (*(conjunction if rest < 100 else ()), *english_cardinal(rest, conjunction)) if rest else ()
    return (*english_cardinal(count, conjunction), name, *tail)


class Numerals:
    """A language with no known number words. It still joins and splits digits and letters."""

    english = False
    decimal_mark = ","
    points: Words = ()
    percents: tuple[Words, ...] = ()
    small: Mapping[str, int] = {}  # single words for the values below 100

    def cardinal(self, value: int) -> Words:
        return ()

    def ordinal(self, value: int) -> Words:
        return ()

    def is_number_word(self, key: str) -> bool:
        """Whether a cardinal can start with this word."""
        return False

    def is_inner_word(self, key: str) -> bool:
        return False

    def cardinals(self, keys: Sequence[str], start: int) -> Iterator[Number]:
        """Every cardinal that starts at keys[start], shortest first."""
        return iter(())


class EnglishNumerals(Numerals):
    english = True
    decimal_mark = "."
    points = ("point", "decimal", "dot")
    percents = (("percent",), ("per", "cent"))
    small = VALUES

    def cardinal(self, value: int) -> Words:
        return english_cardinal(value)

    def ordinal(self, value: int) -> Words:
        *head, last = english_cardinal(value)
        return (*head, ordinal_word(last))

    def is_number_word(self, key: str) -> bool:
        return key in VALUES or key in SCALES or key in ("hundred", "a")

    def is_inner_word(self, key: str) -> bool:
        return key == "and"

    def cardinals(self, keys: Sequence[str], start: int) -> Iterator[Number]:
        """Parts may already be digits, as recognisers leave them: "2000 and 19"."""
        total = group = 0
        room = scale = 10**LONGEST_CARDINAL  # the next addend, and the next scale, must be below these
        style = "cardinal"
        for index in range(start, len(keys)):
            key, first = keys[index], index == start
            value = VALUES.get(key)
            if is_digits(key) and key[0] != "0" and len(key) <= LONGEST_CARDINAL:
                value, style = int(key), "mixed"
            if key == "and" and not first and room >= 100 and keys[index - 1] != "and":
                style = "mixed" if style == "mixed" else "cardinal-and"
                continue
            if key == "a" and first:
                group, room = 1, 1
                continue
            if value is not None and value < room and (value or first):
                group += value
                room = 1 if value < 20 else 10 ** (len(str(value)) - len(str(value).rstrip("0")))
            elif not first and keys[index - 1] == "and":
                return
            elif key == "hundred" and (first or 0 < group < (10 if total else 100)):
                group, room = 100 * (group or 1), 100
            elif SCALES.get(key, scale) < scale and (first or 0 < group < 10_000):
                scale = room = SCALES[key]
                total, group = total + scale * (group or 1), 0
            else:
                return
            yield Number(index + 1, str(total + group), "bare-scale" if first and value is None else style)


class LibraryNumerals(Numerals):
    """Reads by num2words, and writes by a table of its words. Spaces are ignored, since writers differ on them."""

    def __init__(self, lang: str) -> None:
        from num2words import CONVERTER_CLASSES

        self._converter = CONVERTER_CLASSES[lang]
        self.points = tuple(words(str(getattr(self._converter, "pointword", ""))))[:1]
        self.percents = (tuple(_PERCENT[lang].split()),) if lang in _PERCENT else ()
        said = {self.cardinal(value): value for value in range(1000)}
        said |= {(word,): value for word, value in _VARIANTS.get(lang, {}).items()}
        said.pop((), None)
        self.small = {phrase[0]: value for phrase, value in said.items() if len(phrase) == 1 and value < 100}
        self._below_thousand = {"".join(phrase): value for phrase, value in said.items()}
        self._starts = {phrase[0] for phrase in said}
        self._inner = {word for phrase in said for word in phrase}
        scales: dict[str, int] = {}
        for scale, count in product((1000, 10**6, 10**9), (20, 5, 3, 2, 1)):
            phrase = self.cardinal(count * scale) or ("",)
            name = phrase[-1].removeprefix("".join(self.cardinal(count)))
            if name and name not in self._below_thousand and scales.setdefault(name, scale) == scale:
                self._starts.add(phrase[0])
                self._inner.update((*phrase, name))
                if len(phrase) == 2 and (phrase[0],) != (plain := self.cardinal(count)):  # it agrees in gender
                    agreeing = {"".join((*p[:-1], phrase[0])): value for p, value in said.items() if p[-1:] == plain}
                    self._below_thousand = agreeing | self._below_thousand
        self._scales = dict(reversed(scales.items()))  # the largest first
        self._links = sorted({"", *(word for word in self._inner - self._starts if len(word) <= 3)})
        self._value = lru_cache(maxsize=1 << 14)(self._parse)

    def _convert(self, method: str, value: int) -> Words:
        try:
            return tuple(words(getattr(self._converter, method)(value)))
        except (ArithmeticError, AttributeError, LookupError, NotImplementedError, TypeError, ValueError):
            return ()  # each language of num2words has its own limits, and its own way to say so

    def cardinal(self, value: int) -> Words:
        return self._convert("to_cardinal", value)

    def ordinal(self, value: int) -> Words:
        return self._convert("to_ordinal", value)

    def _parse(self, letters: str, below: int = 10**12) -> int | None:
        if letters in self._below_thousand:
            return self._below_thousand[letters]
        for name, scale in self._scales.items():
            head, found, tail = letters.partition(name)
            if not found or scale >= below:
                continue
            heads = (*(head.removesuffix(link) for link in self._links), head + "s")  # "deux cent mille", "deux cents"
            counts = map(self._below_thousand.get, heads)
            rests = (self._parse(tail.removeprefix(link), scale) for link in self._links)
            count = next(filter(None, counts), None) if head else 1
            rest = next(filter(None, rests), None) if tail else 0
            if count is not None and rest is not None:
                return count * scale + rest
        return None

    def is_number_word(self, key: str) -> bool:
        return key in self._starts or self._value(key) is not None

    def is_inner_word(self, key: str) -> bool:
        return key in self._inner

    def cardinals(self, keys: Sequence[str], start: int) -> Iterator[Number]:
        letters = ""
        for index in range(start, len(keys)):
            if not (self.is_number_word(keys[index]) or (letters and keys[index] in self._inner)):
                return
            letters += keys[index]
            if (value := self._value(letters)) is not None:
                yield Number(index + 1, str(value), "bare-scale" if letters in self._scales else "cardinal")


@cache
def numerals(lang: str) -> Numerals:
    code = re.split("[-_]", lang.lower())[0]
    if code == "en":
        return EnglishNumerals()
    from num2words import CONVERTER_CLASSES

    code = _SAME_LANGUAGE.get(code, code)
    return LibraryNumerals(code) if code in CONVERTER_CLASSES else Numerals()
