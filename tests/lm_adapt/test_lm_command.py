import gzip
import json
import subprocess
import sys
from pathlib import Path

import kenlm
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from smt_postedit.lm_adapt.texts import model_from_file, sentences_of
from smt_postedit.text.sentences import split_sentences
from smt_postedit.text.tokens import words

WEATHER = Path(__file__).parents[2] / "examples" / "weather"
TEXT = "Rain in Fife. Sun, later!\nSnow\n"
SAME_WORDS = {
    "windows.txt": TEXT.replace("\n", "\r\n\r\n").encode("utf-16"),
    "labelled.txt": b"[00:00.000 --> 00:04.000]  Rain in Fife.\n[SPEAKER_00]: Sun, later!\nSpeaker 1: Snow\n",
    "marked.txt": b"<s> rain in fife </s>\n<s> sun later </s>\n<s> snow </s>",
    "pairs.csv": b'raw,corrected\nrain in five,Rain in Fife.\nsun later,"Sun, later!"\nno,Snow\n',
    "text": b"utt-001 rain in fife\nutt-002 sun later\nutt-003 snow\n",
    "cues.srt": b"1\n00:00:01,000 --> 00:00:02,000\nRain in\nFife.\n\n"
    b"2\n00:00:02,000 --> 00:00:03,000\nSun, later! Snow\n",
}


@pytest.fixture
def trained(lm):
    Path("text.txt").write_text(TEXT)
    assert lm("train", "text.txt", "-o", "a.arpa")[0] == 0
    return Path("a.arpa").read_text()


@pytest.mark.parametrize("name", SAME_WORDS)
def test_every_kind_of_file_gives_the_same_model(name, lm, trained):
    Path(name).write_bytes(SAME_WORDS[name])
    assert lm("train", name, "-o", "b.arpa")[0] == 0
    assert Path("b.arpa").read_text() == trained


def test_text_is_streamed_and_folders_are_read(lm, trained, monkeypatch):
    monkeypatch.setattr("smt_postedit.lm_adapt.texts._CHUNK_BYTES", 5)
    Path("notes").mkdir()
    Path("notes/one.txt").write_text(TEXT)
    lm("train", "notes", "-o", "b.arpa")
    assert Path("b.arpa").read_text() == trained


def test_verbatim_text_keeps_case_and_punctuation(lm, trained):
    lm("train", "text.txt", "--verbatim", "-o", "b.arpa")
    assert "\t<s> Rain in\n" in Path("b.arpa").read_text()
    assert "\tFife. Sun, later!\n" in Path("b.arpa").read_text()


def test_kenlm_and_pocketsphinx_load_the_files(lm):
    Path("one.txt").write_text("rain")
    lm("train", "one.txt", "--order", 5, "-o", "one.arpa")
    for order in range(2, 7):
        lm("train", WEATHER / "sentences.txt", "--order", order, "-o", f"{order}.arpa")
        assert kenlm.Model(f"{order}.arpa").order == order
    load = "import pocketsphinx as p, sys; print(*(p.NGramModel.readfile(f).size() for f in sys.argv[1:]))"
    files = [f"{name}.arpa" for name in ("one", 2, 3, 4, 5)]
    assert subprocess.check_output([sys.executable, "-c", load, *files]).split() == [b"3", b"2", b"3", b"4", b"5"]
    assert lm("recognise", WEATHER / "clip.wav", "--lm", "6.arpa")[1].startswith("sleet will reach")


def test_perplexity_and_unknown_words(lm, trained):
    Path("test.txt").write_text("Rain in Spain.\nsnow\n")
    status, output, messages = lm("perplexity", "a.arpa", "test.txt", "--json")
    assert (status, messages) == (0, "")
    result, oracle = json.loads(output), kenlm.Model("a.arpa")
    assert result["perplexity"] == pytest.approx(10 ** -((oracle.score("rain in spain") + oracle.score("snow")) / 6))
    assert (result["words"], result["unknown_words"], result["unknown_rate"]) == (4, 1, 25)


def test_the_encoding_is_that_of_the_text_alone(lm):
    Path("text.txt").write_text("névé", "cp1252")
    lm("train", "text.txt", "--encoding", "cp1252", "-o", "a.arpa")
    assert "(0 of 1)" in lm("perplexity", "a.arpa", "text.txt", "--encoding", "cp1252")[1]
    Path("a.arpa").write_text(Path("a.arpa").read_text("utf-8"), "cp1252")
    assert lm("perplexity", "a.arpa", "text.txt")[2].endswith("is not valid utf-8. Give an ARPA file in UTF-8.\n")


