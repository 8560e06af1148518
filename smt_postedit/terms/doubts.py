"""Reasons to leave an edit to a person, however likely it is. A wrong name is worse than a misspelt one."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from smt_postedit.terms.heard import Heard
from smt_postedit.terms.scan import CAPITALISED
from smt_postedit.terms.targets import HINT, Targets
from smt_postedit.text.kinds import risk_of

RARE_WORD, REAL_WORD = "what was heard is a real word, if a rare one", "what was heard is a real word or name"
_CLOSE_TIE = 1.2  # in log-odds
_COMMON_ZIPF, _FAMILIAR_ZIPF = 3.7, 4.7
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
            return "" if self._real_words_give_way() else RARE_WORD if self._may_be_a_drug else REAL_WORD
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
        """They do if something vouches for the term, and they are everyday words or another spelling of its sound."""
        features, zipf = self.features, self.features["changed_zipf"]
        if features["letter_cost"] == 0 and features["written_words"] > features["changed_words"]:
            return not self.heard.facts.ordinary[self.heard.words.ids[self.first : self.end]].any()
        same_consonants = features["consonant_cost"] == 0 and features["changed_distance"] <= 0.12
        # Word lists hold the usual misspellings of a word too, at a fraction of its frequency.
        if (
            zipf < max(min(features["written_zipf"] - 0.8, 2.3), 1.4)
            and same_consonants
            and features["letter_cost"] <= 1
        ):
            return True
        same_sound = features["sound_cost"] <= 0.3 and features["changed_distance"] <= 0.055
        everyday, lower_case = self._has_everyday_word(), features["changed_capitals"] == 0
        is_proper = self.targets.listed[self.row].text[0].isupper()
        if features["term_words"] > 1:  # its other words vouch for it
            is_vague = is_proper and zipf >= 2.5 if lower_case else zipf < _COMMON_ZIPF
            return everyday or same_sound or (same_consonants and is_vague)
        term_word = self.targets.words.values[self.start]
        if features["written_zipf"] >= (_COMMON_ZIPF if self.targets.facts.ordinary[term_word] else _FAMILIAR_ZIPF):
            return False  # the recogniser knows this word, and chose another
        # A rare name that the recogniser has not once written is one that it cannot spell.
        is_unspellable = is_proper and features["written_zipf"] < 3 and not features["exact_mentions"]
        if is_unspellable and ((same_sound and zipf < _COMMON_ZIPF) or (same_consonants and features["same_words"])):
            return True
        is_vouched_for = (
            self._mishearings >= _MENTIONED
            or self.mentions >= (_MENTIONED if everyday else _ESTABLISHED)
            or (same_sound and features["same_words"] >= 2)
        )
        return is_vouched_for and (
            everyday or same_sound or (same_consonants and lower_case and is_proper and zipf >= 2.5)
        )

    def _has_everyday_word(self) -> bool:
        """Whether a changed word is an ordinary one that is not serving as somebody's name."""
        heard, changed = self.heard, slice(self.first, self.end)
        ordinary = heard.facts.ordinary[heard.words.ids[changed]]
        if self.features["changed_capitals"] == 0:
            return bool((ordinary | (heard.zipfs[changed] >= _COMMON_ZIPF)).any())
        if self.features["term_words"] > 1:
            ordinary = ordinary & (heard.words.cases[changed] != CAPITALISED)
        return bool((ordinary & heard.common_nouns(self.first, self.end)).any())

    @property
    def _may_be_a_drug(self) -> bool:
        """A rare word that is not part of a capitalised name."""
        in_name = self.features["shared_words"] > 0 and self.features["changed_capitals"] >= 2
        return self.features["changed_zipf"] < 3.3 and not in_name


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
