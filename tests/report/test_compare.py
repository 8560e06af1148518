import csv
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from smt_postedit import Edit, Pair
from smt_postedit.cli.main import run
from smt_postedit.report.comparison import Comparison
from smt_postedit.report.experiments import hold_out
from smt_postedit.report.marking import edits_between, mark_edits
from smt_postedit.report.systems import System
from smt_postedit.report.tables import Column, Table
from smt_postedit.text.edits import apply_edits
from smt_postedit.text.tokens import words


def rows(report, table):
    return {row["system"]: row for row in report[table]}


def test_models_and_outputs_beside_the_raw_text(postedit, files, held_out, tmp_path):
    (tmp_path / "truth.txt").write_text("".join(pair.corrected + "\n" for pair in held_out))
    (tmp_path / "terms.txt").write_text("Brindlewick\n")
    report = postedit(
        *(
            "compare",
            files / "test.tsv",
            "-m",
            files / "smt",
            files / "auto",
            "-s",
            f"perfect={tmp_path / 'truth.txt'}",
        ),
        *("--terms", tmp_path / "terms.txt", "--metrics", "ter", "--json"),
        *("--csv", tmp_path / "out.csv", "--latex", tmp_path / "out.tex", "--html", tmp_path / "out.html"),
    )
    accuracy, measures = rows(report, "accuracy"), rows(report, "measures")
    assert list(accuracy) == ["raw", "perfect", "smt", "auto"] and "by-document" in report["signature"]
    assert accuracy["raw"]["wer"] == pytest.approx(postedit("score", files / "test.tsv", "--json")["wer"], abs=1e-4)
    assert accuracy["perfect"]["wer"] == measures["perfect"]["ter"] == 0 and accuracy["perfect"]["p_value"] < 0.01
    assert accuracy["smt"]["worse"] == measures["smt"]["spoilt"] == 1
    assert measures["smt"]["harm"] == pytest.approx(100 / sum(len(p.corrected.split()) for p in held_out), abs=1e-4)
    assert (measures["raw"]["term_recall"], measures["smt"]["term_recall"]) == (0, 100)
    for name in ("perfect", "smt", "auto"):
        gain = sum(row["gain"] for row in report["kinds"] if row["system"] == name)
        assert gain == pytest.approx(-accuracy[name]["change"], abs=1e-3)
        assert sum(row["lines"] for row in report["seen"] if row["system"] == name) == len(held_out)
    assert len(report["pairs"]) == 3
    table = csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines())
    assert [float(row["wer"]) for row in table] == [row["wer"] for row in accuracy.values()]
    assert r"\toprule" in (tmp_path / "out.tex").read_text()


def test_one_change_has_one_kind_for_every_system():
    test = [Pair("Okay then", "OK then")]
    model = System("model", ["OK then"], [[Edit(0, 4, "Okay", "OK", kind="spelling")]])
    kinds = Comparison(test, [System.of_outputs("file", ["OK then"], test), model]).kinds().records()
    assert [(row["system"], row["kind"]) for row in kinds] == [("file", "spelling"), ("model", "spelling")]


def test_oracle(postedit, tmp_path):
    (tmp_path / "pairs.tsv").write_text("id\traw\tcorrected\nu1\ta x y\ta b c\nu2\td\td\n")
    lists = [{"id": "u1", "hypotheses": ["a x y", "a b y"]}, {"id": "u2", "hypotheses": ["d", "e"]}]
    (tmp_path / "lists.jsonl").write_text("\n".join(map(json.dumps, lists)))
    report = postedit(
        "compare", tmp_path / "pairs.tsv", "-s", tmp_path / "pairs.tsv", "--nbest", tmp_path / "lists.jsonl", "--json"
    )
    assert {name: row["wer"] for name, row in rows(report, "accuracy").items()} == {
        "raw": 50,
        "pairs": 50,
        "n-best oracle": 25,
    }


def test_learning_curve_with_seeds(postedit, files):
    arguments = "compare", files / "test.tsv", "--train", files / "train.tsv", "--engine", "smt", "--json"
    curve = postedit(*arguments, "--sizes", "2,all", "--seeds", 2)["training"]
    assert [(row["pairs"], row["seeds"]) for row in curve] == [(2, 2), (91, 2)] and curve[0]["wer"] > curve[1]["wer"]
    assert "only 91" in postedit(*arguments, "--sizes", "500")[1]


@pytest.fixture
def folders(tmp_path):
    """Five recordings of six minutes. Of four cues, one has a mistake that can be learnt, and one has another."""
    for name in ("raw", "corrected", "vendor"):
        (tmp_path / name).mkdir()
    for number, (heard, said) in enumerate(
        zip(["cat", "hen", "dog", "pig", "cow"], ["cap", "pen", "fog", "wig", "bow"], strict=True)
    ):
        cues = [
            "Please check the bill",
            "pump before we leave.",
            f"I saw a {heard} on deck.",
            f"That was trip {number}.",
        ]
        times = [f"00:{90 * n // 60:02}:{90 * n % 60:02},000" for n in range(5)]
        srt = "".join(f"{n + 1}\n{times[n]} --> {times[n + 1]}\n{cue}\n\n" for n, cue in enumerate(cues))
        (tmp_path / "raw" / f"ep{number}.srt").write_text(srt)
        (tmp_path / "vendor" / f"ep{number}.txt").write_text(" ".join(cues).replace(heard, said))
        (tmp_path / "corrected" / f"ep{number}.txt").write_text(
            " ".join(cues).replace("bill", "bilge").replace(heard, said)
        )
    return "--raw", tmp_path / "raw", "--corrected", tmp_path / "corrected"


