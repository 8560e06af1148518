import json

import pytest

from smt_postedit import Pair
from smt_postedit.corpora.nbest import NBest, NBestLists, read_nbest
from smt_postedit.text.errors import InputError

EXPECTED = [NBest("u-7", ("a b", "a c"), (-1.5, -4.0))]


def test_json_lines(write):
    assert read_nbest(write("n.jsonl", '{"id": "u-7", "hypotheses": ["a b", "a c"], "scores": [-1.5, -4]}')) == EXPECTED


def test_kaldi_ranks_and_costs(write):
    write("ac_cost", "u-7-1 1\nu-7-10 3\n")
    write("lm_cost", "u-7-1 0.5\nu-7-10 1\n")
    assert read_nbest(write("words", "u-7-10 a c\nu-7-1 a b \n")) == EXPECTED


def test_espnet_folder(write, tmp_path):
    for rank, text, score in [(1, "a b", "tensor(-1.5000)"), (2, "a c", "tensor(-4., device='cuda:0')")]:
        write(f"logdir/output.1/{rank}best_recog/text", f"u-7 {text}\n")
        write(f"logdir/output.1/{rank}best_recog/score", f"u-7 {score}\n")
    assert read_nbest(tmp_path) == EXPECTED


def test_espnet_data_json(write):
    outputs = [{"rec_text": "▁a▁b<eos>", "score": -1.5}, {"rec_text": "a c<eos>", "score": -4}]
    assert read_nbest(write("data.json", json.dumps({"utts": {"u-7": {"output": outputs}}}, indent=2))) == EXPECTED


@pytest.fixture
def lists(write):
    train = write("train.jsonl", '{"id": 1, "hypotheses": ["a"]}\n{"id": 2, "hypotheses": ["b", "be"]}\n')
    return NBestLists([train, write("dev.jsonl", '{"id": 1, "hypotheses": ["c", "see"]}\n')])


def test_lists_join_by_id_or_else_by_order(lists):
    def joined(raws, ids):
        return [pair.alternatives for pair in lists.attach([Pair(raw, "") for raw in raws], ids, "p")]

    assert joined("bc", ["2", "1"]) == [("b", "be"), ("c", "see")]
    assert joined("ab", []) == [("a",), ("b", "be")]
    with pytest.raises(InputError, match="no list for the id '3'"):
        joined("a", ["3"])
    with pytest.raises(InputError, match=r"has 4 utterances.* 3 lists"):
        joined("abcd", [])


@pytest.mark.parametrize("line", ['{"id": 1}', '{"hypotheses": ["a"], "scores": [1, 2]}', "plain text"])
def test_a_bad_list_names_its_line(write, line):
    with pytest.raises(InputError, match="n:2: "):
        read_nbest(write("n", "\n" + line))
