"""From a written token to the ways of saying it: "128.15", "$5", "fl330", "r&d"."""

import re
from collections.abc import Iterator
from itertools import groupby, islice, product
from typing import NamedTuple

from smt_postedit.text.spoken_numerals import (
    LONGEST_CARDINAL,
    ONES,
    Numerals,
    Words,
    english_cardinal,
    is_digits,
    plural_word,
)

CURRENCIES = {"$": "dollar", "€": "euro", "£": "pound", "¥": "yen", "₹": "rupee"}
UNITS = {
    "mg": "milligram",
    "mcg": "microgram",
    "kg": "kilogram",
    "ml": "milliliter",
    "cm": "centimeter",
    "mm": "millimeter",
    "km": "kilometer",
    "kw": "kilowatt",
    "mw": "megawatt",
    "gw": "gigawatt",
    "mb": "megabyte",
    "gb": "gigabyte",
    "tb": "terabyte",
}
_SUFFIXES = {"k": "thousand", "m": "million", "mm": "million", "b": "billion", "bn": "billion", "x": "times"}
_PREFIXES = {"fl": "flight level", "fy": "fiscal year", "rwy": "runway", "v": "version", "no": "number"}
_CONSONANTS = re.compile(r"[b-df-hj-np-tv-xz]{2,6}|fy")
_NOT_LETTERS = re.compile(r"[hm]+|sh+|ps+t|pf+t|br+|gr+|tsk|nth|mrs?|ms|dr|st|jr|sr|vs|ltd")
_DOTTED = re.compile(r"[^\W\d](?:\.[^\W\d])+")
_PARTS = re.compile(r"[0-9]+(?:[.,][0-9]+)*|[^\W\d_]+(?:\.[^\W\d_]+)*|[%&]")
_AMOUNT = re.compile(r"([$€£¥₹]?)([0-9]+(?:[.,][0-9]+)*)(.*)")
_MOST_COMBINATIONS = 24


class Reading(NamedTuple):
    """One way to say a token. `style` names the way, whatever the value."""

    words: Words
    style: str


def plain_digits(numeral: str, language: Numerals) -> str | None:
    """A numeral without its grouping marks, and with a full stop as its decimal mark."""
    for grouping, mark in (",.", ".,") if language.decimal_mark == "." else (".,", ",."):
        if re.fullmatch(rf"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:[{grouping}][0-9]{{3}})+)(?:[{mark}][0-9]+)?", numeral):
            return numeral.replace(grouping, "").replace(mark, ".")
    return None


def split_amount(key: str, language: Numerals) -> tuple[str, str, str] | None:
    """A token's (currency sign, plain digits, suffix), if it starts with a number."""
    match = _AMOUNT.fullmatch(key)
    digits = match and plain_digits(match[2], language)
    return (match[1], digits, match[3]) if match and digits else None


def is_initialism(key: str) -> bool:
    """Whether spelling alone shows that a word is read letter by letter."""
    return bool(_DOTTED.fullmatch(key) or (_CONSONANTS.fullmatch(key) and not _NOT_LETTERS.fullmatch(key)))


def currency_name(sign: str, singular: bool) -> str:
    return CURRENCIES[sign] + ("" if singular or sign == "¥" else "s")


def _one_by_one(digits: str, language: Numerals) -> Iterator[Reading]:
    said = tuple(word for digit in digits for word in language.cardinal(int(digit)))
    yield Reading(said, "digits")
    if language.english:
        yield Reading(tuple("oh" if word == "zero" else word for word in said), "digits-oh")


def _pair(digits: str, language: Numerals) -> Words:
    if digits[0] != "0":
        return language.cardinal(int(digits))
    return (*(("oh",) if language.english else language.cardinal(0)), *language.cardinal(int(digits[1])))


def _pairs(digits: str, language: Numerals) -> Words:
    """340 is "three forty", 1905 "nineteen oh five" and 1900 "nineteen hundred"."""
    odd = len(digits) % 2
    said = language.cardinal(int(digits[0])) if odd else ()
    for index in range(odd, len(digits), 2):
        pair = digits[index : index + 2]
        said += ("hundred",) if pair == "00" and language.english and index else _pair(pair, language)
    return said


def _doubled(digits: str) -> Words:
    said: Words = ()
    for digit, run in groupby(digits):
        count, word = len(list(run)), ONES[int(digit)]
        said += {2: ("double", word), 3: ("triple", word)}.get(count, (word,) * count)
    return said


