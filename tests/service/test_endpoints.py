import asyncio
import base64
import logging
import threading

import httpx
import pytest
from fastapi.testclient import TestClient

from smt_postedit import Catalog, Editor
from smt_postedit.cli.main import run
from smt_postedit.retrieval.entries import Entry
from smt_postedit.service import corrections
from smt_postedit.service.app import create_app
from smt_postedit.service.gate import Limits
from smt_postedit.service.state import State

TERMS = ["bill pump => bilge pump", "the boss => Adele"]
TOKEN = "0123456789abcdef"
SRT = "\ufeff1\r\n00:00:01,000 --> 00:00:02,000\r\n<i>the bill pump</i>\r\n\r\n"


def client_of(state, **limits):
    return TestClient(create_app(state, Limits(**limits)), base_url="http://127.0.0.1:8000")


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    index = tmp_path_factory.mktemp("index")
    Catalog([Entry("Adele", "1", fields={"type": "artist"}), Entry("Brindlewick", "2")]).save(index)
    return client_of(State(terms=TERMS, index=index), max_body=100_000)


@pytest.mark.parametrize("before", ["🙂 ", "long " * 1000])
def test_text_is_corrected_with_offsets(client, before):
    answer = client.post("/correct", json={"text": f"{before}bill pump\r\nfine"}).json()
    assert answer["text"] == f"{before}bilge pump\r\nfine"
    (edit,) = answer["edits"]
    assert (edit["start"], edit["source"], answer["suggestions"]) == (len(before), "replacement", [])


def test_terms_last_one_request(client):
    assert client.post("/correct", json={"text": "a b", "terms": ["a => c"]}).json()["text"] == "c b"
    assert client.post("/correct", json={"text": "a b"}).json()["text"] == "a b"


def test_an_upload_comes_back_in_its_format_and_encoding(client):
    sent, expected = (text.encode("utf-16-le") for text in (SRT, SRT.replace("bill", "bilge")))
    answer = client.post("/transcripts?filename=a.srt", content=sent)
    assert (answer.content, answer.headers["x-postedit-edits"]) == (expected, "1")
    answer = client.post("/transcripts?edits=true", content=sent).json()
    assert (base64.b64decode(answer["file"]), answer["edits"][0]["seconds"]) == (expected, 1.0)


def test_mentions_are_resolved(client):
    def firsts(**body):
        results = client.post("/resolve", json=body).json()["results"]
        return [row["matches"][0]["id"] if row["status"] == "match" else None for row in results]

    assert firsts(mentions=["a dell", ["", "brindle wick"], "", "the boss"]) == ["1", "2", None, None]
    assert firsts(mentions=["brindle wick"], where={"type": "artist"}) == [None]
    assert firsts(mentions=["john smith"], extra=[{"name": "Jon Smyth", "id": 7}]) == ["7"]
    assert firsts(mentions=["the boss"], rewrite=True) == ["1"]


@pytest.mark.parametrize(
    ("path", "request_", "status", "message"),
    [
        ("/correct", {"json": {"txt": "a"}}, 422, "body.text"),
        ("/correct", {"json": {"text": "a", "only": ["nouns"]}}, 422, "body.only"),
        ("/correct", {"content": b"plain words"}, 422, "application/json"),
        ("/correct", {"content": rb'{"text": "\ud800"}', "headers": {"content-type": "application/json"}}, 422, "body"),
        ("/correct", {"content": b"x" * 100_001}, 413, "100,000 bytes"),
        ("/transcripts", {"content": iter([b"x" * 60_000] * 2)}, 413, "100,000 bytes"),
        ("/transcripts?filename=a.txt", {"content": b"caf\xe9"}, 422, "a.txt:1"),
        ("/transcripts?format=doc", {"content": b"a"}, 422, "doc"),
        ("/transcripts", {"files": {"file": b"a"}}, 415, "--data-binary"),
        ("/resolve", {"json": {"mentions": ["a"], "where": {"kind": 1}}}, 422, "fields: type"),
        ("/corrections", {"json": {"pairs": [{"raw": "a", "corrected": "b"}]}}, 409, "-m"),
        ("/absent", {}, 404, "openapi"),
    ],
)
def test_a_bad_request_gets_one_message(client, path, request_, status, message):
    answer = client.post(path, **request_)
    assert answer.status_code == status and message in answer.json()["error"]


