import random
from dataclasses import replace

import pytest

from smt_postedit import Editor, Pair, Passage, Policy, PosteditError
from smt_postedit.editor.selection import rank_texts
from smt_postedit.editor.summary import summary
from smt_postedit.text.spoken import readings

FRAMES = ["we saw {} on the way", "{} was late again", "ask about {} tomorrow", "they like {} a lot", "is {} here yet"]


def framed(raw, corrected, frames=FRAMES):
    return [(frame.format(raw), frame.format(corrected)) for frame in frames]


def test_a_reason_gives_the_counts(boat_pairs):
    (edit,) = Editor.train(boat_pairs).correct("my bill pump is noisy").edits
    assert (edit.old, edit.new, edit.reason) == ("bill", "bilge", "corrected this way 5 of 5 times before 'pump'")


@pytest.mark.parametrize(
    ("old", "new"), [("gonna", "going to"), ("patient", "client"), ("um it", "it"), ("okay", "OK")]
)
def test_three_like_corrections_make_a_rule_and_one_does_not(old, new):
    assert Editor.train(framed(old, new, FRAMES[:3])).correct(f"so {old} then").text == f"so {new} then"
    assert not Editor.train(framed(old, new, FRAMES[:1])).correct(f"so {old} then").edits


def test_a_rule_holds_in_each_context_that_it_was_seen_in(boat_pairs):
    editor = Editor.train(boat_pairs)
    assert [editor.correct(raw).text for raw, _ in boat_pairs] == [corrected for _, corrected in boat_pairs]


def test_a_way_of_writing_numbers_carries_over_to_other_values():
    def spoken(number):
        return " ".join(next(way.words for way in readings(number) if way.style == "digits"))

    pairs = [(f"climb to level {n} now", f"climb to level {spoken(str(n))} now") for n in range(300, 400, 3)]
    assert Editor.train(pairs).correct("climb to level 270 now").text == "climb to level two seven zero now"


def test_a_mishearing_that_no_pair_holds_is_found_by_sound(weather):
    assert not any("cairn gorms" in pair.raw for pair in weather["train"])
    editor = Editor.train(weather["train"])
    assert editor.correct("snow showers over the cairn gorms").text == "snow showers over the Cairngorms"


@pytest.mark.parametrize(("old", "new"), [("fifteen", "fifty"), ("mg", "mcg"), ("can", "can't")])
def test_one_correction_never_changes_a_value_a_unit_or_a_negation(weather, old, new):
    raw = f"the gauge at the pier shows {old} this morning"
    editor = Editor.train([*weather["train"][:300], (raw, raw.replace(old, new))])
    assert old in editor.correct(raw, Policy(min_confidence=0)).text.split()


def test_a_model_of_capitals_leaves_the_acronyms_of_ordinary_text(weather):
    editor = Editor.train([(pair.corrected.upper(), pair.corrected) for pair in weather["train"][:300]])
    assert editor.correct("FOG WILL LINGER NEAR THE QUAYSIDE").text == "fog will linger near the quayside"
    assert editor.correct("fog will linger near the RNLI station").text == "fog will linger near the RNLI station"


def test_case_and_hyphens_are_learnt():
    editor = Editor.train(framed("eversource", "Eversource") * 2 + framed("the long term plan", "the long-term plan"))
    result = editor.correct("call eversource about long term debt")
    assert result.text == "call Eversource about long-term debt"
    assert [edit.kind for edit in result.edits] == ["case", "punctuation"]


def test_noise_teaches_nothing_and_the_summary_says_so(weather):
    texts = [pair.corrected.lower().split() for pair in weather["train"][:400]]
    draw, vocabulary = random.Random(0), sorted({word for text in texts for word in text})
    pairs = [(" ".join(text), " ".join([*text[:2], draw.choice(vocabulary), *text[3:]])) for text in texts]
    editor = Editor.train(pairs)
    assert not editor.correct("\n".join(pair.raw for pair in weather["test"])).edits
    assert "Nothing reliable" in summary(editor)[0]


