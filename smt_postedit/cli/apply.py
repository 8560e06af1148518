"""postedit apply: make the edits that a person kept."""

from pathlib import Path
from typing import Annotated

import typer

from smt_postedit.batch.applying import Applier
from smt_postedit.batch.edit_table import read_kept_edits
from smt_postedit.batch.files import refuse_overwriting
from smt_postedit.cli import inputs
from smt_postedit.cli.console import new_app, tell

app = new_app()


@app.command()
def apply(
    source: Annotated[Path, typer.Argument(metavar="FILE|DIR", help="What the edits were suggested for.")],
    edits: Annotated[Path, typer.Argument(metavar="EDITS", help="The table from correct --suggest or --edits.")],
    output: inputs.FileOrFolderOutput = None,
    in_place: inputs.InPlace = False,
    max_line_length: inputs.MaxLineLength = None,
    format: inputs.Format = None,
    encoding: inputs.Encoding = None,
) -> None:
    """Make the edits whose keep column says yes.

    A row whose text has changed since it was written is refused. The others are made, and the exit status is 2.
    """
    refuse_overwriting([Path(output) if output else None], [edits])
    applier = Applier(format, encoding, max_line_length)
    made, refusals = applier.apply_to_path(
        source, read_kept_edits(edits, encoding), output, in_place=in_place, ignore=[edits]
    )
    for refusal in refusals:
        tell(refusal)
    tell(f"Edits made: {made:,}." + (f" Refused: {len(refusals):,}." if refusals else ""))
    if refusals:
        raise typer.Exit(2)
