"""Correcting files and folders on disk. An output appears whole or not at all, and never in place of an input."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from pathlib import Path

from smt_postedit.batch.job import Job, Result
from smt_postedit.batch.streams import correct_stream
from smt_postedit.corpora.decoding import STANDARD_INPUT, display_name, open_binary
from smt_postedit.corpora.formats.detection import is_transcript_name
from smt_postedit.storage.files import atomic_write
from smt_postedit.storage.manifests import MANIFEST
from smt_postedit.text.errors import InputError


def same_file(first: Path, second: Path) -> bool:
    if STANDARD_INPUT in (str(first), str(second)):
        return False
    if first.exists() and second.exists():
        return first.samefile(second) and (first.is_file() or first.is_dir())
    return first.resolve() == second.resolve()


def _holds(folder: Path, file: Path) -> bool:
    """Whether a file is one of a folder's transcripts, or a part of a model."""
    if not (file.is_file() and folder.resolve() in file.resolve().parents):
        return False
    in_data = file.resolve().relative_to(folder.resolve()).parts[0].startswith("data-")
    return is_transcript_name(file, word=True) or (in_data and (folder / MANIFEST).is_file())


def refuse_overwriting(outputs: Iterable[Path | None], inputs: Iterable[Path | None], remedy: str = "") -> None:
    """No output may be an input, or another output."""
    read = [path for path in inputs if path]
    taken = read.copy()
    for output in filter(None, outputs):
        if any(same_file(output, path) for path in taken):
            raise InputError(
                f"{output} is also an input, or another output, and would be overwritten. Name another output{remedy}."
            )
        if folder := next((path for path in read if _holds(path, output)), None):
            raise InputError(f"{output} belongs to the input {folder}, and would be overwritten. Name another output.")
        taken.append(output)


def target_of(source: Path, named: Path | str | None, in_place: bool) -> Path | None:
    """Where a corrected file or folder goes: None for standard output. A name that ends in a slash is a folder."""
    output = Path(named) if named else None
    if in_place:
        if str(source) == STANDARD_INPUT or (output and not same_file(source, output)):
            raise InputError("--in-place replaces a file or a folder's files. Name one, and leave out -o.")
        return source
    if output is None or str(output) == STANDARD_INPUT:
        return None
    if (output.is_dir() or str(named).endswith(("/", os.sep))) and source.is_file():
        output = output / source.name
    refuse_overwriting([output], [source], ", or use --in-place")
    return output


def write_parts(parts: Iterable[Result], target: Path | None) -> Iterator[Result]:
    """Write each part to the file, or to standard output, and pass it on. The file appears after the last."""
    with atomic_write(target) if target else nullcontext(sys.stdout.buffer) as file:
        for part in parts:
            file.write(part.data)
            file.flush()
            yield part


def corrected_parts(job: Job, source: Path | str) -> Iterator[Result]:
    """The parts of a corrected file, or of standard input for "-"."""
    with open_binary(source) as stream:
        yield from correct_stream(job, stream, display_name(source))


def write_changed(path: Path, data: bytes) -> None:
    """Write a file, unless it already holds exactly this: then it keeps its date."""
    if not (path.is_file() and path.stat().st_size == len(data) and path.read_bytes() == data):
        with atomic_write(path) as file:
            file.write(data)
