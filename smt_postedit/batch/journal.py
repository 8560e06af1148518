"""The record of an unfinished run over a folder, from which the same command resumes."""

import hashlib
import json
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from smt_postedit import __version__
from smt_postedit.batch.edit_rows import EditRow
from smt_postedit.batch.job import Result

JOURNAL_NAME = ".postedit-progress"


def digest(data: bytes) -> str:
    return hashlib.blake2b(data, digest_size=16).hexdigest()


def fingerprint(files: Iterable[Path], *settings: object) -> str:
    """Tells one run from another: by this release, the content of some files, and any settings."""
    return digest(repr([__version__, *(digest(path.read_bytes()) for path in files), *settings]).encode())


class Journal:
    """A line for each file, written before its output is. So a file is done if its output is as the line says."""

    def __init__(self, folder: Path, run: str) -> None:
        self._path, self._run = folder / JOURNAL_NAME, run
        self._entries: dict[str, dict[str, Any]] = {}
        for line in self._path.read_bytes().splitlines() if self._path.is_file() else ():
            with suppress(ValueError, KeyError, TypeError):  # the last line may have been cut short
                if (entry := json.loads(line))["run"] == run:
                    self._entries[entry["file"]] = entry

    def earlier(self, name: str, data: bytes, target: Path) -> Result | None:
        """The result of an earlier run, if it still stands. After a run in place, the input is its own output."""
        entry = self._entries.get(name)
        if entry is None or digest(data) not in (entry["input"], entry["output"]) or not target.is_file():
            return None
        if digest(target.read_bytes()) != entry["output"]:
            return None
        return Result(b"", entry["made"], entry["notes"], [EditRow(*row) for row in entry["rows"]])

    def record(self, name: str, data: bytes, result: Result) -> None:
        entry: dict[str, Any] = {"run": self._run, "file": name, "input": digest(data), "output": digest(result.data)}
        entry |= {"made": result.made, "notes": result.notes, "rows": result.rows}
        self._path.parent.mkdir(parents=True, exist_ok=True)
        with self._path.open("a", encoding="ascii") as file:
            file.write("\n" + json.dumps(entry))

    def close(self) -> None:
        """The run is complete."""
        self._path.unlink(missing_ok=True)
