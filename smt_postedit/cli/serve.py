"""postedit serve: run the HTTP service."""

import logging
import os
from pathlib import Path
from typing import Annotated

import typer

from smt_postedit.cli import inputs
from smt_postedit.cli.console import new_app
from smt_postedit.cli.index import Backend
from smt_postedit.corpora.decoding import read_text
from smt_postedit.text.errors import DependencyError

app = new_app()


@app.command()
def serve(
    model: Annotated[Path | None, typer.Option("--model", "-m", metavar="MODEL", help="A trained model.")] = None,
    terms: inputs.TermFiles = None,
    index: Annotated[Path | None, typer.Option("--index", metavar="INDEX", help="A catalog's index.")] = None,
    backend: Backend = None,
    host: Annotated[str, typer.Option(metavar="ADDRESS", help="Any but loopback needs a token.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(metavar="N", min=0, max=65535, help="0 takes a free one.")] = 8000,
    token_file: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Holds the token that callers must send. Or set POSTEDIT_TOKEN.")
    ] = None,
    max_body: Annotated[int, typer.Option(metavar="MB", min=1, max=1024, help="Larger requests get a 413.")] = 8,
    max_requests: Annotated[int, typer.Option(metavar="N", min=1, help="More at once get a 503.")] = 64,
    lang: Annotated[str | None, typer.Option(metavar="CODE", help="The language of terms without a model.")] = None,
    encoding: inputs.Encoding = None,
) -> None:
    """Correct text and transcripts, resolve names and take corrections over HTTP. /openapi.json describes it."""
    try:
        from smt_postedit.service import listening
        from smt_postedit.service.gate import Limits
        from smt_postedit.service.state import State, log
    except ImportError:
        raise DependencyError(
            "The service needs the serve extra: pip install '.[serve]' in the source folder."
        ) from None
    token = read_text(token_file).strip() if token_file else os.environ.get("POSTEDIT_TOKEN", "").strip() or None
    listening.check_exposure(host, token)
    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
    state = State(model, terms=inputs.load_terms(terms, encoding), index=index, backend=backend, lang=lang)
    listening.serve(state, host, port, Limits(token, max_body << 20, max_requests))
