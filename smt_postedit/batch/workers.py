"""Running one job on many files: in this process, in a process for each core, or on a Dask cluster.

Workers get bytes and return bytes. They need no shared disk, and one that dies leaves nothing half-written.
"""

import os
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice
from typing import Any, NamedTuple

from smt_postedit.batch.job import Job, Result
from smt_postedit.text.errors import DependencyError, PosteditError

Task = list[tuple[str, bytes]]
"""The names and contents of a few files."""
Outcomes = list[Result | str]
"""For each file of a task, its result or why it failed."""

_TASKS_AHEAD = 3  # for each worker
_job: Job | None = None


class Workers(NamedTuple):
    submit: Callable[[Task], Any]
    first_done: Callable[[list[Any]], Iterable[Any]]
    size: int


def run_task(job: Job, task: Task) -> Outcomes:
    outcomes: Outcomes = []
    for name, data in task:
        try:
            outcomes.append(job.correct_bytes(data, name))
        except PosteditError as error:
            outcomes.append(str(error))
        except Exception as error:  # one file must not stop an archive
            outcomes.append(f"{name}: unexpected {type(error).__name__}: {error}")
    return outcomes


def run_tasks(workers: Workers, tasks: Iterator[Task]) -> Iterator[tuple[Task, Outcomes]]:
    """Each task with its outcomes, as they finish. Only a few are in memory at a time."""
    running: dict[Any, Task] = {}
    while True:
        for task in islice(tasks, _TASKS_AHEAD * workers.size - len(running)):
            running[workers.submit(task)] = task
        if not running:
            return
        for future in workers.first_done(list(running)):
            task = running.pop(future)
            try:
                outcomes = future.result()
            except Exception as error:
                outcomes = [f"{name}: its worker failed ({type(error).__name__}). Run again." for name, _ in task]
            yield task, outcomes


def _keep_job(job: Job) -> None:
    import signal
    from multiprocessing import parent_process

    def leave_with_parent() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    global _job
    _job = job
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent stops the run
    threading.Thread(target=leave_with_parent, daemon=True).start()


def _run_kept_job(task: Task) -> Outcomes:
    assert _job is not None
    return run_task(_job, task)


@contextmanager
def processes(job: Job, count: int) -> Iterator[Workers]:
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
    from multiprocessing import get_context

    def first_done(futures: list[Future[Outcomes]]) -> Iterable[Future[Outcomes]]:
        return wait(futures, return_when=FIRST_COMPLETED).done

    pool = ProcessPoolExecutor(count, get_context("spawn"), _keep_job, (replace(job, threads=1),))
    try:
        yield Workers(lambda task: pool.submit(_run_kept_job, task), first_done, count)
    except BrokenExecutor:
        raise DependencyError(
            "A worker process died, perhaps for lack of memory. Run again with fewer --jobs."
        ) from None
    finally:
        pool.shutdown(cancel_futures=True)
