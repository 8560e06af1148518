import io
import subprocess
import sys
from pathlib import Path

import pytest

from smt_postedit import Editor
from smt_postedit.batch import streams
from smt_postedit.batch.job import Job
from smt_postedit.corpora import decoding
from smt_postedit.text.errors import InputError

JOB = Job(Editor(["pier => peer", "1 => one"]), rows=True)
COMMAND = [sys.executable, "-m", "smt_postedit", "correct", "--terms", "terms.txt"]


@pytest.mark.parametrize("size", [1, 3, 64])
@pytest.mark.parametrize(
    "data",
    [
        "\n\npier é\r\n\r\npier\rpier".encode(),
        "pier\r\npier\n".encode("utf-16"),
        b"\n1\n00:00:01,000 --> 00:00:02,000\npier\n",
        b'{\n"text": "pier"\n}',
        b'{"audio_filepath": "1", "text": "pier"}\n{"audio_filepath": "pier", "text": "a pier"}\n',
    ],
)
def test_the_result_does_not_depend_on_how_the_input_arrives(monkeypatch, data, size):
    monkeypatch.setattr(streams, "_BATCH_BYTES", size)
    parts = list(streams.correct_stream(JOB, io.BytesIO(data), "in"))
    whole = JOB.correct_bytes(data, "in")
    assert b"".join(part.data for part in parts) == whole.data != data
    assert [row[-3:] for part in parts for row in part.rows] == [row[-3:] for row in whole.rows]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b'{"audio_filepath": "a"}\n{"text": }\n', "in:2: not valid JSON"),
        (b"a\nb\nc\xff\n", "in:3: byte 0xff"),
        (b"a\n" + b"b" * 30, "in:2: .*limit"),
    ],
)
def test_a_bad_line_late_in_a_stream_is_named(monkeypatch, data, message):
    monkeypatch.setattr(streams, "_BATCH_BYTES", 4)
    monkeypatch.setattr(decoding, "MAX_LINE_CHARACTERS", 20)
    with pytest.raises(InputError, match=message):
        list(streams.correct_stream(JOB, io.BytesIO(data), "in"))


def test_a_pipe_answers_each_line_before_the_next_is_sent(postedit):
    with subprocess.Popen(COMMAND, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as process:
        for line, answer in [(b"\n", b"\n"), (b"the pier\n", b"the peer\n"), (b"um\n", b"\n")]:
            process.stdin.write(line)
            assert process.stdout.readline() == answer
        process.stdin.close()
        assert process.wait() == 0


def test_a_closed_pipe_ends_quietly(postedit):
    Path("long.txt").write_text("a line\n" * 100_000)
    with subprocess.Popen([*COMMAND, "long.txt"], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_an_empty_file_gives_empty_output(postedit):
    Path("empty.srt").touch()
    assert postedit("correct empty.srt --terms terms.txt") == (0, "", "")


def test_a_failure_leaves_the_old_output(postedit):
    Path("in.txt").write_bytes(b"pier\n\xff")
    Path("out.txt").write_text("old")
    assert postedit("correct in.txt --terms terms.txt -o out.txt")[0] == 2
    assert Path("out.txt").read_text() == "old"


@pytest.mark.parametrize("options", ["-o in.txt", "-o .", "-o terms.txt", "--edits in.txt", "-o out --edits out"])
def test_no_input_is_overwritten_unasked(postedit, options):
    Path("in.txt").write_text("pier")
    status, _, messages = postedit(f"correct in.txt --terms terms.txt {options}")
    assert (status, Path("in.txt").read_text()) == (2, "pier")
    assert "would be overwritten" in messages


@pytest.mark.parametrize("codec", ["utf-8", "cp1252"])
def test_the_transcripts_encoding_does_not_garble_a_term_list(postedit, codec):
    Path("in.txt").write_bytes("thé pier".encode("cp1252"))
    Path("terms.txt").write_bytes("pier => café".encode(codec))
    postedit("correct in.txt --terms terms.txt --encoding cp1252 --in-place")
    assert Path("in.txt").read_bytes() == "thé café".encode("cp1252")


def test_in_place(postedit):
    Path("in.txt").write_text("pier")
    assert postedit("correct in.txt --terms terms.txt --in-place") == (0, "", "")
    assert Path("in.txt").read_text() == "peer"


def test_the_page_shows_the_edits_as_text(postedit):
    Path("in.txt").write_text("<script>alert(1)</script> brindle wick")
    assert postedit("correct in.txt --terms terms.txt --html page.html")[0] == 0
    page = Path("page.html").read_text("utf-8")
    assert "Brindlewick" in page
    assert "<script>alert" not in page
