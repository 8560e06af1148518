"""From words to the ways of writing them with digits, signs or joined letters."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

from smt_postedit.text.spoken_numerals import (
    SCALES,
    TENS,
    VALUES,
    Number,
    Numerals,
    Words,
    is_digits,
    ordinal_word,
    plural_word,
)
from smt_postedit.text.spoken_reading import CURRENCIES, UNITS, currency_name, is_initialism, read_aloud, split_amount
from smt_postedit.text.tokens import is_unspaced

_ORDINALS = {ordinal_word(word): word for word in (*VALUES, "hundred", *SCALES) if word != "zero"}
_PLURALS = {plural_word(word): word for word in (*TENS, "ten", "hundred", *SCALES)}
_DIGIT_NAMES = {"oh": "0", "o": "0", "nought": "0", "niner": "9"}
_REPEATS = {"double": 2, "triple": 3, "treble": 3}
_SIGNS = {name + plural: sign for sign, name in CURRENCIES.items() for plural in ("", "s")}
_COINS = {"cent": "$", "cents": "$", "pence": "£"}
_UNIT_NAMES = {
    spelling + plural: symbol
    for symbol, name in UNITS.items()
    for spelling in (name, re.sub("er$", "re", name))
    for plural in ("", "s")
} | {"times": "x"}
_FRACTIONS: dict[Words, str] = {
    ("and", "a", "half"): "5",
    ("and", "a", "quarter"): "25",
    ("and", "three", "quarters"): "75",
}
_RANGE_LINKS = ("to", "or", "and")
_LONGEST_GROUPS = 12  # digits
_LONGEST_LETTERS = 8

ENGLISH_STARTS = frozenset({*_ORDINALS, *_PLURALS, *_DIGIT_NAMES, *_REPEATS, "point"})
ENGLISH_INSIDE = frozenset(
    {*_SIGNS, *_COINS, *_UNIT_NAMES, *UNITS, "half", "quarter", "quarters", *_RANGE_LINKS, "o'clock", "am", "pm"}
)


class Written(NamedTuple):
    """Another way to write the keys before `end`. `style` names the way, whatever the value."""

    end: int
    words: Words
    style: str

    @property
    def text(self) -> str:
        """The words as they stand in a transcript: a time has a colon."""
        return (":" if self.style.startswith("time") else " ").join(self.words)


def _at(keys: Sequence[str], index: int) -> str:
    return keys[index] if index < len(keys) else ""


def is_letter(key: str) -> bool:
    return len(key.removesuffix("'s")) == 1 and key[0].isalpha() and not is_unspaced(key)


def _groups(keys: Sequence[str], start: int, language: Numerals) -> Iterator[Number]:
    """Digits said in small groups: "two nine zero", "twenty nineteen", "double five", "2 9 0"."""
    digits, style, index, count = "", "", start, 0
    while len(digits) < _LONGEST_GROUPS:
        repeat = _REPEATS.get(_at(keys, index), 1) if language.english else 1
        index += repeat > 1
        key = _at(keys, index)
        if is_digits(key):
            group, kind = key, "joined" if len(key) > 1 else "digits-joined"
        elif key in language.small:
            group = str(language.small[key])
            kind = "digits" if len(group) == 1 else "pairs"
        elif language.english and key in _DIGIT_NAMES:
            group, kind = _DIGIT_NAMES[key], "digits-oh"
        else:
            return
        if repeat > 1 and len(group) > 1:
            return
        style = max(style, kind, key=("", "digits", "digits-oh", "digits-joined", "joined", "pairs").index)
        index, count = index + 1, count + repeat
        endings = [(index, group * repeat)]
        if not is_digits(key):
            longer = (number for number in language.cardinals(keys, index - 1) if len(number.digits) == len(group))
            endings += [(number.end, number.digits) for number in longer if number.end > index]
        for index, group in endings:  # the last, longest one stands
            year = style == "pairs" and re.fullmatch("(19|20)..", digits + group)
            yield Number(index, digits + group, "group" if count == 1 else "year" if year else style)
        digits += group


def _wholes(keys: Sequence[str], start: int, language: Numerals) -> Iterator[Number]:
    amount = split_amount(keys[start], language)
    if amount and not amount[0] and not amount[2]:
        yield Number(start + 1, amount[1], "numeral")
    yield from (number for number in language.cardinals(keys, start) if not amount or number.end > start + 1)
    yield from (number for number in _groups(keys, start, language) if number.style != "group")


def numbers(keys: Sequence[str], start: int, language: Numerals) -> list[Number]:
    """Every whole or decimal number that starts at keys[start]."""
    if start >= len(keys):
        return []
    found = list(_wholes(keys, start, language))
    heads = [number for number in found if "." not in number.digits]
    if language.english and keys[start] in ("point", "oh", "nought"):
        heads.append(Number(start + (keys[start] != "point"), "0", "nothing"))
    for end, whole, style in heads:
        if _at(keys, end) in language.points:
            tails = _groups(keys, end + 1, language)
            found += [Number(tail.end, f"{whole}.{tail.digits}", f"{style}+{keys[end]}") for tail in tails]
        elif language.english and (fraction := _FRACTIONS.get(tuple(keys[end : end + 3]))):
            found.append(Number(end + 3, f"{whole}.{fraction}", f"{style}+fraction"))
    return found


def inflected_numbers(keys: Sequence[str], start: int, language: Numerals) -> Iterator[Number]:
    """English ordinals and plurals. The style is "ordinal" or "plural"."""
    for index in range(start, len(keys)) if language.english else ():
        if stem := _ORDINALS.get(keys[index]) or _PLURALS.get(keys[index]):
            style = "ordinal" if keys[index] in _ORDINALS else "plural"
            for number in _wholes([*keys[start:index], stem], 0, language):
                if number.end > index - start and (style == "plural" or not number.style.startswith("digits")):
                    yield Number(index + 1, number.digits, style)
                    break
            return
        if not language.is_number_word(keys[index]) and keys[index] != "and":
            return


def _ordinal_suffix(value: int) -> str:
    return "th" if 11 <= value % 100 <= 13 else {1: "st", 2: "nd", 3: "rd"}.get(value % 10, "th")


def _spellings(digits: str, language: Numerals) -> Iterator[tuple[Words, str]]:
    """1500000 plain, with commas, and as "1.5 million"."""
    yield (digits.replace(".", language.decimal_mark),), ""
    whole, point, fraction = digits.partition(".")
    if len(fraction) == 1:
        yield (f"{whole}{language.decimal_mark}{fraction}0",), "+two-places"
    if language.english and 3 < len(whole) <= 15 and whole[0] != "0":
        yield (f"{int(whole):,}{point}{fraction}",), "+commas"
        name, size = next((name, size) for name, size in SCALES.items() if int(whole) >= size)
        if size > 1000 and not fraction and int(whole) % (size // 1000) == 0:
            yield (f"{(Decimal(whole) / size).normalize():f}", name), "+scale"


def _money(keys: Sequence[str], number: Number, spelt: Words, style: str, language: Numerals) -> Iterator[Written]:
    end, following = number.end, _at(keys, number.end)
    if following in SCALES and len(spelt) == 1 and _at(keys, end + 1) in _SIGNS:
        yield Written(end + 2, (_SIGNS[keys[end + 1]] + spelt[0], following), f"{style}+scale+money")
    elif following in SCALES and following != "thousand" and len(spelt) == 1:
        for sign in "$€£":  # speakers often leave the currency unsaid
            yield Written(end + 1, (sign + spelt[0], following), f"{style}+scale+unsaid-{CURRENCIES[sign]}")
    elif following in _COINS and is_digits(number.digits) and len(number.digits) <= 2:
        yield Written(end + 1, (f"{_COINS[following]}0.{number.digits:0>2}",), f"{style}+cents")
    elif following in _SIGNS:
        sign = _SIGNS[following]
        yield Written(end + 1, (sign + spelt[0], *spelt[1:]), f"{style}+money")
        if len(spelt) == 1 and "." not in number.digits:
            yield from _with_cents(keys, end + 1, sign + spelt[0], f"{style}+money", language)


def _with_cents(keys: Sequence[str], start: int, amount: str, style: str, language: Numerals) -> Iterator[Written]:
    linked = _at(keys, start) == "and"
    for cents in numbers(keys, start + linked, language):
        named = _at(keys, cents.end) in _COINS
        if is_digits(cents.digits) and len(cents.digits) <= 2 and (named or (len(cents.digits) == 2 and not linked)):
            ending = "+cents" if named else "+bare-cents"
            yield Written(cents.end + named, (f"{amount}.{cents.digits:0>2}",), style + ending)


def _times(keys: Sequence[str], hour: Number, language: Numerals) -> Iterator[Written]:
    if not (is_digits(hour.digits) and len(hour.digits) <= 2 and 1 <= int(hour.digits) <= 23):
        return
    if _at(keys, hour.end) == "o'clock":
        yield Written(hour.end + 1, (hour.digits, "00"), "time-o'clock")
    for minutes in _groups(keys, hour.end, language):
        if len(minutes.digits) == 2 and int(minutes.digits) < 60 and minutes.style != "digits":
            yield Written(minutes.end, (hour.digits, minutes.digits), "time")
    if _at(keys, hour.end) in ("am", "pm"):
        yield Written(hour.end + 1, (hour.digits + keys[hour.end],), f"{hour.style}+daytime")


def _letter_runs(keys: Sequence[str], start: int) -> Iterator[tuple[int, str]]:
    letters = ""
    for index in range(start, min(len(keys), start + _LONGEST_LETTERS)):
        if not (is_letter(keys[index]) or is_initialism(keys[index])) or letters.endswith("'s"):
            return
        letters += keys[index].replace(".", "")
        yield index + 1, letters


def _percent_end(keys: Sequence[str], start: int, language: Numerals) -> int | None:
    said = (*language.percents, ("%",))
    return next((start + len(words) for words in said if tuple(keys[start : start + len(words)]) == words), None)


def _range_start(keys: Sequence[str], first: Number, language: Numerals) -> Iterator[Written]:
    """In "15 to 16%" and "5 to 6 million dollars", the first number takes the second's unit."""
    start = first.end + 1
    if _at(keys, first.end) not in _RANGE_LINKS or start >= len(keys):
        return
    sign, _, suffix = split_amount(keys[start], language) or ("", "", "")
    for end in [start + 1] if sign or suffix else [second.end for second in numbers(keys, start, language)]:
        scale = tuple(word for word in keys[end : end + 1] if word in SCALES)
        if suffix == "%" or _percent_end(keys, end, language):
            yield Written(first.end, (first.digits + "%",), f"{first.style}+range-percent")
        elif currency := sign or _SIGNS.get(_at(keys, end + len(scale))):
            yield Written(first.end, (currency + first.digits,), f"{first.style}+range-money")
            yield Written(first.end, (currency + first.digits, *scale), f"{first.style}+range-money+scale")


