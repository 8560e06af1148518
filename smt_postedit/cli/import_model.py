"""postedit import"""

from pathlib import Path
from typing import Annotated, Literal

import typer

from smt_postedit.cli.console import new_app, tell

app = new_app()


@app.command("import")
def import_model(
    source: Annotated[Path, typer.Argument(metavar="MOSES.INI", help="A moses.ini, or the folder that holds it.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="MODEL", help="The model folder to write.")],
    lang: Annotated[str, typer.Option(help="The language of the text.")] = "en",
    threshold: Annotated[
        float | None, typer.Option(min=0, help="Leave out rules whose sides sound further apart, from 0 to about 1.")
    ] = None,
    table: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The phrase table, in place of moses.ini's.")
    ] = None,
    lm: Annotated[Path | None, typer.Option(metavar="FILE", help="The ARPA file, in place of moses.ini's LM.")] = None,
    format: Annotated[Literal["moses"], typer.Option("--format")] = "moses",
) -> None:
    """Read a phrase-based Moses model, to correct with it or to analyse it."""
    from smt_postedit.editor.editor import Editor
    from smt_postedit.editor.models import KIND
    from smt_postedit.phrase.filter import NO_FILTER
    from smt_postedit.phrase.moses_import import import_moses
    from smt_postedit.storage.folders import check_target

    check_target(output, KIND)
    editor = Editor(lang=lang)
    engine, notes = import_moses(source, editor.lang, NO_FILTER if threshold is None else threshold, table, lm)
    editor.with_engine(engine).save(output)
    for note in (*notes, f"Imported {len(engine.table):,} entries into {output}."):
        tell(note)