@pytest.mark.parametrize(
    "headers",
    [{"origin": "https://a.example"}, {"origin": "null"}, {"sec-fetch-site": "cross-site"}, {"host": "a.example:8000"}],
)
def test_web_pages_are_refused(client, headers):
    for method, path in (("POST", "/transcripts"), ("OPTIONS", "/correct"), ("GET", "/metrics")):
        answer = client.request(method, path, headers=headers)
        assert answer.status_code == 403 and "access-control-allow-origin" not in answer.headers
    assert client.get("/health", headers={"host": "[::1]:8000"}).status_code == 200


def test_a_token_guards_all_but_health():
    client = client_of(State(terms=TERMS), token=TOKEN)
    for given, status in (("", 401), (f"Bearer {TOKEN}x", 401), (f"Basic {TOKEN}", 401), (f"bearer {TOKEN}", 200)):
        headers = {"authorization": given, "host": "service.example"}
        assert client.post("/correct", json={"text": "a"}, headers=headers).status_code == status
        assert client.get("/metrics", headers=headers).status_code == status
    assert client.get("/health").json()["status"] == "ok"


@pytest.mark.parametrize(("host", "token"), [("0.0.0.0", ""), ("", ""), ("::", " "), ("0.0.0.0", "short")])
def test_other_addresses_need_a_good_token(host, token, monkeypatch, capfd):
    monkeypatch.setenv("POSTEDIT_TOKEN", token)
    assert run(["serve", "--host", host]) == 2
    assert "token" in capfd.readouterr().err


def test_the_description_and_the_metrics(client):
    assert set(client.get("/openapi.json").json()["paths"]) == {
        *("/correct", "/transcripts", "/resolve", "/corrections", "/health", "/metrics")
    }
    fresh = client_of(State(terms=TERMS))
    fresh.post("/correct", json={"text": "bill pump"})
    fresh.get("/private-words")
    metrics = fresh.get("/metrics").text
    assert 'postedit_requests_total{path="/correct",status="200"} 1.0' in metrics
    assert "postedit_edits_total 1.0" in metrics and "private" not in metrics


def at_once(app, texts, release):
    """Send the texts together, and set `release` once any is answered."""

    async def send():
        async with httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url="http://localhost") as client:
            calls = [asyncio.create_task(client.post("/correct", json={"text": text})) for text in texts]
            await asyncio.wait(calls, return_when=asyncio.FIRST_COMPLETED)
            assert (await client.get("/health")).status_code == 200
            release.set()
            return await asyncio.gather(*calls)

    return asyncio.run(send())


def test_overload_is_refused_while_the_admitted_wait(monkeypatch):
    state, release, correct_all = State(terms=TERMS), threading.Event(), Editor.correct_all
    monkeypatch.setattr(Editor, "correct_all", lambda *arguments: release.wait(20) and correct_all(*arguments))
    answers = at_once(create_app(state, Limits(max_requests=5)), [f"{n} bill pump" for n in range(12)], release)
    assert [answer.json()["text"] for answer in answers[:5]] == [f"{n} bilge pump" for n in range(5)]
    assert {(answer.status_code, answer.headers["retry-after"]) for answer in answers[5:]} == {(503, "1")}


def test_a_crash_fails_one_request_of_a_batch_and_logs_no_text(monkeypatch, caplog):
    state, correct_all, secret = State(terms=TERMS), Editor.correct_all, "a private " + "diagnosis"

    def fragile(editor, texts, policy):
        if secret in texts:
            raise KeyError(secret)
        return correct_all(editor, texts, policy)

    monkeypatch.setattr(Editor, "correct_all", fragile)
    caplog.set_level(logging.DEBUG)
    answers = at_once(create_app(state), ["a", secret, "b"], threading.Event())
    assert [answer.status_code for answer in answers] == [200, 500, 200]
    assert "KeyError" in caplog.text and secret not in caplog.text


def test_a_damaged_model_or_a_full_disk_leaves_the_service_up(tmp_path, monkeypatch):
    Editor(TERMS).save(tmp_path)
    state = State(tmp_path)
    client = client_of(state)
    (tmp_path / "manifest.json").write_text("{")
    state.model.refresh()
    assert client.get("/health").json()["status"] == "degraded"
    assert client.post("/correct", json={"text": "bill pump"}).json()["text"] == "bilge pump"
    Editor(["bill => Bill"]).save(tmp_path)
    state.model.refresh()
    assert client.get("/health").json()["status"] == "ok"
    assert client.post("/correct", json={"text": "bill pump"}).json()["text"] == "Bill pump"

    def full(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.fsync", full)
    answer = client.post("/corrections", json={"pairs": [{"raw": "a", "corrected": "b"}]})
    assert (answer.status_code, corrections.pending(tmp_path)) == (503, [])
