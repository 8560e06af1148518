"""Transcripts that are cut into cues, segments or words. Context runs across those, and stops at a new speaker."""

from abc import abstractmethod
from bisect import bisect_left, bisect_right
from collections.abc import Hashable, Iterator, Sequence
from itertools import groupby, pairwise
from operator import attrgetter
from typing import NamedTuple

from smt_postedit.corpora.formats.copies import Bridge
from smt_postedit.corpora.formats.layers import Layer, Slot, Splice, spliced
from smt_postedit.corpora.formats.room import Room
from smt_postedit.corpora.formats.text_layers import TextChanges, change_texts
from smt_postedit.corpora.formats.word_layers import NewWord, change_words, is_mark
from smt_postedit.corpora.transcript import Cue, Edits, Layout, Place, Rewritten, Transcript, single_line
from smt_postedit.text.edits import in_order
from smt_postedit.text.passages import Passage

_LONG_PAUSE = 10.0  # seconds of silence that end a passage
_MOST_ALTERNATIVES = 10


class WordLayer(Layer):
    """A layer with one word, or part of one, in each slot."""


Changes = dict[Layer, TextChanges | dict[int, list[NewWord]]]
Located = list[tuple[int, int, Slot]]
"""Slots of any layer, each with its span in the main layer's text."""


class Track:
    """One recording. The first layer is the one that is corrected, and the others are copies that follow it."""

    def __init__(self, layers: Sequence[Layer], id: str = "") -> None:
        self.layers = [layer for layer in layers if layer.slots] or [Layer([])]
        self.main = self.layers[0]
        self.id = id
        self._bridges: dict[Layer, Bridge] = {}
        self._timed = self._located("begins")

    def _bridge(self, layer: Layer) -> Bridge:
        if layer not in self._bridges:
            self._bridges[layer] = Bridge(self.main, layer)
        return self._bridges[layer]

    def _located(self, attribute: str) -> Located:
        """The slots of the finest layer that knows about speakers, times or confidences."""
        read = attrgetter(attribute)
        counts = [len(layer.slots) - list(map(read, layer.slots)).count(None) for layer in self.layers]
        if not max(counts):
            return []
        layer = self.layers[counts.index(max(counts))]
        spans = self._bridge(layer).slot_spans()
        return [(start, end, slot) for start, end, index in spans if read(slot := layer.slots[index]) is not None]

    def spans(self) -> list[tuple[int, int]]:
        """The span of each passage in the main text."""
        text, main = self.main.text, self.main
        cuts = {start + turn for start, slot in zip(main.starts, main.slots, strict=True) for turn in slot.turns}
        for (_, end, before), (start, _, slot) in pairwise(self._located("speaker")):
            if slot.speaker != before.speaker and not is_mark(slot.text) and not slot.turns:
                cuts.add(text.rfind(" ", end, start) + 1 or start)
        for (_, end, before), (start, _, slot) in pairwise(self._timed):
            if before.ends is not None and (slot.begins or 0) - before.ends > _LONG_PAUSE and not slot.glued:
                cuts.add(text.rfind(" ", end, start) + 1 or start)
        bounds = pairwise(sorted({0, *cuts, len(text)}))
        return [(start, start + len(text[start:end].rstrip())) for start, end in bounds] or [(0, 0)] * bool(self.id)

    def passages(self, spans: Sequence[tuple[int, int]]) -> Iterator[Passage]:
        rated = [(start, end, slot.confidence or 0.0) for start, end, slot in self._located("confidence")]
        starts = [start for start, _, _ in rated]
        for start, end in spans:
            inside = rated[bisect_left(starts, start) : bisect_left(starts, end)]
            confidences = tuple((a - start, min(b, end) - start, value) for a, b, value in inside if 0 <= value <= 1)
            yield Passage(self.main.text[start:end], confidences, self._alternatives(start, end))

    def _alternatives(self, start: int, end: int) -> tuple[str, ...]:
        """The passage with every slot's second choice in its place, then every third, and so on."""
        main = self.main
        inside = (i for i in main.overlapping(start, end) if start <= main.starts[i] and main.ends[i] <= end)
        offered = [i for i in inside if main.slots[i].alternatives]
        texts = [main.text[start:end]]
        for rank in range(min(max((len(main.slots[i].alternatives) for i in offered), default=0), _MOST_ALTERNATIVES)):
            ranked = (i for i in offered if rank < len(main.slots[i].alternatives))
            choices = [Splice(main.starts[i], main.ends[i], main.slots[i].alternatives[rank]) for i in ranked]
            texts.append(spliced(main.text, choices, start, end))
        return tuple(texts) if offered else ()

    def seconds_at(self, offset: int) -> float | None:
        index = bisect_right(self._timed, offset, key=lambda located: located[1])
        return self._timed[min(index, len(self._timed) - 1)][2].begins if self._timed else None

    def change(self, splices: Sequence[Splice], drop_cues: bool, in_step: bool) -> tuple[Changes, set[int]]:
        """What happens to each layer, and the edits that no layer makes because one of them cannot."""
        refused: set[int] = set()
        texts = [layer for layer in self.layers if not isinstance(layer, WordLayer)]
        while True:
            made = [splice for splice in splices if refused.isdisjoint(splice.edits)]
            carried = {layer: made if layer is self.main else self._bridge(layer).carry(made) for layer in self.layers}
            plans = {x: change_texts(x, carried[x], drop_cues=drop_cues, in_step=in_step) for x in texts}
            if not (more := {number for plan in plans.values() for number in plan.refused}):
                lists = (layer for layer in self.layers if layer not in plans)
                return {**plans, **{x: change_words(x, carried[x], Room(x.slots)).words for x in lists}}, refused
            refused |= more


