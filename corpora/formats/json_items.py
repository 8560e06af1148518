"""Reading one stored copy of the speech out of parsed JSON, as a layer."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from decimal import Decimal
from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

from smt_postedit.corpora.formats.json_dialects import CHANNELS, CLOCKS, CONFIDENCES, SPEAKERS, Clock, Stored
from smt_postedit.corpora.formats.json_paths import JsonPath, find_all, find_first, finder, keys_of, lineage
from smt_postedit.corpora.formats.layers import Layer, Slot
from smt_postedit.corpora.formats.times import MILLISECONDS, SECONDS, in_seconds
from smt_postedit.corpora.formats.tracks import WordLayer
from smt_postedit.corpora.formats.word_layers import is_mark
from smt_postedit.corpora.json_values import as_number
from smt_postedit.text.tokens import words

_SPECIAL_TOKEN = re.compile(r"\[_\w+\]|<\|.*\|>|\[\*\]")
_UNPRINTABLE = re.compile("[\0\t\r\n\ud800-\udfff]")
_PHRASE_PAUSE, _LONGEST_WORD = 1.0, 30  # seconds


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
    return [clock for clock in CLOCKS if clock.end.partition(".")[0] in keys]


def clocks_of(node: Any) -> list[Clock]:
    """The clocks whose end an object has. Google leaves out a start of zero."""
    return _clocks(tuple(keys_of(node)))


class _Shape:
    """Where the items that have one set of keys keep what is read. Nearly all of a list's items share one."""

    def __init__(self, node: Any, stored: Stored) -> None:
        self.keys = keys_of(node)
        self.text, self.speaker, self.channel, self.confidence = (
            finder(self.keys, names) for names in (stored.texts, SPEAKERS, CHANNELS, CONFIDENCES)
        )
        self._clocks = [(c, finder(self.keys, (c.start,)), finder(self.keys, (c.end,))) for c in clocks_of(node)]

    def times(self, node: Any, unit: Decimal) -> tuple[float | None, float | None]:
        for clock, start, end in self._clocks:
            begins, ends = in_seconds(start(node)[1], clock.unit or unit), in_seconds(end(node)[1], clock.unit or unit)
            if begins is not None:
                return begins, ends + begins if clock.lasts and ends is not None else ends
            if ends is not None and not clock.lasts:
                return 0.0, ends
        return None, None


def _label(found: tuple[JsonPath, Any]) -> str | None:
    return None if (value := found[1]) is None or isinstance(value, (dict, list)) else str(value)


def _clean(text: str) -> str:
    """One line of valid characters, as long as `text`."""
    return text if text.isprintable() else _UNPRINTABLE.sub(lambda m: " " if m[0] < " " else "\ufffd", text)


def _unit(nodes: list[Any], stored: Stored) -> Decimal:
    """Plain "start" and "end" are in seconds, unless they are whole numbers that are far too large for the words."""
    spans = [[as_number(find_first(node, (key,))[1]) for key in ("start", "end")] for node in nodes]
    whole = [
        end - start for start, end in spans if start is not None and end is not None and not (start % 1 or end % 1)
    ]
    spoken = sum(len(str(find_first(node, stored.texts)[1]).split()) for node in nodes)
    return MILLISECONDS if len(whole) == len(spans) and sum(whole) > _LONGEST_WORD * spoken else SECONDS


def is_spaced(slots: Sequence[Slot]) -> bool:
    """Whisper's words start with their space, so one that does not is the rest of a word."""
    share = sum(bool(slot.home.lead) for slot in slots) / len(slots)
    return share >= (0.25 if slots[0].home.lead else 0.5)


