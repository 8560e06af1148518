"""The service's endpoints."""

import asyncio
from base64 import b64encode
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import fields
from typing import Annotated, Any

from fastapi import FastAPI, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.exceptions import HTTPException

from smt_postedit import __version__
from smt_postedit.batch.job import Job
from smt_postedit.editor.editor import Editor
from smt_postedit.editor.policy import Policy
from smt_postedit.service import schemas
from smt_postedit.service.gate import Gate, Limits, Refused, json_response, overloaded
from smt_postedit.service.metrics import Metrics
from smt_postedit.service.state import MOST_PENDING, State, log
from smt_postedit.service.workers import Workers
from smt_postedit.text.edits import Correction, Edit
from smt_postedit.text.errors import DependencyError, InputError
from smt_postedit.text.passages import Pair

_SHORT_TEXT, _FEW_MENTIONS = 2000, 4  # characters, and texts, in a short job
_EDIT_FIELDS = [field.name for field in fields(Edit)]
_FILE = {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}
_PROBLEMS = {
    401: "The token is missing or wrong.",
    403: "A web page, or a host name that needs a token.",
    409: "The service was started without what this needs.",
    413: "The body is too large.",
    422: "The request cannot be used.",
    503: "Overload, or a disk or search server that fails.",
}


class Endpoints:
    def __init__(self, state: State, metrics: Metrics) -> None:
        self._state, self._metrics = state, metrics
        self._workers = Workers()

    def _editor(self) -> Editor:
        if (editor := self._state.editor) is None:
            raise Refused(409, "The service has no model or terms. Start it with -m or --terms.")
        return editor

    async def correct(self, body: schemas.CorrectRequest) -> Response:
        """Correct a text. Offsets count Unicode code points. No request bears on another."""
        editor, policy = self._editor(), Policy(body.min_confidence, tuple(body.only), tuple(body.skip), body.suggest)

        def answer(result: Correction) -> Response:
            self._metrics.edits.inc(len(result.edits))
            edits, suggestions = (list(map(_as_dict, found)) for found in (result.edits, result.suggestions))
            return json_response({"text": result.text, "edits": edits, "suggestions": suggestions})

        if len(body.text) <= _SHORT_TEXT and not body.terms:
            return answer(await self._workers.correct(editor, policy, body.text))
        return await self._workers.run(
            lambda: answer(editor.with_terms(body.terms).correct(body.text, policy)), short=False
        )

    async def transcripts(self, request: Request, options: Annotated[schemas.TranscriptOptions, Query()]) -> Response:
        """Correct a transcript in any format that `postedit correct` reads. The body is the file itself."""
        if request.headers.get("content-type", "").lower().startswith("multipart/"):
            raise Refused(415, "Send the file itself as the body, as curl --data-binary does, and not in a form.")
        policy = Policy(options.min_confidence, options.only, options.skip)
        job, data = (
            Job(self._editor(), policy, options.format, options.encoding, rows=options.edits),
            await request.body(),
        )

        def work() -> Response:
            result = job.correct_bytes(data, options.filename)
            self._metrics.edits.inc(result.made)
            if not options.edits:
                return Response(result.data, 200, {"x-postedit-edits": str(result.made)}, "application/octet-stream")
            rows = [row._asdict() for row in result.rows]
            return json_response({"file": b64encode(result.data).decode(), "edits": rows, "notes": result.notes})

        return await self._workers.run(work, short=False)

    async def resolve(self, body: schemas.ResolveRequest) -> Response:
        """Find the catalog's entries for misheard names."""
        if (catalog := self._state.catalog) is None:
            raise Refused(409, "The service has no catalog. Start it with --index.")
        from smt_postedit.retrieval.entries import Entry
        from smt_postedit.retrieval.rewriting import resolve_with

        editor = self._editor() if body.rewrite else None

        def work() -> Response:
            extra = [entry if isinstance(entry, str) else Entry(**vars(entry)) for entry in body.extra]
            least = {} if body.min_score is None else {"min_score": body.min_score}
            found = resolve_with(editor, catalog, body.mentions, top=body.top, where=body.where, extra=extra, **least)
            for resolution in found:
                self._metrics.mentions.labels(resolution.status).inc()
            return json_response({"results": [resolution.as_dict() for resolution in found]})

        texts = sum(1 if isinstance(mention, str) else len(mention) for mention in body.mentions)
        return await self._workers.run(work, short=texts <= _FEW_MENTIONS and not (body.extra or catalog.server_index))

    async def corrections(self, body: schemas.CorrectionsRequest) -> Response:
        """Take corrections. They are on the disk when the answer comes, and are learnt in the background."""
        if self._state.model is None:
            raise Refused(409, "The service has no model to teach. Start it with -m.")
        if self._state.waiting >= MOST_PENDING:
            raise overloaded()
        pairs = [Pair(pair.raw, pair.corrected, pair.id.strip()) for pair in body.pairs]
        try:
            return json_response({"ids": await asyncio.to_thread(self._state.accept, pairs)}, 202)
        except OSError as error:
            log.error("Corrections could not be stored: %s", error)
            raise Refused(503, f"The corrections were not stored ({error.strerror}). Send them again.") from None

    async def health(self) -> schemas.Health:
        """It needs no token, and answers under any load."""
        state = self._state
        troubled = state.learning_problem or any(watched and watched.problem for watched in (state.model, state.index))
        return schemas.Health(
            status="degraded" if troubled else "ok",
            model=state.model.version if state.model else None,
            index=state.index.version if state.index else None,
            pending_corrections=state.waiting,
            learning=state.is_learning,
        )

    async def metrics(self) -> Response:
        """Counts and timings, in Prometheus's text format."""
        return Response(generate_latest(self._metrics.registry), media_type=CONTENT_TYPE_LATEST)


