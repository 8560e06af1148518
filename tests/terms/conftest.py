import pytest

from smt_postedit.terms.finder import TermFinder
from smt_postedit.terms.lists import parse_terms
from smt_postedit.text.edits import apply_edits
from smt_postedit.text.passages import Passage


@pytest.fixture(scope="session")
def find():
    def found(terms, text, lang="en"):
        finder = terms if isinstance(terms, TermFinder) else TermFinder(parse_terms(terms), lang)
        return finder.document().find([Passage(line) for line in text.split("\n")])

    return found


@pytest.fixture(scope="session")
def correct(find):
    def corrected(terms, text, lang="en"):
        lines = zip(text.split("\n"), find(terms, text, lang), strict=True)
        return "\n".join(apply_edits(line, found.edits) for line, found in lines)

    return corrected
