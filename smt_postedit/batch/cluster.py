"""Workers on a Dask cluster. Each gets the job once, when the run starts or when it joins."""

import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any, cast

import smt_postedit
from smt_postedit.batch.job import Job
from smt_postedit.batch.workers import Outcomes, Task, Workers, run_task
from smt_postedit.text.errors import DependencyError

try:
    import distributed
except ImportError:
    raise DependencyError(
        "--scheduler needs Dask. Install it with: pip install '.[cluster]' in the source folder."
    ) from None

_CONNECT_SECONDS = 10
_WORKER_SECONDS = 120


class _JobPlugin(distributed.WorkerPlugin):
    def __init__(self, job: Job) -> None:
        self.job, self.version = job, smt_postedit.__version__

    def setup(self, worker: Any) -> None:
        if self.version != smt_postedit.__version__:
            raise DependencyError(f"a worker has version {smt_postedit.__version__}, not {self.version}")


def _run_on_worker(plugin: str, task: Task) -> Outcomes:
    return run_task(cast(_JobPlugin, distributed.get_worker().plugins[plugin]).job, task)


@contextmanager
def dask_workers(job: Job, address: str) -> Iterator[Workers]:
    """The scheduler gives the tasks of a worker that dies to the others."""
    plugin = f"postedit-{uuid.uuid4().hex}"
    try:
        distributed.comm.get_address_host(address)  # the client takes long to refuse a malformed one
        client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise DependencyError(f"No Dask scheduler answers at {address} ({error}). Check the address.") from None

    def submit(task: Task) -> Any:
        return client.submit(_run_on_worker, plugin, task, pure=False)

    def first_done(futures: list[Any]) -> Iterable[Any]:
        with client.as_current():
            return distributed.wait(futures, return_when="FIRST_COMPLETED").done

    with client:
        try:
            client.wait_for_workers(1, timeout=_WORKER_SECONDS)
            client.register_plugin(_JobPlugin(replace(job, threads=1)), name=plugin)
        except Exception as error:  # a worker passes on whatever it raised
            raise DependencyError(
                f"The cluster at {address} cannot take the job ({error}). It needs at least one worker, "
                f"and smt-postedit {smt_postedit.__version__} on the scheduler and on every worker."
            ) from None
        try:
            threads = sum(client.nthreads().values())
            yield Workers(submit, first_done, threads)
        except (distributed.CancelledError, distributed.client.ClosedClientError):
            raise DependencyError(f"Lost the scheduler at {address}. Run the command again to resume.") from None
        finally:
            with suppress(Exception):  # the scheduler may be gone
                client.unregister_worker_plugin(plugin)
