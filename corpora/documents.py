"""Pairs from what a team keeps: a raw and a corrected file, or two folders of them, in any formats."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from smt_postedit.corpora.document_pairs import Aligned, align_document
from smt_postedit.corpora.folders import list_folder
from smt_postedit.corpora.formats.detection import read_transcript
from smt_postedit.corpora.inventions import DELETED_CUE, deleted_phrases
from smt_postedit.corpora.joining import join_utterances
from smt_postedit.corpora.pairing import Partners, pair_files
from smt_postedit.corpora.transcript import Speech
from smt_postedit.text.errors import InputError
from smt_postedit.text.passages import Pair
from smt_postedit.text.tokens import words

WHOLE_DOCUMENT = "document"
"""The format that makes two text files be aligned as wholes, and not joined line by line."""

_PARTNERS_SHOWN = 200
_SHORT_CUE = 8  # words
_LONGEST_UTTERANCE = 1500  # characters; past this, text that is joined by id is a recording, and is cut into sentences


class Document(NamedTuple):
    """One recording: the recogniser's transcript, and its pairs."""

    name: str
    raw: Speech
    pairs: list[Pair]


@dataclass
class Documents:
    """`counts` has the words on each side, those that were "cut", "added" or "rewritten", and the "annotations"."""

    documents: list[Document] = field(default_factory=list)
    partners: list[Partners] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    counts: Counter[str] = field(default_factory=Counter)

    @property
    def pairs(self) -> list[Pair]:
        return [pair for document in self.documents for pair in document.pairs]

    def report(self) -> Iterator[str]:
        """How the files were paired, which were not, and how much was left out."""
        shown = [found for n, found in enumerate(self.partners) if n < _PARTNERS_SHOWN or found.by == "content"]
        yield from (f"{raw} + {corrected} (by {by})" for raw, corrected, by in shown)
        if more := len(self.partners) - len(shown):
            yield f"... and {more:,} more, by name."
        yield from self.problems
        if counts := self.counts:
            left_out = [
                f"{counts[kind]:,} words that were {kind} ({counts[kind] / max(counts[side], 1):.1%})"
                for kind, side in (("cut", "raw"), ("added", "corrected"), ("rewritten", "raw"))
                if counts[kind]
            ] + [f"{counts['annotations']:,} speaker labels, times and notes"] * bool(counts["annotations"])
            yield (
                f"{len(self.pairs):,} pairs from {counts['raw']:,} raw words. "
                f"Left out: {', '.join(left_out) or 'nothing'}."
            )


def read_documents(
    raw: Path | str,
    corrected: Path | str,
    *,
    encoding: str | None = None,
    format: str | None = None,
    keep_all: bool = False,
) -> Documents:
    """Pair the files, and cut each two into pairs. `keep_all` keeps what an editor cut, added or rewrote.

    Files with ids on both sides are joined by id. Two single files with an utterance a line are joined by line.
    """
    raw, corrected = Path(raw), Path(corrected)
    whole = format == WHOLE_DOCUMENT or any(
        side.is_dir() or side.suffix.lower() == ".docx" for side in (raw, corrected)
    )
    format = None if format == WHOLE_DOCUMENT else format
    found = Documents()
    if raw.is_dir() or corrected.is_dir():
        files = _paired_folders(raw, corrected, encoding, format, keep_all, found)
    else:
        files = [(raw.name, read_transcript(raw, encoding, format), read_transcript(corrected, encoding, format, True))]
    deleted: list[list[Pair]] = []
    for path, ours, theirs in files:
        name = str(PurePosixPath(path).with_suffix("")) if path else path
        aligned = _pairs_of(name, ours, theirs, whole, keep_all)
        found.documents.append(Document(name, ours, aligned.pairs))
        found.counts.update(aligned.counts)
        deleted.append(aligned.deleted)
    _keep_invented_cues(found, deleted)
    return found


