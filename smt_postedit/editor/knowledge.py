"""Everything that is counted from the pairs. The chooser's weights are apart, so counts can be redone alone."""

from collections.abc import Mapping
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from smt_postedit.align.confusions import learn_costs
from smt_postedit.align.corpus import Corpus, phrase_sounds
from smt_postedit.compiled.hashing import look_up, make_table, word_hashes
from smt_postedit.compiled.jit import Array
from smt_postedit.compiled.words import numbered, pack_words, unpack_words
from smt_postedit.corpora.spreadsheets import format_table
from smt_postedit.editor.counts import tally
from smt_postedit.editor.letters import count_patterns
from smt_postedit.editor.phrases import PhraseIndex
from smt_postedit.editor.proposers.memory import index_memory
from smt_postedit.editor.proposers.numbers import number_tallies
from smt_postedit.editor.proposers.rules import RuleExamples
from smt_postedit.editor.proposers.sounds import Vocabulary
from smt_postedit.phonetics.distance import default_costs
from smt_postedit.phrase.language import ExtraText, corrected_model

ORDER = 4
USAGE = np.dtype([("key", np.int64), ("heard", np.float32), ("written", np.float32)])


@dataclass(frozen=True)
class Knowledge:
    lang: str
    words: list[str]  # the keys of both sides
    usage: Array  # by word hash, its count in the raw and in the corrected text
    counts: Array  # of words, gaps, rules and number classes, in context
    patterns: Array
    sources: Array
    rules: PhraseIndex
    memory: PhraseIndex
    vocabulary: Vocabulary
    costs: Array  # of phoneme confusions
    lm: Array
    listing: Array  # the commoner rules, as the bytes of a table for people

    @classmethod
    def build(cls, corpus: Corpus, extra: ExtraText | None = None, helper: Executor | None = None) -> "Knowledge":
        """With a `helper`, the corrected text is indexed there while the rules are counted."""
        index_text = partial(_index_corrected_text, corpus, extra)
        indexed_text = helper.submit(index_text).result if helper else index_text
        raw, corrected = corpus.raw, corpus.corrected
        words, shared = numbered(corrected.keys, raw.keys)
        heard, written = (np.bincount(keys, minlength=len(words)) for keys in (raw.key, shared[corrected.key]))
        usage = make_table(USAGE, word_hashes(words), heard=heard, written=written)
        examples = RuleExamples(corpus)
        counts = tally([*examples.tallies(), *number_tallies(corpus)])
        swapped = (corpus.raw_end > corpus.raw_start) & (corpus.end > corpus.start)
        costs = learn_costs(
            phrase_sounds(raw, corpus.raw_start[swapped], corpus.raw_end[swapped], corpus.lang),
            phrase_sounds(corrected, corpus.start[swapped], corpus.end[swapped], corpus.lang),
            default_costs(corpus.lang),
        )
        rules = count_patterns(examples), examples.sources, examples.index(counts)
        listing = format_table(("raw", "corrected", "corrections", "occurrences"), examples.rows(counts)).encode()
        memory, vocabulary, lm = indexed_text()
        return cls(
            corpus.lang, words, usage, counts, *rules, memory, vocabulary, costs, lm, np.frombuffer(listing, np.uint8)
        )

    @cached_property
    def spellings(self) -> dict[int, str]:
        return dict(zip(word_hashes(self.words).tolist(), self.words, strict=True))

    @cached_property
    def rarity(self) -> dict[str, float]:
        """Minus the log frequency of each word of the corrected text."""
        counts = look_up(self.usage, word_hashes(self.words))["written"]
        costs = np.log(counts.sum() / np.maximum(counts, 1)).tolist()
        return {word: cost for word, cost, count in zip(self.words, costs, counts.tolist(), strict=True) if count}

    def arrays(self) -> dict[str, Array]:
        arrays = {
            name: getattr(self, name) for name in ("usage", "counts", "patterns", "sources", "costs", "lm", "listing")
        }
        for name in ("rules", "memory", "vocabulary"):
            arrays |= getattr(self, name).arrays(name)
        return arrays | {"words": pack_words(self.words)}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array], lang: str) -> "Knowledge":
        tables = arrays["usage"], arrays["counts"], arrays["patterns"], arrays["sources"]
        phrases = PhraseIndex.from_arrays(arrays, "rules"), PhraseIndex.from_arrays(arrays, "memory")
        vocabulary = Vocabulary.from_arrays(arrays, "vocabulary")
        return cls(
            lang,
            unpack_words(arrays["words"]),
            *tables,
            *phrases,
            vocabulary,
            arrays["costs"],
            arrays["lm"],
            arrays["listing"],
        )


def _index_corrected_text(corpus: Corpus, extra: ExtraText | None) -> tuple[PhraseIndex, Vocabulary, Array]:
    text = corpus.corrected
    return index_memory(text), Vocabulary.build(corpus), corrected_model(text, ORDER, extra).table()
