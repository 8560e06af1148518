import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from num2words import num2words

from smt_postedit.text.spoken import can_continue, can_start, number_values, readings, same_spoken, written_forms
from smt_postedit.text.tokens import words


def said(key, lang="en"):
    return {" ".join(reading.words): reading.style for reading in readings(key, lang)}


def written(text, lang="en"):
    keys = words(text)
    return {form.text: form.style for form in written_forms(keys, 0, lang) if form.end == len(keys)}


@pytest.mark.parametrize(
    ("key", "spoken"),
    [
        ("340", "three forty"),
        ("105", "a hundred and five"),
        ("1905", "nineteen oh five"),
        ("2500", "twenty five hundred"),
        ("007", "double zero seven"),
        ("128.15", "one two eight decimal one five"),
        ("0.5", "point five"),
        ("2.5", "two and a half"),
        ("$1.50", "one dollar and fifty cents"),
        ("£3bn", "three billion pounds"),
        ("5%", "five per cent"),
        ("21st", "twenty first"),
        ("1990s", "nineteen nineties"),
        ("fl330", "flight level three three zero"),
        ("b2b", "b two b"),
        ("r&d", "r and d"),
        ("u.s", "u s"),
        ("5mg", "five milligrams"),
    ],
)
def test_readings(key, spoken):
    assert spoken in said(key)
    assert same_spoken([key], spoken.split()) and same_spoken(spoken.split(), [key])


@pytest.mark.parametrize("key", ["hello", "my", "hmm", "mr", "", "9" * 100, "www.example.com/1"])
def test_ordinary_words_and_oddities_have_no_reading(key):
    assert readings(key) == []


def test_a_style_does_not_depend_on_the_value():
    assert said("340")["three four zero"] == said("270")["two seven zero"] == "digits"
    assert written("three forty")["340"] == written("two seventy")["270"] == "pairs"
    assert next(iter(said("2019"))) == "twenty nineteen"


@pytest.mark.parametrize(
    ("spoken", "text"),
    [
        ("twenty twenty one", "2021"),
        ("2000 and 19", "2019"),
        ("five per cent", "5%"),
        ("5 percent", "5%"),
        ("one point five million dollars", "$1.5 million"),
        ("two million five hundred thousand", "2.5 million"),
        ("a dollar fifty", "$1.50"),
        ("thirty eight cents", "$0.38"),
        ("$5 billion", "five billion dollars"),
        ("q three", "q3"),
        ("g a a p", "gaap"),
        ("m and a", "m&a"),
        ("a hundred and twelfth", "112th"),
        ("1000", "1,000"),
        ("1,000", "1000"),
        ("2 9 0", "290"),
        ("ten oh five", "10:05"),
    ],
)
def test_written_forms(spoken, text):
    assert text in written(spoken)


def test_a_range_shares_its_unit():
    assert "15%" in {form.text for form in written_forms(words("15 to 16%"), 0)}
    assert "$5 million" in {form.text for form in written_forms(words("five to six million dollars"), 0)}


@pytest.mark.parametrize(
    ("one", "other"),
    [("fifteen", "50"), ("10 million", "$10 million"), ("5%", "5"), ("a part", "apart"), ("", "a"), ("oh", "zero")],
)
def test_differences_that_are_more_than_form(one, other):
    assert not same_spoken(words(one), words(other))


@pytest.mark.parametrize(
    ("values", "texts"),
    [
        (("290",), ["290", "two nine zero", "two ninety", "two hundred and ninety"]),
        (("1500000",), ["$1.5 million", "1,500,000", "one and a half million", "1.50 million"]),
        (("3", "2020"), ["Q3 of 2020", "third quarter of twenty twenty"]),
        ((), ["a point of order", "oh well", "double room"]),
    ],
)
def test_values(values, texts):
    assert {number_values(words(text)) for text in texts} == {values}


@pytest.mark.parametrize("lang", ["en", "no", "ro", "de", "fr", "es"])
def test_cardinals_agree_with_num2words(lang):
    generator = random.Random(0)
    for value in [*range(0, 130, 7), *(generator.randrange(10**digits) for digits in (3, 4, 6, 7) for _ in range(15))]:
        text = num2words(value, lang=lang)
        assert str(value) in written(text, lang), text
        assert " ".join(words(text)) in said(str(value), lang)


def test_other_languages():
    assert "2,5%" in written("to komma fem prosent", "no")
    assert "e18" in written("e atten", "nb")
    assert written("2 9", "sw") == {"29": "digits-joined"}


VOCABULARY = words(
    "a and to oh o one two nine ten twenty hundred thousand million point decimal double half per cent percent dollars "
    "cents first sixties o'clock pm q s's u.s 0 00 05 7 15 2000 1,000 1.5 $3 $0.25 4% 3rd 5x % & cat ² ٣"
)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from(VOCABULARY), min_size=1, max_size=7), st.sampled_from(["en", "ro"]))
def test_the_gates_let_every_form_through(keys, lang):
    assert same_spoken(keys, keys, lang)
    assert all(isinstance(value, str) for value in number_values(keys, lang))
    for form in written_forms(keys, 0, lang):
        assert can_start(keys[0], lang) and all(can_continue(key, lang) for key in keys[: form.end])
        assert tuple(words(form.text)) == form.words != tuple(keys[: form.end])


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.text("0123456789.,$%&'abkst²", max_size=25), st.sampled_from(["en", "no", "sw"]))
def test_any_token_reads_as_words_without_digits(text, lang):
    for key in words(text):
        number_values([key, "million"], lang), written_forms([key, "million", "dollars"], 0, lang)
        for reading in readings(key, lang):
            assert reading.words and not set("".join(reading.words)) & set("0123456789")
