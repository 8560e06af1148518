"""Other ways to write the same number, date or string of letters. Each belongs to a class that ignores its value."""

import re
from functools import lru_cache

import numpy as np

from smt_postedit.align.corpus import Corpus
from smt_postedit.compiled.hashing import word_hash
from smt_postedit.compiled.jit import Array
from smt_postedit.compiled.ragged import ragged, ranges
from smt_postedit.compiled.words import Words, numbered
from smt_postedit.editor.candidates import Candidates, Proposal
from smt_postedit.editor.counts import Spans
from smt_postedit.editor.paths import Path
from smt_postedit.text.spoken import can_continue, can_start, readings, written_forms

_Form = tuple[int, int, tuple[str, ...], int, int]  # start, end, keys, class, broad class


@lru_cache(maxsize=1 << 17)
def _role(key: str, lang: str) -> int:
    """2 for a word that can start another form, 1 for one that can only continue it."""
    return 2 if can_start(key, lang) or readings(key, lang) else int(can_continue(key, lang))


def _shape(keys: tuple[str, ...]) -> str:
    return " ".join(re.sub(r"[^\W\d]+", "a", re.sub(r"\d", "9", key)) for key in keys)


@lru_cache(maxsize=1 << 15)
def _forms(run: tuple[str, ...], lang: str) -> list[_Form]:
    forms = []
    for start, key in enumerate(run):
        others = [(start + 1, *reading) for reading in readings(key, lang)]
        for end, keys, style in [*others, *written_forms(run, start, lang)]:
            shapes = f"{_shape(run[start:end])}>{_shape(keys)}"
            forms.append(
                (start, end, keys, word_hash(f"{style} {shapes}"), word_hash(f"{style} {end - start < len(keys)}"))
            )
    return forms


def propose_numbers(words: Words, lang: str, spellings: dict[int, str]) -> Proposal:
    """Adds the words that it proposes to `spellings`, by hash."""
    role = np.array([_role(key, lang) for key in words.keys])[words.key] * words.is_word
    edges = np.flatnonzero(np.diff(role > 0)) + 1
    openers = np.append(np.flatnonzero(role == 2), len(role))
    starts, ends = openers[np.searchsorted(openers, edges[::2])], edges[1::2]
    starts, ends = starts[starts < ends], ends[starts < ends]
    runs, run = numbered(words.phrases(starts, ends))
    forms = [_forms(keys, lang) for keys in runs]
    flat = [form for group in forms for form in group]
    hashes = {key: word_hash(key) for form in flat for key in form[2]}
    spellings.update(zip(hashes.values(), hashes, strict=True))
    offsets = np.cumsum([0, *map(len, forms)])
    rows = ranges(offsets[run], offsets[run + 1])
    first, last, narrow, broad = (
        np.array([(f[0], f[1], f[3], f[4]) for f in flat], np.int64).reshape(-1, 4)[rows.values].T
    )
    origin = np.repeat(starts, rows.lengths)
    target = ragged([[hashes[key] for key in form[2]] for form in flat]).take(rows.values)
    return Proposal(origin + first, origin + last, target, {"class": narrow, "broad class": broad})


def number_tallies(corpus: Corpus) -> list[tuple[Spans, Array]]:
    """Every form that could have been written in the raw text; a hit where the correction has it."""
    proposal = propose_numbers(corpus.raw, corpus.lang, {})
    forms = Candidates(proposal.start, proposal.end, proposal.target)
    gains, sizes = Path(corpus.raw).error_gains(forms, corpus)
    spans = corpus.raw.hashes, forms.start, forms.end
    return [((np.ascontiguousarray(keys), *spans), gains >= sizes) for keys in proposal.evidence.values()]
