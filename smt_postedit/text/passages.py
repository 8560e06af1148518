"""What the engines read: passages to correct, and pairs to learn from."""

from collections.abc import Callable
from dataclasses import dataclass

Progress = Callable[[str, int, int], None]
"""Called during long work with (stage, steps done, steps in all)."""


def no_progress(stage: str, done: int, total: int) -> None:
    """The `Progress` that shows nothing."""


@dataclass(frozen=True, slots=True)
class Passage:
    """A line, or one speaker's turn, as plain text of any length. No edit leaves its passage.

    `confidences` holds the recogniser's (start, end, confidence) for character spans, in order.
    `alternatives` is its n-best list for the whole passage, best first, with `scores` (higher is better) if known.
    """

    text: str
    confidences: tuple[tuple[int, int, float], ...] = ()
    alternatives: tuple[str, ...] = ()
    scores: tuple[float, ...] = ()


@dataclass(frozen=True, slots=True)
class Pair:
    """A recogniser's text and its correction. The last three fields describe `raw`, as in `Passage`.

    Pairs of one `document` are held out, replaced and forgotten together.
    """

    raw: str
    corrected: str
    id: str = ""
    document: str = ""
    confidences: tuple[tuple[int, int, float], ...] = ()
    alternatives: tuple[str, ...] = ()
    scores: tuple[float, ...] = ()

    @property
    def passage(self) -> Passage:
        return Passage(self.raw, self.confidences, self.alternatives, self.scores)
