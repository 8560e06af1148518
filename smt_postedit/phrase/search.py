"""The decoder's compiled loop: monotone beam search with recombination."""

import numpy as np

from smt_postedit.compiled.hashing import SEED, extend, phrase_key, slot_of
from smt_postedit.compiled.jit import Array, inner, jit
from smt_postedit.lm_adapt.table import END, START, score_word

UNKNOWN_WORD, INSIDE = -1, -2  # in a path: a word with no rule; a position where no rule starts
HISTORY = 5  # words that the longest model, of order 6, looks back
HYPOTHESIS = np.dtype(
    [
        ("score", np.float64),
        ("lm", np.float64),
        ("state", np.int64),  # the key of the words that can still affect the language model
        ("output", np.int64),  # the key of all words written
        ("rule", np.int32),
        ("length", np.int32),  # raw words that the rule covers
        ("parent", np.int32),
        ("remembered", np.int32),
        ("history", np.int64, HISTORY),
    ]
)


@inner
def _place(stack: Array, size: int, score: float, state: int, output: int, per_state: int) -> int:
    """The slot for a new hypothesis, or -1. A state keeps its best `per_state` distinct outputs."""
    rivals, worst_rival, worst = 0, -1, 0
    for slot in range(size):
        if stack[slot]["state"] == state:
            if stack[slot]["output"] == output:
                return slot if score > stack[slot]["score"] else -1
            rivals += 1
            if worst_rival < 0 or stack[slot]["score"] < stack[worst_rival]["score"]:
                worst_rival = slot
        if stack[slot]["score"] < stack[worst]["score"]:
            worst = slot
    if rivals < per_state and size < len(stack):
        return size
    loser = worst_rival if rivals >= per_state else worst
    return loser if score > stack[loser]["score"] else -1


@inner
def _grow(
    stacks: Array,
    sizes: Array,
    position: int,
    length: int,
    rule: int,
    target: Array,
    rule_score: float,
    floor: float,
    lm: Array,
    order: int,
    lm_weight: float,
    per_state: int,
    words: Array,
) -> None:
    """Extend each hypothesis at `position` that scores at least `floor` by one rule."""
    stack = stacks[position + length]
    for parent in range(sizes[position]):
        old = stacks[position, parent]
        if old["score"] < floor:
            continue
        count = remembered = old["remembered"]
        for index in range(count):
            words[index] = old["history"][index]
        lm_score, output = 0.0, old["output"]
        for word in target:
            words[count] = word
            probability, matched = score_word(lm, words, count - remembered, count)
            lm_score += probability
            output = extend(output, word)
            count, remembered = count + 1, min(matched, order - 1)
        if len(target) and target[-1] == END:
            remembered = 0
        score = old["score"] + rule_score + lm_weight * lm_score
        state = phrase_key(words, count - remembered, count)
        slot = _place(stack, sizes[position + length], score, state, output, per_state)
        if slot >= 0:
            sizes[position + length] = max(sizes[position + length], slot + 1)
            new = stack[slot]
            new["score"], new["lm"], new["state"], new["output"] = score, old["lm"] + lm_score, state, output
            new["rule"], new["length"], new["parent"], new["remembered"] = rule, length, parent, remembered
            for index in range(remembered):
                new["history"][index] = words[count - remembered + index]


@jit
def search(
    raw: Array,
    bounds: Array,
    index: Array,
    rules: Array,
    longest_source: int,
    targets: Array,
    target_offsets: Array,
    rule_scores: Array,
    unknown_score: float,
    lm: Array,
    order: int,
    lm_weight: float,
    beam: float,
    stacks: Array,
    words: Array,
    paths: Array,
    totals: Array,
) -> None:
    """Fill `paths` [n, positions] with the rule that starts at each position of each sentence's n best outputs.

    `totals` [n, sentences, 2] gets their scores and log10 LM scores. `index` maps a source to its range of `rules`.
    `stacks` [longest sentence + 2, stack size] and `words` are scratch space.
    """
    per_state = len(paths)
    sizes = np.empty(len(stacks), np.int64)
    for sentence in range(len(bounds) - 1):
        first = bounds[sentence] + 1
        count = bounds[sentence + 1] - first  # its words and the end marker
        sizes[: count + 1] = 0
        sizes[0] = 1
        root = stacks[0, 0]
        root["score"], root["lm"], root["output"], root["remembered"] = 0.0, 0.0, SEED, 1
        root["history"][0] = START
        for position in range(count):
            floor = -np.inf
            for slot in range(sizes[position]):
                floor = max(floor, stacks[position, slot]["score"] - beam)
            key = SEED
            for length in range(1, max(1, min(longest_source, count - 1 - position)) + 1):
                key = extend(key, raw[first + position + length - 1])
                found = index[slot_of(index, key)]
                for option in range(found["start"] - (length == 1 and found["key"] == 0), found["end"]):
                    if option < 0:
                        rule, score = UNKNOWN_WORD, unknown_score if position < count - 1 else 0.0
                        target = raw[first + position : first + position + 1]
                    else:
                        rule = rules[option]
                        score, target = rule_scores[rule], targets[target_offsets[rule] : target_offsets[rule + 1]]
                    _grow(
                        stacks,
                        sizes,
                        position,
                        length,
                        rule,
                        target,
                        score,
                        floor,
                        lm,
                        order,
                        lm_weight,
                        per_state,
                        words,
                    )
        _trace(stacks, count, sizes[count], paths[:, first:], totals[:, sentence])


@inner
def _trace(stacks: Array, count: int, size: int, paths: Array, totals: Array) -> None:
    final = stacks[count]
    for rank in range(size):
        slot = 0
        for other in range(size):
            if final[other]["score"] > final[slot]["score"]:
                slot = other
        totals[rank, 0], totals[rank, 1] = final[slot]["score"], final[slot]["lm"]
        final[slot]["score"] = -np.inf
        position = count
        while position:
            step = stacks[position, slot]
            position, slot = position - step["length"], step["parent"]
            if position < count - 1:
                paths[rank, position] = step["rule"]
