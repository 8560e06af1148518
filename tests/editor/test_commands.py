import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from smt_postedit import Editor
from smt_postedit.cli.main import run
from smt_postedit.editor.updates import update_model


@pytest.fixture
def postedit(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)

    def call(*arguments, status=0):
        assert run(list(arguments)) == status
        out, err = capfd.readouterr()
        return out or err

    return call


def write_pairs(path, pairs, stem="p"):
    rows = (f"{stem}{index}\t{raw}\t{corrected}\n" for index, (raw, corrected) in enumerate(pairs))
    path.write_text("id\traw\tcorrected\n" + "".join(rows), "utf-8")


@pytest.fixture
def model(postedit, boat_pairs, tmp_path):
    write_pairs(tmp_path / "pairs.tsv", boat_pairs)
    (tmp_path / "in.txt").write_text("my bill pump broke\n", "utf-8")
    assert "too few corrections" in postedit("train", "pairs.tsv", "-o", "model")
    return tmp_path / "model"


def test_a_veto_survives_learning_and_can_be_undone(postedit, model, boat_pairs, tmp_path):
    postedit("veto", "model", "Bill pump", "bilge pump")
    write_pairs(tmp_path / "more.tsv", boat_pairs, "q")
    postedit("learn", "model", "more.tsv")
    assert postedit("veto", "model") == "Bill pump\tbilge pump\n"
    assert postedit("correct", "in.txt", "-m", "model") == "my bill pump broke\n"
    postedit("veto", "model", "bill", "bilge", "--undo")
    assert postedit("correct", "in.txt", "-m", "model") == "my bilge pump broke\n"
    assert "no veto" in postedit("veto", "model", "bill", "bilge", "--undo", status=2)


def test_forgetting_removes_every_trace(postedit, model, tmp_path):
    write_pairs(tmp_path / "more.tsv", [("ask mister zorble", "ask mister Zorbel")] * 2, "secret")
    postedit("learn", "model", "more.tsv")
    assert "secret1" in postedit("learn", "model", "--list")
    postedit("learn", "model", "--forget", "secret0", "--forget", "secret1")
    assert not any(b"zorb" in path.read_bytes().lower() for path in model.rglob("*") if path.is_file())
    assert "nothing was forgotten" in postedit("learn", "model", "--forget", "secret0", status=2)


def test_reverted_edits_count_against_their_rule(postedit, model, tmp_path):
    lines = [f"{word} bill pump arrived at {hour}" for word in ("the", "a", "our") for hour in range(1, 9)]
    (tmp_path / "day.txt").write_text("\n".join(lines), "utf-8")
    drafts = postedit("correct", "day.txt", "-m", "model", "--edits", "edits.tsv").split("\n")
    assert all("bilge" in draft for draft in drafts)
    write_pairs(tmp_path / "final.tsv", zip(drafts, lines, strict=True), "day")
    postedit("learn", "model", "final.tsv", "--edits", "edits.tsv")
    assert [pair.raw for pair in Editor.load(model).pairs[-len(lines) :]] == lines
    assert postedit("correct", "day.txt", "-m", "model") == "\n".join(lines)


def test_two_writers_at_once_lose_nothing(model, boat_pairs):
    def write(index):
        update_model(model, lambda editor: editor.learn([(f"line {index}", f"line {index}")]))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(write, range(4)))
    assert len(Editor.load(model).pairs) == len(boat_pairs) + 4


def test_training_that_is_killed_while_saving_leaves_the_old_model(postedit, model):
    dying = "import os, sys; from smt_postedit.align.spellings import Spellings; from smt_postedit.cli.main import run"
    dying += "; Spellings.save = lambda *_: os._exit(9); run(sys.argv[1:])"
    command = [sys.executable, "-c", dying, "train", "pairs.tsv", "-o", "model", "--engine", "smt"]
    assert subprocess.run(command, env=os.environ).returncode == 9
    assert Editor.load(model).engine.name == "auto"


def test_bad_models_and_tables_get_one_clear_error(postedit, model, tmp_path):
    (tmp_path / "other.tsv").write_text("speaker\tstart\tnote\na\t1\tb\n", "utf-8")
    next(model.rglob("engine.arrays")).write_bytes(b"cut")
    for arguments, cause in [
        (["correct", "in.txt", "-m", "missing"], "missing"),
        (["correct", "in.txt", "-m", "model"], "damaged"),
        (["train", "other.tsv", "-o", "new"], "other.tsv"),
        (["train", "pairs.tsv", "-o", "."], "left alone"),
        (["train", "pairs.tsv", "-o", "new", "--lang", "klingon!"], "klingon"),
        (["trian"], "no command"),
    ]:
        message = postedit(*arguments, status=2)
        assert cause in message
        assert message.count("\n") == 1


def test_select_lists_sentences_and_files(postedit, model, tmp_path):
    (tmp_path / "raw").mkdir()
    (tmp_path / "raw/a.txt").write_text("Thank you.\nThe zorble flange broke. The zorble flange is new.\n", "utf-8")
    (tmp_path / "raw/b.txt").write_text("Good morning.\n", "utf-8")
    assert "zorble" in postedit("select", "raw/a.txt", "--top", "1", "-m", "model").splitlines()[1]
    assert [line.split("\t")[2] for line in postedit("select", "raw").splitlines()] == ["file", "a.txt", "b.txt"]