def _from_number(keys: Sequence[str], number: Number, language: Numerals) -> Iterator[Written]:
    end = number.end
    for spelt, suffix in _spellings(number.digits, language):
        if suffix in ("+commas", "+scale") and number.style in ("year", "pairs", "digits", "digits-oh"):
            continue
        yield Written(end, spelt, number.style + suffix)
        if language.english:
            yield from _money(keys, number, spelt, number.style + suffix, language)
        if suffix in ("", "+two-places") and (stop := _percent_end(keys, end, language)):
            yield Written(stop, (spelt[0] + "%",), f"{number.style}{suffix}+percent")
    written = number.digits.replace(".", language.decimal_mark)
    for stop, letters in _letter_runs(keys, end):
        if letters not in ("a", "i"):
            yield Written(stop, (written + letters,), f"{number.style}+letters")
    if language.english:
        yield from _times(keys, number, language)
        yield from _range_start(keys, number, language)
        if symbol := _UNIT_NAMES.get(_at(keys, end)):
            yield Written(end + 1, (written + symbol,), f"{number.style}+unit-joined")
            if symbol in UNITS:
                yield Written(end + 1, (written, symbol), f"{number.style}+unit")
        if number.style == "numeral" and is_digits(written) and len(written) <= 2 and 1 <= int(written) <= 31:
            yield Written(end, (written + _ordinal_suffix(int(written)),), "numeral+ordinal")


