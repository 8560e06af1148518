"""Showing differences within a text."""

from collections.abc import Iterable

from smt_postedit.align.rewrites import differences
from smt_postedit.report.tables import Mark, Marked
from smt_postedit.text.edits import Edit, in_order
from smt_postedit.text.kinds import kind_of
from smt_postedit.text.tokens import is_unspaced, separator, tokenize


def edits_between(text: str, other: str, lang: str = "en") -> list[Edit]:
    """Edits that give `text` exactly the words of `other`, as it writes them."""
    old, new = tokenize(text), tokenize(other)
    keys = [token.key for token in old]
    edits, growth = [], 0
    for first, last, written in differences(keys, [token.key for token in new]):
        target = new[first + growth : first + growth + len(written)]
        words = other[target[0].start : target[-1].end] if target else ""
        if last > first:
            start, end = old[first].start, old[last - 1].end
        elif first < len(old):
            start = end = old[first].start
            words += separator(words, keys[first])
        else:
            start = end = old[-1].end if old else 0
            words = separator(text[:start], words) + words
        kind = kind_of(keys[first:last], written, lang)
        if kind == "word" and first + growth > 0 and words.strip().istitle() and len(words.strip()) > 3:
            kind = "name"
        edits.append(Edit(start, end, text[start:end], words, kind=kind))
        growth += len(written) - (last - first)
    return edits


def whole_words(text: str, edit: Edit) -> tuple[int, int, str]:
    """An edit's (start, end, new), widened where it starts or ends inside a word, as in "Um, s" to "S"."""
    start, end = edit.start, edit.end

    def joins(position: int, inner: str) -> bool:
        return 0 <= position < len(text) and text[position].isalpha() and inner.isalpha() and not is_unspaced(inner)

    while joins(start - 1, edit.old[:1]):
        start -= 1
    while joins(end, edit.old[-1:]):
        end += 1
    return start, end, text[start : edit.start] + edit.new + text[edit.end : end]


def mark_edits(text: str, edits: Iterable[Edit]) -> Marked:
    marked: Marked = []
    position = 0
    for edit in in_order(edits):
        start, end, new = whole_words(text, edit)
        if start < position:
            start, end, new = max(edit.start, position), max(edit.end, position), edit.new
        marked += ("same", text[position:start]), ("old", text[start:end]), ("new", new)
        position = end
    return [part for part in (*marked, ("same", text[position:])) if part[1]]


def mark_in_context(text: str, start: int, end: int, new: str, width: int, mark: Mark = "new") -> Marked:
    """One change, with the whole words within `width` characters of it in its line."""
    before, after = text[max(start - width, 0) : start], text[end : end + width]
    if "\n" in before:
        before = before.rpartition("\n")[2]
    elif start > width:
        before = "… " + (before.partition(" ")[2] or before)
    if "\n" in after:
        after = after.partition("\n")[0]
    elif end + width < len(text):
        after = (after.rpartition(" ")[0] or after) + " …"
    parts: Marked = [("same", before), ("old", text[start:end]), (mark, new), ("same", after)]
    return [part for part in parts if part[1]]
