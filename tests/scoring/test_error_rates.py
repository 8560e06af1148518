import shutil
import subprocess
import unicodedata
from itertools import pairwise

import jiwer
import pytest
import sacrebleu
from hypothesis import given, settings
from hypothesis import strategies as st

from smt_postedit.scoring import error_rates
from smt_postedit.scoring.chunks import number_chunks
from smt_postedit.scoring.error_rates import Alignment, line_errors, wer
from smt_postedit.scoring.names import rank_of, ranking, term_scores
from smt_postedit.scoring.scores import score
from smt_postedit.text.errors import InputError

sentences = st.lists(st.sampled_from(["a", "b", "cat", "cats", "ß"]), min_size=1, max_size=9).map(" ".join)


@settings(derandomize=True, deadline=None)
@given(st.lists(st.tuples(sentences, sentences), min_size=1, max_size=6))
def test_counts_agree_with_jiwer(pairs):
    hypotheses, references = map(list, zip(*pairs, strict=True))
    ours, theirs = Alignment(hypotheses, references), jiwer.process_words(references, hypotheses)
    assert ours.operations() == (theirs.substitutions, theirs.deletions, theirs.insertions)
    assert ours.words.rate == ours.exact_words.rate == pytest.approx(100 * theirs.wer)
    assert ours.characters.rate == pytest.approx(100 * jiwer.cer(references, hypotheses))


@pytest.mark.skipif(not shutil.which("sctk"), reason="sclite is not installed")
def test_counts_agree_with_sclite(tmp_path):
    hypotheses = ["the ferry leaves at nine", "uh good morning", "", "North peer is is closed"]
    references = ["a ferry leaves at nine today", "good morning", "thanks", "north pier is closed"]
    for name, lines in (("hyp", hypotheses), ("ref", references)):
        (tmp_path / name).write_text("".join(f"{line} (s-{number})\n" for number, line in enumerate(lines)))
    command = ["sctk", "sclite", "-r", "ref", "trn", "-h", "hyp", "trn", "-i", "rm", "-o", "rsum", "stdout"]
    report = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stdout
    cells = next(line for line in report.splitlines() if "Sum" in line).replace("|", " ").split()
    assert Alignment(hypotheses, references).operations() == tuple(map(int, cells[4:7])) == (2, 2, 2)


@pytest.mark.parametrize(
    ("hypothesis", "reference", "normalise", "expected"),
    [
        ("Hello, world!", "hello world", "basic", 0),
        ("Hello, world!", "hello world", "none", 100),
        ("it’s a follow-up", "it's a follow up", "basic", 0),
        ("yes - no", "yes no", "basic", 0),
        (unicodedata.normalize("NFD", "café noir"), "café noir", "none", 0),
        ("मेरा नाम रीमा है", "मेरा नाम रामा है", "basic", 25),
        ("今天天气很好，谢谢。", "今天天汽很好谢谢", "basic", 100),
        ("今天 天气 很 好", "今天 天汽 很 好", "basic", 25),
        ("um it's twenty five dollars", "It is $25.", "whisper", 0),
    ],
)
def test_normalisers(hypothesis, reference, normalise, expected):
    assert wer([hypothesis], [reference], normalise) == expected


def test_unspaced_text_has_a_character_error_rate():
    assert score(["今天天气很好，谢谢。"], ["今天天汽很好谢谢"]).cer == 12.5


def test_an_empty_reference_counts_its_insertions():
    scores = score(["good morning all", "uh", "thanks", ""], ["good morning all", "", "thanks", ""])
    assert (scores.wer, scores.insertions) == (25, 1)
    assert scores.entity_error_rate == pytest.approx(100 / 3)


@pytest.mark.parametrize(
    ("hypotheses", "references", "cause"),
    [
        (["a"], [""], "no words"),
        (["a"], ["a", "b"], "one for each"),
        ("a", "b", "lists"),
        (["a" * 2**20], ["a"], "limit"),
    ],
    ids=["empty", "lengths", "strings", "long"],
)
def test_refusals(hypotheses, references, cause):
    with pytest.raises(InputError, match=cause):
        wer(hypotheses, references)


def test_more_words_than_codes(monkeypatch):
    monkeypatch.setattr(error_rates, "_CODES", 30)
    references = [f"w{line} x{line} y{line}" for line in range(41)]
    hypotheses = [f"W{line} z{line}" for line in range(41)]
    assert line_errors(hypotheses, references) == ([2] * 41, [3] * 41)


@settings(derandomize=True, deadline=None)
@given(st.lists(st.lists(st.sampled_from(["a", "é", " ", "\t", "abcdefg", "x" * 31, "\ud800"])).map("".join)))
def test_chunks_are_numbered_as_split_finds_them(lines):
    distinct, numbers, offsets = number_chunks(lines)
    assert len(set(distinct)) == len(distinct)
    assert [[distinct[n] for n in numbers[a:b]] for a, b in pairwise(offsets)] == [line.split() for line in lines]


def test_long_lines():
    reference = [f"w{number % 97}" for number in range(5000)]
    assert line_errors([" ".join(reference[3:])], [" ".join(reference)]).errors == [3]


def test_terms_are_whole_and_ignore_case_and_possessives():
    found = term_scores(
        ["acme corp's rival is Zed", "Zed and zed", "new"],
        ["Acme Corp's rival is Zeta", "Zed and Acme Corp", "New York"],
        ["Acme Corp", "Zed", "New York", "New York Times"],
    )
    assert found == (4, 4, 2) and found.recall == found.precision == 50


def test_ranking():
    ranks = [rank_of("Joe's Diner", names) for names in (["JOE'S DINER"], ["Moe's", "Joe's diner!"], [], ["x"])]
    assert ranks == [1, 2, 0, 0] and ranking(ranks) == (25, 37.5)


def test_sacrebleu_scores_come_with_signatures():
    hypotheses, references = ["the cat sat on a mat today"], ["the cat sat on the mat today"]
    record = score(hypotheses, references, metrics=["bleu,chrF"]).as_dict()
    assert record["bleu"] == sacrebleu.corpus_bleu(hypotheses, [references]).score
    assert "nc:6" in record["chrf_signature"] and "ter" not in record
