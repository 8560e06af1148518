"""Changing a stored model, and the pairs that it holds."""

from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from pathlib import Path

from smt_postedit.editor.editor import Editor
from smt_postedit.editor.models import FORMAT_VERSION, KIND
from smt_postedit.storage.folders import locked
from smt_postedit.storage.manifests import read_manifest
from smt_postedit.text.errors import InputError
from smt_postedit.text.passages import Pair


def update_model(path: str | Path, change: Callable[[Editor], Editor]) -> Editor:
    """Load, change and save a model under a lock, so that two writers at once lose nothing."""
    read_manifest(Path(path), KIND, FORMAT_VERSION)  # so that no lock lands in a stranger's folder
    with locked(path):
        editor = change(Editor.load(path))
        editor.save(path)
        return editor


def merge_pairs(old: Sequence[Pair], new: Sequence[Pair]) -> list[Pair]:
    """Names such as "1" or "interview" recur from day to day, so a name alone replaces nothing.

    A pair is replaced by one with its id and its raw text, and a document by one with its name and most of its text.
    """
    arriving: dict[str, set[tuple[str, str]]] = {}
    for pair in new:
        arriving.setdefault(pair.document, set()).update(_bigrams(pair.raw))
    shared: dict[str, list[bool]] = {}
    for pair in old:
        if pair.document and pair.document in arriving:
            shared.setdefault(pair.document, []).extend(gram in arriving[pair.document] for gram in _bigrams(pair.raw))
    replaced = {document for document, found in shared.items() if sum(found) >= 0.6 * len(found)}
    again = {_identity(pair) for pair in new}
    return [*(pair for pair in old if pair.document not in replaced and _identity(pair) not in again), *new]


def _bigrams(text: str) -> Iterable[tuple[str, str]]:
    return pairwise(text.split())


def _identity(pair: Pair) -> object:
    return (pair.document, pair.id, pair.raw) if pair.id else object()


def without_pairs(pairs: Sequence[Pair], names: Iterable[str]) -> list[Pair]:
    unwanted = {names} if isinstance(names, str) else set(names)
    if missing := unwanted - {name for pair in pairs for name in (pair.id, pair.document) if name}:
        raise InputError(
            f"The model holds no document or pair named {min(missing)!r}, so nothing was forgotten. "
            "postedit learn MODEL --list shows what it holds."
        )
    return [pair for pair in pairs if pair.id not in unwanted and pair.document not in unwanted]
