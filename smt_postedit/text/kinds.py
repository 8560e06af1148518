"""What kind of change an edit is, and whether it could change what a sentence asserts."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Literal

from smt_postedit.text.edits import Kind
from smt_postedit.text.spoken import number_values, same_spoken

Risk = Literal["value", "number", "unit", "negation"]

FILLERS = frozenset(
    [
        "uh",
        "um",
        "uhm",
        "umm",
        "er",
        "erm",
        "ah",
        "eh",
        "oh",
        "hm",
        "hmm",
        "mm",
        "mmm",
        "mhm",
        "huh",
        "eee",
        "ehm",
        "øh",
        "æh",
        "äh",
        "ähm",
        "euh",
        "ă",
        "ăă",
        "ăăă",
    ]
)

_NEGATIONS = {
    "en": "no not never none nor neither nothing nobody nowhere without cannot non nope "
    "dont doesnt didnt isnt arent wasnt werent cant couldnt wont wouldnt shouldnt hasnt havent hadnt",
    "da": "ikke ingen intet aldrig nej uden",
    "de": "nicht kein keine keinen keinem keiner nie niemals nichts nein ohne",
    "es": "no nunca nada nadie ni sin ningún ninguna",
    "fr": "ne pas non jamais rien sans aucun aucune",
    "it": "non no mai niente nessuno senza",
    "nl": "niet geen nooit niets nee zonder",
    "no": "ikke ikkje ingen intet aldri nei uten verken",
    "pt": "não nunca nada nem sem nenhum nenhuma",
    "ro": "nu n nici niciun nicio niciodată nimic nimeni fără",
    "sv": "inte ej ingen inget aldrig nej utan",
}
_NEGATIONS["nb"] = _NEGATIONS["nn"] = _NEGATIONS["no"]

_NEGATING_PREFIXES = frozenset(["un", "non", "in", "im", "il", "ir", "dis", "ab", "anti", "u", "ne"])

# Each line is one unit; a final s is ignored.
_UNIT_NAMES = """\
mg milligram milligramme
mcg µg μg ug microgram microgramme
gram gramme
kg kilo kilogram kilogramme
ml millilitre milliliter mil
litre liter
mmol millimole
iu unit
millimetre millimeter
cm centimetre centimeter
metre meter
km kilometre kilometer
inch inche
ft foot feet
mile
knot
oz ounce
lb pound £
euro €
dollar $
percent % prosent
celsius centigrade
fahrenheit
sec
min minute
hr hour hourly
day daily
week weekly
month monthly
yr year yearly"""
_UNITS = {name: line for line in _UNIT_NAMES.split("\n") for name in line.split()}


def kind_of(old: Sequence[str], new: Sequence[str], lang: str = "en") -> Kind:
    """The kind that the keys alone show. Only capitals tell a name, so that is left to the caller."""
    if [word for word in old if word not in FILLERS] == [word for word in new if word not in FILLERS]:
        return "filler"
    if any(character.isdigit() for word in (*old, *new) for character in word):
        return "number"
    if _letters(old) == _letters(new):
        return "spelling"
    return "number" if all(any(_is_numeric(key, lang) for key in side) for side in (old, new)) else "word"


@lru_cache(maxsize=1 << 14)
def _is_numeric(key: str, lang: str) -> bool:
    return any(map(str.isdigit, key)) or bool(number_values([key], lang))


def _letters(keys: Sequence[str]) -> str:
    return "".join(filter(str.isalnum, "".join(keys)))


@lru_cache(maxsize=1 << 14)
def risk_of(old: tuple[str, ...], new: tuple[str, ...], lang: str = "en", same_value: bool = False) -> Risk | None:
    """Whether an edit changes a negation, a unit or a number's value, or adds or removes a number.

    `same_value` tells that the sides are known to be forms of one number.
    """
    if "".join(old) == "".join(new) and "".join(old).isalpha() and not {"no", "not"} & {*old, *new}:
        return None
    if not same_value:
        if _negations(old, lang) != _negations(new, lang) or any(_opposite(a, b) for a in old for b in new):
            return "negation"
        if any(_is_numeric(key, lang) for key in old + new):
            before, after = number_values(old, lang), number_values(new, lang)
            in_digits = all(any(map(str.isdigit, "".join(side))) for side in (old, new))  # "1.5" can sound like "15"
            if before != after and (in_digits or not same_spoken(old, new, lang)):
                return "value" if before and after else "number"
    return "unit" if _units(old) != _units(new) else None


def _negations(keys: Sequence[str], lang: str) -> int:
    listed = _NEGATIONS.get(lang, "").split()
    return sum(key in listed or key.endswith("n't") for key in keys)


def _opposite(first: str, second: str) -> bool:
    """As "able" is to "unable", or "hypotension" to "hypertension"."""
    stem = min(first, second, key=len)
    negated = len(stem) > 3 and max(first, second, key=len).removesuffix(stem) in _NEGATING_PREFIXES
    return negated or {first[:4], second[:4]} == {"hypo", "hype"}


def _units(keys: Sequence[str]) -> set[str]:
    names = [key.lstrip("0123456789.,") for key in keys] + [sign for key in keys for sign in "$€£%" if sign in key]
    if "per cent" in " ".join(keys):
        names.append("%")
    return {unit for name in names if (unit := _UNITS.get(name) or _UNITS.get(name.removesuffix("s")))}
