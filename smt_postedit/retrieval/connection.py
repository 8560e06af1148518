"""A connection to Elasticsearch or OpenSearch, through each one's official client.

Credentials come from the URL or the environment. They go into a header, and never into a message or a file.
"""

import json
import os
from base64 import b64encode
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from smt_postedit.text.errors import DependencyError, InputError
from smt_postedit.text.hosts import is_loopback

try:
    import opensearchpy
except ImportError:
    raise DependencyError(
        "A search server needs the search extra: pip install '.[search]' in the source folder."
    ) from None

_TIMEOUT = 30.0  # seconds
_REMEDIES = {
    401: "Set POSTEDIT_SEARCH_USER and POSTEDIT_SEARCH_PASSWORD, or POSTEDIT_SEARCH_API_KEY, to valid credentials.",
    403: "Give the account rights over the indexes named postedit-*, or over the one that you named.",
    404: "Check the URL, or build the index again.",
    429: "The server is overloaded; try again later.",
}


class Refusal(DependencyError):
    """The server answered with an error."""

    def __init__(self, message: str, status: int = 0) -> None:
        super().__init__(message)
        self.status = status


def reason_of(error: Any) -> str:
    """The cause in one of the server's error objects."""
    if isinstance(error, dict):
        cause = (error.get("root_cause") or [error])[0]
        return f"{cause.get('type')}: {cause.get('reason')}"[:300]
    return ""


class Connection:
    """`url` is the server's address without credentials. Threads may share a connection."""

    def __init__(self, url: str) -> None:
        try:
            parts = urlsplit(url)
            host, port = parts.hostname, parts.port or (443 if parts.scheme == "https" else 80)
        except ValueError:
            host = None
        if not host or parts.scheme not in ("http", "https") or parts.query or parts.fragment or "@" in parts.path:
            raise InputError(
                "The backend is not a server's URL. Write it as https://HOST:PORT, and percent-encode any password."
            )
        self._given = url
        self.url = f"{parts.scheme}://{f'[{host}]' if ':' in host else host}:{port}{parts.path.rstrip('/')}"
        user = unquote(parts.username or "") or os.environ.get("POSTEDIT_SEARCH_USER", "")
        password = unquote(parts.password or "") or os.environ.get("POSTEDIT_SEARCH_PASSWORD", "")
        key = os.environ.get("POSTEDIT_SEARCH_API_KEY", "").strip()
        if not (key.isascii() and key.isprintable()):
            raise InputError("POSTEDIT_SEARCH_API_KEY is not a key. Give it in the encoded form that the server shows.")
        basic = b64encode(f"{user}:{password}".encode()).decode()
        self._headers = {"authorization": f"Basic {basic}" if user else f"ApiKey {key}"} if user or key else {}
        if self._headers and parts.scheme == "http" and not is_loopback(host):
            raise InputError(f"{self.url}: credentials would cross the network unencrypted. Use an https:// URL.")
        self._settings: dict[str, Any] = {"headers": self._headers, "max_retries": 0}
        if authorities := os.environ.get("POSTEDIT_SEARCH_CA_CERTS") if parts.scheme == "https" else None:
            if not Path(authorities).exists():
                raise InputError(
                    f"POSTEDIT_SEARCH_CA_CERTS names {authorities}, which does not exist. Give a PEM file."
                )
            self._settings["ca_certs"] = authorities
        try:
            self._timeout = float(os.environ.get("POSTEDIT_SEARCH_TIMEOUT") or _TIMEOUT)
        except ValueError:
            self._timeout = 0
        if not 0 < self._timeout < 1e6:
            raise InputError("POSTEDIT_SEARCH_TIMEOUT is not a number of seconds. Give one above zero, such as 30.")

    def __reduce__(self) -> tuple[Any, ...]:
        return Connection, (self._given,)

    @cached_property
    def _opensearch(self) -> Any:
        return opensearchpy.OpenSearch([self.url], timeout=self._timeout, pool_maxsize=16, **self._settings)

    @cached_property
    def _elasticsearch(self) -> Any:
        """Elasticsearch's own client if the server is one, else None. That client refuses any other server."""
        about = self._ask_opensearch("GET", "/", None)
        if not isinstance(about, dict) or not isinstance(about.get("version"), dict):
            raise DependencyError(f"{self.url}: this is not Elasticsearch or OpenSearch. Check the host and the port.")
        if "opensearch" in f"{about['version'].get('distribution')} {about.get('tagline')}".lower():
            return None
        from elasticsearch import Elasticsearch

        return Elasticsearch(self.url, request_timeout=self._timeout, **self._settings)

    def call(self, method: str, path: str, body: dict[str, Any] | None = None) -> Any:
        return self._send(method, path, None if body is None else json.dumps(body), "json")

    def call_with_lines(self, path: str, lines: Iterable[dict[str, Any]]) -> Any:
        return self._send("POST", path, "".join(json.dumps(line) + "\n" for line in lines), "x-ndjson")

    def _send(self, method: str, path: str, body: str | None, kind: str) -> Any:
        if (client := self._elasticsearch) is None:
            return self._ask_opensearch(method, path, body)
        import elasticsearch

        headers = {"accept": "application/json", "content-type": f"application/{kind}"}
        try:
            return client.perform_request(method, path, headers=headers, body=body).body
        except elasticsearch.ApiError as error:
            raise self._refusal(error.meta.status, error.body) from None
        except elasticsearch.TransportError as error:
            raise self._failure(error, elasticsearch) from None

    def _ask_opensearch(self, method: str, path: str, body: str | None) -> Any:
        try:
            return self._opensearch.transport.perform_request(method, path, body=body)
        except opensearchpy.OpenSearchException as error:
            if isinstance(error, opensearchpy.TransportError) and isinstance(error.status_code, int):
                raise self._refusal(error.status_code, error.info) from None
            raise self._failure(error, opensearchpy) from None

    def _refusal(self, status: int, body: Any) -> Refusal:
        reason = reason_of(body.get("error")) if isinstance(body, dict) and status != 401 else ""
        remedy = _REMEDIES.get(status, "Check the URL and the server's log.")
        return Refusal(f"{self.url}: the server answered {status}{f' ({reason})' if reason else ''}. {remedy}", status)

    def _failure(self, error: Exception, client: Any) -> DependencyError:
        if isinstance(error, client.ConnectionTimeout):
            cause = f"no answer in {self._timeout:g} s. Check the server, or raise POSTEDIT_SEARCH_TIMEOUT"
        elif isinstance(error, client.SSLError):
            cause = "TLS failed. Check that it speaks https, and name a private authority in POSTEDIT_SEARCH_CA_CERTS"
        elif isinstance(error, client.ConnectionError):
            cause = "cannot connect. Check that the server is up, and its host, its port, and http or https"
        else:
            cause = "the answer is not a search server's. Check the host and the port"
        return DependencyError(f"{self.url}: {cause}.")
