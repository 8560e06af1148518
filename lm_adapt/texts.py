"""The sentences of users' files, as the words that a language model counts."""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path

from smt_postedit.corpora import decoding
from smt_postedit.corpora.formats.detection import detect_format, parse_text, read_transcript
from smt_postedit.corpora.pairs import read_pairs
from smt_postedit.corpora.tables import TABLE_SUFFIXES, NoHeaderError
from smt_postedit.lm_adapt.arpa_reader import GZIP_MAGIC, read_arpa
from smt_postedit.lm_adapt.estimate import estimate
from smt_postedit.lm_adapt.model import BackoffModel
from smt_postedit.text.errors import InputError
from smt_postedit.text.passages import Pair
from smt_postedit.text.sentences import MAX_SENTENCE_LENGTH, split_sentences
from smt_postedit.text.tokens import fold, words

_CHUNK_BYTES = 1 << 20
_LINE_FORMATS = ("text", "kaldi-text", "trn")
_LABEL_STARTS = ("[", "Speaker", "SPEAKER")  # text with none of these needs no parsing
_MODEL_SUFFIXES = {".arpa", ".lm", ".bin", ".binary", ".klm"}
# Corpora for language models often hold nothing but such lines, which need no tokeniser.
_PLAIN = re.compile(r"[ {0}]*+(?:(?<=[{0}])'[{0}][ {0}]*+)*+".format("a-zA-Z0-9à-öø-ÿ"))
_ARPA_HEADER = re.compile(r"\\data\\\s+ngram ")


def sentences_of(text: str, verbatim: bool = False) -> Iterator[list[str]]:
    """Each sentence's words, in lower case and without punctuation.

    `verbatim` text has one sentence a line, with its words between spaces. Toolkits' <s> and </s> are dropped.
    """
    if "<s>" in text or "</s>" in text:
        text = re.sub(r"(?<!\S)</?s>(?!\S)", "", text)
    lines = decoding.split_lines(text)
    return filter(None, map(str.split, lines) if verbatim else _keys(lines))


def _keys(lines: list[str]) -> Iterator[list[str]]:
    for line in lines:
        if len(line) <= MAX_SENTENCE_LENGTH and _PLAIN.fullmatch(line):
            yield line.lower().split()
        else:
            yield from (words(line[start:end]) for start, end in split_sentences(line))


def pairs_in(path: Path, encoding: str | None = None) -> list[Pair] | None:
    """The pairs of a table, or None for any other file."""
    suffix = path.suffix.lower()
    try:
        return read_pairs(path, encoding) if suffix in TABLE_SUFFIXES else None
    except NoHeaderError:
        if "json" in suffix:  # a recogniser's transcript
            return None
        raise


def read_texts(
    path: Path, encoding: str | None = None, format: str | None = None, verbatim: bool = False
) -> Iterator[str]:
    """What is said in a transcript of any format, a folder of them, or the corrected side of a table of pairs.

    Formats that hold one utterance a line are streamed, so they may be of any size. Plain text loses the times and
    speakers that open its lines, unless it is `verbatim`.
    """
    if path.is_dir():
        from smt_postedit.corpora.folders import list_folder

        for file in list_folder(path, word=True).transcripts:
            yield from read_texts(path / file, encoding, format, verbatim)
    elif format is None and (pairs := pairs_in(path, encoding)) is not None:
        yield from (pair.corrected for pair in pairs)
    elif path.suffix.lower() == ".docx":
        yield from (passage.text for passage in read_transcript(path).passages)
    else:
        yield from _stream_texts(path, encoding, format, verbatim)


def _stream_texts(path: Path, encoding: str | None, format: str | None, verbatim: bool) -> Iterator[str]:
    name = decoding.display_name(path)
    with decoding.open_binary(path) as stream:
        chunks = iter(partial(stream.read, _CHUNK_BYTES), b"")
        head = next(chunks, b"")
        if head.startswith(GZIP_MAGIC):
            raise InputError(f"{name} is compressed. Unpack it, or pipe it in: gzip -dc FILE | postedit lm ... -")
        codec = decoding.Encoding.of(head, encoding)
        blocks = decoding.line_blocks(chain([head[len(codec.mark) :]], chunks), codec, name)
        for index, (line, text) in enumerate(block for block in blocks if block[1].strip()):
            if index == 0:
                if _ARPA_HEADER.search(text):
                    raise InputError(f"{name} is a language model. Give text here.")
                format = detect_format(text, name, format)
            if format == "text":
                yield text if verbatim else _without_labels(text, name, line)
                continue
            if format not in _LINE_FORMATS:
                text += "".join(rest for _, rest in blocks)
            yield from (passage.text for passage in parse_text(text, name, str(format), line).passages)


def _without_labels(text: str, name: str, line: int) -> str:
    if not any(start in text for start in _LABEL_STARTS):
        return text
    return "\n".join(passage.text for passage in parse_text(text, name, "text", line).passages)


def read_sentences(
    paths: Iterable[Path], encoding: str | None = None, format: str | None = None, verbatim: bool = False
) -> Iterator[list[str]]:
    """The sentences of all files. It is an error if there are none."""
    paths = list(paths)
    texts = (text for path in paths for text in read_texts(path, encoding, format, verbatim))
    sentences = chain.from_iterable(sentences_of(text, verbatim) for text in texts)
    if (first := next(sentences, None)) is None:
        raise InputError(f"{', '.join(map(decoding.display_name, paths))}: there are no words. Give some text.")
    return chain([first], sentences)


def model_from_file(path: Path, order: int, encoding: str | None = None) -> BackoffModel:
    """A model of the editor's word keys: read, if the file is a model, or else estimated from its text."""
    if not _is_model(path):
        return estimate(read_sentences([path], encoding), order)
    return read_arpa(path).renamed(fold)


def _is_model(path: Path) -> bool:
    if not path.is_file():
        return False
    if Path(path.name.lower().removesuffix(".gz")).suffix in _MODEL_SUFFIXES:
        return True
    with path.open("rb") as file:
        head = file.read(1 << 14)
    return _ARPA_HEADER.search(head.decode(decoding.Encoding.of(head).codec, "ignore")) is not None
