"""Edits that a user has forbidden."""

from collections.abc import Iterable
from typing import NamedTuple

from smt_postedit.text.edits import Edit
from smt_postedit.text.errors import InputError
from smt_postedit.text.tokens import words


class Veto(NamedTuple):
    old: str
    new: str

    def check(self) -> None:
        if self.old == self.new or not words(f"{self.old} {self.new}"):
            raise InputError(f"{self.old!r} to {self.new!r} is not an edit. Give the words before it and after it.")

    @property
    def signature(self) -> tuple[str, str]:
        """The words that change, without regard to case; where none does, the text as written."""
        old, new = words(self.old), words(self.new)
        if old == new:
            return self.old.strip(), self.new.strip()
        while old and new and old[-1] == new[-1]:
            del old[-1], new[-1]
        while old and new and old[0] == new[0]:
            del old[0], new[0]
        return " ".join(old), " ".join(new)


class Vetoes:
    """A veto also stops a longer edit that holds the same change."""

    def __init__(self, vetoes: Iterable[Veto]) -> None:
        self.signatures = {veto.signature for veto in vetoes}

    def __bool__(self) -> bool:
        return bool(self.signatures)

    def forbid(self, edit: Edit, text: str) -> bool:
        start, end = edit.start, edit.end
        while (
            end > start and end < len(text) and text[end - 1].isalpha() and text[end].isalpha() and text[end].islower()
        ):
            end += 1  # an edit may recase just the first letter of the next word
        made = Veto(edit.old + text[edit.end : end], edit.new + text[edit.end : end]).signature
        return made in self.signatures or any(_within(veto, made) for veto in self.signatures)


def _within(veto: tuple[str, str], made: tuple[str, str]) -> bool:
    if all(veto):
        return all(f" {part} " in f" {whole} " for part, whole in zip(veto, made, strict=True))
    having, lacking = made if veto[0] else made[::-1]
    phrase = f" {veto[0] or veto[1]} "
    return phrase in f" {having} " and not lacking
