"""postedit import"""

from pathlib import Path
from typing import Annotated, Literal

import typer

from smt_postedit.cli.console import new_app, tell
from smt_postedit.cli.inputs import Encoding, load_pairs
from smt_postedit.text.errors import InputError
from smt_postedit.text.tokens import words

app = new_app()


@app.command("import")
def import_model(
    source: Annotated[Path, typer.Argument(metavar="MOSES.INI", help="A moses.ini, or the folder that holds it.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="MODEL", help="The model folder to write.")],
    lang: Annotated[str, typer.Option(help="The language of the text.")] = "en",
    threshold: Annotated[
        float | None, typer.Option(min=0, help="Leave out rules whose sides sound further apart, from 0 to about 1.")
    ] = None,
    dev: Annotated[
        Path | None, typer.Option(metavar="PAIRS", help="Use the strictest threshold that costs no WER on these.")
    ] = None,
    table: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The phrase table, in place of moses.ini's.")
    ] = None,
    lm: Annotated[Path | None, typer.Option(metavar="FILE", help="The ARPA file, in place of moses.ini's LM.")] = None,
    format: Annotated[Literal["moses"], typer.Option("--format")] = "moses",
    encoding: Encoding = None,
) -> None:
    """Read a phrase-based Moses model, to correct with it or to analyse it."""
    from smt_postedit.editor.editor import Editor
    from smt_postedit.editor.models import KIND
    from smt_postedit.phrase.moses_import import filter_by_sound, import_moses
    from smt_postedit.storage.folders import check_target

    pairs = load_pairs([dev], encoding=encoding) if dev else []
    if dev and (threshold is not None or not any(words(pair.raw) for pair in pairs)):
        raise InputError("--dev chooses the threshold. Give it pairs with words, and leave out --threshold.")
    check_target(output, KIND)
    editor = Editor(lang=lang)
    engine, notes = import_moses(source, editor.lang, table, lm)
    if dev or threshold is not None:
        entries, engine = len(engine.table), filter_by_sound(engine, threshold, pairs)
        notes.append(f"The phonetic filter at {engine.threshold:g} removed {entries - len(engine.table):,} entries.")
    editor.with_engine(engine).save(output)
    for note in (*notes, f"Imported {len(engine.table):,} entries into {output}."):
        tell(note)
