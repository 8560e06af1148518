"""Which edits a caller wants."""

from collections.abc import Collection
from dataclasses import dataclass

from smt_postedit.text.edits import KINDS, Edit
from smt_postedit.text.errors import InputError


@dataclass(frozen=True)
class Policy:
    """`min_confidence` replaces the model's own bar. `only` and `skip` choose kinds of edit.

    With `suggest`, a correction also lists near misses. Explicit replacements apply under every policy.
    """

    min_confidence: float | None = None
    only: Collection[str] = ()
    skip: Collection[str] = ()
    suggest: bool = False

    def __post_init__(self) -> None:
        if self.min_confidence is not None and not 0 <= self.min_confidence <= 1:
            raise InputError(f"The minimum confidence is {self.min_confidence}. Give a number from 0 to 1.")
        for kind in (*self.only, *self.skip):
            if kind not in KINDS:
                raise InputError(f"There is no kind of edit {kind!r}. Give a list from: {', '.join(KINDS)}.")

    def wants(self, edit: Edit) -> bool:
        return edit.kind not in self.skip and (not self.only or edit.kind in self.only)

    def trusts(self, edit: Edit) -> bool:
        return self.min_confidence is None or edit.confidence >= self.min_confidence


DEFAULT_POLICY = Policy()
