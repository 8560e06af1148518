"""The user's capitals and hyphens, on words that were heard right. Plain WER cannot see these, so they are apart."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from smt_postedit.align.corpus import Corpus
from smt_postedit.align.spellings import hyphenated
from smt_postedit.compiled.hashing import combine, look_up, make_table, word_hashes
from smt_postedit.compiled.jit import Array
from smt_postedit.compiled.ragged import sums
from smt_postedit.compiled.words import Words, pack_words, unpack_words
from smt_postedit.editor.counts import COUNT, Context, chance, read_counts, tally
from smt_postedit.editor.reading import shape_of
from smt_postedit.text.edits import Kind
from smt_postedit.text.tokens import is_opaque

LEAST_CONFIDENCE = 0.75
_INSIDE, _AFTER_STOP, _UNSURE = range(3)
_STOPS = list(map(ord, ".!?…"))

Recasing = tuple[int, int, str, float, Kind, str]  # start and end in characters, new text, confidence, kind, reason


@dataclass(frozen=True)
class Casing:
    """Each written word has one alternative in each place. `counts` tells how often it was preferred."""

    forms: dict[str, tuple[str, float]]  # for each key: its commonest form that is not lower case, and its share
    capitalises: bool
    counts: Array
    hyphens: Array  # for two words in a row, how often a hyphen joined them

    @classmethod
    def learn(cls, corpus: Corpus, capitalises: bool) -> "Casing":
        written, (heard, meant) = corpus.written, corpus.matches
        casing = cls(_cased_forms(written), capitalises, np.zeros(0, COUNT), _hyphen_counts(written))
        outcome = np.zeros(len(corpus.raw), np.int64)
        outcome[heard] = word_hashes(corpus.corrected.forms)[corpus.corrected.form[meant]]
        groups = []  # the corrected text counts too, as text to leave alone
        for words, outcomes in ((corpus.raw, outcome), (written, word_hashes(written.forms)[written.form])):
            offers = _Offers(casing, words)
            taken = outcomes[offers.at] == word_hashes(offers.forms)[offers.variant]
            telling = taken | (outcomes[offers.at] == word_hashes(words.forms)[words.form[offers.at]])
            rare = telling & (np.bincount(words.key)[words.key[offers.at]] == 1) & (words is corpus.raw)
            for keys, rows in ((offers.keys, telling), (offers.classes, rare)):
                groups.append(((keys[rows], words.hashes, offers.at[rows], offers.at[rows] + 1), taken[rows]))
        return cls(casing.forms, capitalises, tally(groups), casing.hyphens)

    def alternative(self, form: str, key: str, place: int) -> tuple[str, float]:
        """The other way to write a word, and the corrected text's support for it; -1 for a word that it lacks."""
        cased, share = self.forms.get(key, ("", -1.0))
        lower = form.lower()
        if (form == lower and not cased and place != _AFTER_STOP) or is_opaque(form):
            return form, 0.0
        if not cased or cased.lower() != lower:
            cased = lower
        usual, other = (cased, lower) if share > 0.5 else (lower, cased)
        support = share if share < 0 else max(share, 1 - share)
        if place == _INSIDE or not self.capitalises:
            return (usual, support) if form != usual else (other, 0.0)
        if usual == lower and not (place == _UNSURE and form == lower):
            return lower[0].upper() + lower[1:], support
        return usual, support

    def find(self, words: Words, continues: Array, free: Array, least: float) -> Iterator[Recasing]:
        """Changes to the words that are `free`, with a confidence of at least `least`.

        `continues` tells for each sentence whether the one before it belongs to its document.
        """
        offers = _Offers(self, words, continues)
        spans = words.hashes, offers.at, offers.at + 1
        seen, taken = (counts[Context.ANY] for counts in read_counts(self.counts, offers.classes, *spans))
        rare_rate = taken / (seen + 2)
        support = offers.support[offers.variant]
        prior = np.where(support < 0, rare_rate, np.maximum(0.7 * support, rare_rate * support))
        seen, taken = read_counts(self.counts, offers.keys, *spans)
        confidence = np.minimum(chance(seen, taken, prior), 0.99)
        rows = np.flatnonzero((confidence >= least) & free[offers.at])
        at = offers.at[rows]
        columns = words.start[at], words.end[at], offers.variant[rows], confidence[rows], taken[0, rows], seen[0, rows]
        for start, end, variant, sure, made, cases in zip(*(column.tolist() for column in columns), strict=True):
            reason = f"written this way {made:.0f} of {cases:.0f} times" if made else "the corrected text's usual case"
            yield start, end, offers.forms[variant], sure, "case", reason
        yield from self._hyphens(words, free, least)

    def _hyphens(self, words: Words, free: Array, least: float) -> Iterator[Recasing]:
        at, joined = _joints(words)
        counts = look_up(self.hyphens, combine(words.hashes[at], words.hashes[at + 1]))
        other_way = np.where(joined, counts["seen"] - counts["hits"], counts["hits"])
        confidence = other_way / (counts["seen"] + 1.5)
        for row in np.flatnonzero((confidence >= least) & free[at] & free[at + 1]).tolist():
            start, reason = int(words.end[at[row]]), f"written this way {other_way[row]} of {counts['seen'][row]} times"
            yield start, start + 1, " " if joined[row] else "-", float(confidence[row]), "punctuation", reason

    def arrays(self) -> dict[str, Array]:
        return {
            "casing keys": pack_words(list(self.forms)),
            "casing forms": pack_words([form for form, _ in self.forms.values()]),
            "casing shares": np.array([share for _, share in self.forms.values()]),
            "casing counts": self.counts,
            "hyphens": self.hyphens,
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array], capitalises: bool) -> "Casing":
        values = zip(unpack_words(arrays["casing forms"]), arrays["casing shares"].tolist(), strict=True)
        forms = dict(zip(unpack_words(arrays["casing keys"]), values, strict=True))
        return cls(forms, capitalises, arrays["casing counts"], arrays["hyphens"])


