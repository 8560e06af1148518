"""Fitting a listed spelling into the sentence around it."""

from collections.abc import Iterable
from dataclasses import replace

from smt_postedit.text.edits import Edit, deletion, in_order, starts_sentence
from smt_postedit.text.tokens import tokenize


def fringes(phrase: str) -> tuple[str, str]:
    """The punctuation before a phrase's first word and after its last, as in .NET and C++."""
    tokens = tokenize(phrase)
    return (phrase[: tokens[0].start], phrase[tokens[-1].end :]) if tokens else ("", "")


def placed(text: str, start: int, end: int, new: str) -> tuple[int, int, str]:
    """The (start, end, new) that writes `new` over the words at [start, end).

    Punctuation of its own that the text already has is not doubled, and a sentence keeps its capital.
    """
    before, after = fringes(new)
    old = text[start:end]
    if starts_sentence(text, start) and old.lower() != new.lower() and old[0].isupper():
        new = capitalised(new)
    if before and text.endswith(before, 0, start):
        start -= len(before)
    if after and text.startswith(after, end):
        end += len(after)
    return start, end, new


def capitalised(phrase: str) -> str:
    """With a first capital, unless its first word has capitals of its own, as eLedger does."""
    return phrase[:1].upper() + phrase[1:] if phrase.partition(" ")[0].islower() else phrase


def tidied(text: str, edits: Iterable[Edit]) -> list[Edit]:
    """Edits in order, with each run of deletions made one, and widened to its spare space and commas."""
    merged: list[Edit] = []
    for edit in in_order(edits):
        if merged and not edit.new and not merged[-1].new and not text[merged[-1].end : edit.start].strip(" \t,-"):
            merged[-1] = replace(merged[-1], end=edit.end)
        else:
            merged.append(edit)
    for index, edit in enumerate(merged):
        if edit.new:
            continue
        start, end, new = deletion(text, edit.start, edit.end)
        start = max(start, merged[index - 1].end if index else 0)
        if index + 1 < len(merged) and end > (following := merged[index + 1]).start:
            if new:  # the capital passes to a word that is itself replaced
                merged[index + 1] = replace(following, new=capitalised(following.new))
            end, new = following.start, ""
        merged[index] = replace(edit, start=start, end=end, old=text[start:end], new=new)
    return merged
