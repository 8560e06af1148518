import csv
from itertools import combinations

import jiwer
import numpy as np
import pytest

from smt_postedit.cli.main import run
from smt_postedit.corpora.mishearing import Vocabulary, learn_confusions, phrase_sounds
from smt_postedit.corpora.pairs import read_pairs
from smt_postedit.corpora.simulator import Simulator, keys_of
from smt_postedit.phonetics.distance import default_costs, distances
from smt_postedit.retrieval.common_words import common_words
from smt_postedit.text.passages import Pair

NAMES = ["Brindlewick Farm", "Ship Ahoy", "The Red Lantern", "Kapitol", "Varsity Lakes", "Café Zürich, Inc."]
CONFUSIONS = {"red": {"read": 3, "bread": 1}, "the": {"": 1, "a": 1}, "red lantern": {"redland": 1}}


def test_patterns_are_counted_from_pairs():
    pairs = [Pair("The bill pump.", "the bilge pump")] * 2 + [Pair("check um the pump now", "check the pump")]
    pairs += [Pair("see pump two", "see the pump two"), Pair("a lantern hung", "a land turn hung")]
    assert learn_confusions(pairs, [], common_words("en")) == {
        "bilge": {"bill": 2},
        "the": {"um the": 1, "": 1},
        "land turn": {"lantern": 1},
    }


def test_a_word_that_no_pair_holds_is_misheard_by_sound():
    confusions = learn_confusions([], ["brindlewick kapitol"], common_words("en"))
    assert "capital" in confusions["kapitol"]
    heard = list(confusions["brindlewick"])
    assert len(heard) >= 5
    assert "brindlewick" not in heard
    meant = phrase_sounds(["brindlewick"] * len(heard), "en")
    assert distances(phrase_sounds(heard, "en"), meant, default_costs("en")).mean() < 0.4
    assert confusions == learn_confusions([], ["kapitol", "brindlewick"], common_words("en"))


def test_without_a_vocabulary_only_the_pairs_give_errors():
    nothing = Vocabulary("en", [], np.zeros(0), common_words("en").by_sound)
    assert learn_confusions([Pair("a bill", "a bilge")], ["bilge kapitol"], nothing) == {"bilge": {"bill": 1}}


def test_sim2_corrupts_one_word_and_never_a_whole_name_away():
    simulator = Simulator(CONFUSIONS)
    assert {heard for heard, _ in simulator.sim2(["the red lantern"], 5)} == {
        *("red lantern", "a red lantern", "the read lantern", "the bread lantern")
    }
    assert simulator.sim2_test(["the", "lantern"] * 9) == [("a", "the")] * 9
    assert simulator.sim2_test(["red"] * 2000).count(("read", "red")) == pytest.approx(1500, abs=70)


@pytest.mark.parametrize("wer", [0.1, 0.3])
def test_sim1_reaches_its_word_error_rate(wer):
    heard, meant = zip(*Simulator(CONFUSIONS).sim1(["the red lantern inn"] * 3000, wer, 1), strict=True)
    assert jiwer.wer(list(meant), list(heard)) == pytest.approx(wer, rel=0.1)
    assert "the redland inn" in heard


@pytest.fixture
def names(tmp_path):
    (tmp_path / "names.txt").write_text("\n".join(NAMES), "utf-8")
    return str(tmp_path / "names.txt")


def test_no_test_error_pattern_occurs_in_training(names, tmp_path):
    assert run(["simulate", names, "-o", str(tmp_path / "sim")]) == 0
    listed = list(csv.DictReader((tmp_path / "sim/patterns.tsv").read_text("utf-8").splitlines(), delimiter="\t"))
    found = {}
    for part in ("train", "dev", "test"):
        found[part] = set()
        for pair in read_pairs(tmp_path / f"sim/{part}.tsv"):
            assert pair.corrected in NAMES
            heard, meant = pair.raw.split(), keys_of(pair.corrected).split()
            found[part] |= {
                (key, " ".join(heard[at : at + 1 + len(heard) - len(meant)]))
                for at, key in enumerate(meant)
                if heard[:at] == meant[:at] and heard[at + 1 + len(heard) - len(meant) :] == meant[at + 1 :]
            }
        assert found[part]
        assert found[part] <= {(row["meant"], row["heard"]) for row in listed if row["split"] == part}
    assert all(one.isdisjoint(other) for one, other in combinations(found.values(), 2))


def test_the_command_prints_one_pair_for_each_name(names, capsys):
    assert run(["simulate", names]) == 0
    rows = [line.split("\t") for line in capsys.readouterr().out.splitlines()[1:]]
    assert [corrected for _, _, corrected in rows] == NAMES
    assert all(raw != keys_of(corrected) for _, raw, corrected in rows)


def test_real_pairs_are_never_overwritten(names, tmp_path, capsys):
    (tmp_path / "train.tsv").write_text("mine")
    assert run(["simulate", names, "-o", str(tmp_path)]) == 2
    assert "new or empty folder" in capsys.readouterr().err
    assert (tmp_path / "train.tsv").read_text() == "mine"
    assert [run(["simulate", names, "-o", str(tmp_path / "sim"), "--recipe", "sim1"]) for _ in range(2)] == [0, 0]
