"""postedit veto: forbid an edit."""

from pathlib import Path
from typing import Annotated

import typer

from smt_postedit.cli.console import emit, new_app, tell
from smt_postedit.editor.editor import Editor
from smt_postedit.editor.updates import update_model
from smt_postedit.text.errors import InputError

app = new_app()


@app.command()
def veto(
    model: Annotated[Path, typer.Argument(metavar="MODEL", show_default=False)],
    old: Annotated[str | None, typer.Argument(metavar="[OLD]", show_default=False)] = None,
    new: Annotated[str | None, typer.Argument(metavar="[NEW]", show_default=False)] = None,
    undo: Annotated[bool, typer.Option("--undo", help="Allow the edit again.")] = False,
    show: Annotated[bool, typer.Option("--list", help="List the vetoes; the default without OLD and NEW.")] = False,
) -> None:
    """Never change OLD to NEW again, whatever the model learns later. Give "" for an insertion or a deletion."""
    if old is None and not undo:
        emit("".join(f"{veto.old}\t{veto.new}\n" for veto in Editor.load(model).vetoes))
    elif old is None or new is None or show:
        raise InputError('Give OLD and NEW, with "" for an empty side, or neither to list the vetoes.')
    else:
        update_model(model, lambda editor: editor.undo_veto(old, new) if undo else editor.veto(old, new))
        tell(f"{model} {'may' if undo else 'will never'} change {old!r} to {new!r}.")
