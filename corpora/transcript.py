"""The one type that every transcript format is read into, and written back from."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Mapping, Sequence
from typing import NamedTuple

from smt_postedit.text.edits import Edit
from smt_postedit.text.passages import Passage

Edits = Mapping[int, Sequence[Edit]]
"""The edits of each passage that has any, by the passage's index."""


class Cue(NamedTuple):
    """A subtitle, segment or line: characters [start, end) of a passage, and its times in seconds if it has them."""

    passage: int
    start: int
    end: int
    begins: float | None = None
    ends: float | None = None
    speaker: Hashable = None


class Place(NamedTuple):
    """Where a person finds some text: the line of the file (0 if that would not help) and the time in seconds."""

    line: int
    seconds: float | None = None


class Layout(NamedTuple):
    """`drop_cues` removes a cue whose words are all deleted. Otherwise that deletion is not made."""

    drop_cues: bool = False
    max_line_length: int | None = None


class Rewritten(NamedTuple):
    """A file's new text, and the (passage, edit) that were left out because they would have broken it."""

    text: str
    refused: frozenset[tuple[int, Edit]] = frozenset()


class Speech:
    """The spoken text of a file. `ids` has one entry for each passage, or none if the format has no ids."""

    name: str
    passages: list[Passage]
    ids: Sequence[str] = ()
    seconds: float | None = None
    """The length of the audio that the file's times cover."""
    has_cues = False
    """Whether the file cuts running speech into cues, as opposed to holding one utterance a line."""
    omits_silence = False
    """Whether an utterance with no words has no entry, so that its id is missing."""

    def __init__(self, transcript: "Speech") -> None:
        """A copy that lets go of the file's source, which in JSON is many times larger."""
        self.name, self.passages, self.ids = transcript.name, transcript.passages, transcript.ids
        self.seconds, self.has_cues, self.omits_silence = (
            transcript.seconds,
            transcript.has_cues,
            transcript.omits_silence,
        )
        self._cues = transcript.cues()

    def cues(self) -> list[Cue]:
        return self._cues


class Transcript(Speech, ABC):
    """Speech that can be written back into its file."""

    @abstractmethod
    def cues(self) -> list[Cue]: ...

    @abstractmethod
    def place(self, passage: int, offset: int) -> Place: ...

    @abstractmethod
    def rewrite(self, edits: Edits, layout: Layout) -> Rewritten:
        """The file's text with the edits made. Every other character stays."""


def single_line(text: str) -> str:
    return text.replace("\r", " ").replace("\n", " ")
