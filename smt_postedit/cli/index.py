"""postedit index: index a catalog of names, or change an index."""

from pathlib import Path
from typing import Annotated

import typer

from smt_postedit.cli import inputs
from smt_postedit.cli.console import new_app, tell
from smt_postedit.corpora.decoding import read_lines
from smt_postedit.text.errors import InputError

app = new_app()

Backend = Annotated[
    str | None, typer.Option("--backend", metavar="URL", help="An Elasticsearch or OpenSearch server for the entries.")
]


@app.command()
def index(
    output: Annotated[Path, typer.Option("--output", "-o", metavar="INDEX", help="The index, a folder.")],
    catalog: Annotated[Path | None, typer.Argument(metavar="[CATALOG]", show_default=False)] = None,
    add: Annotated[Path | None, typer.Option(metavar="FILE", help="Add these entries, or replace them by id.")] = None,
    remove: Annotated[Path | None, typer.Option(metavar="FILE", help="Remove the entries with these ids.")] = None,
    lang: Annotated[
        str | None, typer.Option(metavar="CODE", help="The language they are said in. [default: en]")
    ] = None,
    backend: Backend = None,
    server_index: Annotated[str | None, typer.Option(metavar="NAME", help="The index's name on the server.")] = None,
    encoding: inputs.Encoding = None,
) -> None:
    """Index a catalog, or change an index with --add and --remove.

    A catalog has one name a line, or is a table with a name column and optionally id, aliases and popularity.
    Its other columns are fields to filter on.
    """
    if bool(catalog) == bool(add or remove):
        raise InputError("Name a catalog to build an index, or give --add or --remove to change one.")
    if server_index and not (backend and catalog):
        raise InputError("--server-index names a new index on a server. Give a catalog and --backend with it.")
    if lang and not catalog:
        raise InputError("An index keeps the language that it was built with, so leave out --lang.")
    from smt_postedit.retrieval.entries import read_catalog
    from smt_postedit.retrieval.indexing import build_index, update_index

    if catalog:
        if not (entries := read_catalog(catalog, encoding)) and output.is_dir() and any(output.iterdir()):
            raise InputError(f"{catalog} has no entries, so {output} was left as it is. Check the catalog.")
        built = build_index(entries, output, lang=lang or "en", backend=backend, server_index=server_index)
    else:
        ids = list(dict.fromkeys(filter(None, map(str.strip, read_lines(remove, encoding))))) if remove else []
        added = read_catalog(add, encoding) if add else ()
        built, removed = update_index(output, add=added, remove=ids, backend=backend)
        if removed < len(ids):
            tell(f"{remove}: {len(ids) - removed:,} of its {len(ids):,} ids were not in the index.")
    place = f", on the server as {built.server_index}" if built.server_index else ""
    tell(f"{output} holds {len(built):,} entries{place}.")
