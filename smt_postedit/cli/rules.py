"""postedit rules"""

import json
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from smt_postedit.cli import inputs
from smt_postedit.cli.console import emit, new_app, tell
from smt_postedit.text.errors import InputError

if TYPE_CHECKING:
    from smt_postedit.report.analysis import Analysis
    from smt_postedit.report.rules import Rule

app = new_app()

Html = Annotated[Path | None, typer.Option("--html", metavar="FILE", help="Write a self-contained page.")]
_SCREENFUL = 30


@app.command()
def rules(
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="A model, or a Moses phrase table.")],
    test: Annotated[
        list[Path] | None, typer.Option(metavar="PAIRS", help="Count what each rule does to these pairs.")
    ] = None,
    raw: inputs.Raw = None,
    corrected: inputs.Corrected = None,
    html: Html = None,
    show: Annotated[
        Literal["rules", "classes", "phonemes", "terms", "remaining"] | None,
        typer.Option(help="Print only this table."),
    ] = None,
    classes: Annotated[
        list[str] | None,
        typer.Option("--class", metavar="NAME", help="Only rules of a class, such as merge or unused."),
    ] = None,
    word: Annotated[str | None, typer.Option(metavar="WORDS", help="Only rules with these words on a side.")] = None,
    min_count: Annotated[int, typer.Option(metavar="N", help="Only rules seen this often.")] = 0,
    sort: Annotated[
        Literal["count", "distance", "fired", "helped", "hurt"] | None,
        typer.Option(help="[default: count, or helped with a test set]"),
    ] = None,
    top: Annotated[int | None, typer.Option(min=0, metavar="N", help="Only the first N rows.")] = None,
    phrases: Annotated[
        bool, typer.Option("--phrases", help="List an smt model's entries, with their context.")
    ] = False,
    as_tsv: Annotated[bool, typer.Option("--tsv", help="Print every row as TSV.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print every table as JSON.")] = False,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write TSV, CSV, xlsx or JSON, by its name.")
    ] = None,
    lang: Annotated[str | None, typer.Option(help="A Moses table's language.  [default: en]")] = None,
    threshold: Annotated[float | None, typer.Option(min=0, help="The phonetic filter, for a Moses table.")] = None,
    filtered: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Write the Moses table without the rules that the filter removes."),
    ] = None,
    nbest: inputs.NBestFiles = None,
    format: inputs.Format = None,
    encoding: inputs.Encoding = None,
) -> None:
    """Show what a recogniser gets wrong: its errors by class, its phoneme confusions, and terms worth listing."""
    from smt_postedit.batch.files import refuse_overwriting
    from smt_postedit.corpora.pairs import with_documents
    from smt_postedit.corpora.spreadsheets import write_table
    from smt_postedit.editor.editor import Editor
    from smt_postedit.report import rules_page as views
    from smt_postedit.report.analysis import analyse
    from smt_postedit.report.outcomes import overlap_warning

    refuse_overwriting([html, output, filtered], [model, raw, corrected, *(test or ()), *(nbest or ())])
    testing = bool(test or raw or corrected)
    tests_needed = {*views.TEST_CLASSES, "remaining", "fired", "helped", "hurt"}.intersection(
        [show, sort, *(classes or ())]
    )
    if tests_needed and not testing:
        raise InputError(f"{min(tests_needed)!r} is measured on a test set. Add --test PAIRS.")
    if model.is_file():
        if testing:
            raise InputError(
                f"{model} is a table alone, which cannot decode. Import its moses.ini, and test that model."
            )
        analysis = _analyse_moses_table(model, lang or "en", threshold, filtered, encoding)
    elif filtered or lang or threshold is not None:
        raise InputError(
            "--lang, --threshold and --filtered are for a Moses phrase table. A model has its own settings."
        )
    else:
        pairs = (
            inputs.load_pairs(test, raw=raw, corrected=corrected, nbest=nbest, encoding=encoding, format=format)
            if testing
            else []
        )
        if testing and not pairs:
            raise InputError("The test set is empty. Give some pairs, or leave out --test.")
        editor = Editor.load(model)
        analysis = analyse(editor, with_documents(pairs), phrases)
        if pairs and (warning := overlap_warning(str(model), editor.pairs, pairs)):
            tell(warning)

    chosen = _chosen(analysis, classes or [], word, min_count, sort or ("helped" if testing else "count"))[:top]
    if html:
        views.rules_page(model.resolve().name, analysis, chosen).write(html)
        tell(f"Wrote {html}.")
    if not (as_json or as_tsv or output):
        top = _SCREENFUL if top is None else top
        chosen = chosen[:top]
    tables = views.tables(analysis, chosen, show or (None if as_json else "rules"))
    table, *_ = tables = [replace(table, rows=table.rows[:top]) for table in tables]
    if output:
        write_table(output, table.keys, table.plain_rows())
        tell(f"Wrote {len(table.rows):,} rows to {output}.")
    elif as_json:
        records = {table.key: table.records() for table in tables}
        emit(json.dumps(views.totals(analysis) | records, ensure_ascii=False) + "\n")
    elif as_tsv:
        emit(table.tsv())
    else:
        emit(views.summary(analysis) + "\n" + table.only(set(table.keys) - {"examples"}).text())


def _analyse_moses_table(
    path: Path, lang: str, threshold: float | None, filtered: Path | None, encoding: str | None
) -> "Analysis":
    from smt_postedit.phonetics.languages import language_code
    from smt_postedit.phrase.filter import DEFAULT_THRESHOLD, rule_distances
    from smt_postedit.phrase.moses_table import read_moses_table
    from smt_postedit.report.analysis import analyse_table

    lang, threshold = language_code(lang), DEFAULT_THRESHOLD if threshold is None else threshold
    read = read_moses_table(path, encoding)
    distances = rule_distances(read.table, lang)
    if read.left_out:
        tell(f"{read.left_out:,} entries with punctuation or an empty side are not analysed.")
    if filtered:
        read.write_without(distances > threshold, filtered)
        tell(f"Wrote {filtered}, without {(distances > threshold).sum():,} of {len(distances):,} entries.")
    return analyse_table(read.table, distances, lang, threshold)


def _chosen(analysis: "Analysis", classes: list[str], word: str | None, min_count: int, sort: str) -> list["Rule"]:
    from smt_postedit.report.rules_page import CLASSES, TEST_CLASSES
    from smt_postedit.text.tokens import words

    known = CLASSES | TEST_CLASSES
    chosen = [rule for rule in analysis.rows if rule.count >= min_count]
    for name in classes:
        if name not in known:
            raise InputError(f"There is no class {name!r}. Choose from: {', '.join(known)}.")
        chosen = list(filter(known[name], chosen))
    if word:
        wanted = f" {' '.join(words(word))} "
        chosen = [rule for rule in chosen if any(wanted in f" {' '.join(side).lower()} " for side in rule.sides)]
    return sorted(chosen, key=lambda rule: -(getattr(rule, sort) or 0))
