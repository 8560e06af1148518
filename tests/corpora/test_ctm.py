import pytest

from smt_postedit.corpora.formats.detection import parse_text
from smt_postedit.text.errors import InputError


def test_merged_words_cover_both_times_and_keep_the_lowest_confidence(fix):
    text = "r A 0.70 0.40 brindle 0.90\nr B 0.80 0.10 yes 1.0\nr A 1.10 0.30 wick 0.25\n"
    assert fix(text, "a.ctm", "brindle wick => Bw") == "r A 0.70 0.70 Bw 0.25\nr B 0.80 0.10 yes 1.0\n"


def test_split_words_share_their_time(fix):
    expected = "r 1  1.00  0.10 a 0.5 lex s1\r\nr 1  1.10  0.30 lot 0.5 lex s1\r\n"
    assert fix("r 1  1.00  0.40 alot 0.5 lex s1\r\n", "a.ctm", "alot => a lot") == expected


def test_a_deleted_word_leaves_its_neighbours_times(fix):
    assert fix(";; um\nr 1 1 1 so\nr 1 2 1 um\nr 1 3 1 yes\n", "a.ctm", "um =>") == ";; um\nr 1 1 1 so\nr 1 3 1 yes\n"


def test_alternatives_are_not_read_as_running_speech():
    words = ["do", "<ALT_BEGIN>", "it", "<ALT>", "at", "<ALT_END>", "(uh)", "home"]
    text = "".join(f"r 1 {'* *' if '<' in word else f'{n} 1'} {word}\n" for n, word in enumerate(words))
    assert [passage.text for passage in parse_text(text, "a", "ctm").passages] == ["do", "it", "at", "uh", "home"]


def test_confidences_reach_the_passage():
    (passage,) = parse_text("r 1 0 1 to 0.9\nr 1 1 1 be 0.4\nr 1 1 1 . 0\n", "a", "ctm").passages
    assert (passage.text, passage.confidences) == ("to be.", ((0, 2, 0.9), (3, 5, 0.4)))


def test_a_bad_line_is_named():
    with pytest.raises(InputError, match="a:2: expected a recording"):
        parse_text("r 1 0 1 to\nr 1 soon 1 be\n", "a", "ctm")
