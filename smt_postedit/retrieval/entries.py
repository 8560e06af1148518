"""The entries of a catalog, and reading them from a list or a table."""

import json
import math
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from smt_postedit.corpora.decoding import display_name, read_lines
from smt_postedit.corpora.json_values import as_number
from smt_postedit.corpora.tables import TABLE_SUFFIXES, NoHeaderError, Table, read_table
from smt_postedit.text.errors import InputError
from smt_postedit.text.tokens import fold

LONGEST_NAME = 1000  # characters, for a mention too
Where = Mapping[str, Any]
"""For each field, a value or a list of values, of which an entry must have one."""
Filter = tuple[tuple[str, tuple[str, ...]], ...]

_COLUMNS = {
    "name": ("name", "title", "entity", "term", "label", "display name", "full name", "canonical name"),
    "id": ("id", "entry id", "entity id", "identifier", "uri", "key", "sku"),
    "aliases": ("aliases", "alias", "synonyms", "also known as", "aka", "alternate names", "sounds like"),
    "popularity": ("popularity", "weight", "frequency", "count"),
}
_WITH_POINT = re.compile(r"(?:[1-9]\d{0,2}(?:,\d{3})+|\d*)(?:\.\d+)?(?:[eE][-+]?\d+)?")
_SPACERS = str.maketrans("", "", " '’\u00a0\u202f")
_SWAP_MARKS = str.maketrans(".,", ",.")


@dataclass(frozen=True, slots=True)
class Entry:
    """Something that can be named. Without an `id`, its name is its id.

    `popularity` is how often it is asked for, in any unit. A field holds text, or several values between bars.
    """

    name: str
    id: str = ""
    aliases: tuple[str, ...] = ()
    popularity: float = 0.0
    fields: Mapping[str, Any] = field(default_factory=dict)

    def record(self) -> str:
        """JSON, as indexes store it."""
        values = [self.name, self.id, self.aliases, self.popularity, self.fields]
        return json.dumps(values, separators=(",", ":"))

    @classmethod
    def from_record(cls, record: str | bytes) -> "Entry":
        name, id, aliases, popularity, fields = json.loads(record)
        return cls(name, id, tuple(aliases), popularity, fields)

    def tags(self) -> Iterator[str]:
        """What a filter can select it by."""
        for name, values in self.fields.items():
            yield from (_tag(name, value) for value in {values, *values.split("|")})


def field_key(name: str) -> str:
    """Fields and their values match whatever their case, spacing and width."""
    return fold(" ".join(unicodedata.normalize("NFKC", name).split()))


def _tag(name: str, value: str) -> str:
    return f"{field_key(name)}={field_key(value)}"


def _values(value: Any) -> list[str]:
    return [str(one) for one in value] if isinstance(value, list | tuple | set | frozenset) else [str(value)]


def as_filter(where: Where | None) -> Filter:
    """For each field, the tags that satisfy it."""
    return tuple((field_key(n), tuple(_tag(n, v) for v in _values(values))) for n, values in (where or {}).items())


def _tidy(entry: Entry | str) -> Entry:
    if isinstance(entry, str):
        return Entry(entry.strip())
    if type(entry.id) is str and not entry.aliases and not entry.fields and type(entry.popularity) is float:
        return entry
    aliases = tuple(filter(str.strip, _values(entry.aliases or ())))
    fields = {name: "|".join(_values(value)) for name, value in entry.fields.items() if value not in (None, "")}
    return Entry(entry.name, str(entry.id), aliases, float(entry.popularity), fields)


def checked(entries: Iterable[Entry | str], place: Callable[[int], str] = lambda n: f"entry {n + 1}") -> list[Entry]:
    """The entries, each once and with an id of its own. Namesakes without ids become Name, Name#2 and so on."""
    if isinstance(entries, str | Entry):
        entries = [entries]
    tidied = list(map(_tidy, entries))
    given = {entry.id for entry in tidied}
    first_with_id: dict[str, int] = {}
    namesakes: dict[str, int] = {}
    repeated: set[str] = set()
    kept = []
    for number, entry in enumerate(tidied):
        if not entry.name.strip():
            raise InputError(f"{place(number)}: the name is empty. Give it a name, or remove it.")
        if max(map(len, (entry.name, *entry.aliases))) > LONGEST_NAME:
            raise InputError(f"{place(number)}: a name is over the limit of {LONGEST_NAME:,} characters. Shorten it.")
        if not 0 <= entry.popularity < math.inf:
            raise InputError(f"{place(number)}: the popularity is {entry.popularity}. Give a count, zero or more.")
        id = entry.id or entry.name
        if id in first_with_id or (not entry.id and id in given):
            if (id in first_with_id and tidied[first_with_id[id]] == entry) or entry.record() in repeated:
                continue
            if entry.id:
                raise InputError(
                    f"{place(number)}: the id {id!r} is also that of {place(first_with_id[id])}. Give each entry an "
                    "id of its own, and put other names for it under aliases."
                )
            repeated.add(entry.record())
            while id in first_with_id or id in given:
                namesakes[entry.name] = namesakes.get(entry.name, 1) + 1
                id = f"{entry.name}#{namesakes[entry.name]}"
        first_with_id[id] = number
        kept.append(entry if entry.id else replace(entry, id=id))
    return kept


def read_catalog(path: Path | str, encoding: str | None = None) -> list[Entry]:
    """A text file has one name a line. A table has a header; its other columns become fields."""
    suffix = Path(path).suffix.lower()
    if suffix not in TABLE_SUFFIXES:
        lines = [(number, line) for number, line in enumerate(read_lines(path, encoding), 1) if line.strip()]
        if not any("\t" in line.strip() for _, line in lines[:30]):
            return checked([line for _, line in lines], lambda n: f"{display_name(path)}:{lines[n][0]}")
    try:
        table = read_table(path, _COLUMNS, ("name",), encoding)
    except NoHeaderError:
        table = read_table(path, _COLUMNS, ("name",), encoding, headerless=("name",))
        if len(table.header) > 1 or suffix in (".json", ".jsonl", ".ndjson"):
            raise
    return checked(_table_entries(table), table.place)


def _table_entries(table: Table) -> Iterator[Entry]:
    known = table.positions.values()
    others = [(n, heading.strip()) for n, heading in enumerate(table.header) if n not in known and heading.strip()]
    columns = table.column("name"), table.column("id"), table.column("aliases"), _popularities(table), table.rows
    for name, id, aliases, popularity, row in zip(*columns, strict=True):
        fields = {heading: row[n].strip().replace("\n", "|") for n, heading in others}
        listed = tuple(alias.strip() for alias in re.split(r"[|;\n]", aliases)) if aliases else ()
        yield Entry(name, id, listed, popularity, fields)


def _popularities(table: Table) -> list[float]:
    """The column as a whole tells whether its decimal mark is a point or a comma."""
    cells = [cell.translate(_SPACERS) for cell in table.column("popularity")]
    swapped = [cell.translate(_SWAP_MARKS) for cell in cells]
    by_point, by_comma = (all(map(_WITH_POINT.fullmatch, column)) for column in (cells, swapped))
    numbers = []
    for row, cell in enumerate(swapped if by_comma and not by_point else cells):
        number = as_number(cell.replace(",", "") or 0) if _WITH_POINT.fullmatch(cell) else None
        if number is None or (by_point and by_comma and "," in cell):
            raise InputError(
                f"{table.place(row)}: the popularity {table.column('popularity')[row]!r} is not clearly a number, zero "
                "or more. Write it with no thousands separator, such as 1234 or 1.234."
            )
        numbers.append(number)
    return numbers
