"""Reading one stored copy of the speech out of parsed JSON, as a layer."""

import re
from collections.abc import Hashable, Iterator
from decimal import Decimal
from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

from smt_postedit.corpora.formats.json_dialects import CHANNELS, CLOCKS, CONFIDENCES, SPEAKERS, Clock, Stored
from smt_postedit.corpora.formats.json_paths import JsonPath, find_all, find_first, keys_of, lineage
from smt_postedit.corpora.formats.layers import Layer, Slot
from smt_postedit.corpora.formats.times import in_seconds
from smt_postedit.corpora.formats.tracks import WordLayer
from smt_postedit.corpora.formats.word_layers import is_mark
from smt_postedit.corpora.json_values import as_number

_SPECIAL_TOKEN = re.compile(r"\[_\w+\]|<\|.*\|>|\[\*\]")
_UNPRINTABLE = re.compile("[\0\t\r\n\ud800-\udfff]")
_PHRASE_PAUSE = 1.0  # seconds


class Item(NamedTuple):
    """An object that holds a text, at `field` within it. `lead` is the space that the text starts with."""

    path: JsonPath
    node: Any
    field: JsonPath
    lead: str
    stored: Stored
    unit: Decimal


@lru_cache(maxsize=1024)
def _clocks(keys: tuple[str, ...]) -> list[Clock]:
    present = keys_of(dict.fromkeys(keys))
    return [clock for clock in CLOCKS if clock.end.partition(".")[0] in present]


def clocks_of(node: Any) -> list[Clock]:
    """The clocks whose end an object has. Google leaves out a start of zero."""
    return _clocks(tuple(node)) if isinstance(node, dict) else []


def _times(node: Any, unit: Decimal) -> tuple[float | None, float | None]:
    for clock in clocks_of(node):
        begins = in_seconds(find_first(node, (clock.start,))[1], clock.unit or unit)
        ends = in_seconds(find_first(node, (clock.end,))[1], clock.unit or unit)
        if begins is not None:
            return begins, ends + begins if clock.lasts and ends is not None else ends
    return None, None


def _label(node: Any, names: tuple[str, ...]) -> Hashable:
    value = find_first(node, names)[1]
    return None if value is None or isinstance(value, dict | list) else str(value)


def _clean(text: str) -> str:
    """One line of valid characters, as long as `text`."""
    return text if text.isprintable() else _UNPRINTABLE.sub(lambda m: " " if m[0] < " " else "\ufffd", text)


def read_layer(root: Any, path: JsonPath, stored: Stored, unit: Decimal, line: int) -> Layer | None:
    if not (found := find_all(root, stored.items)):
        return None
    channelled = list(_slots(root, path, found, stored, unit, line))
    if not stored.words:
        return Layer((slot for _, slot in channelled), lexical=stored.lexical)
    slots = [slot for _, slot in channelled]
    # Whisper's words start with their space, so one that does not is the rest of a word.
    spaced = any(slot.home.lead for slot in slots)
    for before, slot in pairwise(slots):
        slot.glued = not slot.home.lead and slot.cue == before.cue if spaced else is_mark(slot.text)
    return WordLayer(_by_phrase(channelled), lexical=stored.lexical)


def _slots(
    root: Any, origin: JsonPath, found: list[tuple[JsonPath, Any]], stored: Stored, unit: Decimal, line: int
) -> Iterator[tuple[Hashable, Slot]]:
    """Each item's channel and slot. An item without a speaker or a channel has that of the objects around it."""
    parent: JsonPath | None = None
    wanted, outer_speaker, outer_channel = True, None, None
    for path, node in found:
        if path[:-1] != parent:
            parent = path[:-1]
            around = [value for value in lineage(root, parent) if isinstance(value, dict)][::-1] if path else []
            outer_speaker = next(filter(None, (_label(value, SPEAKERS) for value in around)), None)
            outer_channel = next(filter(None, (_label(value, CHANNELS) for value in around)), None)
            if "channels" in parent and isinstance(position := path[parent.index("channels") + 1], int):
                outer_channel = outer_channel or str(position)
            if marker := stored.having or stored.lacking:
                wanted = bool(find_first(around[0], (marker,))[1]) == bool(stored.having)
        field, source = find_first(node, stored.texts)
        if not wanted or not isinstance(source, str) or not (text := _clean(source).strip()):
            continue
        if stored.words and _SPECIAL_TOKEN.fullmatch(text):
            continue
        item = Item((*origin, *path), node, field, source[: len(source) - len(_clean(source).lstrip())], stored, unit)
        channel = _label(node, CHANNELS) or outer_channel or (str(path[-1]) if path[-2:-1] == ("channels",) else None)
        speaker = _label(node, SPEAKERS) or outer_speaker
        cue = item.path[:-1] if stored.words else item.path if stored.cues else None
        slot = Slot(text, item, cue, (channel, speaker) if channel or speaker else None, line, *_times(node, unit))
        if stored.words and not is_mark(text):
            slot.confidence = as_number(find_first(node, CONFIDENCES)[1])
        if stored.others and len(others := find_all(node, stored.others)) > 1:
            slot.alternatives = [_clean(other).strip() for _, other in others[1:] if isinstance(other, str)]
        yield channel, slot


def _by_phrase(channelled: list[tuple[Hashable, Slot]]) -> list[Slot]:
    """Where channels talk over each other their words alternate. Keep each phrase together, in order of its start."""
    if len({channel for channel, _ in channelled if channel is not None}) < 2:
        return [slot for _, slot in channelled]
    phrases: list[list[Slot]] = []
    open_: dict[Hashable, tuple[list[Slot], float]] = {}
    for channel, slot in channelled:
        phrase, ended = open_.get(channel, ([], 0.0))
        if not phrase or (slot.begins or 0) - ended > _PHRASE_PAUSE:
            phrases.append(phrase := [])
        phrase.append(slot)
        open_[channel] = phrase, slot.ends or ended
    return [slot for phrase in sorted(phrases, key=lambda phrase: phrase[0].begins or 0) for slot in phrase]
