"""Reasons to leave an edit to a person, however likely it is. A wrong name is worse than a misspelt one."""

import re
from collections.abc import Mapping

from smt_postedit.terms.heard import Heard
from smt_postedit.terms.scan import CAPITALISED
from smt_postedit.terms.targets import HINT, Targets
from smt_postedit.text.kinds import risk_of

Features = Mapping[str, float]

_CLOSE_TIE = 1.2  # in log-odds
_COMMON_ZIPF = 3.7
_MENTIONED, _ESTABLISHED = 0.5, 1.5  # earlier mentions, counting each likely mishearing by its chance
_CODE = re.compile(r"[^\W\d]|[ivx]{2,4}")  # the B of hepatitis B, the II of phase II
_ADDRESS = re.compile(r"\.[^\W\d]{2}")
_MAGNITUDES = frozenset(("thousand", "million", "billion"))
_ENDINGS = ("es", "ed", "d", "ing", "n", "an", "ian", "er", "ers")


def earlier_mentions(features: Features) -> float:
    return features["exact_mentions"] + features["other_mishearings"] + features["same_mishearings"]


def doubt(heard: Heard, targets: Targets, row: int, change: list[int], features: Features, lead: float) -> str:
    """Why an edit may only be suggested, or an empty string.

    `change` is a row of `Change`, and `lead` is the edit's lead in log-odds over any other term for the same words.
    """
    first, end, start, stop = change
    old = heard.words.keys(first, end)
    new = [targets.vocabulary[word] for word in targets.words.values[start:stop].tolist()]
    if lead < _CLOSE_TIE:
        return "another term is about as close"
    risk = "value" if _MAGNITUDES.intersection(old) - set(new) else risk_of(tuple(old), tuple(new), targets.lang)
    if risk == "value" or (risk and features["consonant_cost"] > 0.3 and features["letter_cost"] > 0):
        return f"it would change a {'number' if risk == 'value' else risk}"
    if targets.kinds[row] == HINT:
        return ""
    if "&" in new[0] and old[0] in (new[0].replace("&", "n"), new[0].replace("&", "")):
        return ""
    if features["letter_cost"] > 0 and any(map(_ADDRESS.search, old)):
        return "it may be an address"
    if len(old) == len(new) and any(map(_are_other_codes, old, new)):
        return "a letter or numeral differs"
    if len(old) == len(new) == 1 and _is_inflection(old[0], new[0], targets.lang):
        return "it may be a form of the term"
    if old == [f"{new[0]}s"] and targets.lang == "en" and earlier_mentions(features) >= _ESTABLISHED:
        return ""  # the s is kept
    if len(old) in (1, len(new)) and _may_be_meant(heard, first, end, start > targets.words.offsets[row], features):
        return f"{' '.join(old)!r} is a real word or name"
    return ""


def _are_other_codes(old: str, new: str) -> bool:
    if old == new:
        return False
    return bool(_CODE.fullmatch(old) and _CODE.fullmatch(new)) or ("&" in old and "&" in new and len(old) == len(new))


def _is_inflection(old: str, new: str, lang: str) -> bool:
    ending = old.removeprefix(new)
    if ending == old:
        return False
    if lang == "en":
        return ending in _ENDINGS or ending.startswith("'")
    return 0 < len(ending) <= 5 and ending != new[-1]


def _may_be_meant(heard: Heard, first: int, end: int, follows_shared_word: bool, features: Features) -> bool:
    """Whether the changed words are real ones, and nothing but their likeness to the term speaks against them."""
    ids, cases = heard.words.ids[first:end], heard.words.cases[first:end]
    if not heard.facts.known[ids].all() or (features["letter_cost"] == 0 and features["written_words"] > end - first):
        return False
    same_sound = features["sound_cost"] <= 0.3 and features["changed_distance"] <= 0.055
    same_consonants = features["consonant_cost"] == 0 and features["changed_distance"] <= 0.12
    # Word lists hold the common misspellings of a word too, at a fraction of its frequency.
    misspelt = features["changed_zipf"] < min(features["written_zipf"] - 0.8, 2.3) or features["changed_zipf"] < 1.4
    if misspelt and same_consonants and features["letter_cost"] <= 1:
        return False
    uncapitalised = features["changed_capitals"] == 0
    everyday = heard.facts.ordinary[ids] | (uncapitalised & (heard.facts.zipfs[ids] >= _COMMON_ZIPF))
    if features["term_words"] > 1:  # the term's other words vouch for it, unless this is somebody else's name
        vouched, everyday = True, everyday & (cases != CAPITALISED)
    else:
        misheard_before = features["other_mishearings"] + features["same_mishearings"] >= _MENTIONED
        recurs = same_sound and features["same_words"] >= 2
        vouched = (
            misheard_before or recurs or earlier_mentions(features) >= (_MENTIONED if everyday.any() else _ESTABLISHED)
        )
    respelt = same_consonants and (uncapitalised or (follows_shared_word and features["changed_zipf"] < _COMMON_ZIPF))
    return not vouched or not (everyday.any() or same_sound or respelt)