def _english_cardinals(value: int) -> Iterator[Reading]:
    plain, linked = english_cardinal(value), english_cardinal(value, ("and",))
    yield Reading(linked, "cardinal-and")
    if value >= 100 and plain[0] == "one":
        yield Reading(("a", *plain[1:]), "cardinal-a")
        yield Reading(("a", *linked[1:]), "cardinal-a-and")
        yield Reading(plain[1:], "cardinal-bare")
        yield Reading(linked[1:], "cardinal-bare-and")
    if 1100 <= value < 10_000 and value % 1000 >= 100:
        hundreds = (*english_cardinal(value // 100), "hundred")
        rest = english_cardinal(value % 100) if value % 100 else ()
        yield Reading((*hundreds, *rest), "hundreds")
        yield Reading((*hundreds, "and", *rest) if rest else hundreds, "hundreds-and")
    if 10_000 <= value < 100_000 and value % 100 == 0:
        thousands = (ONES[value // 10_000], ONES[value // 1000 % 10], "thousand")
        yield Reading(thousands + (english_cardinal(value % 1000) if value % 1000 else ()), "digits-thousand")


def _whole(digits: str, language: Numerals) -> Iterator[Reading]:
    counts = len(digits) <= LONGEST_CARDINAL and (digits[0] != "0" or digits == "0")
    value = int(digits) if counts else -1
    if language.english and (1100 <= value < 2000 or 2010 <= value < 2100):
        yield Reading(_pairs(digits, language), "year" if value >= 1900 else "pairs")
    if counts:
        yield Reading(language.cardinal(value), "cardinal")
        if language.english:
            yield from _english_cardinals(value)
    yield from _one_by_one(digits, language)
    if len(digits) == 2 and digits[0] == "0":
        yield Reading(language.cardinal(int(digits)), "unpadded")
    if 3 <= len(digits) <= 8 and not digits.endswith("000"):
        yield Reading(_pairs(digits, language), "pairs")
    if language.english:
        yield Reading(_doubled(digits), "digits-double")
        yield Reading(tuple("niner" if digit == "9" else ONES[int(digit)] for digit in digits), "digits-niner")


def _distinct(readings: Iterator[Reading]) -> list[Reading]:
    first: dict[Words, Reading] = {}
    for reading in readings:
        if reading.words:
            first.setdefault(reading.words, reading)
    return list(first.values())


def _decimal(whole: str, fraction: str, language: Numerals) -> Iterator[Reading]:
    common = ("cardinal", "cardinal-and", "cardinal-a", "digits", "digits-oh", "pairs", "year")
    heads = [head for head in _distinct(_whole(whole, language)) if head.style in common]
    if whole == "0" and language.english:
        heads += Reading((), "nothing"), Reading(("nought",), "nought")
    tails = list(_one_by_one(fraction, language))
    if len(fraction) == 2:
        tails.append(Reading(_pair(fraction, language), "cardinal"))
    for point in (*language.points[:2], ""):
        for head, tail in product(heads, tails):
            if head.words or point:
                said = (*head.words, *filter(None, [point]), *tail.words)
                yield Reading(said, f"{head.style}+{point or 'silent'}+{tail.style}")
    parts = {"5": ("a", "half"), "25": ("a", "quarter"), "75": ("three", "quarters")}
    if language.english and fraction in parts:
        yield Reading((*heads[0].words, "and", *parts[fraction]) if whole != "0" else parts[fraction], "fraction")


def _number(digits: str, language: Numerals) -> list[Reading]:
    whole, _, fraction = digits.partition(".")
    return _distinct(_decimal(whole, fraction, language) if fraction else _whole(whole, language))


def _money(sign: str, digits: str, scale: Words, language: Numerals) -> Iterator[Reading]:
    whole, _, fraction = digits.partition(".")
    if len(fraction) == 2 and not scale:
        cents = english_cardinal(int(fraction))
        coins = (*cents, "pence" if sign == "£" else "cent" if fraction == "01" else "cents")
        name = currency_name(sign, whole == "1")
        for said, style in _number(whole, language)[:2]:
            if fraction == "00":
                yield Reading((*said, name), f"{style}+money")
            elif whole == "0":
                yield Reading(coins, "cents")
            else:
                yield Reading((*said, name, "and", *coins), f"{style}+money+and-cents")
                yield Reading((*said, name, *coins), f"{style}+money+cents")
                yield Reading((*(("a",) if whole == "1" else said), name, *cents), f"{style}+money+bare-cents")
    for said, style in _number(digits, language)[:8]:
        yield Reading((*said, *scale, currency_name(sign, digits == "1" and not scale)), f"{style}+money")
        yield Reading((*said, *scale, currency_name(sign, True)), f"{style}+money-singular")
    if digits == "1" and not scale:
        yield Reading(("a", CURRENCIES[sign]), "cardinal-a+money")


def _english_amount(sign: str, digits: str, suffix: str, language: Numerals) -> Iterator[Reading]:
    if sign:
        if not suffix or suffix in _SUFFIXES:
            yield from _money(sign, digits, (_SUFFIXES[suffix],) if suffix else (), language)
        return
    if suffix in ("st", "nd", "rd", "th") and is_digits(digits) and len(digits) <= LONGEST_CARDINAL:
        ordinal = language.ordinal(int(digits))
        yield Reading(ordinal, "ordinal")
        yield Reading((*english_cardinal(int(digits), ("and",))[:-1], ordinal[-1]), "ordinal-and")
        return
    for said, style in _number(digits, language)[:4]:
        if suffix in ("s", "'s"):
            yield Reading((*said[:-1], plural_word(said[-1])), f"{style}+plural")
        if suffix in UNITS:
            yield Reading((*said, UNITS[suffix] + ("" if digits == "1" else "s")), f"{style}+unit")
        if suffix in _SUFFIXES:
            yield Reading((*said, _SUFFIXES[suffix]), f"{style}+scale")


def _part(part: str, language: Numerals) -> list[Reading]:
    if part == "%":
        return [Reading(said, "-".join(said) if language.english else "percent") for said in language.percents]
    if part == "&":
        return [Reading(("and",), "and")] if language.english else []
    if part[0].isdigit():
        if digits := plain_digits(part, language):
            return _number(digits, language)[:8]
        pieces = [_number(piece, language)[:1] for piece in re.split("[.,]", part)]  # as in the version 2.1.3
        said = [word for piece in pieces for reading in piece for word in (*language.points[:1], *reading.words)]
        return [Reading(tuple(said[len(language.points[:1]) :]), "version")] if said else []
    letters, word = Reading(tuple(part.replace(".", "")), "letters"), Reading((part,), "word")
    return [word] if len(part) > 4 and not is_initialism(part) else _distinct(iter([letters, word]))


def _mixed(key: str, language: Numerals) -> Iterator[Reading]:
    stem = key.removesuffix("'s")
    parts = _PARTS.findall(stem)
    if language.english and len(parts) == 2 and parts[0] in _PREFIXES and parts[1][0].isdigit():
        for number, style in _part(parts[1], language):
            yield Reading((*_PREFIXES[parts[0]].split(), *number), f"abbreviation+{style}")
    if len(parts) <= 8 and len("".join(parts)) >= len(stem) - stem.count("."):
        for choice in islice(product(*(_part(part, language) for part in parts)), _MOST_COMBINATIONS):
            *said, last = (word for reading in choice for word in reading.words)
            yield Reading((*said, last + key[len(stem) :]), "+".join(reading.style for reading in choice))


def _all_readings(key: str, language: Numerals) -> Iterator[Reading]:
    sign, digits, suffix = split_amount(key, language) or ("", "", "")
    if digits and not sign and not suffix:
        yield from _number(digits, language)
        if is_digits(digits) and len(digits) <= 2 and 1 <= int(digits) <= 31:
            yield Reading(language.ordinal(int(digits)), "ordinal")
        if language.english and key in ("0", "00"):
            yield Reading(("nought",), "nought") if key == "0" else Reading(("o'clock",), "time")
        return
    if digits and language.english:
        yield from _english_amount(sign, digits, suffix, language)
        if sign or suffix in ("st", "nd", "rd", "th"):
            return
    if language.english and key in UNITS and key != "mm":
        yield Reading((UNITS[key] + "s",), "unit")
    if re.search("[0-9%&]", key) or is_initialism(key.removesuffix("'s")):
        yield from _mixed(key, language)


def read_aloud(key: str, language: Numerals) -> list[Reading]:
    """Every distinct reading of a token, commonest first."""
    return [reading for reading in _distinct(_all_readings(key, language)) if reading.words != (key,)]
