import os
import subprocess
import sys
import time
from contextlib import contextmanager

import httpx
import pytest

from smt_postedit import Editor, Pair
from smt_postedit.service import corrections
from smt_postedit.storage.folders import locked
from smt_postedit.text.errors import StorageError

FRAMES = ["check the {} today", "the {} failed again", "is the {} running", "we fixed the {}", "a new {} came"]


def pairs(heard, meant):
    return [(frame.format(heard), frame.format(meant)) for frame in FRAMES] * 3


@pytest.fixture
def model(tmp_path):
    Editor.train(pairs("bill pump", "bilge pump"), engine="smt").save(tmp_path / "model")
    return tmp_path / "model"


@contextmanager
def serving(model, log):
    command = [sys.executable, "-m", "smt_postedit", "serve", "-m", model, "--port", "0"]
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, env=os.environ | {"POSTEDIT_TOKEN": ""}, text=True
    ) as server:
        try:
            url = server.stderr.readline().split()[-1]
            assert url.startswith("http://127.0.0.1:")
            with httpx.Client(base_url=url, trust_env=False, timeout=60) as client:
                yield server, client
        finally:
            server.terminate()
            log.append(server.stderr.read())


def test_a_correction_survives_a_kill_and_is_learnt_with_no_failed_request(model):
    log, new = [], [{"raw": raw, "corrected": corrected} for raw, corrected in pairs("main sale", "mainsail")]
    with locked(model), serving(model, log) as (server, client):  # the lock keeps it from learning first
        answer = client.post("/corrections", json={"pairs": new})
        server.kill()
    assert answer.status_code == 202
    with serving(model, log) as (server, client):
        deadline, texts = time.monotonic() + 300, []
        while texts[-1:] != ["check the mainsail today"]:
            assert time.monotonic() < deadline
            texts.append(client.post("/correct", json={"text": "check the main sale today"}).json()["text"])
            time.sleep(0.02)
        assert set(texts) <= {"check the main sale today", "check the mainsail today"}
    assert [pair.id for pair in Editor.load(model).pairs[15:]] == answer.json()["ids"]
    assert "sale" not in "".join(log) and "Traceback" not in "".join(log)


def test_learning_twice_after_a_crash_counts_once_and_the_later_correction_wins(model):
    corrections.store(model, [Pair("yes", "yeah", "call-0001"), Pair("no", "nope"), Pair("no", "nope")])
    corrections.store(model, [Pair("yes", "yep", "call-0001")])
    files = {path: path.read_bytes() for path in corrections.pending(model)}
    corrections.learn_pending(model)
    for path, content in files.items():
        path.write_bytes(content)
    corrections.learn_pending(model)
    corrections.store(model, [Pair("yes", "aye", "call-0002")])
    corrections.learn_pending(model)
    assert [pair.corrected for pair in Editor.load(model).pairs[15:]] == ["yep", "nope", "nope", "aye"]
    assert corrections.pending(model) == []


def test_corrections_stay_when_learning_fails(model):
    corrections.store(model, [Pair("a", "b")])
    next(model.rglob("*.tsv*")).write_text("damaged")
    with pytest.raises(StorageError):
        corrections.learn_pending(model)
    assert len(corrections.pending(model)) == 1