class _Offers:
    """The positions `at` which a word has an alternative. Equal words in equal places share a `variant`."""

    def __init__(self, casing: Casing, words: Words, continues: Array | bool = True) -> None:
        at = np.flatnonzero(words.is_word)
        places, shouted = _places(words, continues)[at], _is_shouted(words)[at]
        variants, variant = np.unique(words.form[at] * 3 + places, return_inverse=True)
        indices, places = np.divmod(variants, 3)
        forms = [words.forms[index] for index in indices.tolist()]
        keys = [words.keys[index] for index in words.form_keys[indices].tolist()]
        offers = list(map(casing.alternative, forms, keys, places.tolist()))
        self.forms, self.support = [form for form, _ in offers], np.array([support for _, support in offers])
        differs = np.array([new != old for old, new in zip(forms, self.forms, strict=True)], bool)
        self.at, self.variant = at[differs[variant]], variant[differs[variant]]
        shapes = np.zeros(len(forms), np.int64)
        shapes[differs] = [
            1 + 4 * shape_of(forms[row]) + shape_of(self.forms[row]) for row in np.flatnonzero(differs).tolist()
        ]
        setting = places[self.variant] + 3 * shouted[differs[variant]]
        self.keys, self.classes = (combine(keys[self.variant], setting) for keys in (word_hashes(forms), shapes))


def _is_shouted(words: Words) -> Array:
    """At each position, whether its sentence has no lower case. Only elsewhere do capitals mark an acronym."""
    lower = np.array([form != form.upper() for form in words.forms])[words.form] & words.is_word
    return (sums(lower, words.bounds[:-1], words.bounds[1:]) == 0)[words.sentence]


def _places(words: Words, continues: Array | bool = True) -> Array:
    # After an abbreviation's stop, as at a line's start, a sentence may or may not begin.
    places = np.full(len(words), _INSIDE)
    places[1:][words.characters[words.end[:-1]] == ord(".")] = _UNSURE
    last_marks = words.characters[words.end[words.bounds[:-1] - 1]]
    after_stop = np.isin(last_marks, _STOPS) & continues
    after_stop[:1] = False
    places[words.bounds[:-1] + 1] = np.where(after_stop, _AFTER_STOP, _UNSURE)
    return places


def _cased_forms(words: Words) -> dict[str, tuple[str, float]]:
    inside = words.is_word & (_places(words) == _INSIDE)
    shapes = np.array(list(map(shape_of, words.forms)))
    counts = np.bincount(words.form[inside | words.is_word & (shapes[words.form] != 1)], minlength=len(words.forms))
    totals = np.bincount(words.form_keys, counts).tolist()
    forms = {key: ("", 0.0) for key, total in zip(words.keys, totals, strict=True) if total}
    for index in np.argsort(counts, kind="stable").tolist():
        form, key = words.forms[index], words.form_keys[index]
        if counts[index] and form != form.lower():
            forms[words.keys[key]] = form, counts[index] / totals[key]
    return forms


def _joints(words: Words) -> tuple[Array, Array]:
    """The words that only a space or a hyphen parts from the next, and which have the hyphen."""
    joined = hyphenated(words)
    spaced = (words.start[1:] - words.end[:-1] == 1) & (words.characters[words.end[:-1]] == ord(" "))
    at = np.flatnonzero((joined[:-1] | spaced) & words.is_word[:-1] & words.is_word[1:])
    return at, joined[at]


def _hyphen_counts(words: Words) -> Array:
    at, joined = _joints(words)
    keys, pair, seen = np.unique(
        combine(words.hashes[at], words.hashes[at + 1]), return_inverse=True, return_counts=True
    )
    return make_table(COUNT, keys[seen > 1], seen=seen[seen > 1], hits=np.bincount(pair, joined)[seen > 1])
