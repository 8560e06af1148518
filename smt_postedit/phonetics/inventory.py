"""The phonemes of every language as one-byte ids, with their features.

Stored models and indexes hold these ids, so the table only ever grows at its end. Id 0 is the gap of an alignment,
and ids from 128 up stand for letters that have no known sound.
"""

import re
import unicodedata
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

FIRST_LETTER_ID = 128


class Phoneme(NamedTuple):
    """For a vowel, `place` is backness (0-2), `degree` is openness (0-3) and `marked` is rounding.

    For a consonant, `place` runs from the lips (0) to the glottis (8) and `marked` is voicing.
    `group` is shared by sounds that recognisers often confuse: a digit for vowels, else a letter.
    """

    symbol: str
    manner: str
    place: float
    degree: float
    marked: bool
    group: str


# symbol, backness, openness, rounding, group
_VOWELS = """
i 0 0 - 1; ɪ 0.3 0.6 - 1; y 0 0 + 1; ʏ 0.3 0.6 + 1; ɨ 1 0 - 1; e 0 1 - 2; ɛ 0 2 - 2; æ 0 2.6 - 2; ø 0 1 + 2; œ 0 2 + 2
ə 1 1.5 - 2; eɪ 0 0.8 - 2; ɝ 1 1.4 - 2; a 0.8 3 - 3; ɐ 1 2.5 - 3; ɑ 2 3 - 3; ɒ 2 3 + 3; ʌ 2 2 - 3; aɪ 0.5 2.2 - 3
aʊ 1.4 2.3 + 3; ɔ 2 2 + 3; o 2 1 + 4; oʊ 2 0.9 + 4; ɔɪ 1.3 1.5 + 4; ɤ 2 1 - 4; ɵ 1 1 + 4; u 2 0 + 4; ʊ 1.7 0.6 + 4
ʉ 1 0 + 4; ɯ 2 0 - 4
"""
# symbol, place, voicing, group
_CONSONANTS = {
    "stop": "p 0 - P; b 0 + P; t 3 - T; d 3 + T; ʈ 4 - T; ɖ 4 + T; c 5 - K; ɟ 5 + K; k 6 - K; ɡ 6 + K; q 7 - K;ʔ 8 - -",
    "affricate": "t͡s 3 - S; d͡z 3 + S; t͡ʃ 4 - C; d͡ʒ 4 + C",
    "fricative": "ɸ 0 - F; β 0 + F; f 1 - F; v 1 + F; θ 2 - T; ð 2 + T; s 3 - S; z 3 + S; ʃ 4 - C; ʒ 4 + C; ʂ 4.3 - C;"
    "ʐ 4.3 + C; ɕ 4.6 - C; ʑ 4.6 + C; ç 5 - C; ʝ 5 + -; x 6 - K; ɣ 6 + K; χ 7 - K; ħ 7.5 - -; ʕ 7.5 + -; h 8 - -",
    "nasal": "m 0 + N; n 3 + N; ɳ 4 + N; ɲ 5 + N; ŋ 6 + N",
    "lateral": "l 3 + L; ɬ 3 - L; ɭ 4 + L; ʎ 5 + L",
    "rhotic": "r 3 + R; ɾ 3.2 + R; ɹ 3.5 + R; ɽ 4 + R; ʁ 7 + R",
    "glide": "w 0 + -; ʋ 1 + F; ɥ 4 + -; j 5 + -",
}
_NEAR_ENOUGH = str.maketrans("gɢɓɗᶑʄɠɦɱɴɫɮɺɻʀɰʍɧɘɜɞɶɚßþ", "ɡɡbdɖɟɡhmŋllɾɹʁɣwʃəəœœɝsθ")


def _rows(table: str) -> list[list[str]]:
    return [row.split() for row in re.split("[;\n]", table) if row.strip()]


PHONEMES = (
    Phoneme("", "gap", 0, 0, False, "-"),
    *(Phoneme(s, "vowel", float(back), float(low), lips == "+", group) for s, back, low, lips, group in _rows(_VOWELS)),
    *(
        Phoneme(symbol, manner, float(place), 0, voice == "+", group)
        for manner, table in _CONSONANTS.items()
        for symbol, place, voice, group in _rows(table)
    ),
)
IDS = {phoneme.symbol: number for number, phoneme in enumerate(PHONEMES)}

_SEGMENT = re.compile("t͡[sʃɕʂ]|d͡[zʒʑʐ]|c\u0327|.")
_SEGMENT_IDS = IDS | {"c\u0327": IDS["ç"], "t͡ɕ": IDS["t͡ʃ"], "t͡ʂ": IDS["t͡ʃ"], "d͡ʑ": IDS["d͡ʒ"], "d͡ʐ": IDS["d͡ʒ"]}
_ASCII_IDS = bytes(IDS.get(chr(code).translate(_NEAR_ENOUGH), 0) for code in range(256))
_FIRST_IDEOGRAPH = 0x3400


def _letter_ids(letter: str) -> list[int]:
    """One id for a letter of an alphabet. Scripts with thousands of signs need two to tell them apart."""
    if unicodedata.category(letter) not in ("Ll", "Lu", "Lo", "Nd") and not (
        unicodedata.category(letter) in ("Mc", "Mn") and letter >= "\u0900"  # vowel signs, not accents
    ):
        return []
    code = ord(letter)
    if code < _FIRST_IDEOGRAPH:
        return [FIRST_LETTER_ID + (code + 37 * (code >> 7)) % 128]
    mixed = code * 0x9E3779B1
    return [FIRST_LETTER_ID + (mixed >> shift) % 128 for shift in (18, 25)]


def encode(ipa: str) -> bytes:
    """The ids of a decomposed IPA string. Length, tone and diacritics are dropped, and a doubled sound counts once.

    Plain spelling is accepted too: Latin letters take their IPA values.
    """
    if ipa.isascii() and ipa.isalpha() and ipa.islower():
        return bytes(map(itemgetter(0), groupby(ipa.encode().translate(_ASCII_IDS))))
    ids: list[int] = []
    for segment in _SEGMENT.findall(ipa.translate(_NEAR_ENOUGH)):
        if (known := _SEGMENT_IDS.get(segment)) is None:
            ids += _letter_ids(segment)
        elif not ids or ids[-1] != known:
            ids.append(known)
    return bytes(ids)


def symbols(sounds: bytes) -> list[str]:
    """The IPA symbol of each id, or #id for a letter with no known sound."""
    return [PHONEMES[sound].symbol if sound < len(PHONEMES) else f"#{sound}" for sound in sounds]
