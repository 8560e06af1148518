"""The one reader and writer of JSON transcripts. What differs between recognisers is in `json_dialects`."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from smt_postedit.corpora.decoding import line_number
from smt_postedit.corpora.formats.json_dialects import (
    AZURE_LIST,
    DIALECTS,
    IDS,
    NEMO_PREDICTIONS,
    NEMO_REFERENCES,
    SEGMENT_LIST,
    Dialect,
    Echo,
)
from smt_postedit.corpora.formats.json_items import Item, clocks_of, read_layers
from smt_postedit.corpora.formats.json_paths import JsonPath, find_all, find_first, keys_of
from smt_postedit.corpora.formats.json_splicing import Copies, InString, Patch, patched
from smt_postedit.corpora.formats.json_words import echo_changes, word_patches
from smt_postedit.corpora.formats.layers import Layer, Splice
from smt_postedit.corpora.formats.text_layers import TextChanges
from smt_postedit.corpora.formats.times import in_seconds
from smt_postedit.corpora.formats.tracks import Changes, Track, TrackedTranscript
from smt_postedit.corpora.json_values import json_values
from smt_postedit.corpora.transcript import Layout
from smt_postedit.text.errors import InputError


class _Root(NamedTuple):
    path: JsonPath
    node: Any
    dialect: Dialect


class JsonTranscript(TrackedTranscript):
    """One recogniser's response, several of them, a manifest, or a list of segments."""

    _dialects = (NEMO_PREDICTIONS, *DIALECTS)

    def __init__(self, text: str, name: str, first_line: int = 1) -> None:
        self._starts: list[int] = []
        values: list[Any] = []
        lines: list[int] = []
        for start, value in json_values(text, name, first_line):
            counted = self._starts[-1] if self._starts else 0
            lines.append((lines[-1] if lines else first_line) + line_number(text[counted:start], start - counted) - 1)
            self._starts.append(start)
            values.append(value)
        self._roots: dict[Layer, _Root] = {}
        tracks = []
        roots = list(_roots(values, lines, name, self._dialects))
        for root in roots:
            line = lines[int(root.path[0])] if root.path and (len(values) > 1 or first_line > 1) else 0
            layers = [x for stored in root.dialect.copies for x in read_layers(root.node, root.path, stored, line)]
            self._roots |= dict.fromkeys(layers[:1], root)
            tracks.append(Track(layers, _id_of(root.node, len(roots) > 1)))
            if root.dialect.echoes and layers:
                _take_speakers(layers[0], root)
        super().__init__(text, name, tracks)
        durations = (in_seconds(find_first(root.node, ("duration",))[1]) or 0 for root in roots)
        self.seconds = self.seconds or sum(durations) or None

    def _write(self, changes: Changes, layout: Layout) -> str:
        patch = Patch()
        removed: list[JsonPath] = []
        for layer, changed in changes.items():
            if isinstance(changed, TextChanges):
                removed += (path for path in changed.emptied if isinstance(path, tuple) and isinstance(path[-1], int))
                for index, splices in changed.splices.items():
                    item: Item = layer.slots[index].home
                    lead = len(item.lead)
                    moved = [Splice(lead + splice.start, lead + splice.end, splice.new) for splice in splices]
                    patch.put((*item.path, *item.field), InString(moved))
                continue
            echoes = self._roots[layer].dialect.echoes if layer in self._roots else ()
            patches = word_patches(layer, changed)
            words = [(layer.slots[host].home, copies) for host, copies in patches.items()]
            for item, copies in words:
                patch.put(item.path, Copies(copies))
            for echo in echoes:
                for path, copied in echo_changes(self._roots[layer].node, self._roots[layer].path, echo, words):
                    patch.put(path, copied)
        for path in removed:
            patch.put(path, Copies([]))
        return patched(self._source, self._starts, patch)


class JsonReference(JsonTranscript):
    """The corrected side, for which a manifest's text counts and not its pred_text."""

    _dialects = (NEMO_REFERENCES, *DIALECTS)


def _list_dialect(values: Any) -> Dialect | None:
    """Whether these are the parts of one recording, and not a recording each."""
    if not isinstance(values, list) or not values or not all(isinstance(value, dict) for value in values):
        return None
    if all(keys_of(value).keys() & {"recognitionstatus", "nbest"} for value in values):
        return AZURE_LIST
    whole = {"audiofilepath", "segments", "duration", "predtext"}
    timed = ("text" in keys_of(value) and clocks_of(value) and whole.isdisjoint(keys_of(value)) for value in values)
    return SEGMENT_LIST if all(timed) else None


def _roots(values: Sequence[Any], lines: Sequence[int], name: str, dialects: Sequence[Dialect]) -> Iterator[_Root]:
    if dialect := _list_dialect(values):
        yield _Root((), values, dialect)
        return
    for index, value in enumerate(values):
        if dialect := _list_dialect(value):
            yield _Root((index,), value, dialect)
            continue
        for path, record in find_all(value, "*" if isinstance(value, list) else "", (index,)):
            marked = (d for d in dialects if isinstance(record, dict) and any(find_all(record, m) for m in d.marks))
            if dialect := next(marked, None):
                found = next(filter(None, (find_all(record, pattern, path) for pattern in dialect.roots)), [])
                yield from (_Root(at, node, dialect) for at, node in found)
            elif not _is_silence(record):
                keys = f" with the keys {', '.join(record):.80}" if isinstance(record, dict) else ""
                raise InputError(
                    f"{name}:{lines[index]}: found no transcript in this JSON{keys}. Give the recogniser's own output: "
                    "Whisper, NeMo, AWS, Google, Deepgram, Azure or AssemblyAI."
                )


def _is_silence(record: Any) -> bool:
    """What Google returns for audio without speech, and the notices among Deepgram's live results."""
    return isinstance(record, dict) and (
        not record
        or [] in (record.get("results"), record.get("segments"))
        or record.get("type") in ("Metadata", "SpeechStarted", "UtteranceEnd")
    )


def _id_of(node: Any, one_of_many: bool) -> str:
    """The lines of a manifest have ids. A lone response's id names a request, which nothing else shares."""
    path, id_ = find_first(node, IDS if one_of_many else IDS[:1])
    offset = find_first(node, ("offset",))[1]
    return f"{id_}@{offset}" if path and offset else str(id_) if path else ""


def _take_speakers(layer: Layer, root: _Root) -> None:
    """AWS may name speakers only in a list that refers to words by their start."""
    echoes: list[Echo] = [echo for echo in root.dialect.echoes if echo.key == "starttime"]
    entries = (entry for echo in echoes for _, entry in find_all(root.node, echo.items) if isinstance(entry, dict))
    speakers = {str(entry.get("start_time")): entry.get("speaker_label") for entry in entries}
    for slot in layer.slots:
        if slot.speaker is None and (speaker := speakers.get(str(slot.home.node.get("start_time")))):
            slot.speaker = str(speaker)