def test_alternatives_reach_errors_that_nothing_else_does(weather):
    def listed(pair):
        return replace(pair, alternatives=(pair.raw, pair.corrected), scores=(0, -1))

    train, test = weather["train"][:300], [listed(pair) for pair in weather["test"]]

    def exact(editor):
        results = editor.document().correct([pair.passage for pair in test])
        return sum(result.text.lower() == pair.corrected.lower() for result, pair in zip(results, test, strict=True))

    plain = Editor.train([replace(pair, confidences=()) for pair in train])
    assert exact(Editor.train(map(listed, train))) > exact(plain) + 30
    bare = plain.document().correct([Passage(pair.raw) for pair in test])
    assert plain.document().correct([pair.passage for pair in test]) == bare


@pytest.mark.parametrize("engine", ["auto", "smt"])
def test_one_seed_gives_one_model_and_dev_adds_no_rule(weather, engine, tmp_path):
    dev = [*weather["dev"], *framed("zorble", "Zorbel")]
    for name in "ab":
        Editor.train(weather["train"][:200], dev=dev, engine=engine, seed=3).save(tmp_path / name)
    assert (tmp_path / "a/manifest.json").read_bytes() == (tmp_path / "b/manifest.json").read_bytes()
    assert not any(b"zorb" in path.read_bytes().lower() for path in (tmp_path / "a").rglob("*") if path.is_file())


@pytest.mark.parametrize("engine", ["auto", "smt"])
@pytest.mark.parametrize(
    "pairs",
    [
        [("a", "a")],
        [("a", "b")],
        [("", ""), ("", "gone"), ("extra", ""), ("x ||| <s>", "y ||| <unk> </s>")],
        [("到中关春", "到中关村")] * 3,
    ],
)
def test_odd_pairs_are_ordinary_input(engine, pairs, tmp_path):
    Editor.train(pairs, engine=engine).save(tmp_path / "model")
    assert Editor.load(tmp_path / "model").correct("good <s> ||| morning\n\n").text == "good <s> ||| morning\n\n"


@pytest.mark.parametrize("pairs", [[], [("", "a")], [("a",)], ["ab"]])
def test_nothing_to_learn_is_one_clear_error(pairs):
    with pytest.raises(PosteditError, match="Give"):
        Editor.train(pairs)


def test_more_domain_text_guides_the_model(boat_pairs, tmp_path):
    (tmp_path / "text.txt").write_text("drain the bilge tonight\n" * 30 + "the deck is wet\n", "utf-8")
    Editor.train(boat_pairs, engine="smt", text=tmp_path / "text.txt").save(tmp_path / "model")
    editor = Editor.load(tmp_path / "model").learn([("the mast", "the mast")])
    assert editor.correct("drain the bill tonight").text == "drain the bilge tonight"


def test_select_prefers_recurring_trouble_and_then_something_new():
    texts = ["thank you", *["the zorble flange"] * 4, "", *["the quindle flume"] * 3]
    order = [index for index, _ in rank_texts(texts, Editor())]
    assert sorted(order) == list(range(len(texts)))
    assert {"zorble" in texts[index] for index in order[:2]} == {True, False}
    assert set(order[-2:]) == {0, 5}


def test_learning_a_document_again_replaces_it(boat_pairs):
    def version(name):
        return [Pair(raw, corrected, document="call") for raw, corrected in framed("nagel", name)]

    editor = Editor.train(boat_pairs).learn(version("Nagle")).learn(version("Nagell"))
    assert editor.correct("phone nagel").text == "phone Nagell"
    assert len(editor.pairs) == len(boat_pairs) + len(FRAMES)
    namesake = Pair("quite another recording", "quite another recording", document="call")
    assert len(editor.learn([namesake]).pairs) == len(editor.pairs) + 1
