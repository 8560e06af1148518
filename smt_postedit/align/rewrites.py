"""From changes of words to `Edit`s on characters, in the case and spacing of the text around them."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from smt_postedit.align.spellings import Spellings, learn_spellings
from smt_postedit.compiled.words import Words, read_words
from smt_postedit.text.edits import Edit, Kind, deletion
from smt_postedit.text.kinds import kind_of
from smt_postedit.text.tokens import is_opaque, separator

_SOFT_GAP = re.compile(r"[-,.'’/: \u00a0]*")  # what may vanish from between words that are merged
_TITLES = {
    "dr": ("doctor",),
    "mr": ("mister",),
    "mrs": ("missus", "misses", "miss"),
    "ms": ("miss", "miz"),
    "prof": ("professor",),
    "st": ("saint",),
    "vs": ("versus",),
}


class Change(NamedTuple):
    """Write the keys `new` in place of positions [start, end) of one sentence."""

    start: int
    end: int
    new: tuple[str, ...]
    source: str = ""
    confidence: float = 1.0
    reason: str = ""
    kind: Kind | None = None  # where the words alone do not show it


def differences(old: Sequence[str], new: Sequence[str], first: int = 0) -> list[tuple[int, int, tuple[str, ...]]]:
    """The (start, end, new keys) of each run of differing keys, counted from `first`."""
    runs, start, new_start = [], 0, 0
    for end, new_end, size in Levenshtein.editops(old, new).as_matching_blocks():
        if end > start or new_end > new_start:
            runs.append((first + start, first + end, tuple(new[new_start:new_end])))
        start, new_start = end + size, new_end + size
    return runs


def passage_changes(words: Words, positions: Sequence[int], new: Sequence[str]) -> list[Change]:
    """What turns the words at `positions`, a whole passage, into `new`, without crossing a sentence's end."""
    changes = []
    for start, end, keys in differences([words.keys[key] for key in words.key[positions].tolist()], new):
        if start == end and positions:
            place = positions[start] if start < len(positions) else positions[-1] + 1
            changes.append(Change(place, place, keys))
        elif start < end and positions[end - 1] - positions[start] == end - 1 - start:
            changes.append(Change(positions[start], positions[end - 1] + 1, keys))
    return changes


def edits_from_rewrite(text: str, rewritten: str, source: str, lang: str = "en") -> list[Edit]:
    """The edits that give `text` the words of `rewritten`. Its punctuation, and the case of its other words, stay."""
    words, other = read_words([text]), read_words([rewritten])
    new = [key for sentence in other.phrases(other.bounds[:-1] + 1, other.bounds[1:] - 1) for key in sentence]
    changes = passage_changes(words, words.passage_positions().values.tolist(), new)
    if not changes:
        return []
    changes = [change._replace(source=source, reason=f"rewritten by the {source} engine") for change in changes]
    return write_changes(words, changes, learn_spellings(other), lang)[0]


def write_changes(words: Words, changes: Iterable[Change], spellings: Spellings, lang: str) -> list[list[Edit]]:
    """The edits of each passage, from changes in order. Neighbours that need the same characters become one edit."""
    writer = EditWriter(words, spellings, lang)
    edits: list[list[Edit]] = [[] for _ in words.passage_starts[1:]]
    previous = Change(0, 0, ())
    for change in changes:
        passage, edit = writer.write(change)
        made = edits[passage]
        if edit and made and made[-1].overlaps(edit):
            if previous.end != change.start:
                continue
            weaker = min(previous, change, key=lambda part: part.confidence)
            change = weaker._replace(start=previous.start, end=change.end, new=previous.new + change.new, kind=None)
            _, edit = writer.write(change)
            if edit is None or (len(made) > 1 and made[-2].overlaps(edit)):
                continue
            made.pop()
        if edit:
            made.append(edit)
            previous = change
    return edits


