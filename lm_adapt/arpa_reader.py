"""Reading and checking ARPA files, as any toolkit writes them."""

import gzip
import io
import re
import zlib
from collections.abc import Iterator
from itertools import repeat
from pathlib import Path
from typing import NamedTuple

import numpy as np

from smt_postedit.corpora.decoding import MAX_FILE_BYTES, decode, display_name, read_bytes, refuse_large
from smt_postedit.lm_adapt.general import SPHINX_MAGIC, unpack_sphinx
from smt_postedit.lm_adapt.model import IMPOSSIBLE, MAX_ORDER, SYMBOLS, BackoffModel, from_ngrams
from smt_postedit.lm_adapt.trie import Array
from smt_postedit.text.errors import InputError

GZIP_MAGIC, KENLM_MAGIC = b"\x1f\x8b", b"mmap lm "
_BLOCK_BYTES = 1 << 20
_ROUNDING = 1e-4  # by which a log probability may be over zero
_DATA = re.compile(rb"^[ \t]*\\data\\[ \t]*$", re.MULTILINE)
_COUNT = re.compile(rb"\s*ngram +(\d{1,2}) *= *(\d{1,12})[ \t]*$", re.MULTILINE)
_NEXT_LINE = re.compile(rb"\s*(.*)")
_MARKER = re.compile(rb"\n[ \t]*\\")
_IS_SPACE = np.array([bytes([byte]).isspace() for byte in range(256)])


def read_arpa(path: Path | str) -> BackoffModel:
    """Read an ARPA file, gzipped or not, or a pocketsphinx .lm.bin. Any fault in it is an InputError."""
    data, name = read_bytes(path), display_name(path)
    if data.startswith(KENLM_MAGIC):
        raise InputError(f"{name}: a KenLM binary no longer holds its n-grams. Give the ARPA file it was built from.")
    try:
        if data.startswith(SPHINX_MAGIC):
            return unpack_sphinx(data)
        if data.startswith(GZIP_MAGIC):
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_FILE_BYTES + 1)
    except (ValueError, IndexError, EOFError, OSError, zlib.error):
        raise InputError(f"{name}: the file is damaged or cut short. Copy it again.") from None
    refuse_large(len(data), name)
    try:
        data = decode(data, name).encode()
    except InputError as error:  # its remedy is --encoding, which describes the text and never a model
        raise InputError(f"{str(error).rpartition('. ')[0]}. Give an ARPA file in UTF-8.") from None
    return _Parser(data.replace(b"\r\n", b"\n").replace(b"\r", b"\n"), name).model()


class _Entries(NamedTuple):
    """N-grams, and where in the file each one's line starts."""

    ngrams: Array
    probabilities: Array
    backoffs: Array
    positions: Array


