"""Close matches to past sentences: what stood between the same words in the corrected text."""

import numpy as np

from smt_postedit.compiled.hashing import SEED
from smt_postedit.compiled.jit import Array
from smt_postedit.compiled.words import Words
from smt_postedit.editor.candidates import Proposal
from smt_postedit.editor.counts import Context, context_keys
from smt_postedit.editor.phrases import PhraseIndex

_LONGEST, _MOST = 2, 3


def _frames(words: Words, starts: Array, ends: Array, context: Context) -> Array:
    return context_keys(np.full(len(starts), SEED), words.hashes, starts, ends, int(context))


def index_memory(corrected: Words) -> PhraseIndex:
    starts, ends = corrected.spans(0, _LONGEST)
    keys = np.concatenate([_frames(corrected, starts, ends, context) for context in (Context.BOTH, Context.TWO_EACH)])
    return PhraseIndex.build(keys, corrected.hashes, np.tile(starts, 2), np.tile(ends, 2), most=_MOST, fewest=2)


def propose_memory(index: PhraseIndex, words: Words, spans: tuple[Array, Array]) -> list[Proposal]:
    proposals = []
    for name, context in (("memory", Context.BOTH), ("wide memory", Context.TWO_EACH)):
        places, rows = index.find(_frames(words, *spans, context))
        proposals.append(
            Proposal(spans[0][places], spans[1][places], index.phrases.take(rows), {name: index.counts[rows]})
        )
    return proposals
