"""postedit lm: n-gram language models."""

import json
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from smt_postedit.batch.files import refuse_overwriting
from smt_postedit.cli.console import emit, new_app, progress_bars, tell
from smt_postedit.cli.inputs import Corrected, Encoding, Format, Raw, load_pairs
from smt_postedit.text.errors import InputError

if TYPE_CHECKING:
    from smt_postedit.lm_adapt.model import BackoffModel

app = new_app()
app.info.help = "Train, mix, evaluate and adapt n-gram language models."

Texts = Annotated[
    list[Path], typer.Argument(metavar="TEXT...", help="Text, transcripts, folders of them, or tables of pairs.")
]
ModelOutput = Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="The ARPA file to write.")]
Dev = Annotated[Path | None, typer.Option(metavar="TEXT", help="Held-out text to fit the weights on.")]
Verbatim = Annotated[
    bool, typer.Option("--verbatim", help="One sentence a line, words between spaces, case and punctuation kept.")
]


def _sentences_for(
    model: "BackoffModel", paths: list[Path], encoding: str | None, format: str | None, verbatim: bool
) -> Iterator[list[str]]:
    from smt_postedit.lm_adapt.texts import read_sentences

    sentences = read_sentences(paths, encoding, format, verbatim)
    spell = model.speller()
    return sentences if verbatim else (list(map(spell, sentence)) for sentence in sentences)


def _write(model: "BackoffModel", output: Path) -> None:
    from smt_postedit.lm_adapt.arpa import write_arpa

    write_arpa(model, output)
    tell(f"Wrote {output}: " + ", ".join(f"{size:,} {order}-grams" for order, size in enumerate(model.sizes, 1)) + ".")


@app.command()
def train(
    texts: Texts,
    output: ModelOutput,
    order: Annotated[
        int,
        typer.Option(min=2, max=6, metavar="N", help="The longest n-grams, from 2 to 6. pocketsphinx reads up to 5."),
    ] = 3,
    verbatim: Verbatim = False,
    encoding: Encoding = None,
    format: Format = None,
) -> None:
    """Estimate a modified Kneser-Ney model."""
    from smt_postedit.lm_adapt.estimate import estimate
    from smt_postedit.lm_adapt.texts import read_sentences

    refuse_overwriting([output], texts)
    _write(estimate(read_sentences(texts, encoding, format, verbatim), order).truncated(order), output)


@app.command()
def mix(
    models: Annotated[list[Path], typer.Argument(metavar="LM...", help="ARPA files.")],
    output: ModelOutput,
    dev: Dev = None,
    weights: Annotated[str | None, typer.Option(metavar="W,W...", help="Fixed weights, in place of --dev.")] = None,
    verbatim: Verbatim = False,
    encoding: Encoding = None,
    format: Format = None,
) -> None:
    """Interpolate models into one."""
    from smt_postedit.lm_adapt.arpa_reader import read_arpa
    from smt_postedit.lm_adapt.mix import cased_alike, fit_weights, mix

    if (dev is None) == (weights is None):
        raise InputError("Give either held-out text to fit the weights on, with --dev, or --weights such as 0.7,0.3.")
    shares = [] if weights is None else _parse_weights(weights, len(models))
    refuse_overwriting([output], [*models, dev])
    parts = cased_alike([read_arpa(path) for path in models])
    if dev:
        shares = fit_weights(parts, _sentences_for(parts[0], [dev], encoding, format, verbatim))
    _write(mix(parts, shares), output)
    emit("".join(f"{share / sum(shares):.4f}\t{path}\n" for share, path in zip(shares, models, strict=True)))


def _parse_weights(text: str, count: int) -> list[float]:
    try:
        weights = [float(weight) for weight in text.split(",")]
    except ValueError:
        weights = []
    if len(weights) != count or min(weights) < 0 or not 0 < sum(weights) < float("inf"):
        raise InputError(f"--weights needs {count} numbers of 0 or more between commas, one a model, not {text!r}.")
    return weights


