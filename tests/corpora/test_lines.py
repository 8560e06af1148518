import pytest

from smt_postedit import Editor
from smt_postedit.batch.job import Job
from smt_postedit.corpora.formats.detection import detect_format
from smt_postedit.text.errors import InputError


def test_plain_text_keeps_line_ends_blanks_and_prefixes(fix):
    text = "pier\r\n\n[00:01.000 --> 00:02.000]  000 pier\rSpeaker 1: the speaker\u2028pier"
    expected = "peer\r\n\n[00:01.000 --> 00:02.000]  nil peer\rSpeaker 1: the host\u2028peer"
    assert fix(text, "a.txt", "pier => peer", "000 => nil", "speaker => host") == expected


def test_an_edit_never_crosses_a_line(fix):
    assert fix("brindle\nwick\n", "a.txt", "brindle wick => Brindlewick") == "brindle\nwick\n"


def test_kaldi_ids_stay(fix):
    assert fix("pier-001\tpier\npier-002\n", "text", "pier => peer") == "pier-001\tpeer\npier-002\n"


def test_trn_mark_up_stays(fix):
    text = ";; pier\n<s> pier { a / b } </s> (pier-1 -302)\n (pier-2)\n"
    assert fix(text, "a.trn", "pier => peer", "a b => ab", "s => x") == text.replace("> pier", "> peer")


@pytest.mark.parametrize("codec", ["utf-8-sig", "utf-16", "utf-32", "cp1252", "utf-16-be"])
def test_the_encoding_stays(codec):
    job = Job(Editor(["pier => café"]), encoding=codec if codec in ("cp1252", "utf-16-be") else None)
    assert job.correct_bytes("é pier\r\n".encode(codec), "a.txt").data == "é café\r\n".encode(codec)


def test_a_correction_that_the_encoding_cannot_hold_is_refused():
    with pytest.raises(InputError, match="cp1252, cannot hold"):
        Job(Editor(["pier => 東京"]), encoding="cp1252").correct_bytes(b"pier", "a.txt")


@pytest.mark.parametrize(
    ("head", "format"),
    [
        ("WEBVTT\n", "vtt"),
        ("1\n00:00:01,000 --> 00:00:02,000\nhi\n", "srt"),
        ('[{"text": "hi"}]', "json"),
        ("rec 1 0.50 0.20 to 0.99\n", "ctm"),
        ("good day (spk-01)\n", "trn"),
        ("utt1 good day\nutt2 hello\n", "kaldi-text"),
        ("Q1 was good\nQ2 was bad\n", "text"),
        ("COVID-19 spread\n", "text"),
        ("1\n2\n3\n", "text"),
        ("[music] {hello}\n", "text"),
        ("it was (mostly)\n", "text"),
        ("flight 1 2 3 go\n", "text"),
    ],
)
def test_content_tells_the_format(head, format):
    assert detect_format(head, "standard input") == format


def test_a_format_that_cannot_be_read_is_not_taken_for_text():
    with pytest.raises(InputError, match="--format text"):
        detect_format("[Script Info]", "film.ass")
