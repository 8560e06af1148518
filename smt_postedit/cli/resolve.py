"""postedit resolve: find the catalog entries for misheard names."""

import json
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from smt_postedit.cli import inputs
from smt_postedit.cli.console import emit, new_app
from smt_postedit.cli.index import Backend
from smt_postedit.text.errors import InputError

app = new_app()


@app.command()
def resolve(
    index: Annotated[Path, typer.Argument(metavar="INDEX", show_default=False)],
    mentions: Annotated[Path, typer.Argument(metavar="[MENTIONS|-]", show_default=False)] = Path("-"),
    top: Annotated[int, typer.Option(metavar="N", help="Entries to list for each mention.")] = 10,
    where: Annotated[
        list[str] | None, typer.Option(metavar="FIELD=VALUE", help="Search only these entries. Repeatable.")
    ] = None,
    extra: Annotated[Path | None, typer.Option(metavar="FILE", help="More entries, for this call only.")] = None,
    model: Annotated[
        Path | None, typer.Option("--model", "-m", metavar="MODEL", help="Rewrite mentions first.")
    ] = None,
    min_score: Annotated[float | None, typer.Option(metavar="P", help="How sure a match must be, from 0 to 1.")] = None,
    backend: Backend = None,
    word_match: Annotated[
        bool, typer.Option("--word-match", help="The baseline: a server's plain word match, not reranked.")
    ] = False,
    encoding: inputs.Encoding = None,
) -> None:
    """Write a JSON line for each mention: its status (match, ambiguous or none) and the likeliest entries.

    MENTIONS has one a line, or is a table with a mention or raw column, or JSON lines of n-best lists.
    """
    if word_match and (extra or model or min_score is not None):
        raise InputError("--word-match is the plain baseline. Leave out --extra, --model and --min-score.")
    from smt_postedit.corpora.decoding import companion_encoding
    from smt_postedit.retrieval.catalog import Catalog
    from smt_postedit.retrieval.entries import read_catalog
    from smt_postedit.retrieval.mentions import read_mentions
    from smt_postedit.retrieval.rewriting import resolve_with

    catalog = Catalog.load(index, backend=backend)
    options: dict[str, Any] = {"top": top, "where": _conditions(where or [])}
    if extra:
        options["extra"] = Catalog(read_catalog(extra, companion_encoding(extra, encoding)), lang=catalog.lang)
    if min_score is not None:
        options["min_score"] = min_score
    catalog.resolve_all([], **options)  # refuses bad options before any input is waited for
    editor = None
    if model:
        from smt_postedit.editor.editor import Editor

        editor = Editor.load(model)
    for batch in read_mentions(mentions, encoding):
        heard = [mention.hypotheses for mention in batch]
        found = catalog.match_words(heard, **options) if word_match else resolve_with(editor, catalog, heard, **options)
        rows = (({"id": m.id} if m.id else {}) | answer.as_dict() for m, answer in zip(batch, found, strict=True))
        emit("".join(json.dumps(row) + "\n" for row in rows))
        sys.stdout.flush()


def _conditions(where: list[str]) -> dict[str, list[str]]:
    conditions: dict[str, list[str]] = {}
    for condition in where:
        field, sign, value = condition.partition("=")
        if not sign or not field.strip():
            raise InputError(f"--where {condition!r} is not a condition. Write FIELD=VALUE, such as type=artist.")
        conditions.setdefault(field.strip().lower(), []).append(value)
    return conditions
