"""Other ways to write the same number, date or string of letters. Each belongs to a class that ignores its value."""

import re
from functools import lru_cache

import numpy as np

from smt_postedit.align.corpus import Corpus
from smt_postedit.compiled.hashing import word_hash
from smt_postedit.compiled.jit import Array
from smt_postedit.compiled.ragged import ragged, ranges, sums
from smt_postedit.compiled.words import Words, numbered
from smt_postedit.editor.candidates import Candidates, Proposal
from smt_postedit.editor.counts import Spans, chance, read_counts
from smt_postedit.editor.paths import Path
from smt_postedit.text.spoken import LONGEST_SPAN, can_continue, can_start, readings, written_forms

_LEAST_RATE = 0.03
_Form = tuple[int, tuple[str, ...], int, int]  # words replaced, keys, class, broad class


@lru_cache(maxsize=1 << 17)
def _role(key: str, lang: str) -> tuple[int, int]:
    """2 for a word that can start another form, 1 for one that can only continue it; and the key of its like."""
    if not key.isalpha():
        return 2 if "'" not in key or key[0].isdigit() else 0, word_hash(f"opening {_shape(key)}")
    role = 2 if can_start(key, lang) or readings(key, lang) else int(can_continue(key, lang))
    return role, word_hash(f"opening {key}")


@lru_cache(maxsize=1 << 15)
def _shape(key: str) -> str:
    return "a" if key.isalpha() else re.sub(r"[^\W\d]+", "a", re.sub(r"\d", "9", key))


@lru_cache(maxsize=1 << 15)
def _forms(run: tuple[str, ...], lang: str) -> list[_Form]:
    """The forms of the spans that start at the first word."""
    forms = []
    for end, keys, style in [*((1, *reading) for reading in readings(run[0], lang)), *written_forms(run, 0, lang)]:
        shapes = " ".join([style, *map(_shape, run[:end]), ">", *map(_shape, keys)])
        forms.append((end, keys, word_hash(shapes), word_hash(f"{style} {end < len(keys)}")))
    return forms


def _openings(words: Words, lang: str) -> tuple[Spans, Array]:
    """The words at which a form may start, keyed by their shape unless they are letters; and how far each may reach."""
    roles, kinds = np.array([_role(key, lang) for key in words.keys], np.int64).reshape(-1, 2).T
    role = roles[words.key] * words.is_word
    starts, stops = np.flatnonzero(role == 2), np.flatnonzero(role == 0)
    ends = np.minimum(stops[np.searchsorted(stops, starts)], starts + LONGEST_SPAN)
    return (kinds[words.key[starts]], words.hashes, starts, starts + 1), ends


def propose_numbers(words: Words, lang: str, counts: Array, doubtful: Array, spellings: dict[int, str]) -> Proposal:
    """Forms of `doubtful` words, where the user has been known to rewrite the like. Adds its words to `spellings`."""
    openings, ends = _openings(words, lang)
    starts = openings[2]
    tried = (sums(doubtful, starts, ends) > 0) & (chance(*read_counts(counts, *openings), 0.5) > _LEAST_RATE)
    return _propose(words, lang, starts[tried], ends[tried], spellings)


def _propose(words: Words, lang: str, starts: Array, ends: Array, spellings: dict[int, str]) -> Proposal:
    runs, run = numbered(words.phrases(starts, ends))
    forms = [_forms(keys, lang) for keys in runs]
    flat = [form for group in forms for form in group]
    hashes = {key: word_hash(key) for form in flat for key in form[1]}
    spellings.update(zip(hashes.values(), hashes, strict=True))
    offsets = np.cumsum([0, *map(len, forms)])
    rows = ranges(offsets[run], offsets[run + 1])
    length, narrow, broad = np.array([(f[0], f[2], f[3]) for f in flat], np.int64).reshape(-1, 3)[rows.values].T
    origin = np.repeat(starts, rows.lengths)
    target = ragged([[hashes[key] for key in form[1]] for form in flat]).take(rows.values)
    return Proposal(origin, origin + length, target, {"class": narrow, "broad class": broad})


def number_tallies(corpus: Corpus) -> list[tuple[Spans, Array]]:
    """Every form that could have been written in the raw text, and every opening; a hit where the correction has it."""
    openings, ends = _openings(corpus.raw, corpus.lang)
    proposal = _propose(corpus.raw, corpus.lang, openings[2], ends, {})
    forms = Candidates(proposal.start, proposal.end, proposal.target)
    gains, sizes = Path(corpus.raw).error_gains(forms, corpus)
    right, spans = gains >= sizes, (corpus.raw.hashes, forms.start, forms.end)
    classes = [((np.ascontiguousarray(keys), *spans), right) for keys in proposal.evidence.values()]
    return [*classes, (openings, np.isin(openings[2], forms.start[right]))]
