"""Arrays that are slow to derive, kept in the user's cache folder."""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from platformdirs import user_cache_path

from smt_postedit import __version__
from smt_postedit.storage.arrays import Arrays, map_arrays, write_arrays
from smt_postedit.storage.files import atomic_write


def cached_arrays(name: str, build: Callable[[], Arrays]) -> Arrays:
    """What `build` returns, built once for each release. Change `name` when the content changes.

    POSTEDIT_CACHE moves the folder. Where it cannot be written, the arrays are built in memory each time.
    """
    folder = Path(os.environ.get("POSTEDIT_CACHE") or user_cache_path("smt-postedit", appauthor=False))
    path = folder / __version__ / f"{name}.arrays"
    with suppress(OSError, ValueError):
        return map_arrays(path)
    arrays = build()
    with suppress(OSError):
        with atomic_write(path) as file:
            write_arrays(file, arrays)
        return map_arrays(path)
    return arrays
