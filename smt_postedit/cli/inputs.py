"""The options that several commands share, and reading the pairs that they name."""

from collections.abc import Sequence
from functools import reduce
from operator import add
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from smt_postedit.cli.console import tell
from smt_postedit.corpora.decoding import companion_encoding
from smt_postedit.text.errors import InputError
from smt_postedit.text.passages import Pair

if TYPE_CHECKING:
    from smt_postedit.terms.lists import TermList

PairFiles = Annotated[
    list[Path] | None,
    typer.Argument(metavar="[PAIRS]...", help="Tables with raw and corrected columns.", show_default=False),
]
Raw = Annotated[Path | None, typer.Option("--raw", metavar="FILE|DIR", help="The recogniser's transcripts.")]
Corrected = Annotated[
    Path | None, typer.Option("--corrected", metavar="FILE|DIR", help="The same transcripts, corrected.")
]
TermFiles = Annotated[
    list[Path] | None, typer.Option("--terms", metavar="FILE", help="Terms, and 'heard => Term' lines. Repeatable.")
]
NBestFiles = Annotated[
    list[Path] | None, typer.Option("--nbest", metavar="FILE", help="The recogniser's n-best lists. Repeatable.")
]
Encoding = Annotated[
    str | None, typer.Option("--encoding", metavar="NAME", help="For files that are not UTF-8 and have no mark.")
]
Format = Annotated[
    str | None,
    typer.Option(
        "--format",
        metavar="NAME",
        help="text, kaldi-text, trn, srt, vtt, ctm or json, where a file's name and content do not tell. "
        "For two files to compare, also: document.",
    ),
]
# A Path would lose the slash that marks a folder.
FileOrFolderOutput = Annotated[
    str | None, typer.Option("--output", "-o", metavar="OUT", help="Write here instead of to standard output.")
]
Output = Annotated[
    Path | None, typer.Option("--output", "-o", metavar="OUT", help="Write here instead of to standard output.")
]
InPlace = Annotated[bool, typer.Option("--in-place", help="Replace the input.")]
MaxLineLength = Annotated[
    int | None, typer.Option(min=1, metavar="N", help="Rewrap an edited subtitle whose line grew past N characters.")
]


def load_terms(paths: Sequence[Path] | None, encoding: str | None = None) -> "TermList | tuple[()]":
    """The terms of some files, if any are named. Prints what is doubtful in them."""
    if not paths:
        return ()
    from smt_postedit.terms.lists import read_terms

    listed = reduce(add, (read_terms([path], companion_encoding(path, encoding)) for path in paths))
    for problem in listed.problems:
        tell(problem)
    return listed


def load_pairs(
    paths: Sequence[Path] | None,
    *,
    raw: Path | None = None,
    corrected: Path | None = None,
    nbest: Sequence[Path] | None = (),
    encoding: str | None = None,
    format: str | None = None,
    keep_all: bool = False,
) -> list[Pair]:
    """The pairs of some tables, and of raw and corrected files or folders. Prints how files were paired.

    `keep_all` keeps the passages that an editor cut, added or rewrote.
    """
    from smt_postedit.corpora.nbest import NBestLists
    from smt_postedit.corpora.pairs import read_pairs

    if (raw is None) != (corrected is None):
        raise InputError("--raw and --corrected go together. Give both.")
    if not paths and raw is None:
        raise InputError("There are no pairs. Name a table of them, or give --raw and --corrected.")
    pairs = [pair for path in paths or () for pair in read_pairs(path, encoding)]
    if emptied := sum(bool(pair.raw.strip()) and not pair.corrected.strip() for pair in pairs):
        tell(f"Rows whose corrected cell is empty, which means that their words should go: {emptied:,}.")
    if raw and corrected:
        from smt_postedit.corpora.documents import read_documents

        corpus = read_documents(raw, corrected, encoding=encoding, format=format, keep_all=keep_all)
        for line in corpus.report():
            tell(line)
        pairs += corpus.pairs
    if nbest:
        name = ", ".join(map(str, [*(paths or ()), *filter(None, [raw])]))
        pairs = NBestLists(nbest, encoding).attach(pairs, [pair.id for pair in pairs], name)
    return pairs
