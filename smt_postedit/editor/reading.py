"""What is known about each word of a text, before any edit is proposed."""

from collections.abc import Sequence
from functools import cache, cached_property, lru_cache

import numpy as np

from smt_postedit.compiled.hashing import SEED, claim, combine, empty_table, look_up, slot_of
from smt_postedit.compiled.jit import Array, jit
from smt_postedit.compiled.ragged import sums
from smt_postedit.compiled.words import Words
from smt_postedit.editor.counts import Context, chance, read_counts
from smt_postedit.editor.document import CONTEXT_LENGTH
from smt_postedit.editor.knowledge import ORDER, Knowledge
from smt_postedit.editor.proposers.alternatives import propose_alternatives
from smt_postedit.lm_adapt.general import general_table
from smt_postedit.lm_adapt.table import END, START, UNKNOWN, expect_ngrams, ngram_table, score_word
from smt_postedit.retrieval.lexicon import lexicon
from smt_postedit.storage.cache import cached_arrays
from smt_postedit.text.passages import Passage

Features = dict[str, Array]
GENERAL_ORDER = 3
ABSENT = -1.0
_LATEST = np.dtype([("key", np.int64), ("position", np.int64)])
_MARKS = np.zeros(129, np.float32)  # the punctuation after a word, by its first character
for _class, _characters in enumerate(("-", ",;:", ".!", "?"), 1):
    _MARKS[list(map(ord, _characters))] = _class


class Reading:
    """`openings` tells for each passage whether it starts a document."""

    def __init__(self, knowledge: Knowledge, words: Words, passages: Sequence[Passage], openings: Array) -> None:
        self.knowledge, self.words, self.passages = knowledge, words, passages
        self.general_lm = general_lm(knowledge.lang)
        self.spellings: dict[int, str] = {}  # of proposed words that may be in no vocabulary
        self.alternatives, self.dissent = propose_alternatives(words, passages, self.spellings)
        document_starts = np.maximum.accumulate(np.where(openings, words.passage_starts[:-1], 0))
        earliest = np.maximum(words.start[words.bounds[:-1]] - CONTEXT_LENGTH, document_starts[words.passage])
        self.horizon = np.searchsorted(words.start, earliest)  # for each sentence, the first position that it may see

    def spell(self, hashes: Array) -> list[str]:
        """The keys of proposed words."""
        known, general = self.knowledge.spellings, lexicon(self.knowledge.lang)
        rows = look_up(general.table, hashes)["row"].tolist()
        found = (known.get(word) or self.spellings.get(word) for word in hashes.tolist())
        return [key or general.words([row])[0] for key, row in zip(found, rows, strict=True)]

    def word_facts(self, hashes: Array) -> Features:
        """How common each word is, and how much commoner in the corrected text than in the raw."""
        usage = look_up(self.knowledge.usage, hashes)
        lean = np.log((usage["written"] + 1) / (usage["heard"] + 1))
        return {"zipf": lexicon(self.knowledge.lang).zipf(hashes), "written": usage["written"], "lean": lean}

    def said_before(self, hashes: Array, positions: Array) -> Array:
        """Whether each word occurs in the window before its position. Positions must be in order."""
        table = empty_table(_LATEST, len(self.words.keys))
        latest = _latest(self.words.hashes, hashes, positions, table)
        return latest >= self.horizon[self.words.sentence[positions]]

    @cached_property
    def features(self) -> Features:
        """A value at each position."""
        words, knowledge = self.words, self.knowledge
        places = np.arange(len(words))
        keys = combine(np.full(len(words), SEED), words.hashes)
        seen, wrong = read_counts(knowledge.counts, keys, words.hashes, places, np.minimum(places + 1, len(words) - 1))
        features = {name: values[words.key] for name, values in self.word_facts(words.key_hashes).items()}
        features["error rate"] = chance(seen, wrong, 0.4).astype(np.float32) * words.is_word
        features["heard"] = seen[Context.ANY]
        for context in (Context.ANY, Context.LEFT, Context.RIGHT):
            features[f"error rate {context.name}"] = np.where(
                seen[context], (wrong[context] + 0.2) / (seen[context] + 1), ABSENT
            )
        features["kept in context"] = (seen - wrong)[Context.BOTH :].sum(axis=0)
        features["domain"], features["domain match"] = word_scores(knowledge.lm, ORDER, words.hashes)
        features["general"], features["general match"] = word_scores(self.general_lm, GENERAL_ORDER, words.hashes)
        features["general fit"] = (features["general"] - features["zipf"]) * words.is_word
        features["letters"] = np.array(list(map(len, words.keys)), np.float32)[words.key]
        features["shape"] = np.array(list(map(shape_of, words.forms)), np.float32)[words.form]
        features["mark"] = _MARKS.take(words.characters[words.end], mode="clip") * words.is_word
        features["repeated"] = self.said_before(words.hashes, places)
        features["stutter"] = words.hashes == _shifted(words.hashes, 1)
        features["confidence"], features["dissent"] = self._confidences(), self.dissent
        for name in ("error rate", "domain", "domain match", "general fit", "zipf", "mark", "confidence"):
            features[f"next {name}"] = _shifted(features[name], 1)
        # A sentence's start marker takes the mark that ended the sentence before, as a negative number.
        first = words.bounds[:-1]
        features["mark"][first] = np.where(self.horizon < first - 1, -2 - features["mark"][first - 2], ABSENT)
        for name in ("error rate", "zipf", "mark", "confidence"):
            features[f"previous {name}"] = _shifted(features[name], -1)
        return features | {name: values[words.sentence] for name, values in self._sentence_features(features).items()}

    def _sentence_features(self, features: Features) -> Features:
        """How error-prone the sentence and the text before it look. Corrected text leans the other way."""
        words = self.words
        first, last = words.bounds[:-1], words.bounds[1:]
        length, earlier = last - first - 2, sums(words.is_word, self.horizon, first)

        def total(values: Array, starts: Array, ends: Array) -> Array:
            # In integers, so that the result does not depend on where a batch begins.
            return sums((values * words.is_word * 1024).astype(np.int64), starts, ends) / 1024

        def window(values: Array) -> Array:
            return total(values, self.horizon, first) / (earlier + 10)

        return {
            "sentence length": length,
            "sentence error rate": total(features["error rate"], first, last) / length,
            "sentence lean": total(features["lean"], first, last),
            "window length": earlier,
            "window lean": window(features["lean"]),
            "window error rate": window(features["error rate"]),
            "window raw marks": window(features["lean"] < -1),
            "window corrected marks": window(features["lean"] > 1.5),
            "window unknown": window((features["written"] == 0) & (features["zipf"] < 2)),
        }

    def _confidences(self) -> Array:
        offsets = self.words.passage_starts.tolist()
        rows = [
            (offset + start, offset + end, confidence)
            for offset, passage in zip(offsets, self.passages, strict=False)
            for start, end, confidence in passage.confidences
        ]
        if not rows:
            return np.full(len(self.words), ABSENT, np.float32)
        starts, ends, values = np.array(rows).T
        span = np.searchsorted(starts, self.words.start, "right") - 1
        return np.where((span >= 0) & (self.words.start < ends[span]) & self.words.is_word, values[span], ABSENT)


