"""Words and phrases that sound like a suspect span, from the corrected text and from the language at large."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from smt_postedit.align.corpus import Corpus, phrase_sounds
from smt_postedit.compiled.hashing import span_keys
from smt_postedit.compiled.jit import Array
from smt_postedit.compiled.ragged import Ragged, ranges, slices
from smt_postedit.compiled.words import Words
from smt_postedit.editor.candidates import Proposal
from smt_postedit.retrieval.lexicon import common_sounds, lexicon
from smt_postedit.retrieval.sound_index import SoundIndex

_LONGEST_PHRASE, _MOST_PHRASES = 3, 60_000
_FURTHEST, _FURTHEST_GENERAL = 0.4, 0.3
_RESULTS, _PHRASE_RESULTS, _GENERAL_RESULTS = 6, 2, 3  # further ones are hardly ever chosen


class Vocabulary(NamedTuple):
    """Every word of the corrected text and its commonest phrases."""

    sounds: SoundIndex
    phrases: Ragged  # word hashes

    @classmethod
    def build(cls, corpus: Corpus) -> "Vocabulary":
        words = corpus.corrected
        starts, ends = words.spans(1, _LONGEST_PHRASE)
        _, rows, counts = np.unique(span_keys(words.hashes, starts, ends), return_index=True, return_counts=True)
        lengths = (ends - starts)[rows]
        priors = np.where(lengths == 1, 4.0, 1 / lengths) * counts
        kept = np.argsort(-priors, kind="stable")[: max(_MOST_PHRASES, np.count_nonzero(priors >= 4))]
        starts, ends = starts[rows[kept]], ends[rows[kept]]
        return cls(
            SoundIndex.build(phrase_sounds(words, starts, ends, corpus.lang)), slices(words.hashes, starts, ends)
        )

    def arrays(self, name: str) -> dict[str, Array]:
        return self.sounds.arrays(f"{name} index ") | self.phrases.arrays(name)

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array], name: str) -> "Vocabulary":
        return cls(SoundIndex.from_arrays(arrays, f"{name} index "), Ragged.from_arrays(arrays, name))


def _search(
    index: SoundIndex, words: Words, spans: tuple[Array, Array], costs: Array, lang: str, top: int, limit: float
) -> tuple[Array, Array, Array, Array]:
    """The starts, ends, entries and ranks of the matches. Each distinct phrase is looked up once."""
    starts, ends = spans
    _, rows, query = np.unique(span_keys(words.hashes, starts, ends), return_index=True, return_inverse=True)
    queries, entries, _ = index.search(phrase_sounds(words, starts[rows], ends[rows], lang), costs, top, limit)
    offsets = np.searchsorted(queries, np.arange(len(rows) + 1))
    matches = ranges(offsets[query], offsets[query + 1])
    span = np.repeat(np.arange(len(starts)), matches.lengths)
    return starts[span], ends[span], entries[matches.values], matches.values - offsets[query[span]] + 1.0


def propose_domain_sounds(
    vocabulary: Vocabulary, words: Words, spans: tuple[Array, Array], costs: Array, lang: str
) -> Proposal:
    starts, ends, entries, rank = _search(vocabulary.sounds, words, spans, costs, lang, _RESULTS, _FURTHEST)
    offsets = vocabulary.phrases.offsets
    kept = (rank <= _PHRASE_RESULTS) | (offsets[entries + 1] - offsets[entries] == 1)
    return Proposal(starts[kept], ends[kept], vocabulary.phrases.take(entries[kept]), {"sound": rank[kept]})


def propose_general_sounds(words: Words, spans: tuple[Array, Array], costs: Array, lang: str) -> Proposal:
    index = common_sounds(lang)
    starts, ends, entries, rank = _search(index, words, spans, costs, lang, _GENERAL_RESULTS, _FURTHEST_GENERAL)
    return Proposal(starts, ends, Ragged(lexicon(lang).hashes[entries], np.arange(len(entries) + 1)), {"general": rank})
