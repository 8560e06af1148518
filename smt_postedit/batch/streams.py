"""Correcting a file or a pipe part by part: each line is answered as it comes, in flat memory."""

import queue
import re
import threading
from collections.abc import Iterator
from itertools import chain
from typing import BinaryIO

from smt_postedit.batch.job import Job, Result, refuse_office_file
from smt_postedit.corpora import decoding
from smt_postedit.corpora.decoding import Encoding
from smt_postedit.corpora.formats.detection import detect_format, needs_more, parse_text

_BATCH_BYTES = 1_600_000
_PIPE_READ_BYTES = 1 << 16
_LINE_FORMATS = ("text", "kaldi-text", "trn")
_MANIFEST_LINE = re.compile(r'\s*\{(?=[^\r\n]*"audio_filepath")[^\r\n]*\}[ \t]*[\r\n]')


def correct_stream(job: Job, stream: BinaryIO, name: str) -> Iterator[Result]:
    """The corrected parts of a transcript, in order. A format that is not made of lines comes as one part."""
    chunks = _chunks(stream)
    head = b""
    for chunk in chunks:
        head += chunk
        if len(head) >= 4 or head.endswith(b"\n"):  # enough to see any byte-order mark
            break
    refuse_office_file(head, name)
    encoding = Encoding.of(head, job.encoding)
    if encoding.mark:
        yield Result(encoding.mark)
    blocks = decoding.line_blocks(chain([head[len(encoding.mark) :]], chunks), encoding, name)
    document, format, passages = job.document(), None, 0
    for line, text in blocks:
        if format is None and not text.strip() and not job.nbest:
            yield Result(encoding.encode(text, name))
            passages += len(decoding.split_lines(text))
            continue
        if format is None:
            while not job.format and needs_more(text) and (more := next(blocks, None)):
                text += more[1]
            format = detect_format(text, name, job.format)
            by_line = format in _LINE_FORMATS or (format == "json" and _MANIFEST_LINE.match(text))
            passages *= format in _LINE_FORMATS
            if not by_line or job.nbest or job.layout.drop_cues:
                text = _rest(text, blocks, stream, name)
        transcript = parse_text(text, name, format, line)
        yield job.correct_transcript(transcript, document, encoding, passages)
        passages += len(transcript.passages)


def _rest(text: str, blocks: Iterator[tuple[int, str]], stream: BinaryIO, name: str) -> str:
    if stream.seekable():
        position = stream.tell()
        decoding.refuse_large(stream.seek(0, 2), name)
        stream.seek(position)
    parts, size = [text], len(text)
    for _, block in blocks:
        parts.append(block)
        decoding.refuse_large(size := size + len(block), name)
    return "".join(parts)


def _chunks(stream: BinaryIO) -> Iterator[bytes]:
    """As much as is there, up to a batch. A thread reads a pipe ahead while the last batch is being corrected."""
    if stream.seekable():
        yield from iter(lambda: stream.read(_BATCH_BYTES), b"")
        return
    arrived: queue.Queue[bytes | OSError] = queue.Queue(256)
    # The unbuffered stream returns what has come, and holds no lock that would block the exit.
    source = getattr(stream, "raw", stream)

    def read_ahead() -> None:
        try:
            while chunk := source.read(_PIPE_READ_BYTES):
                arrived.put(chunk)
            arrived.put(b"")
        except OSError as error:
            arrived.put(error)

    threading.Thread(target=read_ahead, daemon=True).start()
    batch = bytearray()
    while chunk := arrived.get():
        if isinstance(chunk, OSError):
            raise chunk
        batch += chunk
        if arrived.empty() or len(batch) >= _BATCH_BYTES:
            yield bytes(batch)
            batch.clear()
    yield bytes(batch)