def _pairs_of(name: str, raw: Speech, corrected: Speech, whole: bool, keep_all: bool) -> Aligned:
    ours, theirs = set(raw.ids) - {""}, set(corrected.ids) - {""}
    by_id = bool(ours & theirs) or (not whole and len(ours) > 1 and len(theirs) > 1)
    by_line = not whole and all(len(ids) > 1 or not side.has_cues for side, ids in ((raw, ours), (corrected, theirs)))
    if not by_id and not by_line:
        return align_document(raw.passages, raw.cues(), [p.text for p in corrected.passages], name, keep_all)
    aligned = Aligned([], [], Counter())
    for pair in join_utterances(raw, corrected):
        if keep_all or not by_id or len(pair.raw) <= _LONGEST_UTTERANCE:
            aligned.pairs.append(pair)
        else:
            cut = align_document([pair.passage], [], [pair.corrected], pair.id, keep_all)
            aligned.pairs.extend(cut.pairs)
            aligned.counts.update(cut.counts)
    return aligned


def _keep_invented_cues(found: Documents, deleted: list[list[Pair]]) -> None:
    """Record the cues that editors deleted again and again, since the recogniser invented those.

    A short first or last cue, where inventions are commonest, is recorded too: it may recur on another day.
    """
    if not any(deleted):
        return
    invented = deleted_phrases([*found.pairs, *(pair for pairs in deleted for pair in pairs)])
    for document, pairs in zip(found.documents, deleted, strict=True):
        cues = document.raw.cues() if pairs and document.raw.has_cues else []
        edges = (tuple(words(document.raw.passages[c.passage].text[c.start : c.end])) for c in cues[:1] + cues[-1:])
        wanted = invented | {phrase for phrase in edges if len(phrase) <= _SHORT_CUE}
        kept = [pair for pair in pairs if tuple(words(pair.raw)) in wanted]
        document.pairs.extend(replace(pair, id=f"{document.name}{DELETED_CUE}{n}") for n, pair in enumerate(kept))


def _paired_folders(
    raw: Path, corrected: Path, encoding: str | None, format: str | None, keep_all: bool, found: Documents
) -> list[tuple[str, Speech, Speech]]:
    if raw.resolve() == corrected.resolve():
        raise InputError(f"{raw} is given as both the raw and the corrected folder. Keep the two kinds of file apart.")

    def read_side(folder: Path, other: Path, reference: bool) -> dict[str, Speech]:
        if not folder.is_dir():
            return {folder.name: read_transcript(folder, encoding, format, reference)}
        listing = list_folder(folder, word=True, any_name=format is not None, ignore=[other])
        transcripts: dict[str, Speech] = {}
        for path in listing.transcripts:
            try:
                transcript = read_transcript(folder / path, encoding, format, reference)
                transcripts[path.as_posix()] = Speech(transcript) if transcript.has_cues else transcript
            except (InputError, OSError) as error:
                found.problems.append(f"Not read: {error}")
        if listing.others:
            found.problems.append(f"{folder}: {listing.skipped}")
        return transcripts

    sides = read_side(raw, corrected, False), read_side(corrected, raw, True)
    ours, theirs = ({name: [k for p in t.passages for k in words(p.text)] for name, t in s.items()} for s in sides)
    found.partners = pair_files(ours, theirs, trust_names=keep_all)
    for column, (folder, side) in enumerate(zip((raw, corrected), sides, strict=True)):
        lonely = sorted(side.keys() - {partners[column] for partners in found.partners})
        found.problems += (f"No partner: {folder / name if folder.is_dir() else folder}" for name in lonely)
    if not found.partners:
        raise InputError(
            f"No file under {raw} has a partner under {corrected}, by name or by content. Check the folders. "
            + " ".join(found.problems[:3])
        )
    return [(partners.raw, sides[0][partners.raw], sides[1][partners.corrected]) for partners in found.partners]
