"""postedit correct: correct a transcript, a folder or standard input."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

from smt_postedit.batch.edit_rows import EditRow
from smt_postedit.batch.files import corrected_parts, refuse_overwriting, target_of, write_parts
from smt_postedit.batch.job import Job, Result, core_count
from smt_postedit.cli import inputs
from smt_postedit.cli.console import emit, new_app, progress_bars, tell
from smt_postedit.corpora.decoding import display_name
from smt_postedit.corpora.formats.detection import suffix_format
from smt_postedit.corpora.transcript import Layout
from smt_postedit.editor.editor import Editor
from smt_postedit.editor.policy import Policy
from smt_postedit.storage.manifests import MANIFEST
from smt_postedit.text.edits import KINDS
from smt_postedit.text.errors import InputError

app = new_app()


def _option(metavar: str, help: str, *names: str, **settings: Any) -> Any:
    return typer.Option(*names, metavar=metavar, help=help, **settings)


@app.command()
def correct(
    source: Annotated[Path, typer.Argument(metavar="[FILE|DIR|-]", show_default=False)] = Path("-"),
    model: Annotated[Path | None, _option("MODEL", "A trained model.", "--model", "-m")] = None,
    terms: inputs.TermFiles = None,
    output: inputs.FileOrFolderOutput = None,
    in_place: inputs.InPlace = False,
    edits: Annotated[Path | None, _option("FILE", "Write a table of the edits: .tsv, .csv, .xlsx or .jsonl.")] = None,
    suggest: Annotated[
        bool, typer.Option("--suggest", help="Change nothing. Write the table, with near misses, for postedit apply.")
    ] = False,
    html: Annotated[Path | None, _option("FILE", "Write a page that shows one file's edits.")] = None,
    min_confidence: Annotated[
        float | None, _option("P", "Make only the edits that are this sure, from 0 to 1.")
    ] = None,
    only: Annotated[list[str] | None, _option("KINDS", f"Make only these kinds of edit: {', '.join(KINDS)}.")] = None,
    skip: Annotated[list[str] | None, _option("KINDS", "Leave out these kinds of edit.")] = None,
    nbest: inputs.NBestFiles = None,
    drop_cues: Annotated[bool, typer.Option("--drop-cues", help="Remove repetition loops and invented cues.")] = False,
    max_line_length: inputs.MaxLineLength = None,
    format: inputs.Format = None,
    encoding: inputs.Encoding = None,
    lang: Annotated[str | None, _option("CODE", "The language of a term list without a model. [default: en]")] = None,
    decoder: Annotated[str | None, _option("moses", "Decode an smt model with the Moses program.")] = None,
    jobs: Annotated[int | None, _option("N", "Cores to use. [default: all]", "--jobs", "-j", min=1)] = None,
    scheduler: Annotated[str | None, _option("ADDRESS", "Correct a folder on this Dask scheduler's workers.")] = None,
) -> None:
    """Correct a transcript, a folder of them, or standard input, and write the format that was read.

    Text, SRT, WebVTT, CTM, trn, Kaldi text, NeMo manifests, and the JSON of Whisper, AWS, Google, Deepgram, Azure and
    AssemblyAI. A folder that was interrupted resumes when the same command is run again.
    """
    policy = Policy(min_confidence, _kinds(only), _kinds(skip), suggest)
    if suggest and in_place:
        raise InputError("--suggest changes nothing, so leave out --in-place. postedit apply makes the edits.")
    if suggest and not edits:
        edits, output = Path(output or "-"), None
    if edits and (edits.is_dir() or suffix_format(edits) not in (None, "json")):
        raise InputError(f"{edits} is no place for the table of edits. Name a .tsv, .csv, .xlsx or .jsonl file.")
    target = target_of(source, output, in_place)
    refuse_overwriting([edits, html], [source])
    refuse_overwriting([target, edits, html], [model, *(terms or ()), *(nbest or ())])
    if str(edits) == "-" and not (target or suggest):
        raise InputError("The transcript and the table cannot both go to standard output. Name a file for one.")
    _check_scope(source, target or suggest, {"--html": html, "--nbest": nbest}, {"--scheduler": scheduler})
    if not (model or terms or drop_cues):
        raise InputError("There is nothing to correct with. Give a model with -m, or a list with --terms.")

    editor = _editor(model, terms, lang, encoding)
    if decoder:
        editor = _with_decoder(editor, decoder)
    layout = Layout(drop_cues, max_line_length)
    lists = None
    if nbest:
        from smt_postedit.corpora.nbest import NBestLists

        lists = NBestLists(nbest, encoding)
    job = Job(editor, policy, format, encoding, layout, lists, bool(edits), bool(html), jobs or core_count())
    if source.is_dir():
        _correct_folder(job, source, target, in_place, edits, jobs, scheduler, model, terms or [])
        return
    if target and len({suffix_format(source), suffix_format(target)} - {None}) > 1:
        tell(f"{target} gets the format of {source}, whatever its name: correct does not convert.")
    parts = corrected_parts(job, source)
    parts = _telling(write_parts(parts, target) if target or not suggest else parts)
    if html:
        parts = iter(_with_page(list(parts), html, source))
    _write_rows((row for part in parts for row in part.rows), edits)


def _kinds(values: list[str] | None) -> tuple[str, ...]:
    return tuple(kind for value in values or () for kind in value.lower().replace(",", " ").split())


def _check_scope(
    source: Path, has_output: object, for_files: dict[str, object], for_folders: dict[str, object]
) -> None:
    folder = source.is_dir()
    if misplaced := [name for name, value in (for_files if folder else for_folders).items() if value]:
        raise InputError(f"{misplaced[0]} is for {'one file' if folder else 'a folder'}, which {source} is not.")
    if folder and not has_output:
        raise InputError(f"{source} is a folder. Name an output folder with -o, or add --in-place.")


def _editor(model: Path | None, terms: list[Path] | None, lang: str | None, encoding: str | None) -> Editor:
    if model and lang:
        raise InputError("A model has its own language, so leave out --lang.")
    editor = Editor.load(model) if model else Editor(lang=lang or "en")
    return editor.with_terms(inputs.load_terms(terms, encoding))


def _with_decoder(editor: Editor, decoder: str) -> Editor:
    from smt_postedit.phrase.moses_decoder import with_moses_decoder

    if decoder != "moses" or editor.engine is None:
        raise InputError("--decoder takes the value moses, and needs a model: -m MODEL --decoder moses.")
    return editor.with_engine(with_moses_decoder(editor.engine))


def _telling(parts: Iterable[Result]) -> Iterator[Result]:
    for part in parts:
        for note in part.notes:
            tell(note)
        yield part


def _write_rows(rows: Iterable[EditRow], path: Path | None) -> None:
    """Use the rows up in any case: the transcript is corrected and written as they are drawn."""
    if path is None:
        for _ in rows:
            pass
        return
    from smt_postedit.corpora.spreadsheets import format_table, write_table

    if str(path) == "-":
        emit(format_table(EditRow._fields, rows))
    else:
        write_table(path, EditRow._fields, rows)


def _with_page(parts: list[Result], path: Path, source: Path) -> list[Result]:
    from smt_postedit.report.edits_page import write_edits_page

    write_edits_page(path, display_name(source), [passage for part in parts for passage in part.passages])
    return parts


def _correct_folder(
    job: Job,
    source: Path,
    target: Path | None,
    in_place: bool,
    edits: Path | None,
    jobs: int | None,
    scheduler: str | None,
    model: Path | None,
    terms: list[Path],
) -> None:
    from smt_postedit.batch.folders import correct_folder
    from smt_postedit.batch.journal import fingerprint

    table = None if str(edits) == "-" else edits
    files = [model / MANIFEST] if model else []
    listed = job.editor.terms and job.editor.terms.term_list.to_json()  # a pipe cannot be read again
    run = fingerprint(files, listed, job.editor.lang, job.policy, job.format, job.encoding, job.layout, job.rows)
    with progress_bars() as progress:
        done = correct_folder(
            job,
            source,
            target,
            in_place=in_place,
            jobs=jobs,
            scheduler=scheduler,
            run=run,
            table=table,
            ignore=[*filter(None, [model]), *terms],
            progress=progress,
        )
    if not table:
        _write_rows(done.rows, edits)
    for line in done.report():
        tell(line)
    if done.failures:
        raise typer.Exit(2)
