"""The model folder."""

import json
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from smt_postedit.editor.vetoes import Veto
from smt_postedit.storage.folders import open_folder, replace_folder
from smt_postedit.text.passages import Pair

if TYPE_CHECKING:
    from smt_postedit.editor.editor import Editor

KIND, FORMAT_VERSION = "model", 2  # version 1 lacks some settings, whose defaults do as that release did
_ENGINES = {
    "auto": ("editor.auto", "AutoEngine"),
    "smt": ("phrase.engine", "SmtEngine"),
    "smt-moses": ("phrase.moses_tokens", "MosesTokenEngine"),
    "neural": ("neural.engine", "NeuralEngine"),
}


def engine_class(name: str) -> Any:
    """Imported on demand, since each engine brings its own libraries."""
    module, attribute = _ENGINES[name]
    return getattr(import_module(f"smt_postedit.{module}"), attribute)


def write_model(editor: "Editor", path: Path) -> None:
    fields = {
        "engine": editor.engine and editor.engine.name,
        "lang": editor.lang,
        "vetoes": editor.vetoes,
        "text_weight": editor.extra_text and editor.extra_text.weight,
    }
    with replace_folder(path, KIND, FORMAT_VERSION, **fields) as folder:
        stored = editor.stored_pairs
        (folder / "pairs.jsonl").write_bytes(stored if isinstance(stored, bytes) else encode_pairs(stored))
        for name, part in (("engine", editor.engine), ("terms", editor.terms)):
            if part:
                (folder / name).mkdir()
                part.save(folder / name)
        if editor.extra_text:
            editor.extra_text.save(folder / "text.arrays")


def read_model(path: Path) -> dict[str, Any]:
    """The attributes of an `Editor`."""
    with open_folder(path, KIND, FORMAT_VERSION) as (folder, manifest):
        parts = {
            "lang": manifest["lang"],
            "vetoes": tuple(Veto(*veto) for veto in manifest["vetoes"]),
            "stored_pairs": (folder / "pairs.jsonl").read_bytes(),
        }
        if manifest["engine"]:
            parts["engine"] = engine_class(manifest["engine"]).load(folder / "engine")
        if (folder / "terms").exists():
            from smt_postedit.terms.finder import TermFinder

            parts["terms"] = TermFinder.load(folder / "terms", manifest["lang"])
        if manifest["text_weight"]:
            from smt_postedit.phrase.language import ExtraText

            parts["extra_text"] = ExtraText.load(folder / "text.arrays", manifest["text_weight"])
        return parts


def encode_pairs(pairs: Sequence[Pair]) -> bytes:
    encode = json.JSONEncoder(ensure_ascii=False).encode
    records = ({name: value for name in Pair.__slots__ if (value := getattr(pair, name))} for pair in pairs)
    return "".join([encode(record) + "\n" for record in records]).encode("utf-8", "backslashreplace")


def decode_pairs(data: bytes) -> list[Pair]:
    pairs = []
    for record in json.loads(b"[" + b",".join(data.splitlines()) + b"]"):
        texts = (record.get(name, "") for name in ("raw", "corrected", "id", "document"))
        lists = map(tuple, record.get("confidences", ())), record.get("alternatives", ()), record.get("scores", ())
        pairs.append(Pair(*texts, *map(tuple, lists)))  # type: ignore[arg-type]
    return pairs