class _Parser:
    def __init__(self, data: bytes, name: str) -> None:
        self._data, self._name, self._position = data, name, 0
        self._numbers: dict[bytes, int] = {}

    def _fault(self, position: int, cause: str, remedy: str = "Mend the line or write the file again.") -> InputError:
        line = self._data.count(b"\n", 0, min(position, max(len(self._data) - 1, 0))) + 1
        return InputError(f"{self._name}:{line}: {cause}. {remedy}")

    def model(self) -> BackoffModel:
        sections = [self._section(order, size) for order, size in enumerate(self._header(), 1)]
        self._expect("\\end\\")
        words = [word.decode() for word in self._numbers]
        if "<UNK>" in words and "<unk>" not in words:
            words[words.index("<UNK>")] = "<unk>"
        for symbol in SYMBOLS[1:]:
            if symbol not in words:
                raise self._fault(self._data.find(b"\\1-grams:"), f"the 1-grams lack {symbol}", "Add it to them.")
        ngrams = [section.ngrams for section in sections[1:]] or [np.empty((0, 2), np.int32)]  # KenLM needs two orders
        model = from_ngrams(words, ngrams, [s.probabilities for s in sections], [s.backoffs for s in sections])
        return model if "<unk>" in words else model.with_rare_unknown()

    def _header(self) -> list[int]:
        if (start := _DATA.search(self._data)) is None:
            remedy = "Make a model from text with: postedit lm train"
            raise self._fault(0, "there is no \\data\\ line, so this is not an ARPA file", remedy)
        self._position = start.end()
        sizes: list[int] = []
        while (count := _COUNT.match(self._data, self._position)) and int(count[1]) == len(sizes) + 1:
            sizes.append(int(count[2]))
            self._position = count.end()
        if not sizes:
            self._expect("ngram 1=COUNT")
        if len(sizes) > MAX_ORDER:
            raise self._fault(
                self._position, f"the order is {len(sizes)}", f"Give a model of order {MAX_ORDER} or less."
            )
        return sizes

    def _expect(self, marker: str) -> None:
        line = _NEXT_LINE.match(self._data, self._position)
        assert line is not None
        if not line[1]:
            raise self._fault(line.end(), f"the file ends before {marker}", "It is cut short: copy it again.")
        if line[1].strip() != marker.encode():
            raise self._fault(line.start(1), f'expected {marker}, found "{line[1].decode():.40}"')
        self._position = line.end()

    def _section(self, order: int, size: int) -> _Entries:
        self._expect(f"\\{order}-grams:")
        if (marker := _MARKER.search(self._data, self._position)) is None:
            raise self._fault(len(self._data), f"the file ends in the {order}-grams", "It is cut short: copy it again.")
        blocks = [self._entries(order, start, end) for start, end in self._blocks(marker.start() + 1)]
        entries = _Entries(*map(np.concatenate, zip(*blocks, strict=True)))
        self._position = marker.start()
        self._refuse_repeats(entries)
        if len(entries.ngrams) != size:
            cause = f"the header counts {size} {order}-grams, but {len(entries.ngrams)} end here"
            raise self._fault(marker.end(), cause, "Mend the count or write the file again.")
        return entries

    def _blocks(self, end: int) -> Iterator[tuple[int, int]]:
        """Runs of whole lines, each from a line end."""
        start = self._position
        while (stop := self._data.find(b"\n", start + _BLOCK_BYTES, end)) >= 0:
            yield start, stop
            start = stop
        yield start, end

    def _entries(self, order: int, start: int, end: int) -> _Entries:
        octets = np.frombuffer(self._data, np.uint8, end - start, start)
        spaces = _IS_SPACE[octets]
        field_starts = np.flatnonzero(spaces[:-1] & ~spaces[1:]) + 1
        bounds = np.searchsorted(field_starts, np.append(np.flatnonzero(octets == ord("\n")), len(octets)))
        widths = np.diff(bounds)
        firsts, widths = bounds[:-1][widths > 0], widths[widths > 0]
        positions = start + field_starts[firsts]
        if len(odd := positions[(widths <= order) | (widths > order + 2)]):
            raise self._fault(odd[0], f"expected a log probability, a {order}-gram and perhaps a back-off weight")
        fields = np.fromiter(self._data[start:end].split(), object, len(field_starts))
        probabilities = self._scores(fields[firsts], positions, _ROUNDING, "a log probability of 0 or less")
        backoffs = np.zeros(len(firsts), np.float32)
        weighted = widths == order + 2
        weights = fields[firsts[weighted] + order + 1]
        backoffs[weighted] = self._scores(weights, positions[weighted], np.inf, "a back-off weight")
        words = fields[(firsts[:, None] + np.arange(1, order + 1)).ravel()].tolist()
        if order == 1:
            for word in words:
                self._numbers.setdefault(word, len(self._numbers))
        numbers = np.fromiter(map(self._numbers.get, words, repeat(-1)), np.int32, len(words))
        if len(unlisted := np.flatnonzero(numbers < 0)):
            word = words[unlisted[0]].decode()
            raise self._fault(positions[unlisted[0] // order], f'"{word:.40}" is not among the 1-grams')
        return _Entries(numbers.reshape(-1, order), np.minimum(probabilities, 0), backoffs, positions)

    def _scores(self, fields: Array, positions: Array, limit: float, expected: str) -> Array:
        try:
            scores = fields.astype(float)
        except ValueError:
            scores = np.array([_number(field) for field in fields])
        if len(odd := np.flatnonzero(~(scores < limit))):
            raise self._fault(positions[odd[0]], f'expected {expected}, found "{fields[odd[0]].decode():.40}"')
        return scores.clip(IMPOSSIBLE, -IMPOSSIBLE).astype(np.float32)

    def _refuse_repeats(self, entries: _Entries) -> None:
        multipliers = np.random.default_rng(0).integers(1 << 63, size=entries.ngrams.shape[1]) | 1
        keys = entries.ngrams @ multipliers  # a 64-bit hash
        if not np.diff(np.sort(keys)).all():
            repeats = np.setdiff1d(np.arange(len(keys)), np.unique(keys, return_index=True)[1])
            raise self._fault(entries.positions[repeats[0]], "this n-gram is listed twice", "Remove one of the two.")


def _number(field: bytes) -> float:
    try:
        return float(field)
    except ValueError:
        return np.nan
