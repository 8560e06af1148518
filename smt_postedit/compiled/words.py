"""Many passages, tokenised and cut into sentences, as flat arrays."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import chain, count
from typing import Any

import numpy as np

from smt_postedit.compiled.hashing import RANGE, SEED, claim, extend, word_hashes
from smt_postedit.compiled.jit import Array, int64, jit
from smt_postedit.compiled.ragged import Ragged, distinct, grouped, offsets_of, ragged_bytes, ranges, slices
from smt_postedit.text.sentences import sentence_starts
from smt_postedit.text.tokens import tokenize

MARKERS = ("<s>", "</s>")
_IS_SPACE = np.array([chr(code).isspace() for code in range(0x3002)])  # no space lies above U+3000


@dataclass(frozen=True)
class Words:
    """A position is a word, or one of the two markers around each sentence.

    Markers spare every context look-up a test for the sentence's edge. They take up no characters.
    """

    text: str  # the passages, each followed by a line end
    passage_starts: Array  # in characters; one more than there are passages
    forms: list[str]  # distinct words as written, markers first
    keys: list[str]  # distinct keys, markers first
    form_keys: Array  # each form's index in `keys`
    key_hashes: Array
    form: Array  # at each position, the index in `forms`
    start: Array  # at each position, in characters
    end: Array
    bounds: Array  # sentence i has positions [bounds[i], bounds[i + 1]), markers included

    def __len__(self) -> int:
        return len(self.form)

    @cached_property
    def key(self) -> Array:
        return self.form_keys[self.form]

    @cached_property
    def hashes(self) -> Array:
        return self.key_hashes[self.key]

    @cached_property
    def is_word(self) -> Array:
        return self.form >= len(MARKERS)

    @cached_property
    def sentence(self) -> Array:
        """At each position, the index of its sentence."""
        return np.repeat(np.arange(len(self.bounds) - 1), self.bounds[1:] - self.bounds[:-1])

    @cached_property
    def passage(self) -> Array:
        """For each sentence, the index of its passage."""
        return np.searchsorted(self.passage_starts, self.start[self.bounds[:-1]], "right") - 1

    @cached_property
    def characters(self) -> Array:
        return _code_points(self.text)

    def phrase(self, start: int, end: int) -> tuple[str, ...]:
        return tuple(map(self.keys.__getitem__, self.key[start:end].tolist()))

    def phrases(self, starts: Array, ends: Array) -> list[tuple[str, ...]]:
        """The keys of many spans of positions."""
        positions, offsets = ranges(starts, ends)
        return grouped(map(self.keys.__getitem__, self.key[positions].tolist()), offsets)

    def spans(self, shortest: int, longest: int, among: Array | None = None) -> tuple[Array, Array]:
        """The starts and ends of all runs of words within a sentence. An empty run is a gap beside a word.

        With `among`, only runs that start at one of those positions.
        """
        places = np.flatnonzero(self.form) if among is None else among[self.form[among] > 0]
        room = self.bounds[self.sentence[places] + 1] - 1 - places
        starts = [places[room >= length] for length in range(shortest, longest + 1)]
        return np.concatenate(starts), np.concatenate([s + length for length, s in enumerate(starts, shortest)])

    def spelt(self, starts: Array, ends: Array, spell: Callable[[Sequence[str]], list[bytes]]) -> Ragged:
        """The bytes that `spell` gives for the words of each span, end to end. It sees only the keys that they hold."""
        keys, offsets = slices(self.key, starts, ends)
        used = np.bincount(keys, minlength=len(self.keys)) > 0
        pieces = ragged_bytes(spell([self.keys[key] for key in np.flatnonzero(used).tolist()]))
        return pieces.joined((np.cumsum(used) - 1)[keys], offsets)

    def sentence_positions(self) -> Ragged:
        """The positions of each sentence's words."""
        return ranges(self.bounds[:-1] + 1, self.bounds[1:] - 1)

    def passage_positions(self) -> Ragged:
        """The positions of each passage's words."""
        positions = np.flatnonzero(self.is_word)
        return Ragged(positions, np.searchsorted(self.start[positions], self.passage_starts))

    def regrouped(self, sentences: Ragged) -> "Words":
        """The words at the given positions, as new sentences."""
        positions, offsets = sentences
        bounds = offsets + 2 * np.arange(len(offsets))
        first, last = bounds[:-1], bounds[1:] - 1
        form = np.full(bounds[-1], -1)
        form[first], form[last] = 0, 1
        inside = form < 0
        start, end = np.zeros_like(form), np.zeros_like(form)
        form[inside], start[inside], end[inside] = self.form[positions], self.start[positions], self.end[positions]
        start[first] = end[first] = start[first + 1]
        start[last] = end[last] = end[last - 1]
        return replace(self, form=form, start=start, end=end, bounds=bounds)

    def select(self, sentences: Array) -> "Words":
        return self.regrouped(ranges(self.bounds[sentences] + 1, self.bounds[sentences + 1] - 1))


