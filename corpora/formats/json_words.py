"""Writing changed words into JSON: their text, times, confidences and ids, and the lists that refer to them."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import count
from typing import Any

from smt_postedit.corpora.formats.json_dialects import CONFIDENCES, SPEAKERS, Clock, Echo
from smt_postedit.corpora.formats.json_items import Item, clocks_of, is_spaced
from smt_postedit.corpora.formats.json_paths import JsonPath, find_all, find_first, keys_of
from smt_postedit.corpora.formats.json_splicing import Copies, InString, Patch, Value
from smt_postedit.corpora.formats.layers import Layer, Splice
from smt_postedit.corpora.formats.text_layers import narrowed
from smt_postedit.corpora.formats.times import Span, read_time, share_of, write_time
from smt_postedit.corpora.formats.word_layers import NewWord, lowest_confidence
from smt_postedit.text.tokens import tokenize

Members = Iterator[tuple[JsonPath, Value | InString]]


def word_patches(layer: Layer, changed: Mapping[int, Sequence[NewWord]]) -> dict[int, list[Patch]]:
    """For each changed slot, what to change in a copy of its object to get each new word."""
    spaced = is_spaced(layer.slots)
    # AWS numbers its items, and a split word needs new numbers. Whisper's ids are those of its vocabulary, and stay.
    ids = [] if spaced else [id_ for slot in layer.slots if type(id_ := find_first(slot.home.node, ("id",))[1]) is int]
    fresh = count(max(ids, default=0) + 1)
    patches: dict[int, list[Patch]] = {}
    for host, words in changed.items():
        patches[host] = [Patch().put_all(_members(layer, host, word, spaced)) for word in words]
        for patch in patches[host][1:] if ids else ():
            patch["id"] = Value(next(fresh))
    return patches


def _members(layer: Layer, host: int, word: NewWord, spaced: bool) -> Members:
    slot = layer.slots[host]
    item: Item = slot.home
    own = word.glued == slot.glued and word.share[0] == 0
    lead = item.lead if own else " " * (spaced and not word.glued)
    yield item.field, InString([narrowed(item.lead + slot.text, lead + word.text)])
    path, plain = find_first(item.node, (item.stored.plain,))
    if isinstance(plain, str) and path != item.field and (bare := _bare(word.text)) != _bare(slot.text):
        yield path, InString([Splice(0, len(plain), bare)])
    if len(word.sources) == 1 and word.share == (0, 1):
        return
    sources: list[Item] = [layer.slots[index].home for index in word.sources]
    for clock in dict.fromkeys(clock for source in sources for clock in clocks_of(source.node)):
        yield from _retimed(item, sources, clock, word.share)
    if (lowest := lowest_confidence(layer, word)) not in (None, host):
        path, confidence = find_first(layer.slots[lowest].home.node, CONFIDENCES)
        if len(path) == 1 or find_first(item.node, CONFIDENCES)[0] == path:
            yield path, Value(confidence)


def _bare(text: str) -> str:
    return (text[tokens[0].start : tokens[-1].end] if (tokens := tokenize(text)) else text).lower()


def _span(item: Item, clock: Clock) -> Span | None:
    (_, start), (_, end) = find_first(item.node, (clock.start,)), find_first(item.node, (clock.end,))
    omitted = start is None and clock.start.partition(".")[0] not in keys_of(item.node)
    begins, ends = (read_time(value, clock.unit or item.unit) for value in (0 if omitted else start, end))
    return None if begins is None or ends is None else (begins, begins + ends if clock.lasts else ends)


def _retimed(item: Item, sources: Sequence[Item], clock: Clock, share: tuple[float, float]) -> Members:
    if not (timed := [(source, span) for source in sources if (span := _span(source, clock))]):
        return
    start, end = share_of([span for _, span in timed], share)
    own = _span(item, clock)
    model = item if own else timed[0][0]
    end_path, end_like = find_first(model.node, (clock.end,))
    start_path, start_like = find_first(model.node, (clock.start,))
    if not own and len(end_path) > 1:
        return
    unit = clock.unit or item.unit
    if not own or start != own[0]:
        start_path = start_path or (str(end_path[0]).replace("end", "start"),)
        yield start_path, Value(write_time(start, end_like if start_like is None else start_like, unit))
    if (start, end) != own:
        yield end_path, Value(write_time(end - start if clock.lasts else end, end_like, unit))


def echo_changes(
    root: Any, origin: JsonPath, echo: Echo, changed: Sequence[tuple[Item, Sequence[Patch]]]
) -> Iterator[tuple[JsonPath, Copies]]:
    """Merge, split and remove the entries of a list that refers to words, in step with those words."""
    by_key: dict[str, list[tuple[Item, Sequence[Patch]]]] = defaultdict(list)
    for item, patches in changed:
        if (key := find_first(item.node, (echo.key,))[1]) is not None:
            by_key[str(key)].append((item, patches))
    for path, entry in find_all(root, echo.items, origin):
        key = find_first(entry, (echo.key,))[1] if isinstance(entry, dict) else entry
        speaker = find_first(entry, SPEAKERS)[1]
        for item, patches in by_key.get(str(key), ()):
            if not isinstance(entry, dict):
                yield (
                    path,
                    Copies([id_ if isinstance(id_ := patch.get("id"), Value) else Value(entry) for patch in patches]),
                )
            elif find_first(item.node, SPEAKERS)[1] in (None, speaker):
                yield (
                    path,
                    Copies([Patch({k: change for k, change in patch.items() if k in entry}) for patch in patches]),
                )
