"""The manifest of a stored folder: its kind, its format version, and the size and checksum of each file."""

import json
import re
from pathlib import Path
from typing import Any

import xxhash

from smt_postedit.text.errors import StorageError

MANIFEST = "manifest.json"
DATA_NAME = re.compile(r"data-[0-9a-f]{12}")
Manifest = dict[str, Any]

_PRODUCT = "smt-postedit"


def _describe(path: Path) -> dict[str, Any]:
    checksum = xxhash.xxh3_64()
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            checksum.update(block)
        return {"bytes": file.tell(), "xxh3": checksum.hexdigest()}


def new_manifest(data: Path, kind: str, version: int, fields: dict[str, Any]) -> Manifest:
    """Describe the files under `data`. The "data" field names them by content, so equal folders are equal bytes."""
    files = {path.relative_to(data).as_posix(): _describe(path) for path in sorted(data.rglob("*")) if path.is_file()}
    name = "data-" + xxhash.xxh3_64_hexdigest(json.dumps(files).encode())[:12]
    return {**fields, "product": _PRODUCT, "kind": kind, "format_version": version, "data": name, "files": files}


def encode(manifest: Manifest) -> bytes:
    return json.dumps(manifest, indent=1, sort_keys=True).encode() + b"\n"


def parse(path: Path) -> Manifest | None:
    """The manifest in a file, or None if the file is missing or holds something else."""
    try:
        manifest = json.loads(path.read_bytes())
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError, ValueError):
        return None
    ours = isinstance(manifest, dict) and manifest.get("product") == _PRODUCT
    return manifest if ours and isinstance(manifest.get("format_version"), int) and "kind" in manifest else None


def listed_files(manifest: Manifest) -> dict[str, Any]:
    """The files that a manifest lists inside its own data folder."""
    files = manifest.get("files")
    if not isinstance(files, dict):
        return {}
    return {name: about for name, about in files.items() if not Path(name).anchor and ".." not in Path(name).parts}


def first_damaged(data: Path, manifest: Manifest) -> str | None:
    """What is wrong with the first file that is not as it was written."""
    for name, about in listed_files(manifest).items():
        if not (data / name).is_file():
            return f"{data.name}/{name} is missing"
        if _describe(data / name) != about:
            return f"{data.name}/{name} has been changed or cut short"
    return None


def with_article(kind: str) -> str:
    return f"an {kind}" if kind[0] in "aeiou" else f"a {kind}"


def damaged(path: Path, kind: str, cause: str) -> StorageError:
    return StorageError(f"{path}: the {kind} is damaged: {cause}. Restore it from a copy, or build it again.")


def read_manifest(path: Path, kind: str, version: int) -> Manifest:
    """The manifest of the folder at `path`, which must be of this kind and no newer than `version`."""
    if not path.exists():
        raise StorageError(f"{path}: there is no such {kind}. Check the path, or build the {kind} first.")
    manifest = parse(path / MANIFEST)
    if manifest is None:
        if path.is_dir() and any(DATA_NAME.fullmatch(child.name) for child in path.iterdir()):
            raise damaged(path, kind, f"{MANIFEST} is missing or unreadable")
        raise StorageError(
            f"{path}: this is not {with_article(kind)}. Give the folder that holds the {kind}'s {MANIFEST}."
        )
    if manifest["kind"] != kind:
        raise StorageError(
            f"{path}: this is {with_article(str(manifest['kind']))}, not {with_article(kind)}. Check the path."
        )
    if manifest["format_version"] > version:
        raise StorageError(
            f"{path}: the {kind} has format version {manifest['format_version']}, and this release reads up to "
            f"{version}. Upgrade smt-postedit."
        )
    if not DATA_NAME.fullmatch(str(manifest.get("data"))) or not listed_files(manifest):
        raise damaged(path, kind, f"{MANIFEST} lists no files")
    return manifest
