"""Where the recogniser's other hypotheses differ from its first."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from smt_postedit.align.rewrites import passage_changes
from smt_postedit.compiled.hashing import word_hash
from smt_postedit.compiled.jit import Array
from smt_postedit.compiled.ragged import ragged
from smt_postedit.compiled.words import Words
from smt_postedit.editor.candidates import Proposal
from smt_postedit.text import tokens
from smt_postedit.text.passages import Passage

_MOST_HYPOTHESES, _LONGEST = 10, 8


def propose_alternatives(
    words: Words, passages: Sequence[Passage], spellings: dict[int, str]
) -> tuple[Proposal, Array]:
    """The proposal, and at each position the share of hypotheses that change the word; -1 where there are none.

    Adds the words that it proposes to `spellings`, by hash.
    """
    dissent = np.full(len(words), -1, np.float32)
    votes: dict[tuple[int, int, tuple[str, ...]], list[tuple[int, float, int]]] = defaultdict(list)
    listed = [index for index, passage in enumerate(passages) if passage.alternatives]
    positions = words.passage_positions() if listed else None
    for index in listed:
        assert positions is not None
        own, passage = positions.row(index).tolist(), passages[index]
        hypotheses = passage.alternatives[:_MOST_HYPOTHESES]
        dissent[own] = 0
        for rank, hypothesis in enumerate(hypotheses if own else ()):
            behind = passage.scores[0] - passage.scores[rank] if len(passage.scores) > rank else -1.0
            for start, end, new, *_ in passage_changes(words, own, tokens.words(hypothesis)):
                dissent[start:end] += 1 / len(hypotheses)
                parts = [(start, end, new)]
                if end - start == len(new) > 1:
                    parts += [(start + step, start + step + 1, (key,)) for step, key in enumerate(new)]
                for part in parts:
                    if max(part[1] - part[0], len(part[2])) <= _LONGEST:
                        votes[part].append((rank, behind, len(hypotheses)))
    spellings.update((word_hash(key), key) for _, _, new in votes for key in new)
    starts, ends = np.array([edit[:2] for edit in votes], np.int64).reshape(-1, 2).T
    rows = [(len(cast) / cast[0][2], cast[0][0] + 1, cast[0][1]) for cast in votes.values()]
    evidence = dict(zip(("votes", "rank", "behind"), np.array(rows, np.float32).reshape(-1, 3).T, strict=True))
    return Proposal(starts, ends, ragged([list(map(word_hash, new)) for _, _, new in votes]), evidence), dissent