class EditWriter:
    def __init__(self, words: Words, spellings: Spellings, lang: str) -> None:
        self.words, self.spellings, self.lang = words, spellings, lang
        # Memory views give plain integers, several times faster than indexing an array.
        self.starts, self.ends, self.form = words.start.data, words.end.data, words.form.data
        self.key, self.sentence, self.passage = words.key.data, words.sentence.data, words.passage.data
        self.bounds, self.passage_starts = words.bounds.data, words.passage_starts.data
        self.phrases: dict[tuple[tuple[str, ...], tuple[str, ...]], tuple[list[str], list[str], Kind]] = {}

    def write(self, change: Change) -> tuple[int, Edit | None]:
        """A change's passage and its edit there; None where it would damage a link, a compound or punctuation."""
        sentence = self.sentence[change.start]
        passage = self.passage[sentence]
        old = tuple([self.words.keys[key] for key in self.key[change.start : change.end]])
        if (old, change.new) not in self.phrases:
            self.phrases[old, change.new] = *self.spellings.write(change.new), kind_of(old, change.new, self.lang)
        forms, joiners, kind = self.phrases[old, change.new]
        if kind == "word" and any(form[0].isupper() and len(form) > 2 and form[1] not in "'’" for form in forms):
            kind = "name"
        # A recogniser's tag, such as <unk>, may be replaced, but never a link or an address.
        if any(is_opaque(key) and key[0] != "‹" for key in old):
            return passage, None
        span = self._span(change, list(forms), joiners, sentence)
        if span is None:
            return passage, None
        start, end, new = span
        offset = self.passage_starts[passage]
        details = change.source, change.confidence, change.kind or kind, change.reason
        return passage, Edit(start - offset, end - offset, self.words.text[start:end], new, *details)

    def _span(self, change: Change, forms: list[str], joiners: list[str], sentence: int) -> tuple[int, int, str] | None:
        text, first, last = self.words.text, change.start, change.end
        gaps = [text[self.ends[position] : self.starts[position + 1]] for position in range(first, last - 1)]
        if len(forms) == last - first:
            joiners = [joiner if gap in (" ", "-", "") else gap for gap, joiner in zip(gaps, joiners, strict=True)]
        elif not all(map(_SOFT_GAP.fullmatch, gaps)):
            return None
        if not forms:
            if last - first == self.bounds[sentence + 1] - self.bounds[sentence] - 2:
                return None  # would leave a line or a cue with nothing but punctuation
            return deletion(text, self.starts[first], self.ends[last - 1])

        written = self.words.forms[self.form[first]]
        opens = first == self.bounds[sentence] + 1
        shouted = self._shouts(sentence)
        if opens and written[0].isupper() and forms[0].islower() and self.spellings.capitalises:
            forms[0] = forms[0][0].upper() + forms[0][1:]
        new = forms[0] + "".join([joiner + form for joiner, form in zip(joiners, forms[1:], strict=True)])
        if shouted:
            new = new.upper()
        if last > first:
            return self.starts[first], self.ends[last - 1] + self._spells_out_a_title(change, sentence), new

        start = self.starts[first]
        if first == self.bounds[sentence + 1] - 1:
            return start, start, separator(self.words.forms[self.form[first - 1]], new) + new
        space = separator(new, written)
        if space and not opens and not any(map(str.isspace, text[self.ends[first - 1] : start])):
            return None
        key = self.words.keys[self.key[first]]
        if opens and not shouted and written[0].isupper() and self._is_ordinary(key, written):
            return start, start + 1, new + space + written[0].lower()
        return start, start, new + space

    def _spells_out_a_title(self, change: Change, sentence: int) -> bool:
        """As "Doctor" for "Dr.", whose stop then goes too."""
        is_stopped = self.words.text[self.ends[change.end - 1]] == "." and change.end < self.bounds[sentence + 1] - 1
        return is_stopped and change.new[-1] in _TITLES.get(self.words.keys[self.key[change.end - 1]], ())

    def _is_ordinary(self, key: str, written: str) -> bool:
        """Whether a word owes its capital only to starting the sentence."""
        return key in self.spellings.ordinary and written[1:] == written[1:].lower()

    def _shouts(self, sentence: int) -> bool:
        """Whether the sentence is all in capitals, and the user's text is too."""
        start, end = self.starts[self.bounds[sentence]], self.ends[self.bounds[sentence + 1] - 1]
        return self.spellings.keeps_capitals and end - start > 8 and self.words.text[start:end].isupper()
