"""Where the work runs. The event loop only admits and answers, so it can always refuse quickly."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from smt_postedit.editor.editor import Editor
from smt_postedit.editor.policy import Policy
from smt_postedit.service.gate import overloaded
from smt_postedit.text.edits import Correction

_LONG_THREADS, _MOST_LONG_JOBS = 2, 16
Result = TypeVar("Result")
Waiting = list[tuple[str, "asyncio.Future[Correction]"]]


class Workers:
    """Short jobs have a thread of their own, so that they never wait behind long ones. Call it from the loop."""

    def __init__(self) -> None:
        self._short, self._long = ThreadPoolExecutor(1), ThreadPoolExecutor(_LONG_THREADS)
        self._long_jobs = 0
        self._batches: dict[tuple[Editor, Policy], Waiting] = {}
        self._draining: asyncio.Task[None] | None = None

    async def run(self, work: Callable[[], Result], *, short: bool) -> Result:
        if short:
            return await asyncio.get_running_loop().run_in_executor(self._short, work)
        if self._long_jobs >= _MOST_LONG_JOBS:
            raise overloaded()
        self._long_jobs += 1
        try:
            return await asyncio.get_running_loop().run_in_executor(self._long, work)
        finally:
            self._long_jobs -= 1

    def correct(self, editor: Editor, policy: Policy, text: str) -> "asyncio.Future[Correction]":
        """Short texts that arrive while a batch runs form the next one, as most of a call's cost is fixed."""
        answer: asyncio.Future[Correction] = asyncio.get_running_loop().create_future()
        self._batches.setdefault((editor, policy), []).append((text, answer))
        if self._draining is None:
            self._draining = asyncio.create_task(self._drain())
        return answer

    async def _drain(self) -> None:
        try:
            while self._batches:
                editor, policy = oldest = next(iter(self._batches))
                await self._answer(editor, policy, self._batches.pop(oldest))
        finally:
            self._draining = None

    async def _answer(self, editor: Editor, policy: Policy, waiting: Waiting) -> None:
        try:
            results = await self.run(lambda: editor.correct_all([text for text, _ in waiting], policy), short=True)
        except Exception as error:
            if len(waiting) > 1:  # one request's fault must not fail the others
                for alone in waiting:
                    await self._answer(editor, policy, [alone])
            elif not waiting[0][1].done():
                waiting[0][1].set_exception(error)
            return
        for (_, answer), result in zip(waiting, results, strict=True):
            if not answer.done():
                answer.set_result(result)
