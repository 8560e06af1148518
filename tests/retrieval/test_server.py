"""Tests with `real` need OpenSearch or Elasticsearch at POSTEDIT_TEST_SEARCH_URL; .ci/opensearch starts one.

The others talk to a stand-in on loopback, which can be slow, locked or broken.
"""

import base64
import http.client
import json
import logging
import os
import pickle
import shutil
import socket
import ssl
import subprocess
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import pytest

pytest.importorskip("opensearchpy", reason="needs the search extra")

from smt_postedit.cli.main import run
from smt_postedit.retrieval import server
from smt_postedit.retrieval.catalog import Catalog
from smt_postedit.retrieval.connection import Connection, Refusal
from smt_postedit.retrieval.entries import Entry
from smt_postedit.text.errors import DependencyError, InputError

ENTRIES = [
    Entry("Brindlewick Harbour", "a/b?c", fields={"type": "place"}),
    Entry("Saoirse Ronan", "x" * 600, aliases=("Seersha Ronan",), fields={"type": "artist"}),
    Entry("Hello", "song-1", popularity=900_000, fields={"type": "song"}),
    Entry("Hello", "song-2", popularity=40, fields={"type": "song"}),
    Entry('AND OR "quoted" {*}', "odd"),
]
ABOUT = {
    "opensearch": {"version": {"distribution": "opensearch", "number": "3.5.0"}},
    "elasticsearch": {"version": {"number": "9.0.0"}, "tagline": "You Know, for Search"},
}


@pytest.fixture(autouse=True)
def no_settings(monkeypatch):
    for name in [name for name in os.environ if name.startswith("POSTEDIT_SEARCH_")]:
        monkeypatch.delenv(name)
    monkeypatch.setattr(server, "_WAITS", (0.01, 0.01, 0))


@pytest.fixture
def real():
    """The server's URL, and a name for an index, which is deleted afterwards."""
    if not (url := os.environ.get("POSTEDIT_TEST_SEARCH_URL")):
        pytest.skip("no search server: set POSTEDIT_TEST_SEARCH_URL=$(.ci/opensearch start)")
    name = f"postedit-test-{os.urandom(4).hex()}"
    yield url, name
    for index in Connection(url).call("GET", f"/{name}*/_alias"):
        Connection(url).call("DELETE", f"/{index}")


@pytest.fixture(params=list(ABOUT))
def stand_in(request):
    """Starts a server that says it is this product, and answers everything else with `reply`."""
    started = []

    def start(reply, context=None):
        class Handler(BaseHTTPRequestHandler):
            def handle_any(self):
                body = self.rfile.read(int(self.headers.get("content-length", 0)))
                status, answer = (200, ABOUT[request.param]) if self.path == "/" else reply(self, body)
                with suppress(OSError):
                    self.send_response(status)
                    self.send_header("content-type", "application/json")
                    self.send_header("x-elastic-product", "Elasticsearch")
                    self.end_headers()
                    self.wfile.write(json.dumps(answer).encode())

            do_GET = do_POST = do_PUT = do_DELETE = handle_any

            def log_message(self, *arguments):
                pass

        started.append(listener := ThreadingHTTPServer(("127.0.0.1", 0), Handler))
        if context:
            listener.socket = context.wrap_socket(listener.socket, server_side=True)
        threading.Thread(target=listener.serve_forever, args=(0.01,), daemon=True).start()
        return f"{'https' if context else 'http'}://127.0.0.1:{listener.server_port}"

    start.product = request.param
    yield start
    for listener in started:
        listener.shutdown()
        listener.server_close()


def forwarding_to(url):
    def reply(request, body):
        upstream = http.client.HTTPConnection(urlsplit(url).netloc)
        upstream.request(request.command, request.path, body, {"content-type": "application/json"})
        with upstream.getresponse() as response:
            return response.status, json.load(response)

    return reply


def test_the_server_gives_the_embedded_indexs_answers(real, stand_in, tmp_path):
    url, name = real
    Catalog(ENTRIES, backend=stand_in(forwarding_to(url)), server_index=name).save(tmp_path)
    remote, local = pickle.loads(pickle.dumps(Catalog.load(tmp_path))), Catalog(ENTRIES)
    mentions = ["brindle week harbor", ["see her", "sear sha ronin"], "hello", "", 'and or "quoted', "a " * 400]
    for options in ({}, {"where": {"type": ["song", "place"]}}, {"extra": ["Hallow"]}):
        for one, other in zip(*(c.resolve_all(mentions, top=1, **options) for c in (remote, local)), strict=True):
            assert one.status == other.status
            if one.status != "none":
                assert one.matches[0][:2] == other.matches[0][:2]
                assert one.matches[0].score == pytest.approx(other.matches[0].score, abs=0.02)
    remote.add([Entry("Goodbye", "song-1")])
    assert remote.remove(["odd", "absent"]) == 1
    assert {entry.name for entry in remote.entries()} == {"Brindlewick Harbour", "Saoirse Ronan", "Hello", "Goodbye"}
    with pytest.raises(InputError, match="fields: type"):
        remote.resolve("hello", where={"kind": "song"})


def test_commands_rebuild_in_place_and_offer_the_baseline(real, tmp_path, capfd, monkeypatch):
    url, name = real
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mentions.txt").write_text("brindle wick\nnew harbour\n")
    for names, options in (("Old Name\n", ["--server-index", name]), ("Brindlewick\nHarbour Lights\n", [])):
        (tmp_path / "names.txt").write_text(names)
        assert run(["index", "names.txt", "-o", "index", "--backend", url, *options]) == 0
    assert len(Connection(url).call("GET", f"/{name}*/_alias")) == 1
    for options, expected in (([], ["Brindlewick"]), (["--word-match"], [])):
        assert run(["resolve", "index", "mentions.txt", "--top", "1", *options]) == 0
        first, second = map(json.loads, capfd.readouterr().out.splitlines())
        assert [match["name"] for match in first["matches"]] == expected
        assert second["matches"][0]["name"] == "Harbour Lights"


