"""An editor's view of a test set: fixes to make, and cues that need none."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from smt_postedit.align.rewrites import differences
from smt_postedit.corpora.annotations import blank_annotations
from smt_postedit.corpora.document_pairs import align_document
from smt_postedit.corpora.documents import Document
from smt_postedit.corpora.folders import list_folder
from smt_postedit.corpora.formats.detection import read_transcript
from smt_postedit.corpora.pairing import pair_files
from smt_postedit.corpora.transcript import Speech
from smt_postedit.scoring.cutting import counterparts, cut_like
from smt_postedit.text.errors import InputError
from smt_postedit.text.passages import Pair
from smt_postedit.text.tokens import words


class Recordings(NamedTuple):
    """For each test pair, the cue that each of its raw words lies in; and the hours of audio that the pairs cover."""

    cues: list[list[int]]
    hours: float | None


class Effort(NamedTuple):
    """A fix is a run of neighbouring wrong words."""

    fixes: int
    clean_cues: int
    cues: int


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
        places = iter(counterparts([key for line in heard for key in line], keys))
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
            places = counterparts(keys, words(pair.raw)) or [0]
            for start, end, _ in runs:  # a missing word belongs to the cue before it
                touched.update(cues[place] for place in places[start:end] or [places[max(start - 1, 0)]])
    total = len({cue for line in recordings.cues for cue in line})
    return Effort(fixes, total - len(touched), total)


def _keys(transcript: Speech) -> list[str]:
    return [key for passage in transcript.passages for key in words(passage.text)]


def in_full(document: Document, corrected: Speech) -> Document:
    """With the passages that an editor cut, added or rewrote."""
    texts = [passage.text for passage in corrected.passages]
    aligned = align_document(document.raw.passages, document.raw.cues(), texts, document.name, keep_all=True)
    return document._replace(pairs=aligned.pairs)


def _lines_of(transcript: Speech, document: Document) -> list[str]:
    """Without speaker labels and notes, as the document's own text is."""
    text, _ = blank_annotations("\n".join(passage.text for passage in transcript.passages), None)
    return cut_like(text, [pair.raw for pair in document.pairs], [pair.corrected for pair in document.pairs])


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
    return [line for document in documents for line in _lines_of(found[document.name], document)]
