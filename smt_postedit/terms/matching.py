"""Edits for the terms that a document's words sound like."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from smt_postedit.terms.chooser import ALL_FEATURES, TermChooser
from smt_postedit.terms.company import RIVAL_FEATURES, Mentions, outdone, rivals
from smt_postedit.terms.doubts import REAL_WORD, Proposal
from smt_postedit.terms.heard import Heard
from smt_postedit.terms.scan import Words
from smt_postedit.terms.targets import HINT, NAME, PART, Targets
from smt_postedit.terms.weighing import Occurrence, Weighed, weigh
from smt_postedit.terms.writing import restyled, written
from smt_postedit.text.edits import Edit, Kind

LEAST_TO_APPLY = 0.35  # below a half, since the words of many a wrong edit were misheard anyway
LEAST_TO_SUGGEST = 0.08
_SURE = 0.95  # what the list itself says: a term's capitals, or words that its hint spells out
_RARE_ENOUGH = -6.0  # log10 probability of words that a hint may replace unasked


class Match(NamedTuple):
    """An edit of heard words [first, end), to apply or only to suggest."""

    first: int
    end: int
    edit: Edit
    applies: bool


class Matcher:
    """Reads one document, batch after batch."""

    def __init__(self, targets: Targets, chooser: TermChooser, threads: int) -> None:
        self._targets, self._chooser, self._threads, self._mentions = targets, chooser, threads, Mentions()

    def occurrences(self, words: Words) -> list[Occurrence]:
        """Where the words already are those of a term, or one rare word of a term."""
        return list(self._targets.phrases.find(words))

    def spelt_out(self, exact: Sequence[Occurrence]) -> list[tuple[int, int, list[str]]]:
        """The occurrences of whole terms, each with the ways in which the list spells it."""
        listed = self._targets.listed
        return [(a, b, [listed[row].text for row in rows]) for a, b, rows in exact if listed[rows[0]].kind == NAME]

    def matches(self, words: Words, exact: Sequence[Occurrence], openings: Sequence[bool]) -> Iterator[Match]:
        """The best first. They may overlap."""
        positions = self._mentions.advance(words, openings)
        if len(words):
            heard = Heard(words, self._targets.lang)
            weighed = weigh(heard, self._targets, exact, self._chooser, self._mentions, positions, self._threads)
            yield from self._misheard(heard, weighed)
            yield from self._restyled(heard, exact)

    def _misheard(self, heard: Heard, weighed: Weighed) -> list[Match]:
        targets, found = self._targets, weighed.candidates
        column = dict(zip(ALL_FEATURES, weighed.features.T, strict=True))
        odds = self._chooser.judge.log_odds(weighed.features)
        hinted = (column["target_kind"] == HINT) & (column["letter_cost"] == 0) & (column["score"] < _RARE_ENOUGH)
        odds[hinted] = np.maximum(odds[hinted], np.log(_SURE / (1 - _SURE)))
        chances = 1 / (1 + np.exp(-odds))
        spellings, letter_costs = targets.spellings[found.targets], column["letter_cost"]
        chances[outdone(found, spellings, column["sound_cost"] + letter_costs, letter_costs)] = 0
        leads = rivals(found, spellings, odds)[:, RIVAL_FEATURES.index("lead_over_other_term")]
        rows = np.flatnonzero((chances >= LEAST_TO_SUGGEST) & ~np.isin(weighed.keys, self._chooser.refuted))
        # A whole term goes before one word of it.
        ranks = chances[rows] + ((chances[rows] >= LEAST_TO_APPLY) & (column["target_kind"][rows] != PART))
        rows = rows[np.argsort(-ranks, kind="stable")]
        places = np.column_stack([found.firsts, found.ends, found.targets, *weighed.change])[rows].tolist()
        judged = np.column_stack([chances[rows], leads[rows], weighed.features[rows]]).tolist()
        matches, in_doubt = [], set[int]()
        for (first, end, row, *change), (chance, lead, *values) in zip(places, judged, strict=True):
            proposal = Proposal(heard, targets, row, lead, dict(zip(ALL_FEATURES, values, strict=True)), *change)
            against = proposal.doubt()
            if against == REAL_WORD and chance >= self._chooser.real_word_chance:
                against = ""
            reason = f"sounds like {'a word of ' if targets.kinds[row] == PART else ''}the listed term"
            remarks = ", which came up earlier" * (proposal.mentions > 0.5) + (against and f", but {against}")
            edit = self._edit(heard, first, row, written(heard, targets, first, end, row), reason, remarks, chance)
            # Words that are spared one edit are spared the less likely ones too.
            in_doubt.update(range(proposal.first, proposal.end) if against else ())
            if edit.new.lower() != edit.old.lower():
                matches.append(
                    Match(first, end, edit, chance >= LEAST_TO_APPLY and in_doubt.isdisjoint(range(first, end)))
                )
        return matches

    def _restyled(self, heard: Heard, exact: Sequence[Occurrence]) -> Iterator[Match]:
        reach = 0
        for first, end, rows in sorted(exact, key=lambda occurrence: (occurrence[0], -occurrence[1])):
            if first >= reach and self._targets.kinds[rows[0]] == NAME:
                reach = end
                if span := restyled(heard, self._targets, first, end, rows):
                    edit = self._edit(heard, first, rows[-1], span, "written as the listed term", "", _SURE)
                    kind: Kind = "case" if edit.old.lower() == edit.new.lower() else "punctuation"
                    yield Match(first, end, replace(edit, kind=kind), True)

    def _edit(
        self, heard: Heard, first: int, row: int, span: tuple[int, int, str], reason: str, remarks: str, chance: float
    ) -> Edit:
        term, (start, end, new) = self._targets.listed[row].term, span
        old = heard.words.texts[heard.words.text_of[first]][start:end]
        return Edit(start, end, old, new, "term", round(chance, 3), "name", f"{reason} {term.text}{remarks}", term.id)
