"""Reasons to leave an edit to a person, however likely it is. A wrong name is worse than a misspelt one."""

import re
from collections.abc import Mapping

from smt_postedit.terms.heard import Heard
from smt_postedit.terms.targets import HINT, Targets
from smt_postedit.text.kinds import risk_of

_SAME_SOUND_COST, _SAME_SOUND_DISTANCE = 0.36, 0.085  # one similar sound, in a word of some length
_CLOSE_TIE = 1.2  # in log-odds
_CODE = re.compile(r"[^\W\d]|[ivx]{2,4}")  # the B of hepatitis B, the II of phase II


def doubt(heard: Heard, targets: Targets, row: int, change: list[int], features: Mapping[str, float]) -> str:
    """Why the edit may only be suggested, or an empty string. `change` is a row of `Change`."""
    first, end, start, stop = change
    old = heard.words.keys(first, end)
    new = [targets.vocabulary[word] for word in targets.words.values[start:stop].tolist()]
    same_sound = features["sound_cost"] <= _SAME_SOUND_COST and features["changed_distance"] <= _SAME_SOUND_DISTANCE
    if features["lead_over_other_term"] < _CLOSE_TIE:
        return "another term is about as close"
    risk = risk_of(tuple(old), tuple(new), targets.lang)
    if risk == "value" or (risk and not same_sound and features["letter_cost"] > 0):
        return f"it would change a {'number' if risk == 'value' else risk}"
    if len(old) != 1 or len(new) != 1 or targets.kinds[row] == HINT:
        return ""
    if _CODE.fullmatch(old[0]) and _CODE.fullmatch(new[0]):
        return "its letter or numeral differs"
    if _is_inflection(old[0], new[0], targets.lang):
        return "it may be a form of the term"
    word = heard.words.ids[first]
    # Within a longer term, an everyday word is a likely mishearing; a rare one is likely somebody else's name.
    if heard.facts.known[word] and not same_sound and not (features["shared_words"] and heard.facts.ordinary[word]):
        return f"{old[0]!r} is a real word"
    return ""


def _is_inflection(old: str, new: str, lang: str) -> bool:
    if not old.startswith(new):
        return False
    ending = old[len(new) :]
    if lang == "en":
        return ending in ("s", "es", "ed", "d", "ing", "n", "an", "ian", "er", "ers") or ending.startswith("'")
    return 0 < len(ending) <= 5 and ending != new[-1]