def _from_amount(keys: Sequence[str], start: int, language: Numerals) -> Iterator[Written]:
    """Other ways to write a token that already has a sign or a suffix."""
    sign, digits, suffix = split_amount(keys[start], language) or ("", "", "")
    numeral = keys[start][len(sign) : len(keys[start]) - len(suffix)]
    if sign and not suffix and language.english:
        scale = tuple(word for word in keys[start + 1 : start + 2] if word in SCALES)
        name = currency_name(sign, digits == "1" and not scale)
        end = start + 1 + len(scale)
        if _SIGNS.get(_at(keys, end)) == sign:
            yield Written(end + 1, (keys[start], *scale), "money-once")
        else:
            yield Written(end, (numeral, *scale, name), "money-word")
            for said, style in read_aloud(numeral, language)[:2] if scale else ():
                yield Written(end, (*said, *scale, name), f"{style}+scale+money-spoken")
        for spelt, ending in _spellings(digits.removesuffix(".00"), language):
            yield Written(start + 1, (sign + spelt[0], *spelt[1:]), "money" + ending)
        if digits.startswith("0.") and len(digits) == 4 and not scale:
            yield Written(start + 1, (str(int(digits[2:])), "pence" if sign == "£" else "cents"), "cents-word")
        if "." not in digits:
            yield from _with_cents(keys, start + 1, keys[start], "money", language)
    elif suffix == "%" and not sign:
        if len(digits.partition(".")[2]) == 1:
            yield Written(start + 1, (numeral + "0%",), "percent+two-places")
        yield from (Written(start + 1, (numeral, *said), "-".join((*said, "word"))) for said in language.percents)
    elif suffix in ("st", "nd", "rd", "th") and not sign:
        yield Written(start + 1, (numeral,), "ordinal-bare")
    elif suffix.isalpha() and suffix != "s" and not sign:
        yield Written(start + 1, (numeral, suffix), "split")


