"""A model of a narrow domain, whose recogniser adds stray words, given text about something else."""

from dataclasses import replace
from random import Random

import pytest

from smt_postedit import Editor, Policy

ORDERS = ["{} coffee please", "make it {} teas", "{} flat whites to go", "table {} wants cake", "cancel order {}"]
REPORT = (
    "The committee met on Tuesday and agreed that the harbour needs a new wall. "
    "Engineers from the council said that the work and the inspections would take a year."
)


@pytest.fixture(scope="module")
def cafe():
    random, pairs = Random(0), []
    for _ in range(600):
        meant = random.choice(ORDERS).format(random.choice(["two", "three", "four", "five", "six"]))
        heard = meant.replace("flat whites", "flat wides").split()
        if random.random() < 0.6:
            heard.insert(random.randint(0, len(heard)), random.choice(["the", "and", "a", "that"]))
        pairs.append((" ".join(heard), meant))
    return Editor.train(pairs)


def test_its_own_domain_is_corrected(cafe):
    assert cafe.correct("the table two wants and cake").text == "table two wants cake"


def test_another_domain_is_left_alone(cafe):
    unguarded = cafe.with_engine(replace(cafe.engine, bars=replace(cafe.engine.bars, unknown_rate=1)))
    assert unguarded.correct(REPORT).text != REPORT
    result = cafe.correct(REPORT, Policy(suggest=True))
    assert result.text == REPORT
    assert "the" in {edit.old.strip() for edit in result.suggestions}


def test_a_rule_for_a_rare_word_holds_anywhere(cafe):
    assert cafe.correct(f"{REPORT} They drank flat wides.").text == f"{REPORT} They drank flat whites."


def test_a_number_is_not_written_in_a_style_that_no_correction_shows():
    numbers = {"2": "two", "3": "three", "12": "twelve", "40": "forty", "17": "seventeen", "65": "sixty five"}
    frames = ["give {} units", "it took {} hours", "we saw {} people", "about {} more"]
    editor = Editor.train([(f.format(digits), f.format(said)) for f in frames for digits, said in numbers.items()])
    assert editor.correct("give 47 units").text == "give forty seven units"
    assert editor.correct("give 4.7 units").text in ("give 4.7 units", "give four point seven units")