def read_layers(root: Any, path: JsonPath, stored: Stored, line: int) -> list[Layer]:
    found = find_all(root, stored.items)
    if not found or not (slots := list(_slots(root, path, found, stored, line))):
        return []
    if (
        stored.words
        and sum(len(words(slot.text)) > 2 and " " in slot.text for slot in slots[:20]) > len(slots[:20]) / 2
    ):
        return read_layers(root, path, stored._replace(words=False, cues=True), line)  # these are segments after all
    if stored.or_words and len(slots) > 2 and all(" " not in s.text and len(words(s.text)) < 5 for s in slots):
        return read_layers(root, path, stored._replace(words=True, cues=False, or_words=False), line)
    if not stored.words:
        return [Layer(slots, lexical=stored.lexical)]
    spaced = is_spaced(slots)
    for before, slot in pairwise(slots):
        slot.glued = not slot.home.lead and slot.cue == before.cue if spaced else is_mark(slot.text)
    passes = _passes(slots) if stored.restarts else [slots]
    ordered = (_by_phrase(part) if stored.interleaved else part for part in passes)
    return [WordLayer(part, lexical=stored.lexical) for part in ordered]


def _passes(slots: list[Slot]) -> list[list[Slot]]:
    """Split a list of words wherever it goes back to a channel's first word."""
    passes: dict[int, list[Slot]] = defaultdict(list)
    firsts: dict[Hashable, Slot] = {}
    counts: Counter[Hashable] = Counter()
    cue = None
    for slot in slots:
        channel = slot.channel
        first = firsts.setdefault(channel, slot)
        again = (slot.text, slot.ends) == (first.text, first.ends) and (slot.ends is not None or bool(slot.speaker))
        counts[channel] += slot is not first and slot.cue != cue and again
        passes[counts[channel]].append(slot)
        cue = slot.cue
    return list(passes.values())


def _slots(root: Any, origin: JsonPath, found: list[tuple[JsonPath, Any]], stored: Stored, line: int) -> Iterator[Slot]:
    """An item without a speaker or a channel has that of the objects around it."""
    parent: JsonPath | None = None
    outer_speaker = outer_channel = None
    shape = _Shape(found[0][1], stored)
    unit = _unit([node for _, node in found[:10]], stored)
    for path, node in found:
        if path[:-1] != parent:
            parent = path[:-1]
            around = [value for value in lineage(root, parent) if isinstance(value, dict)][::-1] if path else []
            outer_speaker = next(filter(None, (_label(find_first(value, SPEAKERS)) for value in around)), None)
            outer_channel = next(filter(None, (_label(find_first(value, CHANNELS)) for value in around)), None)
            if "channels" in parent and isinstance(position := path[parent.index("channels") + 1], int):
                outer_channel = outer_channel or str(position)
        if keys_of(node) is not shape.keys:
            shape = _Shape(node, stored)
        field, source = shape.text(node)
        if not isinstance(source, str) or not (text := (cleaned := _clean(source)).strip()):
            continue
        if stored.words and text[0] in "[<" and _SPECIAL_TOKEN.fullmatch(text):
            continue
        item = Item((*origin, *path), node, field, source[: len(source) - len(cleaned.lstrip())], stored, unit)
        channel = (
            _label(shape.channel(node)) or outer_channel or (str(path[-1]) if path[-2:-1] == ("channels",) else None)
        )
        speaker = _label(shape.speaker(node)) or outer_speaker
        cue = item.path[:-1] if stored.words else item.path if stored.cues else None
        slot = Slot(text, item, cue, (channel, speaker) if channel or speaker else None, line, *shape.times(node, unit))
        if stored.words and not is_mark(text):
            slot.confidence = as_number(shape.confidence(node)[1])
        if stored.others and len(others := find_all(node, stored.others)) > 1:
            slot.alternatives = [_clean(other).strip() for _, other in others[1:] if isinstance(other, str)]
        slot.channel = channel
        yield slot


def _by_phrase(slots: list[Slot]) -> list[Slot]:
    """Where channels talk over each other their words alternate. Keep each phrase together, in order of its start."""
    if len({slot.channel for slot in slots} - {None}) < 2:
        return slots
    phrases: list[list[Slot]] = []
    open_: dict[Hashable, tuple[list[Slot], float]] = {}
    for slot in slots:
        channel = slot.channel
        phrase, ended = open_.get(channel, ([], 0.0))
        if not phrase or (slot.begins or 0) - ended > _PHRASE_PAUSE:
            phrases.append(phrase := [])
        phrase.append(slot)
        open_[channel] = phrase, slot.ends or ended
    return [slot for phrase in sorted(phrases, key=lambda phrase: phrase[0].begins or 0) for slot in phrase]
