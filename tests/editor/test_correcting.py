import pickle
from concurrent.futures import ThreadPoolExecutor

import jiwer
import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from smt_postedit import Editor, Passage, Policy, PosteditError
from smt_postedit.editor import document
from smt_postedit.text.edits import apply_edits


def wer(texts, pairs):
    return jiwer.wer([pair.corrected.lower() for pair in pairs], [text.lower() for text in texts])


@pytest.fixture(scope="module")
def lines(weather):
    return [pair.raw for pair in weather["test"]]


def test_errors_fall_and_correct_text_stays(editor, weather, lines):
    test = weather["test"]
    assert wer(editor.correct("\n".join(lines)).text.split("\n"), test) < 0.7 * wer(lines, test)
    harm = wer(editor.correct("\n".join(pair.corrected for pair in test)).text.split("\n"), test)
    assert harm < {"auto": 0.005, "smt": 0.03}[editor.engine.name]


def test_batches_and_threads_do_not_change_the_result(editor, lines, monkeypatch):
    passages = [Passage(f"{line.capitalize()}." if index % 3 else line) for index, line in enumerate(lines)]
    whole = editor.document().correct(passages)
    stream = editor.document()
    assert [stream.correct([passage])[0] for passage in passages] == whole
    monkeypatch.setitem(document._BATCH_LENGTHS, editor.engine.name, 700)
    assert editor.document(threads=2).correct(passages) == whole


def test_a_very_long_line_is_corrected_in_pieces(editor, lines, monkeypatch):
    text = " ".join(f"{line.capitalize()}." for line in lines)
    whole = editor.correct(text)
    monkeypatch.setitem(document._BATCH_LENGTHS, editor.engine.name, 2000)
    pieces = editor.correct(text)
    assert pieces.edits[-1].start == whole.edits[-1].start
    assert jiwer.wer(whole.text, pieces.text) < 0.005


def test_unrelated_texts_do_not_see_each_other(editor, lines):
    texts = [f"{lines[0]}.\r\n{lines[1]}.", "", *lines[2:40]]
    with ThreadPoolExecutor(4) as pool:
        assert editor.correct_all(texts) == list(pool.map(editor.correct, texts))


def test_a_saved_or_pickled_editor_gives_the_same_edits(editor, lines, tmp_path):
    editor.save(tmp_path / "model")
    loaded = Editor.load(tmp_path / "model")
    text = "\n".join(lines)
    assert loaded.correct(text) == pickle.loads(pickle.dumps(loaded)).correct(text) == editor.correct(text)
    assert loaded.pairs == editor.pairs


@settings(derandomize=True, deadline=None, max_examples=150, suppress_health_check=list(HealthCheck))
@given(
    st.lists(
        st.sampled_from(
            [
                *["the", "harm", "they", "star", "no", "way", "size", "of", "five", "um", "25", "The"],
                *' .,-"(\n',
                "\r\n",
                " ",
                " ",
                " ",
            ]
        )
        | st.text(max_size=3)
    ).map("".join)
)
@example("\ufeff cafe\u0301\t ok \r\n\n")
@example("a " * 3000)
@example("x" * 5000)
def test_any_text_gives_edits_that_explain_the_output(editor, text):
    result = editor.correct(text, Policy(suggest=True))
    assert apply_edits(text, result.edits) == result.text
    assert all(edit.reason and 0 <= edit.confidence <= 1 and edit.old != edit.new for edit in result.edits)
    assert all(text[edit.start : edit.end] == edit.old for edit in result.suggestions)
    assert [bool(line.strip()) for line in result.text.split("\n")] == [bool(line.strip()) for line in text.split("\n")]


def test_a_policy_chooses_kinds_and_confidence(editor, lines):
    text = "\n".join(lines)
    everything = editor.correct(text).edits
    sure = editor.correct(text, Policy(min_confidence=0.7)).edits
    assert 0 < len(sure) < len(everything)
    assert min(edit.confidence for edit in sure) >= 0.7
    assert {edit.kind for edit in editor.correct(text, Policy(only=["name"])).edits} == {"name"}
    assert editor.correct(text, Policy(skip=["name"])).edits == tuple(e for e in everything if e.kind != "name")
    with pytest.raises(PosteditError, match="no kind of edit 'names'"):
        Policy(only=["names"])


def test_a_listed_term_is_never_altered(boat_pairs):
    editor = Editor.train(boat_pairs)
    assert editor.correct("the bill pump broke").text == "the bilge pump broke"
    assert editor.with_terms(["bill pump"]).correct("the bill pump broke").text == "the bill pump broke"
