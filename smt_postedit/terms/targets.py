"""A term list made ready for searching: each way to write a term, and each way to say it."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from smt_postedit.compiled.hashing import SEED, extend, make_table
from smt_postedit.compiled.jit import Array, jit
from smt_postedit.compiled.ragged import Ragged, ragged_bytes, stacked
from smt_postedit.phonetics.pronouncer import pronouncer
from smt_postedit.retrieval.sound_index import SoundIndex
from smt_postedit.terms.facts import Facts, facts_of, letters_of, plain_sounds
from smt_postedit.terms.lists import Term
from smt_postedit.terms.phrases import Phrases
from smt_postedit.terms.scan import scan
from smt_postedit.text.spoken import readings
from smt_postedit.text.tokens import is_unspaced, words

ROW = np.dtype([("key", np.int64), ("row", np.int64)])
NAME, PART, HINT = range(3)
LONG_TERM = 4  # words
_MOST_WORDS_FOR_NETWORK = 20_000  # past this, waiting for it would take longer than most files do
_MOST_TERMS_WITH_PARTS = 10_000
_ROMAN = {"ii": "2", "iii": "3", "iv": "4"}
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_PART = re.compile(r"[^\s,()/-]+")
_UNUSUAL = re.compile(r"[A-Za-z][A-Z]|[\d.'’]|\w&")


class Target(NamedTuple):
    """`text` is what gets written: a term, an alias or, as a PART, one rare word of a term such as a surname.

    A HINT is the term once more, said as its "sounds like" says.
    """

    text: str
    term: Term
    kind: int = NAME


class Targets:
    """Row i of `words`, `letters` and `kinds` describes `listed[i]`. `index` holds the ways of saying them."""

    def __init__(self, terms: Sequence[Term], lang: str) -> None:
        self.lang = lang
        self.listed = [Target(text, term) for term in terms for text in (term.text, *term.aliases)]
        self.names = len(self.listed)
        if self.names <= _MOST_TERMS_WITH_PARTS:
            self.listed += self._parts()
        hints = [hint for term in terms for hint in term.sounds_like]
        self.listed += [Target(term.text, term, HINT) for term in terms for _ in term.sounds_like]
        self.kinds = np.array([target.kind for target in self.listed], np.int64)

        scanned = scan([target.text for target in self.listed])
        self.vocabulary = scanned.vocabulary
        self.words = Ragged(scanned.ids, np.searchsorted(scanned.text_of, np.arange(len(self.listed) + 1)))
        self._rough = len(self.vocabulary) > _MOST_WORDS_FOR_NETWORK
        self.facts = facts_of(self.vocabulary, lang, self._rough)
        unhinted = np.arange(len(self.listed) - len(hints))
        keys, bounds = scanned.keys(0, len(scanned)), self.words.offsets.tolist()
        self.phrases = Phrases((keys[bounds[row] : bounds[row + 1]], row) for row in unhinted.tolist())
        hinted_letters = ragged_bytes([b"".join(map(letters_of, words(hint))) for hint in hints])
        written = self._joined(self.facts.letters)
        self.letters, self.spellings = stacked([written.take(unhinted), hinted_letters]), row_keys(written)

        silent = np.array([is_unspaced(key) for key in self.vocabulary], bool)
        silent |= self.facts.sounds.lengths == 0
        said = np.setdiff1d(unhinted[self.words.lengths[unhinted] > 0], scanned.text_of[silent[scanned.ids]])
        sounds, others = self._joined(self.facts.sounds), self._joined(self.facts.other_sounds)
        differs = np.intersect1d(said, scanned.text_of[differing(self.facts)[scanned.ids]])
        unusual = [row for row in said.tolist() if _UNUSUAL.search(self.listed[row].text)]
        extra = [(row, way) for row in unusual for way in self._other_ways(self.listed[row])]
        extra += [(row, words(hint)) for row, hint in enumerate(hints, len(unhinted))]
        extra_sounds = self._pronounce([way for _, way in extra])
        self.sounds = stacked([sounds.take(said), others.take(differs), extra_sounds])
        self.target_of = np.concatenate([said, differs, np.array([row for row, _ in extra], np.int64)])
        self.index = SoundIndex.build(self.sounds)

        spelt = np.unique(self.target_of)
        self.by_letters = make_table(ROW, row_keys(self.letters)[spelt], row=spelt)
        self.by_sounds = make_table(ROW, row_keys(self.sounds), row=np.arange(self.sounds.rows))
        self.first_way = np.zeros(len(self.listed), np.int64)
        self.first_way[self.target_of[::-1]] = np.arange(len(self.target_of))[::-1]
        self.long_ends = self._long_ends(said[self.words.lengths[said] >= LONG_TERM])

    def keys(self, row: int) -> list[str]:
        return [self.vocabulary[word] for word in self.words.row(row).tolist()]

    def _parts(self) -> list[Target]:
        scanned = scan([target.text for target in self.listed])
        facts = facts_of(scanned.vocabulary, self.lang, rough=True)
        rare = (facts.zipfs < 2.5) & np.array([len(key) >= 5 and key.isalpha() for key in scanned.vocabulary], bool)
        alone = np.bincount(scanned.text_of)[scanned.text_of] == 1
        rare[scanned.ids[alone]] = False
        places = {int(scanned.ids[at]): scanned.place(at, at + 1) for at in np.flatnonzero(rare[scanned.ids]).tolist()}
        return [Target(self.listed[row].text[a:b], self.listed[row].term, PART) for row, a, b in places.values()]

    def _joined(self, by_word: Ragged) -> Ragged:
        values, offsets = by_word.take(self.words.values)
        return Ragged(values, offsets[self.words.offsets])

    def _other_ways(self, target: Target) -> Iterator[list[str]]:
        """Other words that say a term: acronyms spelt out, humps parted, numbers and dots read another way."""
        keys = words(target.text)
        longest_acronym = 5 if len(keys) == 1 else 2 if target.term.caseless else 4
        parts = _PART.findall(_HUMP.sub(" ", target.text))
        ways = [
            [key for part in parts for key in (part.lower() if _is_acronym(part, longest_acronym) else words(part))],
            [_ROMAN.get(key, key) for key in keys],
        ]
        if not "".join(keys).isalpha():
            ways += ([part for key in keys for part in _initials(key, joiner)] for joiner in ("n", ""))
            ways += ([word for key in keys for word in _reading(key, self.lang, rank)] for rank in (1, 2))
            ways.append(
                [word for key in keys for word in (key.replace(".", " dot ").split() if len(key) > 5 else [key])]
            )
        if any(key.endswith("'s") for key in keys):
            yield keys
        yield from (list(way) for way in dict.fromkeys(map(tuple, ways)) if list(way) != keys)

    def _pronounce(self, ways: list[list[str]]) -> Ragged:
        voice = pronouncer(self.lang, self._rough)
        distinct = list(dict.fromkeys(chain.from_iterable(ways)))
        sounds = dict(zip(distinct, voice.pronounce(distinct), strict=True))
        sounds.update((key, voice.spell(key)) for key in distinct if len(key) == 1 and key.isalpha())
        return ragged_bytes([plain_sounds(b"".join(map(sounds.__getitem__, way))) for way in ways])

    def _long_ends(self, rows: Array) -> Array:
        """A table of the first two and the last two words of long terms, with their length in words."""
        stems = self.facts.stems[self.words.values]
        pairs, lengths = pair_keys(stems), self.words.lengths[rows]
        order = np.argsort(np.tile(lengths, 2), kind="stable")  # the longest is written last
        keys = np.concatenate([pairs[self.words.offsets[rows]], -pairs[self.words.offsets[rows + 1] - 2]])
        return make_table(ROW, keys[order], row=np.tile(lengths, 2)[order])


def _is_acronym(word: str, longest: int) -> bool:
    return word.isalpha() and ((word.isupper() and len(word) <= longest) or word == "Rx")


def _initials(key: str, joiner: str) -> str | tuple[str]:
    """Recognisers write the & of R&D as n, or leave it out."""
    return key.replace("&", joiner) if "&" in key[1:] and len(key) <= 5 else (key,)


def _reading(key: str, lang: str, rank: int) -> Sequence[str]:
    ways = () if key.isalpha() else readings(key, lang)
    return ways[rank].words if rank < len(ways) else (key,)


def differing(facts: Facts) -> Array:
    """Which words have a second pronunciation."""
    return row_keys(facts.sounds) != row_keys(facts.other_sounds)


def pair_keys(hashes: Array) -> Array:
    """A positive key for each word together with the next."""
    return (hashes * 31 + np.roll(hashes, -1)) >> 1 & (1 << 62) - 1 | 1


def row_keys(rows: Ragged) -> Array:
    return span_keys(rows.values, rows.offsets[:-1], rows.offsets[1:])


@jit
def span_keys(values: Array, starts: Array, ends: Array) -> Array:
    """A key for each slice of letters or sounds, in which a doubled one counts once."""
    keys = np.empty(len(starts), np.int64)
    for row in range(len(keys)):
        key, previous = SEED, 0
        for position in range(starts[row], ends[row]):
            value = int(np.int64(values[position]))
            key, previous = key if value == previous else extend(key, value), value
        keys[row] = key
    return keys
