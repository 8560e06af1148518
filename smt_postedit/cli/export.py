"""postedit export"""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from smt_postedit.cli.console import emit, new_app, tell
from smt_postedit.text.errors import InputError

if TYPE_CHECKING:
    from smt_postedit.editor.editor import Editor

app = new_app()


@app.command()
def export(
    model: Annotated[Path, typer.Argument(metavar="MODEL")],
    format: Annotated[Literal["moses", "replacements"], typer.Option("--format")],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="OUT", help="A folder for moses, a file for replacements.")
    ] = None,
) -> None:
    """Write a model for Moses, or the rules that are safe in any context as a find-and-replace list.

    The list has 'heard => Term' lines, or is a table if OUT ends in .csv, .tsv, .xlsx or .json.
    """
    from smt_postedit.batch.files import refuse_overwriting
    from smt_postedit.editor.editor import Editor

    refuse_overwriting([output], [model])
    if format == "replacements":
        _replacements(Editor.load(model), output)
    elif output is None:
        raise InputError("A Moses model is several files. Name their folder with -o.")
    else:
        _moses(Editor.load(model), output)


def _moses(editor: "Editor", folder: Path) -> None:
    import numpy as np

    from smt_postedit.editor.engines import teaching
    from smt_postedit.editor.vetoes import Vetoes
    from smt_postedit.phrase.engine import SmtEngine
    from smt_postedit.phrase.moses_export import export_moses
    from smt_postedit.text.edits import Edit

    engine = editor.engine
    if not isinstance(engine, SmtEngine):
        if not editor.pairs:
            raise InputError("This model holds no pairs and no phrase table. Train one with --engine smt.")
        tell("Moses can only run the smt engine, so one is trained on this model's pairs.")
        engine = SmtEngine.train(teaching(editor.pairs), lang=editor.lang, extra=editor.extra_text)
    if vetoes := Vetoes(editor.vetoes):
        table = engine.table
        entries = zip(table.texts(table.sources), table.texts(table.targets), strict=True)
        allowed = [old == new or not vetoes.forbid(Edit(0, len(old), old, new), old) for old, new in entries]
        engine = replace(engine, table=table.take(np.flatnonzero(allowed)))
    export_moses(engine, folder)
    tell(f"Wrote {len(engine.table):,} entries to {folder}. In that folder, run: moses -f moses.ini")


def _replacements(editor: "Editor", output: Path | None) -> None:
    from smt_postedit.corpora.spreadsheets import write_table
    from smt_postedit.corpora.tables import TABLE_SUFFIXES
    from smt_postedit.report.replacements import safe_replacements
    from smt_postedit.storage.files import atomic_write

    found = safe_replacements(editor)
    text = "".join(f"{heard} => {new}".rstrip() + "\n" for heard, new in found)
    if output is None:
        emit(text)
    elif output.suffix.lower() in TABLE_SUFFIXES:
        write_table(output, ("heard", "replacement"), found)
    else:
        with atomic_write(output) as file:
            file.write(text.encode())
    tell(f"{len(found):,} replacements. Match them as whole words, in any case.")
