"""Writing a file so that an interruption or a full disk leaves the old one whole."""

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO


def sync_folder(folder: Path) -> None:
    """Put a folder's list of names on the disk. Windows and some network disks cannot, and need not."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _is_stream(path: Path) -> bool:
    """Whether `path` is a device, a pipe or an open descriptor, which cannot be replaced."""
    absolute = path.absolute()
    named = absolute.parent.as_posix() in ("/dev/fd", "/proc/self/fd")
    return named or absolute.as_posix() in ("/dev/stdout", "/dev/stderr") or (path.exists() and not path.is_file())


@contextmanager
def atomic_write(path: str | Path) -> Iterator[BinaryIO]:
    """A binary file that takes the place of `path` when the block ends without an error.

    Missing folders are made. A file that is replaced keeps its permissions, and a link stays a link.
    "-" is standard output.
    """
    path = Path(path)
    if str(path) == "-":
        yield sys.stdout.buffer
        return
    if _is_stream(path):
        with path.open("ab") as stream:
            yield stream
        return
    target = path.resolve()
    draft = target.with_name(f".{target.name[:40]}.{os.urandom(6).hex()}.tmp")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
        sync_folder(target.parent)
    except BaseException as error:
        with suppress(OSError):
            draft.unlink()
        if isinstance(error, OSError) and error.errno and error.filename in (None, str(draft)):
            error.filename = str(path)
        raise