def _from_letters(keys: Sequence[str], start: int, language: Numerals) -> Iterator[Written]:
    for end, letters in _letter_runs(keys, start):
        style = "article" if keys[start] in ("a", "i") and end <= start + 2 else "letters"
        if len(letters.removesuffix("'s")) > 1:
            yield Written(end, (letters,), style)
            if len(letters) <= 3 and "'" not in letters:
                yield Written(end, (".".join(letters),), f"{style}-dotted")
        if "'" in letters:
            return
        for number in numbers(keys, end, language):
            if is_digits(number.digits):
                yield Written(number.end, (letters + number.digits,), f"{style}+{number.style}")
                for stop, more in _letter_runs(keys, number.end):
                    yield Written(stop, (letters + number.digits + more,), f"{style}+{number.style}+letters")
        if language.english and _at(keys, end) in ("and", "&"):
            for stop, more in _letter_runs(keys, end + 1):
                yield Written(stop, (f"{letters}&{more}",), "letters+and+letters")


def write_down(keys: Sequence[str], start: int, language: Numerals) -> Iterator[Written]:
    """Every form for the spans that start at keys[start], with repeats and the form it already has."""
    for number in numbers(keys, start, language):
        yield from _from_number(keys, number, language)
    for end, digits, style in inflected_numbers(keys, start, language):
        yield Written(end, (digits + (_ordinal_suffix(int(digits)) if style == "ordinal" else "s"),), style)
        if style == "ordinal" and int(digits) <= 31:
            yield Written(end, (digits,), "ordinal-bare")
    if language.english and keys[start] == "a" and _at(keys, start + 1) in _SIGNS:
        yield from _money(keys, Number(start + 1, "1", "article"), ("1",), "article", language)
    yield from _from_amount(keys, start, language)
    yield from _from_letters(keys, start, language)
