"""An editor's view of a test set: fixes to make, and cues that need none."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from smt_postedit.align.rewrites import differences
from smt_postedit.corpora.documents import Document
from smt_postedit.corpora.folders import list_folder
from smt_postedit.corpora.formats.detection import read_transcript
from smt_postedit.corpora.pairing import pair_files
from smt_postedit.corpora.transcript import Speech
from smt_postedit.text.errors import InputError
from smt_postedit.text.passages import Pair
from smt_postedit.text.tokens import is_unspaced, join_words, words


class Recordings(NamedTuple):
    """For each test pair, the cue that each of its raw words lies in; and the hours of audio that the pairs cover."""

    cues: list[list[int]]
    hours: float | None


class Effort(NamedTuple):
    """A fix is a run of neighbouring wrong words."""

    fixes: int
    clean_cues: int
    cues: int


def _counterparts(keys: Sequence[str], others: Sequence[str]) -> list[int]:
    """For each key, the index of the other side's key that stands in its place, or of the one before the gap."""
    places = []
    for run in Levenshtein.opcodes(keys, others, score_hint=len(keys) // 4):
        steps = range(run.src_end - run.src_start)
        places += [max(min(run.dest_start + step, run.dest_end - 1), 0) for step in steps]
    return places


def _cue_words(transcript: Speech) -> Iterator[tuple[str, int]]:
    for number, cue in enumerate(transcript.cues()):
        for key in words(transcript.passages[cue.passage].text[cue.start : cue.end]):
            yield key, number


def recordings_of(documents: Sequence[Document]) -> Recordings:
    """Audio whose text was left out of the pairs is left out of the hours, in proportion."""
    cues: list[list[int]] = []
    seconds, first_cue = 0.0, 0
    for document in documents:
        keys, numbers = tuple(zip(*_cue_words(document.raw), strict=True)) or ((), (0,))
        heard = [words(pair.raw) for pair in document.pairs]
        places = iter(_counterparts([key for line in heard for key in line], keys))
        cues += ([first_cue + numbers[next(places)] for _ in line] for line in heard)
        seconds += (document.raw.seconds or 0) * min(sum(map(len, heard)) / max(len(keys), 1), 1)
        first_cue += numbers[-1] + 1
    return Recordings(cues, seconds / 3600 if seconds and all(document.raw.seconds for document in documents) else None)


def effort(outputs: Sequence[str], test: Sequence[Pair], recordings: Recordings) -> Effort:
    fixes, touched = 0, set[int]()
    for output, pair, cues in zip(outputs, test, recordings.cues, strict=True):
        keys = words(output)
        runs = differences(keys, words(pair.corrected))
        fixes += len(runs)
        if runs and cues:
            places = _counterparts(keys, words(pair.raw)) or [0]
            for start, end, _ in runs:  # a missing word belongs to the cue before it
                touched.update(cues[place] for place in places[start:end] or [places[max(start - 1, 0)]])
    total = len({cue for line in recordings.cues for cue in line})
    return Effort(fixes, total - len(touched), total)


def _keys(transcript: Speech) -> list[str]:
    return [key for passage in transcript.passages for key in words(passage.text)]


def _cut_like(transcript: Speech, document: Document) -> list[str]:
    """Another system's transcript of a recording, cut as the document's pairs are, less what they leave out."""
    raw, chunks = _keys(document.raw), [chunk for passage in transcript.passages for chunk in passage.text.split()]
    paired = [(key, number) for number, pair in enumerate(document.pairs) for key in words(pair.raw)]
    places = _counterparts([key for key, _ in paired], raw)
    pair_at = {place: number for place, (_, number) in zip(places, paired, strict=True)}
    lines: list[list[str]] = [[] for _ in document.pairs]
    spoken = [(key, number) for number, chunk in enumerate(chunks) for key in words(chunk)]
    placed = -1
    for (key, number), place in zip(spoken, _counterparts([key for key, _ in spoken], raw), strict=True):
        if place in pair_at and (number > placed or is_unspaced(key)):
            lines[pair_at[place]].append(key if is_unspaced(key) else chunks[number])
            placed = number
    return list(map(join_words, lines))


def outputs_by_document(
    path: Path, documents: Sequence[Document], encoding: str | None = None, format: str | None = None
) -> list[str]:
    """A line for each pair of the documents, from another system's file or folder."""
    folder, names = (
        (path, list_folder(path, word=True).transcripts) if path.is_dir() else (path.parent, [Path(path.name)])
    )
    others = {name.as_posix(): read_transcript(folder / name, encoding, format) for name in names}
    ours = {document.name: _keys(document.raw) for document in documents}
    partners = pair_files(ours, {name: _keys(other) for name, other in others.items()}, trust_names=True)
    found = {partner.raw: others[partner.corrected] for partner in partners}
    if missing := ours.keys() - found:
        raise InputError(f"{path} has no transcript of {min(missing)}. Give one for each test file.")
    return [line for document in documents for line in _cut_like(found[document.name], document)]
