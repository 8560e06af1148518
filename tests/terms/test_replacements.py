import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from smt_postedit.terms.scan import scan
from smt_postedit.text.tokens import tokenize


@pytest.mark.parametrize(
    ("rules", "text", "expected"),
    [
        (["pier => peer", "peer => pear"], "the pier and the peer", "the peer and the pear"),
        (["ve => VE"], "I've been naïve about Ve and ve.", "I've been naïve about VE and VE."),
        (["a b => X", "b c d => Y"], "a b c d, a b", "a Y, X"),
        (["brindle wick => Brindlewick"], "Brindle-wick; brindle. Wick", "Brindlewick; brindle. Wick"),
        (["brindle wick => Brindlewick"], "brindle\nwick", "brindle\nwick"),
        (["york => New York"], "new york and york's port", "new york and New York's port"),
        (["york => New York"], "What is new? York is.", "What is new? New York is."),
        (["hale => hail", "Hale Brandt"], "hale fell on Hale Brandt", "hail fell on Hale Brandt"),
        (["it => IT"], "it's the it desk", "it's the IT desk"),
        (["inc => Inc."], "Acme inc. and Apex inc today", "Acme Inc. and Apex Inc. today"),
        (["c++ => C++", "dot net => .NET"], "c, c++ and dot net", "c, C++ and .NET"),
        (["gonna => going to", "e ledger => eLedger"], "Gonna go. E ledger too.", "Going to go. eLedger too."),
        (["um =>"], "So, um, we left.\nUm, then it rained.\num", "So, we left.\nThen it rained.\n"),
        (["um =>", "uh =>", "gonna => going to"], "Um, uh, gonna go, um, uh.", "Going to go."),
        (["uh =>", "er =>", "mm hmm =>"], "Uh-uh, er, ER-positive, mm-hmm.", "Uh-uh, ER-positive."),
        (["[music] =>"], "music [Music] plays", "music plays"),
        (["org => Org"], "https://example.org/org <org> org", "https://example.org/org <org> Org"),
        (["中关春 => 中关村"], "请导航到中关春地铁站。", "请导航到中关村地铁站。"),
        (["café => Cafe"], "cafe\u0301 au lait", "Cafe au lait"),
    ],
)
def test_replacements(correct, rules, text, expected):
    assert correct(rules, text) == expected


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    st.lists(st.sampled_from(["um", "Um", "a", "b", "c's", " ", " ", ", ", ". ", " - ", '"']), max_size=14).map("".join)
)
def test_edits_never_overlap_and_lose_no_other_word(correct, text):
    expected = [{"a": "x", "c's": "y's"}.get(key, key) for key, _, _ in tokenize(text) if key != "um"]
    assert [token.key for token in tokenize(correct(["um =>", "a => x", "c => y"], text))] == expected


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.text(st.sampled_from("aB 1.,'’\t\n-<>/é\u0301中") | st.characters(), max_size=20), max_size=4))
def test_scanning_finds_the_words_of_tokenize(texts):
    words = scan(texts)
    found = [(*words.place(at, at + 1), *words.keys(at, at + 1)) for at in range(len(words))]
    assert found == [(index, start, end, key) for index, text in enumerate(texts) for key, start, end in tokenize(text)]


def test_replacements_alone_start_without_the_compiler():
    program = (
        "import sys; from smt_postedit import Editor; "
        "print(Editor(['pier => peer']).correct('the pier').text, 'numba' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout == "the peer False\n"
