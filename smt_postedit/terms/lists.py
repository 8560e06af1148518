"""Term lists: names to spell right, and explicit replacements."""

import json
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from smt_postedit.corpora.decoding import decode, display_name, read_bytes, split_lines
from smt_postedit.corpora.office import document_paragraphs, is_office_file
from smt_postedit.corpora.tables import TABLE_SUFFIXES, NoHeaderError, Table, parse_table
from smt_postedit.text.errors import InputError
from smt_postedit.text.tokens import is_unspaced, words

MAX_TERM_CHARACTERS = 200
MAX_REPLACEMENT_CHARACTERS = 10_000
ARROW = "=>"

_HEARD = ("heard", "heard as", "misheard", "wrong", "incorrect")
_FORENAME, _SURNAME = ("first name", "forename", "given name"), ("last name", "surname", "family name")
_TERM = (
    *("term", "terms", "name", "names", "full name", "phrase", "phrases", "word", "words", "keyword", "keywords"),
    *("vocabulary", "content", "drug", "drug name", "drugs", "medication", "medications", "product", "product name"),
    *("patient name", *_FORENAME, "title", "text", *_SURNAME),
)
_CORRECT = ("correct", "corrected", "correction", "correct spelling", "right", "replacement", "replace with", "replace")
# Beside a name, "from" could mean anything, so these headings count only as a pair.
_OLD, _NEW = ("find", "from", "original", "old", "raw"), ("to", "new")
_COLUMNS = {
    "heard": _HEARD + _OLD,
    "term": (*_TERM, *_CORRECT, *_NEW),
    "id": ("id", "entry id", "code"),
    "aliases": ("aliases", "alias", "synonyms", "also"),
    "sounds_like": ("sounds like", "pronunciation", "pronunciations", "pronounced"),
    "surname": _SURNAME,
}
_LABEL = re.compile(r"\s*\|\s*(sounds[ _]like|alias(?:es)?|id)\s*:", re.IGNORECASE)
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u2060\u00ad\u200e\u200f"))
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
_BULLET = re.compile(r"(?:[-*•–]|\d{1,4}[.)])\s+")
_COMMENT = re.compile(r"#+(?: |$)|```")
_BOLD = re.compile(r"\*\*([^*]+)\*\*")
_OTHER_ARROW = re.compile(r"->|[→⇒]|= >|\s=\s")


class Term(NamedTuple):
    """`aliases` are other right names for the same entry; `sounds_like` are hints on how to say `text`.

    A `caseless` term comes from a list in capitals throughout, whose capitals therefore say nothing.
    """

    text: str
    id: str | None = None
    aliases: tuple[str, ...] = ()
    sounds_like: tuple[str, ...] = ()
    caseless: bool = False


class Replacement(NamedTuple):
    """Write `new` wherever `heard` stands. An empty `new` deletes."""

    heard: str
    new: str
    id: str | None = None

    @property
    def pattern(self) -> str:
        """The same for any two replacements that match the same text."""
        return re.sub(r"(?<=\w)[\s-]+(?=\w)", " ", self.heard.lower().replace("’", "'"))


@dataclass(frozen=True)
class TermList:
    """`problems` has a message, with its file and line, for each line that was left out or is doubtful."""

    terms: tuple[Term, ...] = ()
    replacements: tuple[Replacement, ...] = ()
    problems: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.terms or self.replacements)

    def __add__(self, later: "TermList") -> "TermList":
        """Both lists. Where they disagree, the later one wins."""
        if not self and not self.problems:
            return later
        respelt = {term.text.lower() for term in later.terms}
        terms = (*(term for term in self.terms if term.text.lower() not in respelt), *later.terms)
        replacements = {rule.pattern: rule for rule in (*self.replacements, *later.replacements)}
        return TermList(terms, tuple(replacements.values()), self.problems + later.problems)

    def to_json(self) -> str:
        return json.dumps({"terms": self.terms, "replacements": self.replacements}, ensure_ascii=False)

    @classmethod
    def from_json(cls, text: str) -> "TermList":
        stored = json.loads(text)
        terms = (
            Term(name, id, tuple(also), tuple(hints), caseless) for name, id, also, hints, caseless in stored["terms"]
        )
        return cls(tuple(terms), tuple(Replacement(*rule) for rule in stored["replacements"]))


def read_terms(paths: Iterable[Path | str] | Path | str, encoding: str | None = None) -> TermList:
    """Read text files, Word documents or tables. A later file wins over an earlier one."""
    files = [paths] if isinstance(paths, Path | str) else paths
    return sum((_checked(_read_file(path, encoding), display_name(path)) for path in files), TermList())


