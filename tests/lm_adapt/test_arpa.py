import gzip
import random

import numpy as np
import pytest

from smt_postedit.lm_adapt.arpa import write_arpa
from smt_postedit.lm_adapt.arpa_reader import read_arpa
from smt_postedit.lm_adapt.estimate import estimate
from smt_postedit.lm_adapt.general import sphinx_file
from smt_postedit.lm_adapt.perplexity import perplexity, score_words
from smt_postedit.text.errors import InputError

# Pruned as SRILM may leave it: the trigram has neither its prefix nor its suffix, and there is no <unk>.
ARPA = """\
\\data\\
ngram 1=4
ngram 2=1
ngram 3=1

\\1-grams:
-99\t<s>\t-0.5
-0.6\t</s>
-0.4\train\t-0.2
-0.7\tnévé\t-0.1

\\2-grams:
-0.3\t<s> rain\t-0.05

\\3-grams:
-0.15\train névé rain

\\end\\
"""
SENTENCE = ["rain", "névé", "rain"]
SCORES = [-0.3, -0.05 - 0.2 - 0.7, -0.15, -0.2 - 0.6]


@pytest.fixture
def read(tmp_path):
    def read(content):
        (path := tmp_path / "x.arpa").write_bytes(content.encode() if isinstance(content, str) else content)
        return read_arpa(path)

    return read


@pytest.mark.parametrize("name", ["model.arpa", "model.arpa.gz"])
def test_a_model_comes_back_as_it_was_written(name, tmp_path, random_text, monkeypatch):
    monkeypatch.setattr("smt_postedit.lm_adapt.arpa_reader._BLOCK_BYTES", 100)
    model = estimate([*random_text(0), ["\\end\\", "-1.5", "雨", "x" * 15, "y" * 16, "ю" * 40]], 4)
    write_arpa(model, tmp_path / name)
    back = read_arpa(tmp_path / name)
    assert back.vocabulary == model.vocabulary
    for part in ("trie", "probabilities", "backoffs"):
        assert np.concatenate(getattr(back, part)) == pytest.approx(np.concatenate(getattr(model, part)), abs=1e-6)


@pytest.mark.parametrize(
    "content",
    [
        ARPA,
        ARPA.replace("\n", "\r\n"),
        ARPA.replace("\t", "  ").replace("\n", " \n"),
        ARPA.replace("\n\n", "\n").strip(),
        "Made by a toolkit, with a \\data\\ section.\n\n" + ARPA.replace("1=4", " 1=     4").replace("-0.3", "-3e-1"),
        ARPA.replace("-99", "-inf"),
        ARPA.encode("utf-8-sig"),
        ARPA.encode("utf-16"),
        gzip.compress(ARPA.encode(), mtime=0),
    ],
    ids=range(9),
)
def test_other_toolkits_files_keep_their_scores(content, read):
    model = read(content)
    assert score_words(model, [SENTENCE])[0] == pytest.approx(SCORES)
    assert perplexity(model, [SENTENCE]).perplexity == pytest.approx(10 ** -np.mean(SCORES), rel=1e-5)


def test_a_model_of_unigrams_alone_can_be_measured(read):
    model = read("\\data\\\nngram 1=3\n\\1-grams:\n-99 <s>\n-1 </s>\n-1 rain\n\\end\\\n")
    assert perplexity(model, [["rain"]]).perplexity == pytest.approx(10)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("\\data\\", "data", r":1: there is no \\data"),
        ("ngram 1=4", "ngram 1=many", ":2: expected ngram 1="),
        ("ngram 2=1", "ngram 2=999999999999", ":15: the header counts 999999999999 2-grams, but 1"),
        ("ngram 3=1", "ngram 3=1\nngram 4=0\nngram 5=0\nngram 6=0\nngram 7=0", ":8: the order is 7"),
        ("-0.4", "0.4", ':9: expected a log probability of 0 or less, found "0.4"'),
        ("-0.4", "-0,4", ":9: expected a log probability"),
        ("-0.05", "nan", ":13: expected a back-off weight"),
        ("<s> rain\t-0.05", "<s>", ":13: expected a log probability, a 2-gram"),
        ("<s> rain", "<s> snow", ':13: "snow" is not among the 1-grams'),
        ("\tnévé\t", "\train\t", ":10: this n-gram is listed twice"),
        ("</s>", "end", ":6: the 1-grams lack </s>"),
        ("\\3-grams:", "\\4-grams:", r":15: expected \\3-grams:"),
        ("\n\\end\\\n", "", ":16: the file ends in the 3-grams"),
    ],
)
def test_a_fault_is_named_with_its_line(old, new, message, read):
    with pytest.raises(InputError, match=f"x.arpa{message}"):
        read(ARPA.replace(old, new))


def test_a_file_cut_anywhere_is_refused_with_a_line(read):
    data = ARPA.strip().encode()
    for length in range(len(data)):
        with pytest.raises(InputError, match=r"x.arpa:\d+: "):
            read(data[:length])


def test_damaged_binaries_are_refused(read):
    sphinx = sphinx_file("en-us.lm.bin").read_bytes()
    for content in (gzip.compress(ARPA.encode())[:-12], sphinx[:3_000_000], sphinx[:20], b"mmap lm http://kheafield"):
        with pytest.raises(InputError, match=r"damaged|KenLM binary"):
            read(content)


def test_whatever_passes_the_check_is_safe_for_kenlm(read):
    rng = random.Random(0)
    accepted = 0
    for _ in range(400):
        data = bytearray(ARPA.encode())
        data[rng.randrange(len(data))] = rng.choice(b"\0\t\n\x0b\x1c -.09e\\<a\xff")
        try:
            model = read(bytes(data))
        except InputError:
            continue
        accepted += 1
        assert perplexity(model, [SENTENCE]).words == 3
    assert accepted > 10
