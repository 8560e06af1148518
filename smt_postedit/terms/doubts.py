"""Reasons to leave an edit to a person, however likely it is. A wrong name is worse than a misspelt one."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from smt_postedit.terms.heard import Heard
from smt_postedit.terms.scan import CAPITALISED
from smt_postedit.terms.targets import HINT, Targets
from smt_postedit.text.kinds import risk_of

_CLOSE_TIE = 1.2  # in log-odds
_COMMON_ZIPF, _FAMILIAR_ZIPF = 3.7, 4.0
_MENTIONED, _ESTABLISHED = 0.5, 1.5  # earlier mentions, counting each likely mishearing by its chance
_CODE = re.compile(r"[^\W\d]|[ivx]{2,4}")  # the B of hepatitis B, the II of phase II
_ADDRESS = re.compile(r"\.[^\W\d]{2}")
_MAGNITUDES = frozenset(("thousand", "million", "billion"))
_ENDINGS = ("es", "ed", "d", "ing", "n", "an", "ian", "er", "ers")


@dataclass(frozen=True)
class Proposal:
    """Heard words [first, end) give way to words [start, stop) of the list, which are part of target `row`.

    `lead` is its lead in log-odds over any other term for the same words.
    """

    heard: Heard
    targets: Targets
    row: int
    lead: float
    features: Mapping[str, float]
    first: int
    end: int
    start: int
    stop: int

    @property
    def mentions(self) -> float:
        return self.features["exact_mentions"] + self._mishearings

    @property
    def _mishearings(self) -> float:
        return self.features["other_mishearings"] + self.features["same_mishearings"]

    def doubt(self) -> str:
        """Why it may only be suggested, or an empty string."""
        targets, features, old = self.targets, self.features, self.heard.words.keys(self.first, self.end)
        new = [targets.vocabulary[word] for word in targets.words.values[self.start : self.stop].tolist()]
        if self.lead < _CLOSE_TIE:
            return "another term is about as close"
        risk = "value" if _MAGNITUDES.intersection(old) - set(new) else risk_of(tuple(old), tuple(new), targets.lang)
        if risk == "value" or (risk and features["consonant_cost"] > 0.3 and features["letter_cost"] > 0):
            return f"it would change a {'number' if risk == 'value' else risk}"
        if targets.kinds[self.row] == HINT or (len(old) == len(new) == 1 and self._is_same_word(*old, *new)):
            return ""
        if "@" in old[0] or (features["letter_cost"] > 0 and any(map(_ADDRESS.search, old))):
            return "it may be an address"
        if len(old) == len(new) and any(map(_are_other_codes, old, new)):
            return "a letter or numeral differs"
        if len(old) == len(new) == 1 and _is_inflection(old[0], new[0], targets.lang):
            return "it may be a form of the term"
        if new == [f"{old[0]}s"] and targets.facts.ordinary[targets.words.row(self.row)].all():
            return "it may be the singular of ordinary words"
        if len(old) in (1, len(new)) and self.heard.facts.known[self.heard.words.ids[self.first : self.end]].all():
            return "" if self._real_words_give_way() else f"{' '.join(old)!r} is a real word or name"
        if len(old) == len(new) == 1 and self._is_other_rare_word(*old, *new):
            return f"{old[0]!r} may be another name"
        return ""

    def _is_same_word(self, old: str, new: str) -> bool:
        """Recognisers write the & of R&D as n or leave it out, and drop the apostrophe of a possessive."""
        if "&" in new:
            return old in (new.replace("&", "n"), new.replace("&", ""))
        return old == f"{new}s" and self.targets.lang == "en" and self.mentions >= _ESTABLISHED

    def _is_other_rare_word(self, old: str, new: str) -> bool:
        """No word list has every drug. A misspelling keeps the consonants, or only has its letters out of order."""
        differs = self.features["consonant_cost"] > 1 and self.features["letter_cost"] > 1.5
        return differs and min(len(old), len(new)) >= 6 and sorted(old) != sorted(new)

    def _real_words_give_way(self) -> bool:
        """They do if something vouches for the term, and they are everyday words or sound the same as it."""
        heard, features, changed = self.heard, self.features, slice(self.first, self.end)
        everyday = heard.facts.ordinary[heard.words.ids[changed]]
        if features["letter_cost"] == 0 and features["written_words"] > features["changed_words"]:
            return not everyday.any()
        if (
            features["term_words"] == 1
            and features["written_zipf"] >= _FAMILIAR_ZIPF
            and features["changed_zipf"] > 2.3
        ):
            return False  # the recogniser knows this term, and chose another word
        zipf, uncapitalised = features["changed_zipf"], features["changed_capitals"] == 0
        same_sound = features["sound_cost"] <= 0.3 and features["changed_distance"] <= 0.055
        same_consonants = features["consonant_cost"] == 0 and features["changed_distance"] <= 0.12
        # Word lists hold the usual misspellings of a word too, at a fraction of its frequency.
        is_misspelling = zipf < max(min(features["written_zipf"] - 0.8, 2.3), 1.4)
        if is_misspelling and same_consonants and features["letter_cost"] <= 1:
            return True

        if uncapitalised:
            everyday = everyday | (heard.zipfs[changed] >= _COMMON_ZIPF)
        else:
            everyday = everyday & heard.common_nouns(self.first, self.end)
        if features["term_words"] > 1:  # its other words vouch for it, unless this is somebody else's name
            everyday = everyday & (heard.words.cases[changed] != CAPITALISED)
        elif not (
            self._mishearings >= _MENTIONED
            or self.mentions >= (_MENTIONED if everyday.any() else _ESTABLISHED)
            or (same_sound and features["same_words"] >= 2)
        ):
            return False
        is_no_name = uncapitalised and self.targets.listed[self.row].text[0].isupper() and zipf >= 2.5
        is_rare_surname = (
            not uncapitalised and self.start > self.targets.words.offsets[self.row] and zipf < _COMMON_ZIPF
        )
        return bool(everyday.any() or same_sound or (same_consonants and (is_no_name or is_rare_surname)))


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
