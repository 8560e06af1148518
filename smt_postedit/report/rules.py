"""A model's rules, classed as in the error analysis of Cucu et al. (2013)."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np

from smt_postedit.align.corpus import Corpus
from smt_postedit.compiled.jit import Array
from smt_postedit.compiled.words import Words
from smt_postedit.phrase.filter import rule_distances
from smt_postedit.phrase.table import PhraseTable
from smt_postedit.report.marking import mark_in_context
from smt_postedit.report.tables import Marked
from smt_postedit.text.spoken import same_spoken

Keys = tuple[str, ...]
Shape = Literal["one-to-one", "split", "merge", "many-to-many", "insertion", "deletion", "case"]
Status = Literal["kept", "filtered", "rare", "unseen"]

EXAMPLES = 3
CONTEXT = 28  # characters on each side of an example
_APART = 15  # words between two examples of one rule
_LONGEST_RUN = 3  # neighbouring corrections that also count as one rule


class Sides(NamedTuple):
    old: Keys
    new: Keys

    @property
    def core(self) -> "Sides":
        """Without the words at either end that stay as they are."""
        old, new = self
        while old and new and old[0] == new[0]:
            old, new = old[1:], new[1:]
        while old and new and old[-1] == new[-1]:
            old, new = old[:-1], new[:-1]
        return Sides(old, new)

    @property
    def shape(self) -> Shape:
        old, new = map(len, self.core)
        if not old or not new:
            return "deletion" if old else "insertion" if new else "case"
        return ("one-to-one" if new == 1 else "split") if old == 1 else "merge" if new == 1 else "many-to-many"


@dataclass(slots=True)
class Rule:
    """Training corrected the rule's old words this way `count` times, of the `seen` times that it met them.

    `distance` is how unlike the sides sound. On a test set it `fired`, and `helped` or `hurt` by word errors.
    """

    sides: Sides
    count: int = 0
    seen: int | None = None
    status: Status = "kept"
    distance: float | None = None
    form_only: bool = False
    restores: bool = False
    is_run: bool = False  # of smaller corrections, which are rules too
    recased: str = ""  # how a rule that changes no word writes them
    examples: list[Marked] = field(default_factory=list)
    fired: int = 0
    helped: int = 0
    hurt: int = 0


def table_sides(table: PhraseTable) -> list[Sides]:
    texts = zip(table.texts(table.sources), table.texts(table.targets), strict=True)
    return [Sides(tuple(old.split()), tuple(new.split())) for old, new in texts]


def table_rules(table: PhraseTable, distances: Array, threshold: float) -> list[Rule]:
    """Every entry of a phrase table that changes its source."""
    columns = table.counts.tolist(), table.source_counts.tolist(), distances.tolist(), (distances > threshold).tolist()
    rules = [
        Rule(sides, round(count), round(seen) or None, "filtered" if removed else "kept", distance)
        for sides, count, seen, distance, removed in zip(table_sides(table), *columns, strict=True)
        if sides.old != sides.new
    ]
    return sorted(rules, key=lambda rule: -rule.count)


def _runs(corpus: Corpus) -> tuple[Array, Array]:
    """The first and last block of each correction, and of each short run of corrections with nothing between them."""
    blocks = np.arange(len(corpus.start))
    apart = np.append(True, corpus.raw_start[1:] != corpus.raw_end[:-1])[: len(blocks)]
    firsts, lasts = blocks[apart], blocks[np.roll(apart, -1)]
    short = (lasts > firsts) & (lasts - firsts < _LONGEST_RUN)
    return np.append(blocks, firsts[short]), np.append(blocks, lasts[short])


def _written(words: Words, start: int, end: int) -> str:
    return words.text[words.start[start] : words.end[end - 1]] if end > start else ""


def corpus_rules(corpus: Corpus) -> list[Rule]:
    """The distinct corrections in aligned pairs, commonest first, with examples."""
    firsts, lasts = _runs(corpus)
    spans = corpus.raw_start[firsts], corpus.raw_end[lasts], corpus.start[firsts], corpus.end[lasts]
    changes = map(Sides, corpus.raw.phrases(*spans[:2]), corpus.corrected.phrases(*spans[2:]))
    rules: dict[Sides, Rule] = {}
    shown_at: dict[Sides, int] = {}
    raw = corpus.raw
    for index, (sides, span) in enumerate(zip(changes, np.transpose(spans).tolist(), strict=True)):
        raw_start, raw_end, start, end = span
        if (sides := sides.core).old == sides.new:
            continue
        rule = rules.get(sides) or rules.setdefault(sides, Rule(sides, is_run=index >= len(corpus.start)))
        rule.count += 1
        if len(rule.examples) < EXAMPLES and raw_start - shown_at.get(sides, -_APART) >= _APART:
            shown_at[sides] = raw_start
            first, new = int(raw.start[raw_start]), _written(corpus.corrected, start, end)
            if raw_start == raw_end:
                new = new + " " if raw.is_word[raw_start] else " " + new
            last = int(raw.end[raw_end - 1]) if raw_end > raw_start else first
            rule.examples.append(mark_in_context(raw.text, first, last, new, CONTEXT))
    seen = occurrences(raw, (sides.old for sides in rules))
    for rule in rules.values():
        rule.seen = max(seen[rule.sides.old], rule.count) if rule.sides.old else None
    return sorted(rules.values(), key=lambda rule: -rule.count)


def occurrences(words: Words, phrases: Iterable[Keys]) -> Counter[Keys]:
    """How often each phrase occurs within a sentence."""
    wanted = set(phrases)
    prefixes = {phrase[:length] for phrase in wanted for length in range(1, len(phrase) + 1)}
    keys, counts = words.phrase(0, len(words)), Counter[Keys]()
    for start in range(len(keys)):
        end = start + 1
        while end <= len(keys) and (phrase := keys[start:end]) in prefixes:
            counts[phrase] += phrase in wanted
            end += 1
    return counts


def classify(rules: Sequence[Rule], heard: set[str], lang: str) -> None:
    """Say how each rule sounds, and whether it writes a word that is not among those ever `heard`."""
    unmeasured = [rule for rule in rules if rule.distance is None and all(rule.sides) and rule.sides.shape != "case"]
    if unmeasured:
        table = PhraseTable.from_rows((*rule.sides, (0,), 0, 0) for rule in unmeasured)
        for rule, distance in zip(unmeasured, rule_distances(table, lang).tolist(), strict=True):
            rule.distance = distance
    forms: dict[Sides, bool] = {}
    for rule in rules:
        core = rule.sides.core
        if core not in forms:
            old, new = ("".join(side).replace(".", "") for side in core)
            forms[core] = (old == new and old.isalpha()) or core.old == core.new or same_spoken(*core, lang)
        rule.form_only = forms[core]
        rule.restores = not heard.issuperset(core.new)
