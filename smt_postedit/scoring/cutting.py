"""Cutting one system's transcript of a recording into the lines that another's was cut into."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate, chain, pairwise

from rapidfuzz.distance import Levenshtein

from smt_postedit.text.tokens import tokenize, words


def counterparts(keys: Sequence[str], others: Sequence[str]) -> list[int]:
    """For each key, the index of the other side's key that stands in its place, or of the one before the gap."""
    places = []
    for run in Levenshtein.opcodes(keys, others, score_hint=len(keys) // 4):
        steps = range(run.src_end - run.src_start)
        places += [max(min(run.dest_start + step, run.dest_end - 1), 0) for step in steps]
    return places


def _cuts(keys: Sequence[str], lines: Sequence[list[str]]) -> list[int]:
    """Where each line starts among the keys, and where the last one ends."""
    places = counterparts(keys, list(chain.from_iterable(lines)))
    return [0, *(bisect_left(places, end) for end in accumulate(map(len, lines[:-1]))), len(keys)]


def cut_like(text: str, lines: Sequence[str], references: Sequence[str]) -> list[str]:
    """`text` as a line for each reference, cut so that it gains no errors. Ties go to the way that `lines` are cut."""
    text = " ".join(text.split())
    tokens, truths = tokenize(text), list(map(words, references))
    keys = [token.key for token in tokens]
    cuts = _cuts(keys, truths)

    def errors(line: int, cut: int) -> int:
        before, after = keys[cuts[line - 1] : cut], keys[cut : cuts[line + 1]]
        return Levenshtein.distance(before, truths[line - 1]) + Levenshtein.distance(after, truths[line])

    for line, theirs in enumerate(_cuts(keys, list(map(words, lines)))[1:-1], 1):
        movable = theirs != cuts[line] and cuts[line - 1] <= theirs <= cuts[line + 1]
        if movable and errors(line, theirs) <= errors(line, cuts[line]):
            cuts[line] = theirs
    # Opening punctuation goes with its word.
    inner = (text.rfind(" ", one.end, other.start) + 1 or other.start for one, other in pairwise(tokens))
    starts = [0, *inner, len(text)]
    return [text[starts[first] : starts[last]].strip() for first, last in pairwise(cuts)]
