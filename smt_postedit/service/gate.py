"""What every request passes first: who may call, how large, and how many at once."""

import asyncio
import hmac
import json
import time
import traceback
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

from starlette.requests import ClientDisconnect
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from smt_postedit.service.metrics import Metrics
from smt_postedit.service.state import log
from smt_postedit.text.hosts import is_loopback

_BODY_SECONDS = 60.0


@dataclass(frozen=True)
class Limits:
    """Without a `token`, only requests addressed to a loopback name are answered."""

    token: str | None = field(default=None, repr=False)
    max_body: int = 8 << 20  # bytes
    max_requests: int = 64  # being read, waiting or running


class Refused(Exception):
    """Ends a request with this status and message."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status

    def response(self) -> Response:
        headers = {401: {"www-authenticate": "Bearer"}, 503: {"retry-after": "1"}}.get(self.status)
        return json_response({"error": str(self)}, self.status, headers)


def json_response(content: Any, status: int = 200, headers: dict[str, str] | None = None) -> Response:
    return Response(json.dumps(content), status, headers, "application/json")


def overloaded() -> Refused:
    return Refused(503, "The service is at its limit. Try again shortly.")


class Gate:
    """ASGI middleware. It reads the whole body, so that the application never waits for a client."""

    def __init__(self, app: ASGIApp, limits: Limits, metrics: Metrics, paths: Collection[str]) -> None:
        self._app, self._limits, self._metrics, self._paths = app, limits, metrics, paths
        self._admitted = 0
        metrics.admitted.set_function(lambda: self._admitted)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        started, status = time.perf_counter(), 0

        async def noting_status(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            await self._admit(scope, receive, noting_status)
        except ClientDisconnect:
            return None
        except Refused as refused:
            await refused.response()(scope, receive, noting_status)
        except Exception as error:
            # The error's own message might quote a transcript.
            log.error(
                "%s in a request:\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__, -8))
            )
            if not status:
                await Refused(500, "The service failed. Its log says where.").response()(scope, receive, noting_status)
        path = scope["path"] if scope["path"] in self._paths else "other"
        return self._metrics.record(path, status, time.perf_counter() - started)

    async def _admit(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = dict(scope["headers"])
        self._check_caller(headers, scope["path"])
        if scope["method"] == "GET":  # health and metrics answer under any load
            return await self._app(scope, receive, send)
        self._check_size(int(headers.get(b"content-length", 0)))
        if self._admitted >= self._limits.max_requests:
            raise overloaded()
        self._admitted += 1
        try:
            body: list[Message] = [{"type": "http.request", "body": await self._read(receive)}]

            async def replay() -> Message:
                return body.pop() if body else await receive()

            return await self._app(scope, replay, send)
        finally:
            self._admitted -= 1

    def _check_caller(self, headers: dict[bytes, bytes], path: str) -> None:
        # The service has no pages of its own, so whatever page sends these is another origin's.
        if b"origin" in headers or headers.get(b"sec-fetch-site", b"none") != b"none":
            raise Refused(403, "Web pages cannot call this service. Call it from your own server.")
        if self._limits.token is None:
            # A page can point its own name at 127.0.0.1, but cannot change the name that its browser sends.
            host = headers.get(b"host", b"localhost").decode("latin-1")
            if not is_loopback(host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]):
                raise Refused(403, "Without a token, the service answers only to localhost. Start it with a token.")
        elif path != "/health":
            scheme, _, given = headers.get(b"authorization", b"").partition(b" ")
            if scheme.lower() != b"bearer" or not hmac.compare_digest(given.strip(), self._limits.token.encode()):
                raise Refused(401, "Send the service's token in the header 'Authorization: Bearer TOKEN'.")

    def _check_size(self, size: int) -> None:
        if size > self._limits.max_body:
            raise Refused(413, f"The body is over the limit of {self._limits.max_body:,} bytes. Split it.")

    async def _read(self, receive: Receive) -> bytes:
        body, more = bytearray(), True
        try:
            async with asyncio.timeout(_BODY_SECONDS):
                while more:
                    if (message := await receive())["type"] == "http.disconnect":
                        raise ClientDisconnect
                    body += message.get("body", b"")
                    more = message.get("more_body", False)
                    self._check_size(len(body))
        except TimeoutError:
            raise Refused(408, f"The body did not arrive in {_BODY_SECONDS:g} seconds. Send it again.") from None
        return bytes(body)
