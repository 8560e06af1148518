"""Folders that are replaced atomically: models, indexes and checkpoints.

The files live in a data folder, and `manifest.json` beside it says which. A writer fills a new data folder and then
replaces the manifest, so a crash at any instant leaves the old folder or the new one whole.
"""

import os
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import BaseFileLock, FileLock

from smt_postedit.storage import manifests
from smt_postedit.storage.files import atomic_write, sync_folder
from smt_postedit.storage.manifests import DATA_NAME, MANIFEST, Manifest
from smt_postedit.text.errors import StorageError

_STAGING = ".staging"
_WRITE_LOCK = ".write.lock"  # held for a whole update
_SWAP_LOCK = ".swap.lock"  # held by a reader while it reads, and by a writer while it swaps
_CONTENTS = ".contents.json"  # a data folder's own copy of its manifest: the only files that may be deleted
_DESKTOP_LITTER = (".DS_Store", "Thumbs.db", "desktop.ini")


def _lock(path: Path) -> BaseFileLock:
    return FileLock(path.resolve(), is_singleton=True)


def _is_own(name: str) -> bool:
    """Whether a writer, or a file manager, may have left `name` behind."""
    leftover = name in (_STAGING, _WRITE_LOCK, _SWAP_LOCK, *_DESKTOP_LITTER) or name.startswith(f".{MANIFEST}.")
    return leftover or DATA_NAME.fullmatch(name) is not None


def check_target(path: str | Path, kind: str) -> None:
    """Refuse a path that holds anything but a folder of this kind. Call it before long work."""
    path = Path(path)
    if not path.exists():
        return
    found = manifests.parse(path / MANIFEST)
    if found:
        usable = found["kind"] == kind
    elif path.is_dir():
        names = [child.name for child in path.iterdir()]
        damaged = any(manifests.parse(path / name / _CONTENTS) for name in names)
        usable = damaged or all(map(_is_own, names))
    else:
        usable = False
    if not usable:
        raise StorageError(
            f"{path}: this exists and is not {manifests.with_article(kind)}, so it was left alone. "
            "Give a new or empty folder."
        )


@contextmanager
def locked(path: str | Path) -> Iterator[None]:
    """Keep other writers out of a folder for a read-modify-write. Readers go on. Re-entrant."""
    path = Path(path)
    is_new = not path.exists()
    with ExitStack() as stack:
        if is_new:
            stack.callback(_remove_if_unused, path)
        try:
            path.mkdir(parents=True, exist_ok=True)
            stack.enter_context(_lock(path / _WRITE_LOCK))
        except OSError as error:
            raise StorageError(
                f"{path}: cannot write here ({error.strerror}). Give a folder that you may write to."
            ) from error
        yield


def _remove_if_unused(path: Path) -> None:
    with suppress(OSError):
        if all(child.name == _WRITE_LOCK for child in path.iterdir()):
            (path / _WRITE_LOCK).unlink(missing_ok=True)
            path.rmdir()


@contextmanager
def replace_folder(path: str | Path, kind: str, version: int, **fields: Any) -> Iterator[Path]:
    """An empty folder whose files become the folder at `path` when the block ends without an error.

    `fields` go into the manifest. Files that a user put into `path` stay.
    """
    path = Path(path)
    check_target(path, kind)
    with locked(path):
        staging = path / _STAGING
        shutil.rmtree(staging, ignore_errors=True)
        staging.mkdir()
        try:
            yield staging
            # Git would otherwise change line ends on Windows, and with them the checksums.
            (staging / ".gitattributes").write_bytes(b"* -text\n")
            manifest = manifests.new_manifest(staging, kind, version, fields)
            (staging / _CONTENTS).write_bytes(manifests.encode(manifest))
            _sync_tree(staging)
            with _lock(path / _SWAP_LOCK):
                _swap(path, manifest)
        finally:
            shutil.rmtree(staging, ignore_errors=True)


def _sync_tree(folder: Path) -> None:
    for path in folder.rglob("*"):
        if path.is_dir():
            sync_folder(path)
        else:
            with path.open("r+b") as file:
                os.fsync(file.fileno())
    sync_folder(folder)


def _swap(path: Path, manifest: Manifest) -> None:
    staging, data = path / _STAGING, path / manifest["data"]
    if not data.exists():
        staging.rename(data)
    elif manifests.first_damaged(data, manifest):  # the same content again mends the folder in place
        for name in (_CONTENTS, *manifest["files"]):
            (data / name).parent.mkdir(parents=True, exist_ok=True)
            (staging / name).replace(data / name)
    sync_folder(path)
    with atomic_write(path / MANIFEST) as file:
        file.write(manifests.encode(manifest))
    for child in path.iterdir():
        with suppress(OSError):  # Windows keeps a mapped file; the next writer removes it
            if child != data and DATA_NAME.fullmatch(child.name):
                _remove_data(child)
            elif child.name.startswith(f".{MANIFEST}."):
                child.unlink()


def _remove_data(data: Path) -> None:
    for name in (*manifests.listed_files(manifests.parse(data / _CONTENTS) or {}), _CONTENTS):
        (data / name).unlink(missing_ok=True)
    for folder in sorted(filter(Path.is_dir, data.rglob("*")), reverse=True):
        with suppress(OSError):
            folder.rmdir()
    data.rmdir()


@contextmanager
def open_folder(path: str | Path, kind: str, version: int) -> Iterator[tuple[Path, Manifest]]:
    """The checked files of a stored folder, and its manifest. Read or map them before the block ends."""
    path = Path(path)
    manifests.read_manifest(path, kind, version)  # so that no lock file lands in a stranger's folder
    with ExitStack() as stack:
        with suppress(OSError):  # a read-only disk takes no lock, and has no writer
            stack.enter_context(_lock(path / _SWAP_LOCK))
        manifest = manifests.read_manifest(path, kind, version)
        data = path / manifest["data"]
        if cause := manifests.first_damaged(data, manifest):
            raise manifests.damaged(path, kind, cause)
        yield data, manifest
