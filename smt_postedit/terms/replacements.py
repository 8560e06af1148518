"""Explicit replacements: whole words, any case, one pass, the longest match first."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from itertools import pairwise

from smt_postedit.terms.lists import Replacement
from smt_postedit.terms.phrases import Phrases
from smt_postedit.terms.placing import fringes, placed
from smt_postedit.terms.scan import SPACE, Words
from smt_postedit.text.edits import Edit, Kind
from smt_postedit.text.kinds import kind_of
from smt_postedit.text.tokens import tokenize
from smt_postedit.text.tokens import words as keys_of

Span = tuple[int, int]

_HYPHEN = re.compile(r"(?<=[^\W_])[-‐‑][^\W_]")


class Replacer:
    def __init__(self, rules: Sequence[Replacement], lang: str) -> None:
        self._lang = lang
        self._heard = Phrases((keys_of(rule.heard), rule) for rule in rules)
        self._results = Phrases((keys_of(rule.new), rule.new) for rule in rules if rule.new)

    def find(
        self, words: Words, listed: Iterable[tuple[int, int, Sequence[str]]]
    ) -> tuple[dict[Span, Edit], list[Span]]:
        """The edit for each matched span of words, and the spans that already read as a replacement's result.

        `listed` gives the spans that read as listed terms, with their spellings. Deletions are not yet tidied.
        """
        matches = [
            (first, end, rule, span)
            for first, end, rules in self._heard.find(words)
            for rule in rules
            if (span := _characters(words, first, end, rule))
        ]
        results = list(self._results.find(words))
        settled = [(first, end, names, True) for first, end, names in listed] if matches else []
        settled += [(first, end, names, False) for first, end, names in results]
        settled.sort(key=lambda occurrence: occurrence[0])
        firsts = [occurrence[0] for occurrence in settled]
        longest = max((end - first for first, end, _, _ in settled), default=0)

        edits: dict[Span, Edit] = {}
        taken: set[int] = set()
        for first, end, rule, (start, stop) in sorted(matches, key=lambda m: (m[0] - m[1], -len(m[2].heard), m[0])):
            text = words.texts[words.text_of[first]]
            around = settled[bisect_left(firsts, end - longest) : bisect_left(firsts, first + 1)]
            if not taken.isdisjoint(range(first, end)) or any(
                (is_term or rule.new in names) and b >= end and _is_phrase(words, a, b, names)
                if b - a > end - first
                else is_term and (a, b) == (first, end) and text[start:stop] in names
                for a, b, names, is_term in around
            ):
                continue
            taken.update(range(first, end))
            start, stop, new = placed(text, start, stop, rule.new)
            if (old := text[start:stop]) != new:
                reason = f"listed as {rule.heard} => {rule.new}".rstrip()
                edits[first, end] = Edit(
                    start, stop, old, new, "replacement", 1.0, self._kind(old, new), reason, rule.id
                )
        return edits, [(first, end) for first, end, names in results if _is_written(words, first, end, names)]

    def _kind(self, old: str, new: str) -> Kind:
        before, after = keys_of(old), keys_of(new)
        if before == after:
            return "case" if old.lower() == new.lower() else "punctuation"
        return (
            "name"
            if new[1:] != new[1:].lower() or new[:1].isupper() > old[:1].isupper()
            else kind_of(before, after, self._lang)
        )


def _marks(phrase: str) -> list[str]:
    """The punctuation between each two words, other than hyphens."""
    tokens = tokenize(phrase)
    return [re.sub(r"[\s‐‑-]", "", phrase[a.end : b.start]) for a, b in pairwise(tokens)]


def is_joined_like(words: Words, first: int, end: int, phrase: str) -> bool:
    """Whether no punctuation parts the words, other than where `phrase` has some too."""
    gaps = words.gaps[first + 1 : end].tolist()
    return not any(gaps) or all(gap == SPACE or mark for gap, mark in zip(gaps, _marks(phrase), strict=False))


def _is_phrase(words: Words, first: int, end: int, phrases: Sequence[str]) -> bool:
    return any(is_joined_like(words, first, end, phrase) for phrase in phrases)


def _is_written(words: Words, first: int, end: int, phrases: Sequence[str]) -> bool:
    """Whether the text has one of the phrases as it is listed, and it is no ordinary word."""
    index, start, _ = words.place(first, end)
    return any(not phrase.islower() and words.texts[index].startswith(phrase, start) for phrase in phrases)


def _characters(words: Words, first: int, end: int, rule: Replacement) -> Span | None:
    """The span that a rule matches, if it does. It leaves out a possessive ending that the rule does not have."""
    index, start, stop = words.place(first, end)
    text, found, wanted = words.texts[index], words.keys(first, end), keys_of(rule.heard)
    if found != wanted:
        if not rule.new or found != [*wanted[:-1], wanted[-1] + "'s"]:
            return None
        stop -= 0 if rule.new.endswith(("'s", "’s")) else 2
    if not rule.new and (_HYPHEN.match(text, stop) or (start and _HYPHEN.match(text, start - 1))):
        return None  # uh-huh and ER-positive hold no filler
    before, after = fringes(rule.heard)
    if (
        is_joined_like(words, first, end, rule.heard)
        and text.endswith(before, 0, start)
        and text.startswith(after, stop)
    ):
        return start - len(before), stop + len(after)
    return None
