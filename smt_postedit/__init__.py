"""Correct the output of any speech recogniser, from past corrections and lists of names."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

# Imported on first use, so that a program pays only for what it calls.
_HOMES = {
    "Catalog": "retrieval.catalog",
    "Correction": "text.edits",
    "Edit": "text.edits",
    "Editor": "editor.editor",
    "Entry": "retrieval.entries",
    "Pair": "text.passages",
    "Passage": "text.passages",
    "Policy": "editor.policy",
    "PosteditError": "text.errors",
}
__all__ = ["Catalog", "Correction", "Edit", "Editor", "Entry", "Pair", "Passage", "Policy", "PosteditError"]

if TYPE_CHECKING:
    from smt_postedit.editor.editor import Editor
    from smt_postedit.editor.policy import Policy
    from smt_postedit.retrieval.catalog import Catalog
    from smt_postedit.retrieval.entries import Entry
    from smt_postedit.text.edits import Correction, Edit
    from smt_postedit.text.errors import PosteditError
    from smt_postedit.text.passages import Pair, Passage


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
