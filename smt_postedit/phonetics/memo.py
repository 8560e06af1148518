"""A bounded memo for functions that are much quicker on many words at once."""

from collections.abc import Callable, Sequence
from itertools import filterfalse
from typing import Generic, TypeVar

Value = TypeVar("Value")


class BatchMemo(Generic[Value]):
    """Calls `work_out` once with the distinct keys that it has not seen. Threads may share it."""

    def __init__(self, work_out: Callable[[list[str]], Sequence[Value]], size: int = 200_000) -> None:
        self._work_out, self._size = work_out, size
        self._known: dict[str, Value] = {}

    def __call__(self, keys: Sequence[str]) -> list[Value]:
        known = self._known
        if missing := list(dict.fromkeys(filterfalse(known.__contains__, keys))):
            if len(known) + len(missing) > self._size:  # start again; other threads keep the old one
                known = {key: known[key] for key in keys if key in known}
                self._known = known if len(known) + len(missing) <= self._size else {}
            known.update(zip(missing, self._work_out(missing), strict=True))
        return list(map(known.__getitem__, keys))
