"""Corrections that the service has acknowledged and the model has yet to learn.

Each request is one file in the model's folder, on the disk before it is acknowledged, and removed only once a model
that holds its pairs has been stored. Run as a program, this module does that learning.
"""

import json
import os
import sys
import time
from collections.abc import Sequence
from pathlib import Path

from smt_postedit.editor.updates import update_model
from smt_postedit.storage.files import atomic_write, sync_folder
from smt_postedit.storage.folders import locked
from smt_postedit.text.errors import PosteditError, StorageError
from smt_postedit.text.passages import Pair

_FOLDER = "pending"
_VERSION = 1


def pending(model: Path) -> list[Path]:
    """The files that wait, oldest first."""
    return sorted((model / _FOLDER).glob("[0-9]*.json"))


def store(model: Path, pairs: Sequence[Pair]) -> list[str]:
    """Put pairs on the disk, and return their ids, which are made up where they have none."""
    rows = [{"id": p.id or f"s{os.urandom(8).hex()}", "raw": p.raw, "corrected": p.corrected} for p in pairs]
    with atomic_write(model / _FOLDER / f"{time.time_ns():020}-{os.urandom(4).hex()}.json") as file:
        file.write(json.dumps({"format_version": _VERSION, "pairs": rows}).encode())
    sync_folder(model)
    return [row["id"] for row in rows]


def _read(path: Path) -> list[Pair]:
    try:
        stored = json.loads(path.read_bytes())
        if stored["format_version"] > _VERSION:
            raise StorageError(f"{path}: a later release wrote these corrections. Upgrade smt-postedit.")
        # As a document of its own, a pair can replace no other than the one with its id.
        return [Pair(row["raw"], row["corrected"], row["id"], row["id"]) for row in stored["pairs"]]
    except (ValueError, KeyError, TypeError):
        raise StorageError(f"{path}: these corrections are damaged. Mend the file, or remove it.") from None


def learn_pending(model: Path) -> None:
    """After a crash between storing the model and removing the files, the pairs only replace themselves."""
    with locked(model):
        if paths := pending(model):
            latest = {(pair.id, pair.raw): pair for path in paths for pair in _read(path)}
            update_model(model, lambda editor: editor.learn(latest.values()))
            for path in paths:
                path.unlink()


if __name__ == "__main__":
    if hasattr(os, "nice"):
        os.nice(10)
    try:
        learn_pending(Path(sys.argv[1]))
    except Exception as error:  # another error's message might quote a transcript
        print(error if isinstance(error, PosteditError | OSError) else type(error).__name__)
        sys.exit(1)