@app.command()
def perplexity(
    lm: Annotated[Path, typer.Argument(metavar="LM", help="An ARPA file.")],
    texts: Texts,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    verbatim: Verbatim = False,
    encoding: Encoding = None,
    format: Format = None,
) -> None:
    """Measure a model's perplexity and its rate of unknown words on a text."""
    from smt_postedit.lm_adapt.arpa_reader import read_arpa
    from smt_postedit.lm_adapt.perplexity import perplexity

    model = read_arpa(lm)
    result = perplexity(model, _sentences_for(model, texts, encoding, format, verbatim))
    if as_json:
        emit(json.dumps({**asdict(result), "unknown_rate": result.unknown_rate}) + "\n")
    else:
        emit(
            f"Perplexity     {result.perplexity:.2f} ({result.known_perplexity:.2f} without unknown words)\n"
            f"Unknown words  {result.unknown_rate:.2f}% ({result.unknown_words:,} of {result.words:,})\n"
        )


@app.command()
def adapt(
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="The folder to write.")],
    transcripts: Annotated[
        list[Path] | None, typer.Argument(metavar="[PAIRS|TEXT]...", help="Tables of pairs, or transcripts alone.")
    ] = None,
    general: Annotated[
        Path | None, typer.Option(metavar="LM", help="The recogniser's model. [default: pocketsphinx's English one]")
    ] = None,
    unsupervised: Annotated[bool, typer.Option("--unsupervised", help="Use the raw side of pairs.")] = False,
    dev: Dev = None,
    weight: Annotated[float | None, typer.Option(metavar="W", help="A fixed share for the transcripts.")] = None,
    lang: Annotated[str, typer.Option(metavar="CODE", help="The language of the pronunciations.")] = "en",
    raw: Raw = None,
    corrected: Corrected = None,
    encoding: Encoding = None,
    format: Format = None,
) -> None:
    """Adapt a recogniser's model to transcripts, with a lexicon of new words and a list of hints."""
    from smt_postedit.lm_adapt.adapt import FILES, adapt, check_folder
    from smt_postedit.lm_adapt.arpa_reader import read_arpa
    from smt_postedit.lm_adapt.general import general_model
    from smt_postedit.lm_adapt.texts import pairs_in, read_texts
    from smt_postedit.phonetics.languages import language_code

    if general is None and language_code(lang) != "en":
        raise InputError(f"The built-in general model is English. Give the recogniser's own for {lang} with --general.")
    check_folder(output)
    refuse_overwriting([output / name for name in FILES], [*(transcripts or ()), general, dev, raw, corrected])
    pairs = []
    texts: list[str] = []
    if raw or corrected or not transcripts:
        pairs = load_pairs((), raw=raw, corrected=corrected, encoding=encoding, format=format)
    for path in transcripts or ():
        if format is None and (table := pairs_in(path, encoding)) is not None:
            pairs += table
        else:
            texts += read_texts(path, encoding, format)
    result = adapt(
        read_arpa(general) if general else general_model(),
        [*texts, *(pair.raw if unsupervised else pair.corrected for pair in pairs)],
        heard=[*[""] * len(texts), *("" if unsupervised else pair.raw for pair in pairs)],
        dev=list(read_texts(dev, encoding, format)) if dev else (),
        weight=weight,
        lang=lang,
    )
    result.save(output)
    emit(result.summary())
    tell(f"Wrote {', '.join(FILES)} in {output}.")


@app.command()
def recognise(
    clips: Annotated[list[Path], typer.Argument(metavar="WAV...", help="English speech, one utterance a file.")],
    lm: Annotated[Path | None, typer.Option("--lm", metavar="LM", help="[default: pocketsphinx's own]")] = None,
    lexicon: Annotated[Path | None, typer.Option(metavar="FILE", help="Pronunciations to add.")] = None,
) -> None:
    """Recognise WAV files with pocketsphinx, and print a line for each."""
    from smt_postedit.lm_adapt.recogniser import Recogniser

    recogniser = Recogniser(lm, lexicon)
    with progress_bars() as progress:
        for done, clip in enumerate(clips, 1):
            emit(recogniser.recognise(clip).text + "\n")
            progress("Recognising", done, len(clips))
