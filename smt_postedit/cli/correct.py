"""postedit correct"""

from pathlib import Path
from typing import Annotated

import typer

from smt_postedit.batch.files import corrected_parts, target_of, write_parts
from smt_postedit.batch.job import Job
from smt_postedit.cli import inputs
from smt_postedit.cli.console import new_app, tell
from smt_postedit.editor.editor import Editor
from smt_postedit.editor.policy import Policy

app = new_app()


@app.command()
def correct(
    source: Annotated[Path, typer.Argument(metavar="[FILE|DIR|-]", show_default=False)] = Path("-"),
    model: Annotated[Path | None, typer.Option("--model", "-m", metavar="MODEL", help="A trained model.")] = None,
    terms: inputs.TermFiles = None,
    output: inputs.Output = None,
    nbest: inputs.NBestFiles = None,
    min_confidence: float | None = None,
    format: inputs.Format = None,
    encoding: inputs.Encoding = None,
) -> None:
    """Correct a transcript."""
    from smt_postedit.corpora.nbest import NBestLists
    from smt_postedit.terms.lists import read_terms

    listed = read_terms(terms) if terms else ()
    editor = Editor.load(model, listed) if model else Editor(listed)
    job = Job(editor, Policy(min_confidence), format, encoding, nbest=NBestLists(nbest) if nbest else None)
    for part in write_parts(corrected_parts(job, source), target_of(source, output, False)):
        for note in part.notes:
            tell(note)
