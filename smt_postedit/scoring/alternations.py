"""References in trn files may offer choices: "{ colour / color }", "{ @ / the }", and "(uh)" for an optional word."""

import re
from collections.abc import Iterator

from smt_postedit.scoring.normalisers import Normaliser, scored_words
from smt_postedit.text.errors import InputError

_PIECE = re.compile(r"[{}]|[^\s{}]+")
_DEEPEST = 20

# For each prefix of the hypothesis: the fewest errors so far, less the words kept to break ties, and those words.
_Chosen = tuple["_Chosen", str] | None
_Row = list[tuple[int, int, _Chosen]]


def has_choices(reference: str) -> bool:
    return "{" in reference or "}" in reference or "(" in reference


def closest_reading(reference: str, hypothesis: str, normalise: Normaliser, place: str) -> str:
    """The reference with each choice made so as to give the hypothesis its fewest errors."""
    heard = scored_words(hypothesis, normalise)
    malformed = InputError(f"{place}: the braces of an alternation do not match. Write {{ one / other }}.")

    def after(row: _Row, piece: str) -> _Row:
        for word in scored_words(piece, normalise):
            above, row = row, [(row[0][0] + 1, row[0][1] - 1, row[0][2])]
            for index, said in enumerate(heard):
                (diagonal, kept, path), up, left = above[index], above[index + 1], row[-1]
                steps = (diagonal + (said != word), kept - 1, path), (up[0] + 1, up[1] - 1, up[2])
                row.append(min(*steps, (left[0] + 1, *left[1:]), key=_cost))
        return [(errors, kept, (path, piece)) for errors, kept, path in row]

    def run(start: _Row, pieces: Iterator[str], depth: int) -> _Row:
        row, branches = start, []
        for piece in pieces:
            if depth > _DEEPEST or (piece == "}" and not depth):
                raise malformed
            if piece == "{":
                row = run(row, pieces, depth + 1)
            elif piece == "}":
                return _best([*branches, row])
            elif piece == "/" and depth:
                branches.append(row)
                row = start
            elif piece[0] == "(" and piece[-1] == ")":
                row = _best([row, after(row, piece[1:-1])])
            elif piece != "@" or not depth:
                row = after(row, piece)
        if depth:
            raise malformed
        return row

    path = run([(count, 0, None) for count in range(len(heard) + 1)], iter(_PIECE.findall(reference)), 0)[-1][2]
    chosen = []
    while path:
        path, piece = path
        chosen.append(piece)
    return " ".join(reversed(chosen))


def _cost(cell: tuple[int, int, _Chosen]) -> tuple[int, int]:
    return cell[0], cell[1]


def _best(rows: list[_Row]) -> _Row:
    return [min(cells, key=_cost) for cells in zip(*rows, strict=True)]