def _checked(listed: TermList, name: str) -> TermList:
    """With a message if the file cannot be what its writer meant."""
    if not listed and not listed.problems:
        return TermList(problems=(f"{name}: found no terms in it.",))
    if len(listed.terms) == 1 and len(re.findall("[,;]", listed.terms[0].text)) > 1:
        message = f"{name}: read as one term, since commas are part of a term. Write one term a line."
        return replace(listed, problems=(*listed.problems, message))
    return listed


def parse_terms(lines: Iterable[str], name: str = "terms") -> TermList:
    """Read the lines of a term list. `name` stands for the file in messages."""
    builder = _Builder(name)
    for number, line in enumerate(split_lines(lines) if isinstance(lines, str) else lines, 1):
        if not isinstance(line, str):
            raise InputError(f"{name}:{number}: expected a term as a string, found {line!r:.60}.")
        builder.add_line(number, line)
    return builder.finish()


def _read_file(path: Path | str, encoding: str | None) -> TermList:
    data, name = read_bytes(path), display_name(path)
    suffix = Path(name).suffix.lower()
    if suffix == ".docx":
        return parse_terms("\n".join(document_paragraphs(data, name)), name)
    if is_office_file(data, name):
        return _read_table(data, name, encoding)
    text = decode(data, name, encoding)
    if text.startswith("{\\rtf"):
        raise InputError(f"{name}:1: this is a rich-text file. Save it as plain text, with one term a line.")
    if re.match(r'\s*\[\s*"', text):
        from smt_postedit.corpora.json_values import json_values

        return parse_terms([line for _, lines in json_values(text, name) for line in lines], name)
    if suffix in TABLE_SUFFIXES or "\t" in text.lstrip()[:1000].partition("\n")[0].strip().partition(ARROW)[0].strip():
        try:
            return _read_table(data, name, encoding)
        except NoHeaderError:
            if suffix in TABLE_SUFFIXES:
                raise
    return parse_terms(split_lines(text), name)


def _table(data: bytes, name: str, encoding: str | None) -> Table:
    """A table needs a header unless it has one column."""
    try:
        table = parse_table(data, name, _COLUMNS, ("term",), encoding)
    except NoHeaderError:
        if (plain := _one_column(data, name, encoding)) is None:
            raise
        return plain
    if len(table.header) == 1:
        return _one_column(data, name, encoding) or table
    heading = table.heading("term")
    if table.is_headed("heard", _OLD) and table.is_headed("term", _TERM):
        del table.positions["heard"]
    # Under "Word" and "Replacement", the first may be the wrong spelling. Under "Drug", both may be real names.
    is_plain = "heard" in table and table.is_headed("term", ["term"])
    if not is_plain and table.is_headed("term", _TERM) and (rivals := table.unused(_CORRECT)):
        raise InputError(
            f"{name}: cannot tell whether {heading!r} or {table.header[rivals[0]].strip()!r} holds the terms. "
            "For replacements, head the columns heard and term. Otherwise remove one of the two."
        )
    if table.positions.get("term") and table.column("term").count(heading) * 5 > len(table.rows):
        raise InputError(f"{name}: {heading!r} recurs in its column, so it is no heading. Add a header, such as term.")
    if not table.is_headed("term", ("name", "names", "title", *_FORENAME)):
        table.positions.pop("surname", None)
    return table


def _one_column(data: bytes, name: str, encoding: str | None) -> Table | None:
    """A term such as Word is no heading, unless it comes first, or below a title and an empty row."""
    try:
        table = parse_table(data, name, {"term": ()}, ("term",), encoding, headerless=("term",))
    except NoHeaderError:  # JSON records, whose keys are always a header
        return None
    if any("".join(row[1:]).strip() for row in table.rows):
        return None
    cells = [cell.lower().replace("_", " ") for cell in table.column("term")[:5]]
    tops = [
        row for row in range(len(cells)) if not row or table.lines[row] > table.lines[row - 1] + 1 or cells[0] == "sep="
    ]
    first = max((row + 1 for row in tops if cells[row] in (*_TERM, "sep=")), default=0)
    return replace(table, rows=table.rows[first:], lines=table.lines[first:])


def _read_table(data: bytes, name: str, encoding: str | None) -> TermList:
    table = _table(data, name, encoding)
    builder = _Builder(name)
    for line, heard, text, id, aliases, hints, surname in zip(table.lines, *map(table.column, _COLUMNS), strict=True):
        if surname and not set(words(surname)) < set(words(text)):
            text = f"{text} {surname}"
        for each in filter(str.strip, heard.split(";")):
            builder.add_replacement(line, each, text, id)
        if text and (aliases or hints or not heard):
            builder.add_line(line, text, id, aliases, hints)
        elif not heard:
            builder.reject(line, "its term is empty")
    return builder.finish()


