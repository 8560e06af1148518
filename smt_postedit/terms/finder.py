"""Finds the terms of a list in running text."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from smt_postedit.phonetics.languages import language_code
from smt_postedit.terms.lists import TermList
from smt_postedit.terms.placing import tidied
from smt_postedit.terms.replacements import Replacer
from smt_postedit.terms.scan import Words, scan
from smt_postedit.text.edits import Edit, in_order
from smt_postedit.text.passages import Pair, Passage

# These load numba, which a list of replacements alone does without.
if TYPE_CHECKING:
    from smt_postedit.terms.chooser import TermChooser
    from smt_postedit.terms.matching import Matcher
    from smt_postedit.terms.targets import Targets

_LIST_FILE, _CHOOSER_FILE = "terms.json", "term_chooser.npz"


class Found(NamedTuple):
    """For one passage: edits that do not overlap, near misses, and the spans that read as a listed term."""

    edits: Sequence[Edit] = ()
    suggestions: Sequence[Edit] = ()
    protected: Sequence[tuple[int, int]] = ()


class TermFinder:
    """A term list, ready to be applied. It does not change, so threads may share it."""

    def __init__(self, term_list: TermList, lang: str = "en", chooser: "TermChooser | None" = None) -> None:
        self.term_list, self.lang, self._chooser = term_list, language_code(lang), chooser
        self._replacer = Replacer(term_list.replacements, self.lang) if term_list.replacements else None

    @cached_property
    def _targets(self) -> "Targets":
        from smt_postedit.terms.targets import Targets

        return Targets(self.term_list.terms, self.lang)

    def with_terms(self, more: TermList) -> "TermFinder":
        return TermFinder(self.term_list + more, self.lang, self._chooser) if more else self

    def adapted(self, pairs: Sequence[Pair], dev: Sequence[Pair] = (), seed: int = 0) -> "TermFinder":
        """A finder whose chooser has also learnt from these pairs. It serves terms that are added later too."""
        if not self.term_list.terms:
            return self
        from smt_postedit.terms.chooser import default_chooser
        from smt_postedit.terms.learning import adapt

        finder = TermFinder(self.term_list, self.lang, adapt(default_chooser(), self._targets, pairs, dev, seed))
        finder._targets = self._targets
        return finder

    def save(self, folder: Path) -> None:
        (folder / _LIST_FILE).write_text(self.term_list.to_json(), "utf-8")
        if self._chooser is not None:
            self._chooser.save(folder / _CHOOSER_FILE)

    @classmethod
    def load(cls, folder: Path, lang: str = "en") -> "TermFinder":
        term_list = TermList.from_json((folder / _LIST_FILE).read_text("utf-8"))
        if not (folder / _CHOOSER_FILE).exists():
            return cls(term_list, lang)
        from smt_postedit.terms.chooser import TermChooser

        return cls(term_list, lang, TermChooser.load(folder / _CHOOSER_FILE))

    def document(self, threads: int = 1) -> "TermDocument":
        if not self.term_list.terms:
            return TermDocument(self._replacer, None)
        from smt_postedit.terms.chooser import default_chooser
        from smt_postedit.terms.matching import Matcher

        return TermDocument(self._replacer, Matcher(self._targets, self._chooser or default_chooser(), threads))


class TermDocument:
    """Reads one document in order. Earlier mentions of a term count, however the passages are batched."""

    def __init__(self, replacer: Replacer | None, matcher: "Matcher | None") -> None:
        self._replacer, self._matcher = replacer, matcher

    def find(self, passages: Sequence[Passage], openings: Sequence[bool] = ()) -> list[Found]:
        """`openings` may tell for each passage whether it starts a new document, in which nothing earlier counts."""
        found, nothing = self._find(scan([passage.text for passage in passages]), list(openings)), Found()
        return [found.get(index, nothing) for index in range(len(passages))]

    def _find(self, words: Words, openings: list[bool]) -> dict[int, Found]:
        exact = self._matcher.occurrences(words) if self._matcher else []
        listed = self._matcher.spelt_out(exact) if self._matcher else []
        edits, results = self._replacer.find(words, listed) if self._replacer else ({}, [])
        taken = {word for first, end in (*edits, *results) for word in range(first, end)}
        doubted = []
        for first, end, edit, applies in self._matcher.matches(words, exact, openings) if self._matcher else ():
            if not applies:
                doubted.append((first, end, edit))
            elif taken.isdisjoint(range(first, end)):
                taken.update(range(first, end))
                edits[first, end] = edit

        parts: dict[int, tuple[list[Edit], list[Edit], list[tuple[int, int]]]] = defaultdict(lambda: ([], [], []))
        for (first, _), edit in edits.items():
            parts[int(words.text_of[first])][0].append(edit)
        suggested: set[tuple[int, str]] = set()  # a tie shows each of its terms, but each of them once
        for first, end, edit in doubted:
            claims = {(word, edit.new.lower()) for word in range(first, end)}
            if taken.isdisjoint(range(first, end)) and suggested.isdisjoint(claims):
                suggested |= claims
                parts[int(words.text_of[first])][1].append(edit)
        edited = {word for first, end in edits for word in range(first, end)}
        for first, end in sorted({*results, *(occurrence[:2] for occurrence in listed)}):
            if edited.isdisjoint(range(first, end)):
                index, start, stop = words.place(first, end)
                parts[index][2].append((start, stop))
        return {
            index: Found(tidied(words.texts[index], applied) if applied else (), in_order(near), spans)
            for index, (applied, near, spans) in parts.items()
        }
