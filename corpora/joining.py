"""Joining two files of utterances, by id or else by line."""

import re
from collections.abc import Sequence
from itertools import product, zip_longest
from math import prod

from rapidfuzz.distance import Levenshtein

from smt_postedit.corpora.formats.lines import KaldiText, PlainText, Trn
from smt_postedit.corpora.transcript import Speech
from smt_postedit.text.errors import InputError
from smt_postedit.text.passages import Pair, Passage
from smt_postedit.text.tokens import words

_ALTERNATION = re.compile(r"\{([^{}]*/[^{}]*)\}")
_OPTIONAL = re.compile(r"(?<!\S)\(([^\s(){}/]+)\)(?!\S)")
_ALL_PATHS = 512


def join_utterances(raw: Speech, corrected: Speech) -> list[Pair]:
    """A pair for each utterance. An alternation in a trn reference becomes the choice that is nearest the raw text."""
    if _share_first_words(raw, corrected):
        raw, corrected = (KaldiText("\n".join(p.text for p in side.passages), side.name) for side in (raw, corrected))
    ours, theirs = _utterances(raw), _utterances(corrected)
    joined = (
        _by_id(raw, corrected, ours, theirs) if raw.ids and corrected.ids else _by_line(raw, corrected, ours, theirs)
    )
    resolve = nearest_choice if isinstance(corrected, Trn) else lambda reference, _: reference
    return [
        Pair(heard.text, resolve(meant.text, heard.text), id_, "", heard.confidences, heard.alternatives)
        for id_, heard, meant in joined
    ]


def _share_first_words(*sides: Speech) -> bool:
    """Ids such as 1 or u2 are too short to know in one file, but not when two start their lines with the same set."""
    if not all(
        type(side) is PlainText and side.passages and re.match(r"\S*\d", side.passages[0].text) for side in sides
    ):
        return False
    ours, theirs = ([word for p in side.passages for word in p.text.split(None, 1)[:1]] for side in sides)
    numbered = all(re.search(r"\d", word) for word in ours)
    return numbered and len(set(ours)) == len(ours) > 2 and sorted(ours) == sorted(theirs)


def _utterances(transcript: Speech) -> list[tuple[str, Passage]]:
    if not transcript.ids:
        return [("", passage) for passage in transcript.passages]
    grouped: dict[str, list[Passage]] = {}
    for index, (id_, passage) in enumerate(zip(transcript.ids, transcript.passages, strict=True)):
        if id_ in grouped and not transcript.has_cues:
            raise InputError(f"{transcript.name}:{index + 1}: the id {id_!r} is used twice. Make the ids unique.")
        if id_:
            grouped.setdefault(id_, []).append(passage)
    return [(id_, _concatenated(passages)) for id_, passages in grouped.items()]


def _concatenated(passages: Sequence[Passage]) -> Passage:
    if len(passages) == 1:
        return passages[0]
    confidences, origin = [], 0
    for passage in passages:
        confidences += [(origin + start, origin + end, value) for start, end, value in passage.confidences]
        origin += len(passage.text) + 1
    return Passage(" ".join(passage.text for passage in passages), tuple(confidences))


Utterances = list[tuple[str, Passage]]
Joined = list[tuple[str, Passage, Passage]]


def _by_id(raw: Speech, corrected: Speech, ours: Utterances, theirs: Utterances) -> Joined:
    heard, meant = dict(ours), dict(theirs)
    spellings = {id_.casefold(): id_ for id_ in heard}
    if len(spellings) == len(heard) and len(set(map(str.casefold, meant))) == len(meant):  # sclite ignores case
        meant = {spellings.get(id_.casefold(), id_): passage for id_, passage in theirs}
    for lacking, has, missing in ((raw, corrected, meant.keys() - heard), (corrected, raw, heard.keys() - meant)):
        if missing and not (lacking.omits_silence and heard.keys() & meant):
            raise InputError(
                f"{lacking.name} lacks {len(missing):,} of the ids in {has.name}, such as {min(missing)!r}. "
                "Give both files the same ids. An id with no text after it is an empty utterance."
            )
    return [(id_, heard.get(id_, Passage("")), meant.get(id_, Passage(""))) for id_ in heard | meant]


def _by_line(raw: Speech, corrected: Speech, ours: Utterances, theirs: Utterances) -> Joined:
    shared = min(len(ours), len(theirs))
    if any(passage.text.strip() for _, passage in ours[shared:] + theirs[shared:]):
        raise InputError(
            f"{raw.name} has {len(ours):,} lines and {corrected.name} has {len(theirs):,}. They are joined line by "
            "line, so make the counts equal or, if they are whole documents cut differently, add --format document."
        )
    return [(a or b, heard, meant) for (a, heard), (b, meant) in zip(ours, theirs, strict=False)]


def nearest_choice(reference: str, hypothesis: str) -> str:
    """Settle each { A / B / @ } and (optional) word of a reference so as to give the fewest errors. @ is nothing."""
    reference = _OPTIONAL.sub(r"{ \1 / @ }", reference)
    while len(parts := _ALTERNATION.split(reference)) > 1:  # inner alternations first
        choices = [
            [" ".join(word for word in c.split() if word != "@") for c in part.split("/")] for part in parts[1::2]
        ]
        reference = _nearest(parts[::2], choices, words(hypothesis))
    return reference


def _nearest(fixed: Sequence[str], choices: Sequence[Sequence[str]], target: Sequence[str]) -> str:
    def written(path: Sequence[str]) -> str:
        return " ".join(" ".join(piece for pair in zip_longest(fixed, path, fillvalue="") for piece in pair).split())

    def errors(path: Sequence[str]) -> int:
        return Levenshtein.distance(words(written(path)), target)

    if prod(map(len, choices)) <= _ALL_PATHS:
        return written(min(product(*choices), key=errors))
    path = [options[0] for options in choices]
    for index, options in enumerate(choices):
        path = min(([*path[:index], option, *path[index + 1 :]] for option in options), key=errors)
    return written(path)