def _clean(text: str) -> str:
    if not text.isascii():
        text = unicodedata.normalize("NFC", text.translate(_INVISIBLE))
    text = " ".join(text.split())
    if len(text) > 1 and text[0] + text[-1] in ('""', "“”") and '"' not in text[1:-1].replace('""', ""):
        return text[1:-1].replace('""', '"').strip()
    return text


def _has_word(text: str) -> bool:
    return text[:1].isalnum() or any(map(str.isalnum, text))


class _Builder:
    """Collects the lines of one file."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._terms: dict[tuple[str, str | None], Term] = {}
        self._replacements: dict[str, tuple[int, Replacement]] = {}
        self._problems: list[str] = []

    def reject(self, number: int, cause: str) -> None:
        self._problems.append(f"{self._name}:{number}: left out, because {cause}.")

    def add_line(self, number: int, line: str, id: str = "", aliases: str = "", hints: str = "") -> None:
        text = _clean(line)
        if not text or _COMMENT.match(text):
            return
        if bullet := _BULLET.match(text):
            text = text[bullet.end() :]
        if "**" in text:
            text = _BOLD.sub(r"\1", text)
        if "|" in text:
            text, *labelled = _LABEL.split(text)
            fields = {
                label[0].lower(): value.strip() for label, value in zip(labelled[::2], labelled[1::2], strict=True)
            }
            id, aliases, hints = fields.get("i", id), fields.get("a", aliases), fields.get("s", hints)
        if not text.isprintable() and _CONTROL.search(text):
            self.reject(number, "it has a control character. Copy the term again as plain text")
        elif text.count(ARROW) > 1:
            self.reject(number, f"it has more than one {ARROW}. Write one replacement a line")
        elif ARROW in text:
            heard, _, new = text.partition(ARROW)
            self.add_replacement(number, heard, new, id)
        elif arrow := _OTHER_ARROW.search(text):
            self.reject(number, f"it has {arrow[0].strip()!r}. Write a replacement as: heard {ARROW} Term")
        elif "\t" in line.strip().partition("|")[0].strip() and not bullet:
            self.reject(number, "it has a tab. Write one term a line, or give the columns a header such as term, id")
        elif "|" in text:
            self.reject(number, "what follows | must start with 'sounds like:', 'alias:' or 'id:'")
        else:
            self._add_term(number, _clean(text.rstrip(",;: ")) if text[-1:] in ",;:" else text, id, aliases, hints)

    def _add_term(self, number: int, text: str, id: str, aliases: str, hints: str) -> None:
        term = Term(text, id or None, _items(aliases), _items(hints))
        if not _has_word(text):
            self.reject(number, f"{text!r:.40} has no letter or digit")
        elif max(map(len, (text, *term.aliases, *term.sounds_like))) > MAX_TERM_CHARACTERS:
            self.reject(number, f"it is longer than {MAX_TERM_CHARACTERS} characters. Write one term a line")
        elif (earlier := self._terms.setdefault((text, term.id), term)) is not term:
            self._terms[text, term.id] = term._replace(
                aliases=tuple(dict.fromkeys(earlier.aliases + term.aliases)),
                sounds_like=tuple(dict.fromkeys(earlier.sounds_like + term.sounds_like)),
            )

    def add_replacement(self, number: int, heard: str, new: str, id: str) -> None:
        rule = Replacement(_clean(heard), _clean(new), id or None)
        if len(rule.heard) > MAX_TERM_CHARACTERS or len(rule.new) > MAX_REPLACEMENT_CHARACTERS:
            limits = f"{MAX_TERM_CHARACTERS} characters before {ARROW} and {MAX_REPLACEMENT_CHARACTERS:,} after"
            self.reject(number, f"it is over the limit of {limits}")
        elif not words(rule.heard):
            self.reject(number, f"no word stands before {ARROW}")
        else:
            first, earlier = self._replacements.setdefault(rule.pattern, (number, rule))
            if earlier.new != rule.new:
                raise InputError(
                    f"{self._name}:{number}: {rule.heard!r} becomes {rule.new!r} here, but {earlier.new!r} on line "
                    f"{first}. Remove one of the two lines."
                )

    def finish(self) -> TermList:
        terms = list(self._terms.values())
        capitals = [term.text for term in terms if term.text.isupper() and not is_unspaced(term.text)]
        # A few short words in capitals are acronyms, not a style.
        if len(capitals) >= max(3, 0.9 * len(terms)) and any(" " in text or len(text) > 7 for text in capitals):
            terms = [term._replace(caseless=term.text.isupper()) for term in terms]
        return TermList(tuple(terms), tuple(rule for _, rule in self._replacements.values()), tuple(self._problems))


def _items(cell: str) -> tuple[str, ...]:
    return tuple(filter(_has_word, map(_clean, re.split("[;|\n]", cell)))) if cell else ()
