"""postedit compare"""

import json
import tempfile
from collections.abc import Sequence
from itertools import repeat
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from smt_postedit.cli import inputs
from smt_postedit.cli.console import emit, new_app, progress_bars, tell
from smt_postedit.cli.rules import Html
from smt_postedit.cli.score import AsJson, Metrics, Normalise, term_names
from smt_postedit.text.errors import InputError
from smt_postedit.text.passages import Pair

if TYPE_CHECKING:
    from smt_postedit.corpora.documents import Document
    from smt_postedit.editor.editor import Editor
    from smt_postedit.report.tables import Table

app = new_app()


@app.command()
def compare(
    pairs: inputs.PairFiles = None,
    models: Annotated[
        list[Path] | None, typer.Option("--model", "-m", metavar="MODEL", help="A model to run. Repeatable.")
    ] = None,
    outputs: Annotated[
        list[str] | None,
        typer.Option("--system", "-s", metavar="[NAME=]FILE|DIR", help="Another system's output. Repeatable."),
    ] = None,
    raw: inputs.Raw = None,
    corrected: inputs.Corrected = None,
    html: Html = None,
    csv: Annotated[Path | None, typer.Option(metavar="FILE", help="Write one row for each system.")] = None,
    latex: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the tables for booktabs.")] = None,
    as_json: AsJson = False,
    train: Annotated[list[Path] | None, typer.Option(metavar="PAIRS", help="Train on these pairs.")] = None,
    dev: Annotated[list[Path] | None, typer.Option(metavar="PAIRS", help="Tune on these pairs.")] = None,
    engines: Annotated[
        list[str] | None, typer.Option("--engine", metavar="NAME", help="Train auto, smt or neural. Repeatable.")
    ] = None,
    share: Annotated[float, typer.Option("--hold-out", min=0, max=1, help="The share of files to test on.")] = 0.2,
    sizes: Annotated[str | None, typer.Option(metavar="LIST", help="A learning curve: 500,2000,all pairs.")] = None,
    seeds: Annotated[int, typer.Option(min=1, metavar="N", help="Repeat each training with N seeds.")] = 1,
    lang: Annotated[str | None, typer.Option(help="The language.  [default: the first model's, or en]")] = None,
    terms: inputs.TermFiles = None,
    nbest: inputs.NBestFiles = None,
    metrics: Metrics = None,
    normalise: Normalise = "basic",
    format: inputs.Format = None,
    encoding: inputs.Encoding = None,
) -> None:
    """Compare models, and other systems' output, with the raw text on one test set.

    With no model, system or --train, whole files are held out and a model is trained on the rest.
    """
    from smt_postedit.batch.files import refuse_overwriting
    from smt_postedit.corpora.documents import WHOLE_DOCUMENT
    from smt_postedit.corpora.formats.detection import read_transcript
    from smt_postedit.corpora.pairs import with_documents
    from smt_postedit.editor.editor import Editor
    from smt_postedit.report import experiments
    from smt_postedit.report.comparison import Comparison
    from smt_postedit.report.effort import in_full, recordings_of
    from smt_postedit.report.outcomes import overlap_warning
    from smt_postedit.report.systems import System
    from smt_postedit.scoring.translation import metric_names

    def load(paths: Sequence[Path] | None) -> list[Pair]:
        return with_documents(inputs.load_pairs(paths, nbest=nbest, encoding=encoding)) if paths else []

    tables = [path for path in pairs or () if not path.is_dir()]
    models = [*(models or ()), *(path for path in pairs or () if path.is_dir())]  # as in -m ONE OTHER
    files = [_named(output) for output in outputs or ()]
    read = *tables, *models, *(train or ()), *(dev or ()), *(terms or ()), *(nbest or ()), *(p for _, p in files)
    refuse_overwriting([html, csv, latex], [*read, raw, corrected])
    metrics, listed = metric_names(metrics or ["bleu"]), inputs.load_terms(terms, encoding)
    editors = [Editor.load(path) for path in models]
    lang = lang or (editors[0].lang if editors else "en")

    documents, references = _documents(tables, raw, corrected, nbest, editors, format, encoding)
    format = None if format == WHOLE_DOCUMENT else format
    test = whole = (
        with_documents([pair for document in documents for pair in document.pairs]) if documents else load(tables)
    )
    training = load(train)
    if not training and (engines or not (editors or files)) and not (editors and editors[0].pairs):
        training, test = experiments.hold_out(test, share)
        held = {pair.document for pair in test}
        documents = [document for document in documents if len(documents) > 1 and document.name in held]
        tell(f"Training on {len(training):,} pairs, and testing on {len(test):,} that are held out.")
    if files and any(document.name in references for document in documents):
        # What is left out depends on the raw text, and another system's words for it would count as its errors.
        tell("To be fair to other systems, nothing is left out of the test files.")
        documents = [
            in_full(d, read_transcript(references[d.name], encoding, format, True)) if d.name in references else d
            for d in documents
        ]
        test = whole = with_documents([pair for document in documents for pair in document.pairs])
    if not test:
        raise InputError("The test set is empty. Give some pairs.")
    engines = list(dict.fromkeys(engines or (["auto"] if training else [])))
    training = training or (list(editors[0].pairs) if editors else [])
    own_terms = editors[0].terms.term_list if editors and editors[0].terms else ()
    experiment = experiments.Experiment(training, test, load(dev), own_terms, lang, normalise)
    varied = engines or [editor.engine.name for editor in editors[:1] if editor.engine]
    if (sizes or seeds > 1) and not (training and varied):
        raise InputError("--sizes and --seeds train models. Give --train PAIRS, or a model that holds pairs.")
    amounts = _sizes(sizes or "all", len(training)) if sizes or seeds > 1 else []

    names = iter(_distinct([*(name for name, _ in files), *(path.resolve().name for path in models), *engines]))
    systems = [
        System.of_outputs(next(names), _outputs(p, test, whole, documents, format, encoding), test, lang)
        for _, p in files
    ]
    systems += [System.of_editor(next(names), editor, test, path) for editor, path in zip(editors, models, strict=True)]
    with progress_bars() as progress, tempfile.TemporaryDirectory() as scratch:
        for done, engine in enumerate(engines):
            progress("Training", done, len(engines))
            (editor := experiment.model(engine)).save(Path(scratch, engine))
            systems.append(System.of_editor(next(names), editor, test, Path(scratch, engine)))
        trials = experiment.trials(varied, amounts, seeds, progress)

    for system in systems:
        if warning := overlap_warning(system.name, system.training, test):
            tell(warning)
    recordings = recordings_of(documents) if documents else None
    comparison = Comparison(test, systems, normalise, term_names(listed or own_terms), metrics, recordings, trials)
    if html:
        comparison.page(f"Systems compared on {(raw or tables[0]).resolve().name}").write(html)
    _write(comparison.tables, csv, latex)
    signature = comparison.scores["raw"].signature
    if as_json:
        records = {table.key: table.records() for table in comparison.tables}
        emit(json.dumps({"signature": signature, **records}, ensure_ascii=False) + "\n")
    else:
        emit("\n".join([*(table.text() for table in comparison.tables), signature, ""]))


