import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from smt_postedit import Edit, PosteditError
from smt_postedit.text.edits import apply_edits, deletion
from smt_postedit.text.kinds import kind_of, risk_of
from smt_postedit.text.sentences import MAX_SENTENCE_LENGTH, split_sentences
from smt_postedit.text.tokens import join_words, tokenize, words

seeded = settings(derandomize=True, deadline=None)


@pytest.mark.parametrize(
    ("text", "keys"),
    [
        ("Don’t pay $5.20, or 1,000.", ["don't", "pay", "$5.20", "or", "1,000"]),
        ("short-term a,b", ["short", "term", "a", "b"]),
        ("cafe\u0301 मेरा रीमा", ["café", "मेरा", "रीमा"]),
        ("到中关村 ok", ["到", "中", "关", "村", "ok"]),
        ("see https://a.org/b?c=1, <s> ||| &amp;", ["see", "https://a.org/b?c=1", "‹s›", "&amp;"]),
    ],
)
def test_keys(text, keys):
    assert words(text) == keys


@seeded
@given(st.text())
def test_quick_keys_are_those_of_the_tokens(text):
    assert words(text) == [token.key for token in tokenize(text)]


def test_unspaced_scripts_join_without_spaces():
    assert join_words(["中", "关", "ok", "go"]) == "中关 ok go"


@seeded
@given(st.text(), st.data())
def test_splicing_leaves_the_rest_alone(text, data):
    start = data.draw(st.integers(0, len(text)))
    end = data.draw(st.integers(start, len(text)))
    assert apply_edits(text, []) == text
    assert apply_edits(text, [Edit(start, end, text[start:end], "X")]) == f"{text[:start]}X{text[end:]}"


@pytest.mark.parametrize("edits", [[Edit(0, 1, "x", "y")], [Edit(0, 2, "ab", ""), Edit(1, 3, "bc", "")]])
def test_stale_or_overlapping_edits_are_refused(edits):
    with pytest.raises(PosteditError):
        apply_edits("abc", edits)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("So, um, we left.", "So, we left."),
        ("Um, then it rained.", "Then it rained."),
        ("Um, iPhones broke.", "iPhones broke."),
        ("We left um.", "We left."),
        ("We left, um.", "We left."),
        ("we um left", "we left"),
        ("We (um) left.", "We left."),
        ("♪ um, we left", "♪ we left"),
        ("\u202bUm, yes", "\u202bYes"),
        ('He said "um yes".', 'He said "yes".'),
    ],
)
def test_deletion_tidies_up(text, expected):
    start = text.lower().index("um")
    first, last, new = deletion(text, start, start + 2)
    assert text[:first] + new + text[last:] == expected


def test_sentences_end_at_stops_but_not_at_abbreviations():
    text = "Ask Dr. Nagle of the U.S. Navy. Is it 3.5? yes. no\nthen 好。好"
    expected = ["Ask Dr. Nagle of the U.S. Navy. ", "Is it 3.5? ", "yes. no\n", "then 好。", "好"]
    assert [text[start:end] for start, end in split_sentences(text)] == expected


@seeded
@given(st.text())
@example("word " * 2000)
@example("x" * 5000)
def test_sentences_cover_the_text_and_are_bounded(text):
    parts = [text[start:end] for start, end in split_sentences(text)]
    assert "".join(parts) == text
    assert all(len(part) <= MAX_SENTENCE_LENGTH for part in parts)


@pytest.mark.parametrize(
    ("old", "new", "kind", "risk"),
    [
        ("twenty five", "25", "number", None),
        ("five per cent", "5%", "number", None),
        ("fifteen", "fifty", "number", "value"),
        ("1.5", "15", "number", "value"),
        ("to", "two", "word", "number"),
        ("mg", "mcg", "word", "unit"),
        ("milligrams", "mg", "word", None),
        ("10 million", "$10 million", "number", "unit"),
        ("can", "can't", "word", "negation"),
        ("now", "not", "word", "negation"),
        ("not able", "notable", "spelling", "negation"),
        ("able", "unable", "word", "negation"),
        ("hypotension", "hypertension", "word", "negation"),
        ("do not", "don't", "word", None),
        ("", "um", "filler", None),
        ("non stop", "nonstop", "spelling", None),
    ],
)
def test_kinds_and_risks(old, new, kind, risk):
    sides = tuple(old.split()), tuple(new.split())
    assert (kind_of(*sides), risk_of(*sides)) == (kind, risk)
