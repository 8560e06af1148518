"""Spoken and written forms of numbers, amounts, times and letter strings, both ways.

Everything here takes and returns keys, as `tokens.words` gives them.
"""

import re
from collections.abc import Sequence
from decimal import Decimal
from functools import lru_cache

from smt_postedit.text.spoken_numerals import SCALES, Words, numerals
from smt_postedit.text.spoken_reading import Reading, is_initialism, plain_digits, read_aloud, split_amount
from smt_postedit.text.spoken_writing import (
    ENGLISH_INSIDE,
    ENGLISH_STARTS,
    Written,
    inflected_numbers,
    is_letter,
    numbers,
    write_down,
)
from smt_postedit.text.tokens import is_opaque

__all__ = [
    "Reading",
    "Written",
    "can_continue",
    "can_start",
    "number_values",
    "readings",
    "same_spoken",
    "written_forms",
]

LONGEST_SPAN = 20  # keys
_LONGEST_KEY = 64  # characters
_NUMERAL = re.compile(r"[0-9]+(?:[.,][0-9]+)*")


@lru_cache(maxsize=1 << 15)
def _readings(key: str, lang: str) -> list[Reading]:
    return [] if is_opaque(key) else read_aloud(key, numerals(lang))


def readings(key: str, lang: str = "en") -> list[Reading]:
    """The ways of saying a token, commonest first. An ordinary word has none."""
    return list(_readings(key, lang)) if len(key) <= _LONGEST_KEY else []


def can_start(key: str, lang: str = "en") -> bool:
    """Whether `written_forms` can find anything at this word."""
    language = numerals(lang)
    return 0 < len(key) <= _LONGEST_KEY and (
        language.is_number_word(key)
        or (language.english and key in ENGLISH_STARTS)
        or is_letter(key)
        or is_initialism(key)
        or split_amount(key, language) is not None
    )


def can_continue(key: str, lang: str = "en") -> bool:
    """Whether a span of `written_forms` can hold this word."""
    language = numerals(lang)
    return (
        can_start(key, lang)
        or language.is_inner_word(key)
        or key in (*language.points, "%", "&")
        or any(key in percent for percent in language.percents)
        or (language.english and key in ENGLISH_INSIDE)
    )


def _window(keys: Sequence[str], start: int) -> Words:
    return tuple(key[: _LONGEST_KEY + 1] for key in keys[start : start + LONGEST_SPAN])


def written_forms(keys: Sequence[str], start: int, lang: str = "en") -> list[Written]:
    """Every other way to write a span that starts at keys[start], with digits, signs or joined letters."""
    if not can_start(keys[start], lang):
        return []
    window = _window(keys, start)
    forms: dict[tuple[int, Words], Written] = {}
    for end, words, style in write_down(window, 0, numerals(lang)):
        if words != window[:end] and all(len(key) <= _LONGEST_KEY for key in window[:end]):
            forms.setdefault((end, words), Written(start + end, words, style))
    return list(forms.values())


def _steps(keys: Sequence[str], start: int, lang: str) -> list[tuple[int, Words]]:
    """The (end, words) that can stand for the keys from `start`."""
    said = [words for words, style in readings(keys[start], lang) if "silent" not in style]  # 4.7 is not "four seven"
    steps = [(start + 1, words) for words in ((keys[start],), *said)]
    return steps + [(end, words) for end, words, style in written_forms(keys, start, lang) if "unsaid" not in style]


def same_spoken(keys_a: Sequence[str], keys_b: Sequence[str], lang: str = "en") -> bool:
    """Whether two phrases differ only in written form, as "25" and "twenty five" do."""
    sides = (keys_a, keys_b)
    steps: dict[tuple[int, int], list[tuple[int, Words]]] = {}
    # A state holds each side's position, the side that is behind, and the words that it owes.
    pending: list[tuple[tuple[int, int], int, Words]] = [((0, 0), 0, ())]
    seen = set(pending)
    while pending:
        places, side, owed = pending.pop()
        place = places[side]
        if place == len(sides[side]):
            if not owed and places == (len(keys_a), len(keys_b)):
                return True
            continue
        if (side, place) not in steps:
            steps[side, place] = _steps(sides[side], place, lang)
        for end, words in steps[side, place]:
            if words[: len(owed)] == owed[: len(words)]:
                moved = (places[0], end) if side else (end, places[1])
                ahead = len(words) > len(owed)
                state = (moved, 1 - side, words[len(owed) :]) if ahead else (moved, side, owed[len(words) :])
                if state not in seen:
                    seen.add(state)
                    pending.append(state)
    return False


def number_values(keys: Sequence[str], lang: str = "en") -> tuple[str, ...]:
    """The values that a phrase states, the same however they are written: "two ninety" gives ("290",)."""
    language = numerals(lang)
    values: list[str] = []
    start = 0
    while start < len(keys):
        window, found = _window(keys, start), []
        if can_start(keys[start], lang):
            found = [*numbers(window, 0, language), *inflected_numbers(window, 0, language)]
        if found:
            end, digits, _ = max(found, key=lambda number: number.end)
            stated = [digits]
        else:
            end, stated = 1, [plain_digits(part, language) or part for part in _NUMERAL.findall(keys[start])]
        scale = SCALES.get(window[end], 0) if language.english and end < len(window) else 0
        if scale and stated and re.fullmatch(r"[0-9]{1,15}(\.[0-9]{1,9})?", stated[-1]):
            end, stated[-1] = end + 1, f"{Decimal(stated[-1]) * scale:f}"
        values += (value.rstrip("0").rstrip(".") if "." in value else value for value in stated)
        start += end
    return tuple(values)
