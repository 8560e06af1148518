"""Word alignment by fast_align, in both directions and symmetrised as Moses does it."""

import re
import tempfile
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from pathlib import Path

from smt_postedit.align.words import Block
from smt_postedit.phrase.moses_table import escape
from smt_postedit.phrase.programs import find_program, run_program
from smt_postedit.text.errors import DependencyError, InputError

_LONGEST = 1000  # words in a pair; fast_align's time and memory grow with the square
_LINKS = re.compile(r"(?:\s*\d+-\d+)*\s*")


def fast_align(raw: Sequence[Sequence[str]], corrected: Sequence[Sequence[str]]) -> list[list[Block]]:
    """An `Aligner`. It needs the programs fast_align and atools."""
    aligner, atools = (find_program(name, "FAST_ALIGN") for name in ("fast_align", "atools"))
    if max(map(len, (*raw, *corrected))) > _LONGEST:
        raise InputError(f"A pair has over {_LONGEST:,} words, too many for fast_align. Split it, or drop --aligner.")
    usable = [index for index, sides in enumerate(zip(raw, corrected, strict=True)) if all(sides)]
    bitext = [" ||| ".join(" ".join(map(escape, side[index])) for side in (raw, corrected)) for index in usable]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "bitext").write_bytes("".join(line + "\n" for line in bitext).encode("utf-8", "replace"))
        for direction, flags in (("forward", []), ("reverse", ["-r"])):
            lines = run_program([aligner, "-i", "bitext", "-d", "-o", "-v", *flags], bitext, folder)
            (folder / direction).write_bytes("".join(line + "\n" for line in lines).encode())
        lines = run_program([atools, "-i", "forward", "-j", "reverse", "-c", "grow-diag-final-and"], bitext, folder)
    answers = dict(zip(usable, lines, strict=True))
    return [
        list(monotone_blocks(heard, meant, _links(answers.get(index, ""), len(heard), len(meant))))
        for index, (heard, meant) in enumerate(zip(raw, corrected, strict=True))
    ]


def _links(line: str, rows: int, columns: int) -> list[tuple[int, int]]:
    links = [(int(row), int(column)) for row, column in re.findall(r"(\d+)-(\d+)", line)]
    if not _LINKS.fullmatch(line) or any(row >= rows or column >= columns for row, column in links):
        raise DependencyError(f"fast_align wrote {line[:60]!r}, which is not an alignment. Check its installation.")
    return links


def monotone_blocks(raw: Sequence[str], corrected: Sequence[str], links: list[tuple[int, int]]) -> Iterator[Block]:
    """Cut a pair wherever no link crosses the cut, and keep the stretches that differ."""
    links = sorted(links)
    highest = list(accumulate((column for _, column in links), max))
    lowest = list(accumulate((column for _, column in reversed(links)), min))[::-1]
    starts = [i for i in range(len(links)) if not i or (links[i][0] > links[i - 1][0] and lowest[i] > highest[i - 1])]
    cuts = [(0, 0)]
    for first, last in pairwise([*starts, len(links)]):
        cuts += (links[first][0], lowest[first]), (links[last - 1][0] + 1, highest[last - 1] + 1)
    for (raw_start, start), (raw_end, end) in pairwise([*cuts, (len(raw), len(corrected))]):
        if list(raw[raw_start:raw_end]) != list(corrected[start:end]):
            yield Block(raw_start, raw_end, start, end)
