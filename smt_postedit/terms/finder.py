"""Finds the terms of a list in running text."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from smt_postedit.phonetics.languages import language_code
from smt_postedit.terms.lists import TermList
from smt_postedit.terms.placing import tidied
from smt_postedit.terms.replacements import Replacer
from smt_postedit.terms.scan import scan
from smt_postedit.text.edits import Edit
from smt_postedit.text.passages import Pair, Passage

_LIST_FILE = "terms.json"


class Found(NamedTuple):
    """For one passage: edits that do not overlap, near misses, and the spans that read as a listed term."""

    edits: Sequence[Edit] = ()
    suggestions: Sequence[Edit] = ()
    protected: Sequence[tuple[int, int]] = ()


class TermFinder:
    def __init__(self, term_list: TermList, lang: str = "en") -> None:
        self.term_list = term_list
        self.lang = language_code(lang)
        self._replacer = Replacer(term_list.replacements, self.lang)

    def with_terms(self, more: TermList) -> "TermFinder":
        return TermFinder(self.term_list + more, self.lang)

    def adapted(self, pairs: Sequence[Pair], dev: Sequence[Pair] = (), seed: int = 0) -> "TermFinder":
        return self

    def save(self, folder: Path) -> None:
        (folder / _LIST_FILE).write_text(self.term_list.to_json(), "utf-8")

    @classmethod
    def load(cls, folder: Path, lang: str = "en") -> "TermFinder":
        return cls(TermList.from_json((folder / _LIST_FILE).read_text("utf-8")), lang)

    def document(self) -> "TermFinder":
        return self

    def find(self, passages: Sequence[Passage]) -> list[Found]:
        words = scan([passage.text for passage in passages])
        edits: list[list[Edit]] = [[] for _ in passages]
        for (first, _), edit in self._replacer.find(words, ())[0].items():
            edits[words.text_of[first]].append(edit)
        return [Found(tidied(p.text, found)) for p, found in zip(passages, edits, strict=True)]
