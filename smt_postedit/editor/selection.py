"""Which raw text to correct first: the one whose likely errors recur most, and are least like those already chosen."""

import heapq
from collections.abc import Iterator, Sequence

import numpy as np

from smt_postedit.compiled.hashing import span_keys
from smt_postedit.compiled.jit import Array
from smt_postedit.compiled.ragged import Ragged, sums
from smt_postedit.compiled.words import Words, read_words
from smt_postedit.editor.chooser import suspicion_of
from smt_postedit.editor.editor import Editor
from smt_postedit.editor.reading import GENERAL_ORDER, Reading, general_lm, word_scores
from smt_postedit.text.passages import Passage

_LONGEST_PHRASE = 2
_DECAY = 0.5  # what each further example of a phrase teaches, beside the one before
_OVERHEAD = 3  # words' worth of effort to open a text at all


def rank_texts(texts: Sequence[str], editor: Editor) -> Iterator[tuple[int, float]]:
    """Yield each text's index, and what it would teach for each word of effort, best first.

    The editor's model, if it has one, tells which words look wrong and which phrases are known already.
    """
    words = read_words(texts)
    starts, ends = words.spans(1, _LONGEST_PHRASE)
    keys, phrase = np.unique(span_keys(words.hashes, starts, ends), return_inverse=True)
    doubt = sums(_suspicion(words, texts, editor), starts, ends) / (ends - starts)
    counts = np.bincount(phrase)
    worth = np.bincount(phrase, doubt) * (counts - 0.9) / counts  # its errors in the rest of the text
    known = read_words([pair.raw for pair in editor.pairs])
    learnt = np.sort(span_keys(known.hashes, *known.spans(1, _LONGEST_PHRASE)))
    worth *= _DECAY ** (np.searchsorted(learnt, keys, "right") - np.searchsorted(learnt, keys))

    text, phrases = np.divmod(np.unique(words.passage[words.sentence[starts]] * len(keys) + phrase), max(len(keys), 1))
    holds = Ragged(phrases, np.searchsorted(text, np.arange(len(texts) + 1)))
    effort = words.passage_positions().lengths + _OVERHEAD
    # A text's value only falls as others are chosen, so it is brought up to date only when it reaches the top.
    heap = list(
        zip(
            (-sums(worth[phrases], holds.offsets[:-1], holds.offsets[1:]) / effort).tolist(),
            range(len(texts)),
            strict=True,
        )
    )
    heapq.heapify(heap)
    while heap:
        _, index = heapq.heappop(heap)
        value = float(worth[holds.row(index)].sum() / effort[index])
        if heap and value < -heap[0][0] * 0.95 - 1e-12:
            heapq.heappush(heap, (-value, index))
        else:
            worth[holds.row(index)] *= _DECAY
            yield index, value


def _suspicion(words: Words, texts: Sequence[str], editor: Editor) -> Array:
    engine = editor.engine
    if engine is None or engine.name != "auto":
        surprise = -word_scores(general_lm(editor.lang), GENERAL_ORDER, words.hashes)[0]
        return 1 / (1 + np.exp(6 - surprise))
    reading = Reading(engine.knowledge, words, list(map(Passage, texts)), np.zeros(len(texts), bool))
    return suspicion_of(engine.chooser.detector, reading)