def test_mix_prints_its_weights(lm, trained):
    Path("other.txt").write_text("hail in kent\n")
    lm("train", "other.txt", "-o", "b.arpa")
    assert lm("mix", "a.arpa", "b.arpa", "--weights", "3,1", "-o", "c.arpa")[1] == "0.7500\ta.arpa\n0.2500\tb.arpa\n"
    assert "kent" in kenlm.Model("c.arpa")
    assert lm("mix", "a.arpa", "b.arpa", "--dev", "text.txt", "-o", "c.arpa")[1] == "1.0000\ta.arpa\n0.0000\tb.arpa\n"


@pytest.mark.parametrize(("options", "word"), [((), "haar HH AA R"), (["--unsupervised"], "heart HH AA R T")])
def test_adapt_takes_one_side_of_pairs(options, word, lm, trained):
    Path("pairs.tsv").write_text("raw\tcorrected\nheart in fife\thaar in Fife\n")
    for _ in range(2):
        assert lm("adapt", "pairs.tsv", "--general", "a.arpa", "-o", "out", *options)[0] == 0
    assert Path("out/lexicon.dict").read_text().splitlines()[0] == word
    assert Path("out/hints.txt").read_text().split() == word.split()[:1]
    assert json.loads(Path("out/report.json").read_text())["recovered_words"] == 1
    assert word.split()[0] in kenlm.Model("out/adapted.arpa")


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("train empty.txt -o b.arpa", "empty.txt: there are no words"),
        ("train a.arpa -o b.arpa", "a.arpa is a language model"),
        ("train text.txt -o text.txt", "text.txt is also an input"),
        ("train text.gz -o b.arpa", "text.gz is compressed"),
        ("train missing.txt -o b.arpa", "missing.txt: No such file"),
        ("perplexity text.txt a.arpa", "text.txt:1: there is no \\data\\ line"),
        ("perplexity cut.arpa text.txt", "cut.arpa:9: the file ends"),
        ("mix a.arpa a.arpa -o b.arpa", "--dev"),
        ("mix a.arpa a.arpa --weights 1,nan -o b.arpa", "--weights needs 2 numbers"),
        ("adapt text.txt --lang ro -o out", "--general"),
        ("adapt text.txt -o .", "hints.txt would be replaced"),
        ("adapt empty.txt --general a.arpa -o out", "no words"),
        ("adapt text.txt --general a.arpa --weight nan -o out", "The weight is nan"),
        ("recognise text.txt --lm a.arpa", "text.txt: not a PCM WAV file"),
        ("recognise clip.wav --lm cut.arpa", "cut.arpa:9: the file ends"),
    ],
)
def test_bad_input_gets_one_message_and_loses_nothing(command, message, lm, trained):
    Path("empty.txt").write_text(" ... \n")
    Path("text.gz").write_bytes(gzip.compress(TEXT.encode()))
    Path("hints.txt").write_text("mine")
    Path("cut.arpa").write_text("\n".join(trained.split("\n")[:9]))
    before = {path: path.read_bytes() for path in Path().iterdir()}
    status, output, messages = lm(*command.split())
    assert (status, output, messages.count("\n")) == (2, "", 1)
    assert message in messages
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_the_editor_gets_its_own_keys_from_text_or_from_a_model_in_capitals(lm, trained):
    Path("capitals.txt").write_text("RAIN IN FIFE\nSUN LATER\nSNOW\n")
    lm("train", "capitals.txt", "--verbatim", "-o", "capitals")
    words = ["rain", "in", "fife", "sun", "later", "snow"]
    assert model_from_file(Path("capitals"), 3).vocabulary[3:] == words
    assert model_from_file(Path("text.txt"), 3).vocabulary[3:] == words


@given(st.text("aZ9éø÷ '.,\n", max_size=12))
@settings(derandomize=True, deadline=None, max_examples=300)
def test_sentences_are_cut_as_the_editor_cuts_them(text):
    expected = [words(text[start:end]) for start, end in split_sentences(text)]
    assert list(sentences_of(text)) == [sentence for sentence in expected if sentence]
