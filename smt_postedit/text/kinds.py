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
lb pound
euro
dollar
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
    return "number" if number_values(old, lang) and number_values(new, lang) else "word"


def _letters(keys: Sequence[str]) -> str:
    return "".join(filter(str.isalnum, "".join(keys)))


@lru_cache(maxsize=1 << 14)
def risk_of(old: tuple[str, ...], new: tuple[str, ...], lang: str = "en") -> Risk | None:
    """Whether an edit changes a negation, a unit or a number's value, or adds or removes a number."""
    if _negations(old, lang) != _negations(new, lang):
        return "negation"
    if same_spoken(old, new, lang) or ("".join(old) == "".join(new) and "".join(old).isalpha()):
        return None
    before, after = number_values(old, lang), number_values(new, lang)
    if before != after:
        return "value" if before and after else "number"
    before_units, after_units = _units(old), _units(new)
    return "unit" if before_units and before_units != after_units else None


def _negations(keys: Sequence[str], lang: str) -> int:
    listed = _NEGATIONS.get(lang.partition("-")[0], "").split()
    return sum(key in listed or key.endswith("n't") for key in keys)


def _units(keys: Sequence[str]) -> list[str]:
    names = (key.lstrip("0123456789.,") for key in keys)
    return [unit for name in names if (unit := _UNITS.get(name) or _UNITS.get(name.removesuffix("s")))]