@cache
def general_lm(lang: str) -> Array:
    """The language's general n-gram model or, where it has none, its word frequencies as a model of order 1."""
    if (table := general_table(lang)) is not None:
        return table

    def build() -> dict[str, Array]:
        known = lexicon(lang)
        scores = np.append(known.zipfs, [0, 7]) - 9
        return {"table": ngram_table([(np.append(known.hashes, [UNKNOWN, END])[:, None], scores, 0 * scores)])}

    return cached_arrays(f"unigrams-{lang}-1", build)["table"]


@lru_cache(maxsize=1 << 16)
def shape_of(form: str) -> int:
    """0 for lower case, 1 for a first capital, 2 for other capitals and 3 for digits."""
    if form.isalpha() and form.islower():
        return 0
    return 3 if any(map(str.isdigit, form)) else 2 if form[1:] != form[1:].lower() else int(form[0].isupper())


def _shifted(values: Array, step: int) -> Array:
    return np.concatenate([values[step:], values[:step]])


def as_rows(features: Features) -> Array:
    return np.array(list(features.values()), np.float32).T


@jit
def word_scores(lm: Array, order: int, words: Array) -> Array:
    scores = np.zeros((2, len(words)), np.float32)
    for position in range(len(words)):
        ahead = min(position + 4, len(words) - 1)
        expect_ngrams(lm, words, max(0, ahead - order + 1), ahead)
        if words[position] != START:
            scores[0, position], scores[1, position] = score_word(lm, words, max(0, position - order + 1), position)
    return scores


@jit
def _latest(words: Array, wanted: Array, positions: Array, table: Array) -> Array:
    latest = np.empty(len(wanted), np.int64)
    done = 0
    for row in range(len(wanted)):
        while done < positions[row]:
            table[claim(table, words[done])]["position"] = done + 1
            done += 1
        latest[row] = table[slot_of(table, wanted[row])]["position"] - 1
    return latest
