"""Text that nobody said: a recogniser's repetition loops, and cues that editors keep deleting."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import groupby

from smt_postedit.corpora.transcript import Cue, Transcript
from smt_postedit.text.edits import Edit
from smt_postedit.text.passages import Pair
from smt_postedit.text.tokens import tokenize, words

Phrase = tuple[str, ...]

DELETED_CUE = "-deleted-"
"""What follows the document's name in the id of a deleted cue's pair."""

_TIMES_DELETED = 2
_SHARE_DELETED = 0.75
_LONGEST_CYCLE = 40  # words


def is_deleted_cue(pair: Pair) -> bool:
    """Whether a pair only records that an editor removed a cue. A model stores it, and no engine learns from it."""
    return not pair.corrected and pair.id.startswith(pair.document + DELETED_CUE)


def deleted_phrases(pairs: Sequence[Pair]) -> frozenset[Phrase]:
    """The texts that editors have deleted whole, more than once and nearly every time."""
    deleted = Counter(tuple(words(pair.raw)) for pair in pairs if not pair.corrected.strip())
    if not (often := [phrase for phrase, count in deleted.items() if phrase and count >= _TIMES_DELETED]):
        return frozenset()
    kept = "".join(f"\n {' '.join(words(pair.corrected))} \n" for pair in pairs)

    def times_kept(phrase: Phrase) -> int:
        return kept.count(f" {' '.join(phrase)} " if len(phrase) > 1 else f"\n {phrase[0]} \n")

    return frozenset(p for p in often if deleted[p] >= _SHARE_DELETED * (deleted[p] + times_kept(p)))


def find_inventions(transcript: Transcript, deleted: Collection[Phrase]) -> Iterator[tuple[int, Edit]]:
    """The (passage, deletion) that would remove each invention. A loop keeps its first turn."""
    cues = transcript.cues()
    phrases = [tuple(words(transcript.passages[cue.passage].text[cue.start : cue.end])) for cue in cues]
    reasons = [("invented", "editors keep deleting this cue") if phrase in deleted else None for phrase in phrases]
    for (phrase, _), group in groupby(range(len(cues)), lambda i: (phrases[i], cues[i].speaker)):
        run = list(group)
        if phrase and len(run) >= (3 if len(phrase) > 1 else 4):
            for index in run[1:]:
                reasons[index] = reasons[index] or ("loop", f"the same cue comes {len(run)} times in a row")
    by_passage = groupby(zip(cues, reasons, strict=True), lambda marked: marked[0].passage)
    for passage, marked in by_passage:
        text = transcript.passages[passage].text
        whole = list(_cue_deletions(text, marked))
        starts = [edit.start for edit in whole]
        yield from ((passage, edit) for edit in whole)
        for edit in _word_loops(text):
            before = bisect_left(starts, edit.end) - 1
            if before < 0 or not whole[before].overlaps(edit):
                yield passage, edit


def _cue_deletions(text: str, marked: Iterable[tuple[Cue, tuple[str, str] | None]]) -> Iterator[Edit]:
    for _, group in groupby(marked, lambda entry: entry[1] is None):
        run = list(group)
        if why := run[0][1]:
            start, end = run[0][0].start, run[-1][0].end
            if text[end : end + 1] == " ":
                end += 1
            elif text[start - 1 : start] == " ":
                start -= 1
            yield Edit(start, end, text[start:end], "", source=why[0], reason=why[1])


def _word_loops(text: str) -> Iterator[Edit]:
    keys = words(text)
    tokens = None
    for start, period, turns in _cycles(keys):
        # People do repeat a word or two a few times, and read out runs of one digit.
        if turns >= {1: 10, 2: 5}.get(period, 4):
            tokens = tokens or tokenize(text)
            first, last = tokens[start + period - 1].end, tokens[start + period * turns - 1].end
            yield Edit(first, last, text[first:last], "", source="loop", reason=f"the same words come {turns} times")


def _cycles(keys: Sequence[str]) -> Iterator[tuple[int, int, int]]:
    """The (start, period, whole turns) of each stretch that repeats itself, in one pass."""
    seen: dict[tuple[str, ...], int] = {}
    done = 0
    for position, trigram in enumerate(zip(keys, keys[1:], keys[2:], strict=False)):
        start = seen.get(trigram, -1)
        seen[trigram] = position
        if start >= done and (period := position - start) <= _LONGEST_CYCLE:
            end = position
            while end < len(keys) and keys[end] == keys[end - period]:
                end += 1
            if (turns := (end - start) // period) >= 3:
                yield start, period, turns
                done = end
