"""Changing a few values of a JSON text, so that its spacing, escapes and number forms stay everywhere else."""

import json
import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from smt_postedit.corpora.formats.json_paths import JsonPath
from smt_postedit.corpora.formats.layers import Splice, spliced
from smt_postedit.corpora.json_values import DECODER, skip_blank

_ESCAPE = re.compile(r"\\u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w|\\u\w{4}|\\.")


class Value(NamedTuple):
    """Write this value. A member that the object lacks is added."""

    value: Any


class InString(NamedTuple):
    """Splice a string, counting its decoded characters."""

    splices: Sequence[Splice]


class Copies(NamedTuple):
    """Repeat an item of an array once for each change, which may be no times."""

    changes: Sequence["Patch | Value"]


class Patch(dict[str | int, "Patch | Value | InString | Copies"]):
    """Changes to the members or items of one value."""

    def put(self, path: JsonPath, change: "Value | InString | Copies") -> None:
        """Record a change, unless the item that holds it is to be removed."""
        node: Any = self
        for step in path[:-1]:
            if not isinstance(node := node.setdefault(step, Patch()), Patch):
                return
        node[path[-1]] = change

    def put_all(self, changes: Iterable[tuple[JsonPath, "Value | InString"]]) -> "Patch":
        for path, change in changes:
            self.put(path, change)
        return self


class _Splicer:
    def __init__(self, text: str, start: int, end: int) -> None:
        self._text = text
        self._ascii = text.find("\\u", start, end) >= 0 and text[start:end].isascii()

    def changed(self, start: int, change: Patch | Value | InString) -> tuple[str, int]:
        """The new text of the value at `start`, and where the old one ends."""
        if isinstance(change, Patch):
            return self._container(start, change)
        end = DECODER.raw_decode(self._text, start)[1]
        if isinstance(change, Value):
            return json.dumps(change.value, ensure_ascii=self._ascii), end
        return self._string(self._text[start + 1 : end - 1], change.splices), end

    def _string(self, source: str, splices: Sequence[Splice]) -> str:
        places, extra = [], [0]  # each escape's decoded position, and the characters that escapes have added so far
        for match in _ESCAPE.finditer(source):
            places.append(match.start() - extra[-1])
            extra.append(extra[-1] + len(match[0]) - 1)
        moved = [
            Splice(
                splice.start + extra[bisect_left(places, splice.start)],
                splice.end + extra[bisect_left(places, splice.end)],
                json.dumps(splice.new, ensure_ascii=self._ascii)[1:-1],
            )
            for splice in splices
        ]
        return f'"{spliced(source, moved, 0, len(source))}"'

    def _container(self, opening: int, patch: Patch) -> tuple[str, int]:
        text = self._text
        members: list[str] = []
        position, index, unseen, gap = opening + 1, 0, dict(patch), ""
        while text[start := skip_blank(text, position)] not in "]}":
            gap = text[position:start] or gap * (index > 1)
            key, value = index, start
            if text[opening] == "{":
                key, colon = DECODER.raw_decode(text, start)
                value = skip_blank(text, skip_blank(text, colon) + 1)
            texts, end = self.member(value, unseen.pop(key, None))
            after = skip_blank(text, end)
            closed = text[after] != ","
            again = gap or " " * (text[after : after + 2] == ", ")
            for copy, new in enumerate(texts):
                lead = (
                    again
                    if copy
                    else text[position:start]
                    if members
                    else text[opening + 1 : skip_blank(text, opening + 1)]
                )
                members.append(lead + text[start:value] + new + ("" if closed else text[end:after]))
            position, index = end if closed else after + 1, index + 1
        members += (
            f"{gap}{json.dumps(key)}: {json.dumps(new.value)}" for key, new in unseen.items() if isinstance(new, Value)
        )
        return text[opening] + ",".join(members) + text[position : start + 1], start + 1

    def member(self, start: int, change: Patch | Value | InString | Copies | None) -> tuple[list[str], int]:
        """The texts that take the place of the value at `start`, and where it ends."""
        if change is None or isinstance(change, Copies):
            end = DECODER.raw_decode(self._text, start)[1]
            return [self.changed(start, each)[0] for each in change.changes] if change else [self._text[start:end]], end
        new, end = self.changed(start, change)
        return [new], end


def patched(text: str, starts: Sequence[int], patch: Patch) -> str:
    """Change a text whose top-level values begin at `starts`. The patch's first step numbers those values."""
    splices = []
    for index, (start, limit) in enumerate(zip(starts, [*starts[1:], len(text)], strict=True)):
        if index in patch:
            texts, end = _Splicer(text, start, limit).member(start, patch[index])
            splices.append(Splice(start, end if texts else limit, "\n".join(texts)))
    return spliced(text, splices, 0, len(text))
