"""How the user writes words: their capitals, and the hyphens between them."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

import numpy as np

from smt_postedit.compiled.jit import Array
from smt_postedit.compiled.words import Words
from smt_postedit.text.tokens import separator

_TIME = re.compile(r"\b[012]?\d:[0-5]\d\b")


@dataclass(frozen=True)
class Spellings:
    """`forms` maps a key to its usual form, where they differ. `pairs` does so for two keys with a space between.

    `ordinary` holds the keys that are written in lower case. `capitalises` tells whether sentences start with a
    capital, and `keeps_capitals` whether a sentence all in capitals stays so.
    """

    forms: dict[str, str] = field(default_factory=dict)
    pairs: dict[str, list[str]] = field(default_factory=dict)  # [first form, joiner, second form]
    ordinary: frozenset[str] = frozenset()
    capitalises: bool = True
    keeps_capitals: bool = True
    writes_times: bool = False  # as 10:30

    def save(self, path: Path) -> None:
        path.write_text(json.dumps(vars(self), ensure_ascii=False, default=sorted), "utf-8")

    @classmethod
    def load(cls, path: Path) -> "Spellings":
        fields = json.loads(path.read_text("utf-8"))
        return cls(**fields | {"ordinary": frozenset(fields["ordinary"])})

    def write(self, keys: Sequence[str]) -> tuple[list[str], list[str]]:
        """The form of each key, and what joins each to the next."""
        forms = [self.forms.get(key, key) for key in keys]
        joiners = [separator(*pair) for pair in pairwise(keys)]
        for index, pair in enumerate(pairwise(keys)):
            if self.writes_times and _TIME.fullmatch(":".join(pair)):
                joiners[index] = ":"
            if usual := self.pairs.get(" ".join(pair)):
                forms[index], joiners[index], forms[index + 1] = usual
        return forms, joiners


def hyphenated(words: Words) -> Array:
    """At each position, whether a hyphen alone joins it to the next word."""
    joined = np.zeros(len(words), bool)
    joined[:-1] = (words.start[1:] - words.end[:-1] == 1) & (words.characters[words.end[:-1]] == ord("-"))
    return joined


def learn_spellings(words: Words) -> Spellings:
    """From corrected text. A capital that starts a sentence is no evidence of how a word is written."""
    opening = np.zeros(len(words), bool)
    opening[words.bounds[:-1] + 1] = True
    titled = np.array([form[0].isupper() and form[1:] == form[1:].lower() and len(form) > 1 for form in words.forms])
    telling = words.is_word & ~(opening & titled[words.form])
    counts = np.bincount(words.form[telling], minlength=len(words.forms))
    usual = {words.form_keys[form]: form for form in np.argsort(counts, kind="stable").tolist() if counts[form]}
    forms = {words.keys[key]: words.forms[form] for key, form in usual.items() if words.forms[form] != words.keys[key]}

    usual_form = np.full(len(words.keys), -1)
    usual_form[list(usual)] = list(usual.values())
    unusual, hyphen = words.form != usual_form[words.key], hyphenated(words)
    firsts = np.flatnonzero(telling[:-1] & telling[1:])
    pair_keys = words.key[firsts] * len(words.keys) + words.key[firsts + 1]
    odd = unusual[firsts] | unusual[firsts + 1] | hyphen[firsts]
    _, pair, totals = np.unique(pair_keys, return_inverse=True, return_counts=True)
    variants = Counter(
        zip(
            *(column[odd].tolist() for column in (pair, words.form[firsts], hyphen[firsts], words.form[firsts + 1])),
            strict=True,
        )
    )
    pairs = {}
    for (index, first, joined, second), seen in variants.items():
        if 2 * seen > totals[index]:
            left, right = words.forms[first], words.forms[second]
            name = f"{words.keys[words.form_keys[first]]} {words.keys[words.form_keys[second]]}"
            pairs[name] = [left, "-" if joined else separator(left, right), right]

    initials = [words.forms[form][0] for form in words.form[opening & words.is_word].tolist()]
    ordinary = frozenset(words.keys[key] for key in usual).difference(forms)
    capitalises = sum(map(str.isupper, initials)) > sum(map(str.islower, initials))
    return Spellings(forms, pairs, ordinary, capitalises, writes_times=bool(_TIME.search(words.text)))
