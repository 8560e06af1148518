"""Bytes to text and back: UTF-8, or what a byte-order mark or the user says. Nothing is guessed."""

import codecs
import re
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from itertools import chain
from pathlib import Path
from typing import BinaryIO, NamedTuple

from smt_postedit.text.errors import InputError

MAX_FILE_BYTES = 512 << 20
MAX_LINE_CHARACTERS = 20_000_000
STANDARD_INPUT = "-"
LINE_END = re.compile(r"(\r\n|\n|\r)")

# UTF-32's little-endian mark starts with UTF-16's, so it goes first.
_MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}
# These codecs would write a mark that the file did not have.
_UNMARKED = {"utf-8-sig": "utf-8", "utf-16": "utf-16-le", "utf-32": "utf-32-le"}


class Encoding(NamedTuple):
    """How a file's text is stored: its codec and the byte-order mark that it starts with, if any."""

    codec: str = "utf-8"
    mark: bytes = b""

    @classmethod
    def of(cls, head: bytes, requested: str | None = None) -> "Encoding":
        for mark, codec in _MARKS.items():
            if head.startswith(mark):
                return cls(codec, mark)
        try:
            "".encode(requested or "utf-8")
        except LookupError:
            raise InputError(f"There is no encoding {requested!r}. Give a name such as utf-8 or cp1252.") from None
        codec = codecs.lookup(requested or "utf-8").name
        return cls(_UNMARKED.get(codec, codec))

    def decode(self, data: bytes, name: str) -> str:
        try:
            text = data[len(self.mark) :].decode(self.codec)
        except UnicodeDecodeError as error:
            raise undecodable(error, name) from None
        refuse_binary(text, name)
        return text

    def encode(self, text: str, name: str) -> bytes:
        """The bytes of `text`, without the mark."""
        try:
            return text.encode(self.codec)
        except UnicodeEncodeError as error:
            raise InputError(
                f"{name}: a correction needs {text[error.start]!r}, which the file's encoding, {self.codec}, "
                "cannot hold. Save the file as UTF-8."
            ) from None


def undecodable(error: UnicodeDecodeError, name: str, first_line: int = 1) -> InputError:
    before = error.object[: error.start].decode(error.encoding.replace("charmap", "latin-1"), "replace")
    return InputError(
        f"{name}:{first_line - 1 + line_number(before, len(before))}: byte 0x{error.object[error.start]:02x} is not "
        f"valid {error.encoding}. Save the file as UTF-8, or name its encoding, such as --encoding cp1252."
    )


def refuse_binary(text: str, name: str, first_line: int = 1) -> None:
    if (position := text.find("\0")) >= 0:
        raise InputError(
            f"{name}:{first_line - 1 + line_number(text, position)}: found a NUL character, so this is not plain text. "
            "Remove it or, if the file is UTF-16 without a byte-order mark, add --encoding utf-16-le."
        )


def refuse_long_line(length: int, name: str, line: int) -> None:
    if length > MAX_LINE_CHARACTERS:
        raise InputError(f"{name}:{line}: the line is over the limit of {MAX_LINE_CHARACTERS:,} characters. Split it.")


def display_name(path: Path | str) -> str:
    return "standard input" if str(path) == STANDARD_INPUT else str(path)


def refuse_large(size: int, name: str) -> None:
    if size > MAX_FILE_BYTES:
        raise InputError(f"{name}: the file is over the limit of {MAX_FILE_BYTES >> 20:,} MB. Split it.")


def open_binary(path: Path | str) -> AbstractContextManager[BinaryIO]:
    """A file, or standard input for "-"."""
    if str(path) == STANDARD_INPUT:
        return nullcontext(sys.stdin.buffer)
    if Path(path).is_dir():
        raise InputError(f"{path} is a folder. Name a file.")
    return Path(path).open("rb")


def read_bytes(path: Path | str) -> bytes:
    """The content of a file, or of standard input for "-"."""
    path = Path(path)
    if path.is_file() and str(path) != STANDARD_INPUT:
        refuse_large(path.stat().st_size, str(path))
        return path.read_bytes()
    with open_binary(path) as stream:
        data = bytearray()
        while block := stream.read(1 << 20):
            data += block
            refuse_large(len(data), display_name(path))
    return bytes(data)


def decode(data: bytes, name: str, encoding: str | None = None) -> str:
    """The text of a file's content, without its byte-order mark. Line ends stay as they are."""
    return Encoding.of(data, encoding).decode(data, name)


def companion_encoding(path: Path | str, encoding: str | None) -> str | None:
    """The encoding of a term list or a table of edits. One named for the transcripts must not garble it."""
    if encoding is None or not Path(path).is_file():
        return encoding
    data = read_bytes(path)
    return None if b"\0" not in data and data.decode(errors="ignore").encode() == data else encoding


def read_text(path: Path | str, encoding: str | None = None) -> str:
    return decode(read_bytes(path), display_name(path), encoding)


def split_lines(text: str) -> list[str]:
    """Lines without their ends. Only LF, CRLF and CR end a line, unlike in `str.splitlines`."""
    lines = (text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text).split("\n")
    return lines if lines[-1] else lines[:-1]


def read_lines(path: Path | str, encoding: str | None = None) -> list[str]:
    return split_lines(read_text(path, encoding))


def line_number(text: str, position: int) -> int:
    return 1 + text.count("\n", 0, position) + text.count("\r", 0, position) - text.count("\r\n", 0, position)


def line_blocks(chunks: Iterator[bytes], encoding: Encoding, name: str) -> Iterator[tuple[int, str]]:
    """Runs of whole lines, each with the number of its first."""
    decoder = codecs.getincrementaldecoder(encoding.codec)()
    pending: list[str] = []
    line, length = 1, 0
    for chunk in chain(chunks, [None]):
        try:
            text = decoder.decode(chunk or b"", final=chunk is None)
        except UnicodeDecodeError as error:
            raise undecodable(error, name, line) from None
        refuse_binary(text, name, line)
        # A CR at the very end may be half of a CRLF, so it waits.
        end = len(text) if chunk is None else max(text.rfind("\n"), text.rfind("\r", 0, -1)) + 1
        if end or chunk is None:
            if block := "".join(pending) + text[:end]:
                yield line, block
            line += line_number(block, len(block)) - 1
            pending, length = [], 0
        if text := text[end:]:
            pending.append(text)
            refuse_large(length := length + len(text), name)
            if not pending[0].lstrip().startswith(("{", "[")):  # JSON is often one line
                refuse_long_line(length, name, line)