class _Turn(NamedTuple):
    track: Track
    start: int
    end: int


class TrackedTranscript(Transcript):
    """A format whose reader gives tracks, and whose writer carries out the changes to their layers."""

    has_cues = True
    _in_step = True
    """Whether an edit with as many words as it replaces leaves each in its own cue."""

    def __init__(self, text: str, name: str, tracks: Sequence[Track]) -> None:
        self.name, self._source = name, text
        self.passages = []
        self._turns: list[_Turn] = []
        for track in tracks:
            spans = track.spans()
            self.passages += track.passages(spans)
            self._turns += (_Turn(track, *span) for span in spans)
        if tracks and all(track.id for track in tracks):
            self.ids = [turn.track.id for turn in self._turns]
        ends = [max((slot.ends or 0 for x in track.layers for slot in x.slots), default=0) for track in tracks]
        self.seconds = sum(ends) or None

    @abstractmethod
    def _write(self, changes: Changes, layout: Layout) -> str: ...

    def cues(self) -> list[Cue]:
        cues = []
        for passage, (track, start, end) in enumerate(self._turns):
            main = track.main
            for _, group in groupby(main.overlapping(start, end), lambda index: main.slots[index].cue):  # noqa: B023
                indices = list(group)
                first, last = main.slots[indices[0]], main.slots[indices[-1]]
                span = max(main.starts[indices[0]], start) - start, min(main.ends[indices[-1]], end) - start
                speaker: Hashable = (id(track), first.speaker)
                cues.append(Cue(passage, *span, first.begins, last.ends, speaker))
        return cues

    def place(self, passage: int, offset: int) -> Place:
        track, start, _ = self._turns[passage]
        line = track.main.slots[track.main.slot_at(start + offset)].line if track.main.slots else 0
        return Place(line, track.seconds_at(start + offset))

    def rewrite(self, edits: Edits, layout: Layout) -> Rewritten:
        numbered = [(passage, edit) for passage in sorted(edits) for edit in in_order(edits[passage])]
        by_track: dict[Track, list[Splice]] = {}
        for number, (passage, edit) in enumerate(numbered):
            track, start, _ = self._turns[passage]
            splice = Splice(start + edit.start, start + edit.end, single_line(edit.new), (number,))
            by_track.setdefault(track, []).append(splice)
        changes: Changes = {}
        refused: set[int] = set()
        for track, splices in by_track.items():
            if track.main.slots:
                changed, left_out = track.change(splices, layout.drop_cues, self._in_step)
            else:
                changed, left_out = {}, {splice.edits[0] for splice in splices}
            changes |= changed
            refused |= left_out
        text = self._write(changes, layout) if changes else self._source
        return Rewritten(text, frozenset(numbered[number] for number in refused))