def _named(argument: str) -> tuple[str, Path]:
    name, _, path = argument.partition("=")
    return (
        (name, Path(path)) if name and path and not Path(argument).exists() else (Path(argument).stem, Path(argument))
    )


def _distinct(names: list[str]) -> list[str]:
    taken = ["raw"]
    for name in names:
        choices = (name, *(f"{name} {number}" for number in range(2, len(names) + 3)))
        taken.append(next(choice for choice in choices if choice not in taken))
    return taken[1:]


def _sizes(text: str, available: int) -> list[int]:
    items = text.replace(",", " ").replace("all", str(available)).split()
    if not items or not all(item.isdecimal() and len(item) < 10 and int(item) > 0 for item in items):
        raise InputError(f"--sizes is {text!r}. Give numbers of pairs without thousands marks, such as 500,2000,all.")
    if max(map(int, items)) > available:
        raise InputError(f"There are only {available:,} training pairs. Give sizes up to that, or 'all'.")
    return list(map(int, items))


def _documents(
    tables: list[Path],
    raw: Path | None,
    corrected: Path | None,
    nbest: list[Path] | None,
    editors: "list[Editor]",
    format: str | None,
    encoding: str | None,
) -> "tuple[list[Document], dict[str, Path]]":
    """The recordings that no model has learnt from, and the corrected file of each that was aligned as a whole."""
    from smt_postedit.corpora.documents import read_documents
    from smt_postedit.corpora.nbest import NBestLists

    if bool(tables) == bool(raw or corrected) or bool(raw) != bool(corrected):
        raise InputError("Name the test set once: as a table of pairs, or with both --raw and --corrected.")
    if not (raw and corrected):
        return [], {}
    found = read_documents(raw, corrected, encoding=encoding, format=format)
    for line in found.report():
        tell(line)
    learnt = {(pair.document, pair.raw) for editor in editors for pair in editor.pairs}
    fresh = [d for d in found.documents if 2 * sum((p.document, p.raw) in learnt for p in d.pairs) < len(d.pairs)]
    if not fresh:
        raise InputError(
            "Every file is empty or was in a model's training. Give others, or leave out -m to hold some out."
        )
    if len(fresh) < len(found.documents):
        tell(f"Left out {len(found.documents) - len(fresh):,} files that are empty or were in a model's training.")
    if nbest:
        lists = NBestLists(nbest, encoding)
        fresh = [d._replace(pairs=lists.attach(d.pairs, [pair.id for pair in d.pairs], d.name)) for d in fresh]
    paths = [corrected / each.corrected for each in found.partners] if corrected.is_dir() else repeat(corrected)
    named = zip(found.documents, paths, strict=False)
    return fresh, {d.name: path for d, path in named if all(pair.document == d.name for pair in d.pairs)}


def _outputs(
    path: Path,
    test: list[Pair],
    whole: list[Pair],
    documents: "list[Document]",
    format: str | None,
    encoding: str | None,
) -> list[str]:
    from smt_postedit.report.effort import outputs_by_document
    from smt_postedit.scoring.sides import Side, read_side

    if documents and (path.is_dir() or all(pair.document == documents[0].name for pair in test)):
        return outputs_by_document(path, documents, encoding, format)
    lines = read_side(path, "output", encoding, format).arranged_like(Side.of_references("the test set", whole))
    tested = set(map(id, test))
    return [line for line, pair in zip(lines, whole, strict=True) if id(pair) in tested]


def _write(tables: "list[Table]", csv: Path | None, latex: Path | None) -> None:
    from smt_postedit.corpora.spreadsheets import write_table
    from smt_postedit.storage.files import atomic_write

    if csv:
        rows: dict[str, dict[str, str | float | None]] = {}
        for table in (table for table in tables if table.key in ("effort", "accuracy", "measures")):
            for record in table.records():
                rows.setdefault(record["system"], {}).update(record)
        header = list(rows["raw"])
        write_table(csv, header, ([row.get(key) for key in header] for row in rows.values()))
    if latex:
        with atomic_write(latex) as file:
            file.write("\n".join(table.latex() for table in tables).encode())