def numbered(items: Iterable[Any], first: Sequence[Any] = ()) -> tuple[list[Any], Array]:
    """The distinct items in order of appearance, after `first`, and the index of each item among them."""
    numbers = defaultdict(count(len(first)).__next__, zip(first, count()))
    indices = np.fromiter(map(numbers.__getitem__, items), np.int64)
    return list(numbers), indices


def pack_words(words: Sequence[str]) -> Array:
    """Words as one array of bytes, to be stored beside other arrays."""
    return np.frombuffer("\n".join([*words, ""]).encode(), np.uint8)


def unpack_words(packed: Array) -> list[str]:
    return packed.tobytes().decode().split("\n")[:-1]


def _code_points(text: str) -> Array:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


@jit
def _chunks(characters: Array, is_space: Array) -> tuple[Array, Array, Array]:
    """Where each stretch between spaces starts, and its number; and the span of the first with each number."""
    most = len(characters) // 2 + 1
    starts, numbers, examples = np.empty(most, np.int64), np.empty(most, np.int64), np.empty((2, most), np.int64)
    keys = np.empty(most, np.int64)
    count = start = 0
    key = SEED
    for position in range(len(characters)):
        if not is_space[min(characters[position], len(is_space) - 1)]:
            key = extend(key, int64(characters[position]))
            continue
        if position > start:
            starts[count], numbers[count], keys[count] = start, position, key
            count += 1
        start, key = position + 1, SEED
    table = np.zeros(count * 5 // 4 + 2, RANGE)
    found = 0
    for chunk in range(count):
        row = table[claim(table, keys[chunk])]
        if row["end"] == 0:
            examples[0, found], examples[1, found] = starts[chunk], numbers[chunk]
            found += 1
            row["end"] = found
        numbers[chunk] = row["end"] - 1
    return starts[:count], numbers[:count], examples[:, :found]


def _chunk_words(chunk: str) -> tuple[tuple[str, str, int, int], ...]:
    word = chunk.rstrip(".,?")
    if word.isascii() and word.isalpha():  # as most are
        return ((word, word.lower(), 0, len(word)),)
    return tuple((chunk[start:end], key, start, end) for key, start, end in tokenize(chunk))


_cached_chunk_words = lru_cache(maxsize=1 << 16)(_chunk_words)


def read_words(passages: Sequence[str]) -> Words:
    """No token holds a space, so each distinct stretch between spaces is tokenised only once."""
    text = "\n".join([*passages, ""])
    chunk_starts, chunk_at, examples = _chunks(_code_points(text), _IS_SPACE)
    chunks = [text[start:end] for start, end in zip(*examples.tolist(), strict=True)]

    tokenised = [(_cached_chunk_words if len(chunk) < 64 else _chunk_words)(chunk) for chunk in chunks]
    written, folded, starts, ends = tuple(zip(*chain.from_iterable(tokenised), strict=True)) or [()] * 4
    # A written "<s>" is a word like any other, so the markers are numbered under other names.
    forms, form_of = numbered(written, (" <s>", " </s>"))
    keys, key_of = numbered(folded, MARKERS)
    form_keys = np.arange(len(forms))
    form_keys[form_of] = key_of

    chunk_offsets = offsets_of(list(map(len, tokenised)))
    tokens = ranges(chunk_offsets[chunk_at], chunk_offsets[chunk_at + 1])
    shift = np.repeat(chunk_starts, tokens.lengths)
    start, end = (np.array(column, np.int64)[tokens.values] + shift for column in (starts, ends))
    cuts = distinct(np.searchsorted(start, [*sentence_starts(text), len(text)]))
    passage_starts = offsets_of([len(passage) + 1 for passage in passages])
    flat = Words(
        text, passage_starts, forms, keys, form_keys, word_hashes(keys), form_of[tokens.values], start, end, cuts
    )
    return flat.regrouped(Ragged(np.arange(len(start)), cuts))
