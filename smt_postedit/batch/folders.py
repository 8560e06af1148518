"""Correcting every transcript under a folder. A bad file is reported, and the rest carry on."""

import errno
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from smt_postedit.batch.edit_rows import EditRow
from smt_postedit.batch.files import refuse_overwriting, target_of, write_changed
from smt_postedit.batch.job import Job, Result, core_count
from smt_postedit.batch.journal import Journal
from smt_postedit.batch.workers import Outcomes, Task, processes, run_task, run_tasks
from smt_postedit.corpora.decoding import read_bytes
from smt_postedit.corpora.folders import Listing, list_folder
from smt_postedit.corpora.spreadsheets import write_table
from smt_postedit.text.errors import InputError
from smt_postedit.text.passages import Progress, no_progress

_TASK_BYTES = 1 << 17
_TASK_FILES = 32
_BYTES_PER_PROCESS = 1 << 20  # with less to do, a process costs more to start than it saves


class FolderResult(NamedTuple):
    """By each file's path within the folder: its result (with no data), or why it failed."""

    results: dict[str, Result]
    failures: dict[str, str]
    resumed: list[str]
    listing: Listing

    @property
    def rows(self) -> Iterator[EditRow]:
        return (row for name in sorted(self.results) for row in self.results[name].rows)

    def report(self) -> Iterator[str]:
        yield from (note for name in sorted(self.results) for note in self.results[name].notes)
        yield from (self.failures[name] for name in sorted(self.failures))
        yield from [self.listing.skipped] if self.listing.others else []
        resumed = f" ({len(self.resumed):,} in an earlier run)" if self.resumed else ""
        failed = f" Failed: {len(self.failures):,}; run the command again to retry them." if self.failures else ""
        edits = sum(result.made for result in self.results.values())
        yield f"Files done: {len(self.results):,}{resumed}. Edits: {edits:,}.{failed}"


def plan_folder(source: Path, target: Path | None, in_place: bool, any_name: bool, ignore: Sequence[Path]) -> Listing:
    """The transcripts to read, once it is certain that writing them to `target` replaces none."""
    listing = list_folder(source, any_name=any_name, ignore=[*ignore, target] if target and not in_place else ignore)
    if not listing.transcripts:
        raise InputError(f"{source}: found no transcripts (.txt, .srt, .vtt, .json, .jsonl, .ctm or .trn) under it.")
    if target and target.exists() and not target.is_dir():
        raise InputError(f"{target} is a file, and the output of a folder is a folder. Name another.")
    if target and not in_place:
        inputs = {(source / path).resolve() for path in listing.transcripts}
        if clash := next((target / path for path in listing.transcripts if (target / path).resolve() in inputs), None):
            raise InputError(f"{clash} is an input, and would be overwritten. Name another output folder.")
    return listing


def correct_folder(
    job: Job,
    source: Path | str,
    target: Path | str | None,
    *,
    in_place: bool = False,
    jobs: int | None = 1,
    scheduler: str | None = None,
    run: str | None = None,
    table: Path | None = None,
    ignore: Sequence[Path] = (),
    progress: Progress = no_progress,
) -> FolderResult:
    """Write each corrected transcript to the same path under `target`, or nowhere if that is None.

    `jobs` is the number of processes, or None for as many as help. `scheduler` is a Dask scheduler's address.
    A run that was stopped, or had failures, resumes when it is given the same `run` name again.
    A run is not complete until its `table` of edits, if one is named, is written.
    `ignore` names files and folders under `source` that are no transcripts, such as a term list.
    """
    source = Path(source)
    output = target_of(source, Path(target) if target else None, in_place)
    listing = plan_folder(source, output, in_place, job.format is not None, ignore)
    for folder in filter(None, (source, output)) if table else ():
        refuse_overwriting([table], (folder / path for path in listing.transcripts))
    state = FolderResult({}, {}, [], listing)
    journal = Journal(output, run) if output and run else None

    def tasks() -> Iterator[Task]:
        task: Task = []
        for name in (path.as_posix() for path in listing.transcripts):
            try:
                data = read_bytes(source / name)
            except (InputError, OSError) as error:
                state.failures[name] = f"{name}: {error.strerror}." if isinstance(error, OSError) else str(error)
                continue
            if journal and output and (earlier := journal.earlier(name, data, output / name)):
                state.results[name] = earlier
                state.resumed.append(name)
                continue
            task.append((name, data))
            if len(task) >= _TASK_FILES or sum(len(data) for _, data in task) >= _TASK_BYTES:
                yield task
                task = []
        yield from [task] if task else []

    with ExitStack() as stack:
        for task, outcomes in _finished(stack, job, tasks(), jobs or _useful_jobs(source, listing), scheduler):
            for (name, data), outcome in zip(task, outcomes, strict=True):
                if isinstance(outcome, str):
                    state.failures[name] = outcome
                    continue
                try:
                    if journal:
                        journal.record(name, data, outcome)
                    if output:
                        write_changed(output / name, outcome.data)
                    state.results[name] = outcome._replace(data=b"")
                except OSError as error:
                    if error.errno == errno.ENOSPC:
                        raise
                    state.failures[name] = f"{name}: cannot write {error.filename}: {error.strerror}."
            progress("Correcting", len(state.results) + len(state.failures), len(listing.transcripts))
    if table:
        write_table(table, EditRow._fields, state.rows)
    if journal and not state.failures:
        journal.close()
    return state


def _useful_jobs(source: Path, listing: Listing) -> int:
    size = sum((source / path).stat().st_size for path in listing.transcripts if (source / path).exists())
    return max(min(core_count(), len(listing.transcripts), size // _BYTES_PER_PROCESS), 1)


def _finished(
    stack: ExitStack, job: Job, tasks: Iterator[Task], jobs: int, scheduler: str | None
) -> Iterator[tuple[Task, Outcomes]]:
    if scheduler:
        from smt_postedit.batch.cluster import dask_workers

        return run_tasks(stack.enter_context(dask_workers(job, scheduler)), tasks)
    if jobs > 1:
        return run_tasks(stack.enter_context(processes(job, jobs)), tasks)
    return ((task, run_task(job, task)) for task in tasks)