def _as_dict(edit: Edit) -> dict[str, Any]:
    numbers = {"start": int(edit.start), "end": int(edit.end), "confidence": round(float(edit.confidence), 4)}
    return {name: getattr(edit, name) for name in _EDIT_FIELDS} | numbers


async def _explain(request: Request, error: Exception) -> Response:
    """Every error is one message, as on the command line."""
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        place, hint = ".".join(map(str, first["loc"])), " Send a JSON object as application/json."
        error = Refused(422, f"{place}: {first['msg']}.{hint if place == 'body' else ''}")
    elif isinstance(error, HTTPException):
        error = Refused(error.status_code, f"{error.detail}. /openapi.json describes the service.")
    elif not isinstance(error, Refused):
        error = Refused(503 if isinstance(error, DependencyError) else 422, str(error))
    return error.response()


def create_app(state: State, limits: Limits | None = None) -> FastAPI:
    """The ASGI application. It starts and stops the state's background work."""

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        state.start()
        yield
        state.stop()

    limits, metrics = limits or Limits(), Metrics(state)
    handlers: Any = dict.fromkeys(
        (Refused, InputError, DependencyError, RequestValidationError, HTTPException), _explain
    )
    # FastAPI's own pages are left out, since they load scripts from the internet.
    app = FastAPI(
        title="smt-postedit",
        version=__version__,
        docs_url=None,
        redoc_url=None,
        lifespan=lifespan,
        exception_handlers=handlers,
        generate_unique_id_function=lambda route: route.name,
    )
    endpoints = Endpoints(state, metrics)
    problems: Any = {status: {"model": schemas.Problem, "description": text} for status, text in _PROBLEMS.items()}
    app.post("/correct", response_model=schemas.CorrectAnswer, responses=problems)(endpoints.correct)
    app.post("/resolve", response_model=schemas.ResolveAnswer, responses=problems)(endpoints.resolve)
    upload = {"requestBody": {"required": True, "content": _FILE}}
    app.post("/transcripts", responses=problems | {200: {"content": _FILE}}, openapi_extra=upload)(
        endpoints.transcripts
    )
    app.post("/corrections", response_model=schemas.CorrectionsAnswer, status_code=202, responses=problems)(
        endpoints.corrections
    )
    app.get("/health")(endpoints.health)
    app.get("/metrics", response_class=Response, responses={200: {"content": {"text/plain": {}}}})(endpoints.metrics)
    description = app.openapi()
    description["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
    description["security"] = [{"token": []}] if limits.token else []
    description["paths"]["/health"]["get"]["security"] = []
    app.openapi = lambda: description  # type: ignore[method-assign]
    app.add_middleware(Gate, limits=limits, metrics=metrics, paths=set(description["paths"]))
    return app
