"""postedit train: learn a model from past corrections."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from smt_postedit.cli import inputs
from smt_postedit.cli.console import new_app, progress_bars, tell
from smt_postedit.editor.editor import Editor
from smt_postedit.editor.models import KIND
from smt_postedit.editor.summary import summary
from smt_postedit.storage.folders import check_target
from smt_postedit.text.errors import InputError

app = new_app()
EngineName = StrEnum("EngineName", ["auto", "smt", "neural"])
AlignerName = StrEnum("AlignerName", ["phonetic", "fast_align"])
TokenizerName = StrEnum("TokenizerName", ["own", "moses"])


@app.command()
def train(
    output: Annotated[Path, typer.Option("--output", "-o", metavar="MODEL", help="The folder to write.")],
    pairs: inputs.PairFiles = None,
    raw: inputs.Raw = None,
    corrected: inputs.Corrected = None,
    dev: Annotated[Path | None, typer.Option(metavar="PAIRS", help="Pairs that only tune weights and bars.")] = None,
    engine: Annotated[EngineName, typer.Option(help="smt and neural are each one method alone.")] = EngineName.auto,
    terms: inputs.TermFiles = None,
    text: Annotated[Path | None, typer.Option(metavar="FILE", help="More domain text, or an ARPA file.")] = None,
    nbest: inputs.NBestFiles = None,
    lang: Annotated[str, typer.Option(metavar="CODE", help="The language, such as en, no or ro.")] = "en",
    seed: Annotated[int, typer.Option(min=0, max=2**31 - 1, metavar="N", help="The same seed, the same model.")] = 0,
    aligner: Annotated[AlignerName, typer.Option(help="For the smt engine.")] = AlignerName.phonetic,
    tokenizer: Annotated[TokenizerName, typer.Option(help="For the smt engine.")] = TokenizerName.own,
    config: Annotated[Path | None, typer.Option(metavar="FILE", help="The neural engine's settings.")] = None,
    checkpoints: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Where neural training saves its state, and resumes from.")
    ] = None,
    format: inputs.Format = None,
    encoding: inputs.Encoding = None,
) -> None:
    """Learn a model from tables of raw and corrected text, or from two folders of whole transcripts.

    The model holds its training text, so guard it as you guard the transcripts.
    """
    from smt_postedit.phrase.fast_align import fast_align

    check_target(output, KIND)
    name = str(engine)
    if tokenizer == "moses":
        if engine != "smt":
            raise InputError("--tokenizer moses is for the smt engine. Add --engine smt.")
        name = "smt-moses"
    listed = inputs.load_terms(terms, encoding)
    from_names_alone = engine == "neural" and listed and not (pairs or raw or corrected)
    options = {"nbest": nbest, "encoding": encoding, "format": format}
    training = [] if from_names_alone else inputs.load_pairs(pairs, raw=raw, corrected=corrected, **options)  # type: ignore[arg-type]
    held_out = inputs.load_pairs([dev], nbest=nbest, encoding=encoding) if dev else []
    with progress_bars() as progress:
        editor = Editor.train(
            training,
            dev=held_out,
            engine=name,
            terms=listed,
            text=text,
            encoding=encoding,
            lang=lang,
            seed=seed,
            aligner=fast_align if aligner == "fast_align" else None,
            config=config,
            checkpoints=checkpoints,
            progress=progress,
        )
    editor.save(output)
    tell(f"Wrote {output}, from {len(training):,} pairs.")
    for line in summary(editor):
        tell(line)
