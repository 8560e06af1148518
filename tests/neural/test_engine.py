import json
import pickle
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest

pytest.importorskip("torch", reason="the neural extra is not installed")

import numpy as np

from smt_postedit import Editor, Pair, Passage
from smt_postedit.cli.main import run
from smt_postedit.neural.engine import NeuralEngine
from smt_postedit.neural.examples import pair_windows
from smt_postedit.neural.guards import Guard
from smt_postedit.neural.resolving import NameResolver
from smt_postedit.neural.rewriter import Rewrite
from smt_postedit.text.errors import InputError

PAIRS = [
    ("Check the bill pump.", "Check the bilge pump."),
    ("Sail to brindle wick.", "Sail to Brindlewick."),
    ("Pay the bill.", "Pay the bill."),
    ("Check the sail.", "Check the sail."),
]


@pytest.fixture(scope="module")
def editor(tiny):
    return Editor.train(PAIRS * 80, dev=PAIRS, engine="neural", config=tiny)


def test_a_rewrite_comes_back_as_edits(editor):
    result = editor.correct("Check  the bill pump!\r\n\nSail to brindle wick. Pay the bill.")
    assert result.text == "Check  the bilge pump!\r\n\nSail to Brindlewick. Pay the bill."
    assert [(e.old, e.new, e.source) for e in result.edits] == [
        ("bill", "bilge", "neural"),
        ("brindle wick", "Brindlewick", "neural"),
    ]
    assert editor.engine.rewrite(["Check the bill pump. <b> Pay the bill", ""]) == [
        "check the bilge pump ‹b› pay the bill",
        "",
    ]


def test_a_line_may_have_any_length(editor):
    assert editor.correct("Check the bill pump. " * 3000).text == "Check the bilge pump. " * 3000


@pytest.mark.parametrize(
    "text",
    [
        "the committee will publish its findings on Tuesday after a long and difficult review of the evidence " * 5,
        "see https://example.com/bill and " + "x" * 5000,
        "泵坏了 🙂 ...",
        " ",
    ],
    ids=["foreign words", "link", "other script", "blank"],
)
def test_text_that_the_model_would_mangle_is_left_alone(editor, text):
    assert editor.correct(text).text == text


def test_a_saved_or_pickled_model_gives_the_same_edits(editor, tmp_path, monkeypatch):
    monkeypatch.setattr("torch.cuda.is_available", lambda: False)  # a GPU rounds the confidences differently
    editor.save(tmp_path / "model")
    expected = editor.correct("Check the bill pump. Sail to brindle wick.")
    for copy in (Editor.load(tmp_path / "model"), pickle.loads(pickle.dumps(editor))):
        assert copy.correct("Check the bill pump. Sail to brindle wick.") == expected


@pytest.mark.parametrize(
    ("rewritten", "kept"),
    [
        ("we check the bilge pump every day", [("bilge",)]),
        ("we check the bilge pump", [("bilge",)]),  # dropped
        ("we check the bill pump every day and night", []),  # invented
        ("we check the anchor pump every day", []),  # sounds nothing like it
        ("we check the bull pump every day", []),  # a word that the user never wrote
    ],
)
def test_the_guard_refuses_dropped_and_invented_text(rewritten, kept):
    sure = SimpleNamespace(
        codec=SimpleNamespace(lang="en"),
        search=lambda windows: [[Rewrite(rewritten, 0.0)]],
        log_probabilities=lambda examples: np.full(len(examples), -20.0),
    )
    judged = Guard.learn([], ["bilge anchor and night"]).judge(sure, ["we check the bill pump every day"])
    assert [proposal.new for proposal, _ in judged] == kept


def test_training_windows_never_cut_an_error_in_two():
    pair = Pair("we sail to brindle wick at dawn today", "we sail to Brindlewick at dawn today")
    assert pair_windows([pair], "en", 4) == [
        ("we sail to brindle wick", "we sail to brindlewick"),
        ("at dawn today", "at dawn today"),
    ]


def test_a_catalog_alone_is_enough(tiny):
    names = ["Brindlewick", "Kapitol Lakes", "Ship Ahoy"]
    engine = NeuralEngine.train([], [], names, config=replace(tiny, epochs=10, draws=20, running_text=0.1))
    assert [found[0] for found in engine.propose(["brindle week", "Capital lakes.", "ship a boy"])] == names
    assert engine.propose([""]) == [[]]
    edits = engine.edits([Passage("capital lakes"), Passage("that is all for today")])
    assert [[edit.new for edit in row] for row in edits] == [["Kapitol"], []]


def test_pairs_without_errors_are_refused(tiny):
    with pytest.raises(InputError, match="no errors to learn from"):
        NeuralEngine.train([Pair("all is well", "All is well.")], config=tiny)


def test_rescoring_shares_out_the_odds_and_spares_unlearnt_names(rewriter):
    resolver = NameResolver(rewriter, ["Santa Rosa", "Shiva Cement"])
    before = np.array([2.0, 1.5, 1.0])
    after, nothing = resolver.rescore(["santa rose a", "x"], [["Shiva Cement", "Santa Rosa", "New"], []], [before, []])
    assert after.argmax() == 1
    assert after[2] == before[2]
    assert np.exp(after).sum() == pytest.approx(np.exp(before).sum())
    assert len(nothing) == 0


def test_the_second_opinion_counts_as_much_as_dev_mentions_bear_it_out(rewriter):
    resolver = NameResolver(rewriter, ["Santa Rosa", "Santa Rosie", "Santa Rose"])
    assert resolver.fitted([("Santa rose a", "Santa Rosa")] * 50).weight == 1
    assert resolver.fitted([("Santa rose a", "Santa Rose")] * 50).weight == 0
    assert resolver.fitted([("Santa rose a", "Santa Rosa")] * 49 + [("a b", "not a name")] * 9).weight == 0.1


def test_train_and_resolve_from_the_command_line(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("names.txt").write_text("Brindlewick\nKapitol Lakes\nShip Ahoy\n")
    Path("mentions.txt").write_text("capital lakes\n\nship a boy\n")
    Path("tiny.toml").write_text("layers = 1\nwidth = 16\nheads = 2\nfeed_forward = 16\nepochs = 2\nrunning_text = 0\n")
    assert run(["train", "--terms", "names.txt", "--engine", "neural", "--config", "tiny.toml", "-o", "model"]) == 0
    assert run(["index", "names.txt", "-o", "index"]) == 0
    capsys.readouterr()
    assert run(["resolve", "index", "mentions.txt", "-m", "model", "--top", "1"]) == 0
    answers = [json.loads(line)["matches"] for line in capsys.readouterr().out.splitlines()]
    assert [[match["name"] for match in matches] for matches in answers] == [["Kapitol Lakes"], [], ["Ship Ahoy"]]
