from hypothesis import given, settings
from hypothesis import strategies as st

from smt_postedit.scoring.cutting import cut_like
from smt_postedit.scoring.error_rates import line_errors

lines = st.lists(st.sampled_from(["a", "B,", "cat.", "(z)"]), max_size=5).map(" ".join)


@settings(derandomize=True, deadline=None)
@given(lines, st.lists(st.tuples(lines, lines), min_size=1, max_size=4))
def test_cutting_keeps_the_text_and_its_errors(text, pairs):
    others, references = zip(*pairs, strict=True)
    cut = cut_like(text, others, references)
    assert " ".join(cut).split() == text.split()
    assert sum(line_errors(cut, references).errors) == line_errors([text], [" ".join(references)]).errors[0]


def test_an_extra_word_between_lines_goes_where_the_other_system_has_it():
    references = ["one two", "three four"]
    for others in (["One two, um.", '"Three four"'], ["One two.", "(Um) three four"]):
        assert cut_like(" ".join(others), others, references) == others