def test_another_programs_index_is_left_alone(real):
    url, name = real
    Connection(url).call("PUT", f"/{name}/_doc/1?refresh=true", {"kept": True})
    with pytest.raises(InputError, match="left alone"):
        Catalog(ENTRIES, backend=url, server_index=name)
    assert Connection(url).call("GET", f"/{name}/_count")["count"] == 1


def accepting(calls, item_status=lambda key: 201):
    """Enough of a server to build an index. `calls` collects each request's method, path, headers and body."""

    def reply(request, body):
        calls.append((request.command, request.path, request.headers, body))
        if request.path.endswith("/_bulk"):
            statuses = [item_status(json.loads(line)["index"]["_id"]) for line in body.splitlines()[::2]]
            fates = (
                {"result": "created"} if s < 300 else {"error": {"type": "no", "reason": "full"}} for s in statuses
            )
            return 200, {"items": [{"index": {"status": s} | fate} for s, fate in zip(statuses, fates, strict=True)]}
        return (404, {}) if request.path.endswith("/_mapping") else (200, {"count": 5})

    return reply


def test_entries_that_the_server_is_too_busy_for_are_sent_again(stand_in):
    calls, statuses = [], iter([201, 429, 201, 429, 201, 429, 201, 201])
    Catalog(ENTRIES, backend=stand_in(accepting(calls, lambda key: next(statuses))))
    assert [len(body.splitlines()) // 2 for _, path, _, body in calls if path.endswith("_bulk")] == [5, 2, 1]
    assert calls[-1][1] == "/_aliases"
    assert stand_in.product[:7] in calls[-1][2]["user-agent"]


@pytest.mark.parametrize("status", [400, 429])
def test_a_partial_failure_names_an_entry_and_keeps_the_old_index(stand_in, status):
    calls = []
    url = stand_in(accepting(calls, lambda key: status if key == server._key("song-2") else 201))
    with pytest.raises(DependencyError, match=r"refused 1 of . entries, such as 'song-2' \(no: full\)"):
        Catalog(ENTRIES, backend=url)
    assert calls[-1][0] == "DELETE" and "/_aliases" not in [path for _, path, _, _ in calls]


def test_a_partial_search_is_an_error(stand_in):
    partial = {"responses": [{"timed_out": False, "_shards": {"failed": 1}, "hits": {"hits": []}}] * 2}
    url = stand_in(lambda request, body: (200, partial) if "msearch" in request.path else accepting([])(request, body))
    with pytest.raises(DependencyError, match="search failed"):
        Catalog(ENTRIES, backend=url).resolve("hello")


def test_credentials_reach_the_server_and_nothing_else(stand_in, tmp_path, caplog, monkeypatch):
    calls, secret = [], base64.b64encode(b"ann:p@ss-word").decode()
    caplog.set_level(logging.DEBUG)
    Catalog(ENTRIES, backend=stand_in(accepting(calls)).replace("//", "//ann:p%40ss-word@")).save(tmp_path)
    assert {headers["authorization"] for _, _, headers, _ in calls} == {f"Basic {secret}"}
    monkeypatch.setenv("POSTEDIT_SEARCH_API_KEY", "the-api-key")
    assert len(Catalog.load(tmp_path)) == 5 and calls[-1][2]["authorization"] == "ApiKey the-api-key"
    with pytest.raises(Refusal, match=r"401.*POSTEDIT_SEARCH_USER") as refused:
        Catalog(ENTRIES, backend=stand_in(lambda *_: (401, {})).replace("//", "//ann:p%40ss-word@"))
    written = caplog.text + str(refused.value) + "".join(p.read_text() for p in tmp_path.rglob("*.json"))
    assert not any(part in written for part in (secret, "ss-word", "the-api-key"))


@pytest.mark.parametrize("url", ["localhost:9200", "http://ann:se/cret@localhost", "http://ann:cret@search.invalid"])
def test_unusable_urls_are_refused_before_connecting_and_not_quoted(url):
    with pytest.raises(InputError) as refused:
        Connection(url)
    assert "cret" not in str(refused.value)


def test_a_slow_server_and_one_that_is_down(stand_in, monkeypatch):
    monkeypatch.setenv("POSTEDIT_SEARCH_TIMEOUT", "0.5")
    release = threading.Event()
    with pytest.raises(DependencyError, match=r"no answer in 0\.5 s"):
        Catalog(ENTRIES, backend=stand_in(lambda *_: (release.wait(10), (200, {}))[1]))
    release.set()
    with socket.socket() as unused, pytest.raises(DependencyError, match=r"cannot connect|no answer"):
        unused.bind(("127.0.0.1", 0))
        Catalog(ENTRIES, backend=f"http://127.0.0.1:{unused.getsockname()[1]}")


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl to make a certificate")
def test_a_certificate_is_checked(stand_in, tmp_path, monkeypatch):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=test -days 1 -addext"
    arguments = [*request.split(), "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate]
    subprocess.run(["openssl", *arguments], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    url = stand_in(accepting([]), context)
    with pytest.raises(DependencyError, match="TLS failed"):
        Catalog(ENTRIES, backend=url)
    monkeypatch.setenv("POSTEDIT_SEARCH_CA_CERTS", str(certificate))
    assert len(Catalog(ENTRIES, backend=url)) == 5
