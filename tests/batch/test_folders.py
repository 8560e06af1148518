import os
from pathlib import Path

import pytest

from smt_postedit import Editor
from smt_postedit.batch import folders
from smt_postedit.batch.folders import correct_folder
from smt_postedit.batch.job import Job

SRT = "1\n00:00:01,000 --> 00:00:02,000\nthe pier\n"
FILES = {"a.txt": "pier\n", "deep/b.srt": SRT, "deep/c.json": '{"text": "no edit"}'}
FIXED = {name: text.replace("pier", "peer") for name, text in FILES.items()}


def make(files, folder="in"):
    for name, text in files.items():
        Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
        Path(folder, name).write_text(text)


def contents(folder):
    return {p.relative_to(folder).as_posix(): p.read_text() for p in Path(folder).rglob("*") if p.is_file()}


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_folder_is_mirrored(postedit, jobs):
    make(FILES | {"talk.wav": "", ".hidden.txt": "pier"})
    status, _, messages = postedit(f"correct in -o out --terms terms.txt --jobs {jobs}")
    assert (status, contents("out")) == (0, FIXED)
    assert "talk.wav" in messages


def test_a_bad_file_is_reported_and_only_it_is_tried_again(postedit):
    make(FILES | {"bad.json": "{"})
    status, _, messages = postedit("correct in -o out --terms terms.txt --edits edits.tsv")
    assert status == 2
    assert "bad.json:1: not valid JSON" in messages
    make({"bad.json": '{"text": "pier"}'})
    status, _, messages = postedit("correct in -o out --terms terms.txt --edits edits.tsv")
    assert (status, contents("out")) == (0, FIXED | {"bad.json": '{"text": "peer"}'})
    assert "(3 in an earlier run)" in messages
    assert Path("edits.tsv").read_text().count("\nyes\t") == 3


def test_other_settings_do_not_resume(postedit):
    make(FILES | {"bad.json": "{"})
    postedit("correct in -o out --terms terms.txt")
    Path("terms.txt").write_text("pier => jetty\n")
    postedit("correct in -o out --terms terms.txt")
    assert Path("out/a.txt").read_text() == "jetty\n"


def test_a_run_in_place_that_is_stopped_corrects_no_file_twice(postedit, monkeypatch):
    make(FILES)
    write = folders.write_changed

    def stop_at_second(path, data):
        if path.name == "b.srt":
            raise KeyboardInterrupt
        write(path, data)

    with monkeypatch.context() as patch:
        patch.setattr(folders, "write_changed", stop_at_second)
        assert postedit("correct in --in-place --terms terms.txt")[0] == 130
    assert postedit("correct in --in-place --terms terms.txt")[0] == 0
    assert contents("in") == FIXED


def test_a_term_list_in_the_folder_is_not_corrected(postedit):
    make({"a.txt": "pier"}, ".")
    terms = Path("terms.txt").read_text()
    assert postedit("correct . --in-place --terms terms.txt")[0] == 0
    assert contents(".") == {"a.txt": "peer", "terms.txt": terms}


def test_an_output_inside_the_input_is_not_read(postedit):
    make(FILES)
    for _ in range(2):
        postedit("correct in -o in/out --terms terms.txt")
    assert contents("in/out") == FIXED


@pytest.mark.parametrize("line", ["in -o in", "in/deep -o in", "in"])
def test_inputs_are_never_overwritten(postedit, line):
    make(files := FILES | {"deep/deep/b.srt": SRT})
    assert postedit(f"correct {line} --terms terms.txt")[0] == 2
    assert contents("in") == files


def test_a_malformed_scheduler_address_is_refused(postedit):
    pytest.importorskip("distributed")
    make(FILES)
    status, _, messages = postedit("correct in -o out --terms terms.txt --scheduler nonsense://")
    assert status == 2
    assert "Check the address" in messages


def test_a_cluster_loses_no_file_when_a_worker_is_killed(tmp_path, monkeypatch):
    distributed = pytest.importorskip("distributed")
    monkeypatch.setattr(folders, "_TASK_FILES", 1)
    files = {f"{n}.txt": f"{n} pier\n" * 2000 for n in range(24)}
    make(files, tmp_path / "in")
    settings = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(**settings, silence_logs=50) as cluster, distributed.Client(cluster) as client:
        victims = list(client.run(os.getpid).values())[:1]

        def kill_one(stage, done, total):
            if done >= 2 and victims:
                os.kill(victims.pop(), 9)

        job = Job(Editor(["pier => peer"]))
        result = correct_folder(
            job, tmp_path / "in", tmp_path / "out", scheduler=cluster.scheduler_address, progress=kill_one
        )
    assert not victims
    assert not result.failures
    assert contents(tmp_path / "out") == {name: text.replace("pier", "peer") for name, text in files.items()}


def test_a_table_that_cannot_be_written_is_not_lost(postedit):
    make(FILES)
    Path("blocked").touch()
    line = "correct in --in-place --terms terms.txt --edits blocked/edits.tsv"
    assert postedit(line)[0] == 2
    Path("blocked").unlink()
    assert postedit(line)[0] == 0
    assert contents("in") == FIXED
    assert Path("blocked/edits.tsv").read_text().count("\tpier\tpeer\t") == 2


@pytest.mark.parametrize(
    "options",
    ["-o out --edits out/a.txt", "-o new --edits in/a.txt", "--suggest -o out/deep/b.srt", "--suggest -o out"],
)
def test_a_table_never_replaces_a_transcript(postedit, options):
    make(FILES)
    make(FIXED, "out")
    assert postedit(f"correct in --terms terms.txt {options}")[0] == 2
    assert (contents("in"), contents("out")) == (FILES, FIXED)


def test_an_output_that_ends_in_a_slash_is_a_folder(postedit):
    make(FILES)
    postedit("correct in/a.txt -o out/ --terms terms.txt --edits edits.ndjson")
    postedit("apply in/a.txt edits.ndjson -o applied/")
    assert contents("out") == contents("applied") == {"a.txt": "peer\n"}


def test_apply_carries_on_past_a_file_that_cannot_be_written(postedit):
    make(FILES)
    Path("out/a.txt").mkdir(parents=True)
    postedit("correct in --terms terms.txt --suggest --edits edits.tsv")
    assert postedit("apply in edits.tsv -o out")[0] == 2
    assert Path("out/deep/b.srt").read_text() == FIXED["deep/b.srt"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("in -o out --encoding nope", "no encoding"),
        ("in -o out --format nope", "no format"),
        ("in -o out", "other.json: found no speech"),
        ("in/deep/b.srt -o b.vtt", "does not convert"),
    ],
)
def test_a_mistake_is_told_once(postedit, options, message):
    make(FILES | {"other.json": '{"results": [{"alternatives": [{"content": "pier"}]}]}'})
    assert postedit(f"correct {options} --terms terms.txt")[2].count(message) == 1
