"""A recogniser's n-best lists: JSON lines, or the output of Kaldi or ESPnet."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from smt_postedit.corpora.decoding import read_text
from smt_postedit.corpora.formats.lines import KaldiText
from smt_postedit.corpora.json_values import as_number, json_records
from smt_postedit.text.errors import InputError
from smt_postedit.text.passages import Pair, Passage

Item = TypeVar("Item", Pair, Passage)


class NBest(NamedTuple):
    """The hypotheses for one utterance, best first. Higher scores are better."""

    id: str
    hypotheses: tuple[str, ...]
    scores: tuple[float, ...] = ()


def read_nbest(path: Path | str, encoding: str | None = None) -> list[NBest]:
    """Read JSON lines, ESPnet's data.json or decoding folder, or Kaldi text whose ids end in a rank."""
    path = Path(path)
    if path.is_dir():
        return _espnet_folder(path, encoding)
    text = read_text(path, encoding)
    if not text.lstrip().startswith(("{", "[", "`", "//")):
        return _kaldi(text, path, encoding)
    return [entry for line, record in json_records(text, str(path)) for entry in _entries(record, f"{path}:{line}")]


def _entries(record: dict[str, Any], place: str) -> Iterator[NBest]:
    if isinstance(record.get("utts"), dict):
        for id_, utterance in record["utts"].items():
            try:
                outputs = [(output["rec_text"], output["score"]) for output in utterance["output"]]
                texts = [re.sub("▁|<space>", " ", text.replace("<eos>", "")) for text, _ in outputs]
            except (KeyError, TypeError, AttributeError):
                raise InputError(f"{place}: {id_!r} has no rec_text and score. Give the decoder's output.") from None
            yield _entry(id_, texts, [score for _, score in outputs], place)
    else:
        id_ = record.get("id")
        yield _entry("" if id_ is None else str(id_).strip(), record.get("hypotheses"), record.get("scores"), place)


def _entry(id_: str, hypotheses: Any, scores: Any, place: str) -> NBest:
    if not isinstance(hypotheses, list) or not all(isinstance(text, str) for text in hypotheses):
        raise InputError(f'{place}: "hypotheses" is not a list of strings. Write {{"id": "a", "hypotheses": ["..."]}}.')
    numbers = tuple(n for n in map(as_number, scores) if n is not None) if isinstance(scores, list) else ()
    if scores and not len(numbers) == len(hypotheses) == len(scores if numbers else ()):
        raise InputError(f"{place}: expected {len(hypotheses)} finite scores, one a hypothesis. Mend or remove them.")
    return NBest(id_, tuple(" ".join(text.split()) for text in hypotheses), numbers)


def _by_id(text: str, path: Path) -> dict[str, str]:
    lines = KaldiText(text, str(path))
    return {id_: passage.text for id_, passage in zip(lines.ids, lines.passages, strict=True) if id_}


def _scores_beside(path: Path, name: str, encoding: str | None) -> dict[str, float]:
    """The numbers in a neighbouring file, if it is there. ESPnet writes them as "tensor(-3.1)"."""
    if not (file := path.with_name(name)).is_file():
        return {}
    cells = _by_id(read_text(file, encoding), file).items()
    numbers = {id_: as_number(re.split("[,)]", cell.removeprefix("tensor("))[0]) for id_, cell in cells}
    return {id_: number for id_, number in numbers.items() if number is not None}


def _ranked(found: dict[str, list[tuple[int, str, float | None]]], path: Path) -> list[NBest]:
    entries = []
    for id_, hypotheses in found.items():
        _, texts, scores = zip(*sorted(hypotheses, key=lambda hypothesis: hypothesis[0]), strict=True)
        entries.append(_entry(id_, list(texts), None if None in scores else list(scores), str(path)))
    return entries


def _kaldi(text: str, path: Path, encoding: str | None) -> list[NBest]:
    costs = [cost for name in ("ac_cost", "lm_cost") if (cost := _scores_beside(path, name, encoding))]
    found: dict[str, list[tuple[int, str, float | None]]] = defaultdict(list)
    lines = KaldiText(text, str(path))
    for line, (key, passage) in enumerate(zip(lines.ids, lines.passages, strict=True), 1):
        id_, _, rank = key.rpartition("-")
        if id_ and rank.isdecimal() and len(rank) < 8:
            score = -sum(cost[key] for cost in costs) if costs and all(key in cost for cost in costs) else None
            found[id_].append((int(rank), passage.text, score))
        elif key:
            raise InputError(
                f"{path}:{line}: expected an id that ends in a rank, such as utt7-1, found {key!r:.40}. "
                "N-best lists are JSON lines, Kaldi text with ranked ids, or ESPnet's output."
            )
    return _ranked(found, path)


def _espnet_folder(folder: Path, encoding: str | None) -> list[NBest]:
    found: dict[str, list[tuple[int, str, float | None]]] = defaultdict(list)
    for path in sorted(folder.rglob("*best_recog/text")):
        if match := re.fullmatch(r"(\d+)best_recog", path.parent.name):
            scores = _scores_beside(path, "score", encoding)
            for id_, text in _by_id(read_text(path, encoding), path).items():
                found[id_].append((int(match[1]), text, scores.get(id_)))
    if not found:
        raise InputError(f"{folder}: found no 1best_recog/text under it. Name ESPnet's decoding folder, or a file.")
    return _ranked(found, folder)


class NBestLists:
    """The lists of several files, to be joined to utterances by id or else by order."""

    def __init__(self, paths: Sequence[Path | str], encoding: str | None = None) -> None:
        self._name = ", ".join(map(str, paths))
        self._files = [read_nbest(path, encoding) for path in paths]
        self._by_id: dict[str, list[NBest]] = defaultdict(list)
        for entries in self._files:
            for entry in entries:
                if entry.id and entry not in self._by_id[entry.id]:
                    self._by_id[entry.id].append(entry)

    def attach(self, items: Sequence[Item], ids: Sequence[str], name: str) -> list[Item]:
        """Give each pair or passage of the file `name` its list."""
        texts = [item.raw if isinstance(item, Pair) else item.text for item in items]
        if any(ids) and self._by_id:
            entries = [self._find(id_, text, name) for id_, text in zip(ids, texts, strict=True)]
        else:
            entries = self._in_order(texts, name)
        return [replace(i, alternatives=e.hypotheses, scores=e.scores) for i, e in zip(items, entries, strict=True)]

    def _find(self, id_: str, text: str, name: str) -> NBest:
        if not id_ and not text.strip():
            return NBest("", ())
        if not (entries := self._by_id.get(id_)):
            raise InputError(f"{self._name}: there is no list for the id {id_!r} of {name}. Add it, or drop --nbest.")
        # Train and dev sets may number their utterances alike.
        if len(entries) > 1 and len(entries := [e for e in entries if " ".join(text.split()) in e.hypotheses]) != 1:
            raise InputError(f"{self._name}: the id {id_!r} has several lists. Make the ids unique.")
        return entries[0]

    def _in_order(self, texts: Sequence[str], name: str) -> list[NBest]:
        joined = [entry for entries in self._files for entry in entries]
        if not (fitting := [entries for entries in (joined, *self._files) if len(entries) == len(texts)]):
            raise InputError(
                f"{name} has {len(texts):,} utterances, and {self._name} has {len(joined):,} lists. "
                "Without ids on both sides they are joined by order, so give one list for each."
            )
        return max(fitting, key=lambda lists: sum(t in e.hypotheses for t, e in zip(texts, lists, strict=True)))
