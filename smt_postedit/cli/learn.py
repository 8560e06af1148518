"""postedit learn: add corrections to a model, or forget some."""

from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from smt_postedit.cli import inputs
from smt_postedit.cli.console import emit, new_app, progress_bars, tell
from smt_postedit.editor.editor import Editor
from smt_postedit.editor.updates import update_model
from smt_postedit.text.errors import InputError

app = new_app()


@app.command()
def learn(
    model: Annotated[Path, typer.Argument(metavar="MODEL", show_default=False)],
    pairs: inputs.PairFiles = None,
    raw: inputs.Raw = None,
    corrected: inputs.Corrected = None,
    edits: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The table from correct --edits, if 'raw' is our output.")
    ] = None,
    nbest: inputs.NBestFiles = None,
    forget: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Remove a document, or the pair with this id. Repeatable.")
    ] = None,
    show: Annotated[bool, typer.Option("--list", help="List the documents that the model holds.")] = False,
    format: inputs.Format = None,
    encoding: inputs.Encoding = None,
) -> None:
    """Add corrections to a model. A document that it has learnt before is replaced."""
    learns = bool(pairs or raw or corrected or edits or nbest)
    if learns + bool(forget) + show != 1:
        raise InputError("Give one of these: pairs to learn, --forget or --list.")
    if show:
        names = Counter(pair.document or pair.id or "(no id)" for pair in Editor.load(model).pairs)
        emit("".join(f"{name}\t{count}\n" for name, count in names.items()))
        return
    if forget:
        with progress_bars() as progress:
            editor = update_model(model, lambda old: old.forget(forget, progress))
    else:
        new = inputs.load_pairs(pairs, raw=raw, corrected=corrected, nbest=nbest, encoding=encoding, format=format)
        if edits:
            from smt_postedit.batch.recovery import recover_raw

            drafts, new = new, recover_raw(new, edits, encoding)
            recovered = sum(draft.raw != pair.raw for draft, pair in zip(drafts, new, strict=True))
            hint = "" if recovered else " Check that the raw side is the output that this table was written with."
            tell(f"Pairs in which edits from {edits} were undone: {recovered:,}.{hint}")
        with progress_bars() as progress:
            editor = update_model(model, lambda old: old.learn(new, progress))
    tell(f"{model} now holds {len(editor.pairs):,} pairs.")