def test_folders_hold_out_whole_files_and_count_work_per_hour(postedit, folders, tmp_path):
    report = postedit("compare", *folders, "--engine", "smt", "-s", tmp_path / "vendor", "--json")
    assert next(key for key in report if key != "signature") == "effort"
    work = {name: tuple(row.values())[1:] for name, row in rows(report, "effort").items()}
    assert work == {"raw": (20, 0, 50), "vendor": (10, 0, 75), "smt": (10, 0, 75)}
    assert rows(report, "measures")["vendor"]["exact_wer"] == rows(report, "accuracy")["vendor"]["wer"]


@pytest.mark.parametrize("name", ["", "talk.txt"], ids=["folders", "files"])
def test_another_system_is_not_blamed_for_words_that_the_raw_text_lacks(postedit, tmp_path, name):
    opening, closing = "We left the harbour at dawn.", "Then the rain came down hard on all of us."
    missed = "Nobody aboard had ever sailed so far north, and several were already feeling rather seasick by noon."
    said = f"{opening} {missed} Well, {closing}"
    for folder, text in (("raw", f"{opening} {closing}"), ("corrected", said), ("vendor", f"Speaker 1: {said} [end]")):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "talk.txt").write_text(text)
    raw, corrected, vendor = (tmp_path / folder / name for folder in ("raw", "corrected", "vendor"))
    sides = "--raw", raw, "--corrected", corrected, "--format", "document"
    accuracy = rows(postedit("compare", *sides, "-s", f"same={raw}", "-s", f"vendor={vendor}", "--json"), "accuracy")
    assert accuracy["vendor"]["wer"] == accuracy["same"]["better"] == accuracy["same"]["worse"] == 0
    assert accuracy["raw"]["wer"] == pytest.approx(100 * 18 / 34, abs=1e-4)


@pytest.mark.parametrize("command", [["compare", "PAIRS", "-m", "smt"], ["rules", "smt", "--test", "PAIRS"]])
def test_testing_on_the_training_pairs_gets_a_warning(files, command, capsys, monkeypatch):
    monkeypatch.chdir(files)
    for pairs, warned in (("train.tsv", True), ("test.tsv", False)):
        assert run([argument.replace("PAIRS", pairs) for argument in command]) == 0
        assert capsys.readouterr().err.startswith("smt was trained on 91 of the 91 test pairs") == warned


def test_a_term_list_is_not_overwritten(postedit, files, tmp_path):
    (terms := tmp_path / "terms.csv").write_text("Brindlewick\n")
    assert postedit("compare", files / "test.tsv", "-m", files / "smt", "--terms", terms, "--csv", terms)[0] == 2
    assert terms.read_text() == "Brindlewick\n"


def test_a_model_is_not_tested_on_its_own_files(postedit, folders, tmp_path):
    postedit("train", *folders, "--engine", "smt", "-o", tmp_path / "model")
    status, message = postedit("compare", *folders, "-m", tmp_path / "model")
    assert status == 2 and "in a model's training" in message


def test_outputs_are_held_out_with_their_pairs(postedit, files, training, tmp_path):
    (tmp_path / "truth.txt").write_text("".join(pair.corrected + "\n" for pair in training))
    report = postedit("compare", files / "train.tsv", "--engine", "smt", "-s", tmp_path / "truth.txt", "--json")
    assert rows(report, "accuracy")["truth"]["wer"] == 0 < rows(report, "accuracy")["raw"]["wer"]
    assert sum(row["lines"] for row in report["seen"] if row["system"] == "smt") == 11


def test_hold_out():
    training, test = hold_out([Pair("a", "b", document=f"d{number // 3}") for number in range(30)])
    assert {pair.document for pair in test} == {"d4", "d9"} and len(training) == 24
    assert list(map(len, hold_out([Pair("a", "b")] * 10))) == [8, 2]


def test_outputs_of_another_length_are_refused(postedit, files, tmp_path):
    (tmp_path / "short.txt").write_text("one line\n")
    status, message = postedit("compare", files / "test.tsv", "-s", tmp_path / "short.txt")
    assert status == 2 and "short.txt has 1 lines" in message


texts = st.lists(st.sampled_from(["a", "B,", "cat.", "x-y", "好", "(z)", "-"]), max_size=7).map(" ".join)


@settings(derandomize=True, deadline=None)
@given(texts, texts)
def test_marked_differences_hold_both_texts(text, other):
    edits = edits_between(text, other)
    assert words(apply_edits(text, edits)) == words(other)
    marked = mark_edits(text, edits)
    assert "".join(part for mark, part in marked if mark != "new") == text
    assert "".join(part for mark, part in marked if mark != "old") == apply_edits(text, edits)


def test_text_stays_text_in_latex_and_terminals():
    table = Table("t", "T", [Column("name", "Name"), Column("n", "N", 1)], [["\\input{x} 5% a_b\x1b[2J", 1234.56]])
    assert r"\textbackslash{}input\{x\} 5\% a\_b" in table.latex() and "1,234.6" in table.latex()
    assert "\x1b" not in table.text()


def test_a_tiny_fall_is_not_minus_zero():
    assert Table("t", "T", [Column("n", "N", 2)], [[-0.001]]).text().split() == ["T", "N", "0.00"]
