"""Telling a transcript's format from its name and its first lines, and reading it."""

import re
from importlib import import_module
from pathlib import Path, PurePath

from smt_postedit.corpora.decoding import decode, display_name, read_bytes, split_lines
from smt_postedit.corpora.formats.lines import TRN_ID, PlainText
from smt_postedit.corpora.office import document_paragraphs, is_office_file
from smt_postedit.corpora.transcript import Transcript
from smt_postedit.text.errors import InputError

# Each reader is imported on first use, so that plain text starts quickly.
_READERS = {
    "text": ("lines", "PlainText"),
    "kaldi-text": ("lines", "KaldiText"),
    "trn": ("lines", "Trn"),
    "srt": ("subtitles", "Srt"),
    "vtt": ("subtitles", "WebVtt"),
    "ctm": ("ctm", "Ctm"),
    "json": ("json_reader", "JsonTranscript"),
}
FORMATS = tuple(_READERS)
_ALIASES = {"txt": "text", "plain": "text", "kaldi": "kaldi-text", "webvtt": "vtt"} | dict.fromkeys(
    ("jsonl", "ndjson", "nemo", "nemo-manifest", "whisper", "aws", "google", "deepgram", "azure", "assemblyai"), "json"
)
_BY_SUFFIX = {".srt": "srt", ".vtt": "vtt", ".webvtt": "vtt", ".ctm": "ctm", ".trn": "trn"} | dict.fromkeys(
    (".json", ".jsonl", ".ndjson"), "json"
)
_TEXT_SUFFIXES = (".txt", ".text", ".hyp", ".ref", ".lab")
# Read as plain text, these would have their mark-up and times corrected.
_OTHER_FORMATS = re.compile(
    r"\.(?:ass|ssa|sub|sbv|scc|stl|ttml|dfxp|itt|smi|lrc|stm|rttm|textgrid|eaf|xml|html?|rtf|pdf|odt|doc|[ct]sv|gz|zip)"
)
HEAD_CHARACTERS = 1 << 16

_SUBTITLE = re.compile(r"\s*+(?:\d++[ \t]*[\r\n]+)?[ \t]*(?:\d+:)?\d+:\d+(?:[.,]\d+)?[ \t]*-->")
_JSON = re.compile(r'\s*(?:\[\s*)?\{\s*"[^"\n]*"\s*:')
_CTM_LINE = re.compile(r"\s*\S+\s+\S{1,8}\s+(?:(?:\d*\.\d+|\d+)\s+(?:\d*\.\d+|\d+)|\*\s+\*)\s+\S+(?:\s+\S+){0,3}\s*")
_UTTERANCE_ID = re.compile(r"(?=\S*[\d_])(?=\S*[A-Za-z_-])[\w./#@+:-]{3,}\w", re.ASCII)
_UNDECIDED = re.compile(r"\s*(?:0*[01]|\[?\s*\{?|;;.*)\s*")


def is_transcript_name(path: PurePath, *, word: bool = False) -> bool:
    """Whether to read a file in a folder. `word` takes in Word and Markdown files, which serve only for learning."""
    suffix = path.suffix.lower()
    return (
        suffix in _BY_SUFFIX or suffix in _TEXT_SUFFIXES or path.name == "text" or (word and suffix in (".docx", ".md"))
    )


def needs_more(head: str) -> bool:
    """Whether the start of a stream could still be either plain text or the start of another format."""
    return len(head) < 200 and _UNDECIDED.fullmatch(head) is not None


def format_named(requested: str) -> str:
    if (known := _ALIASES.get(requested.lower(), requested.lower())) not in _READERS:
        raise InputError(f"There is no format {requested!r}. The formats are {', '.join(FORMATS)}.")
    return known


def suffix_format(path: PurePath) -> str | None:
    """The format that a file's suffix stands for, whatever the file holds."""
    return _BY_SUFFIX.get(path.suffix.lower())


def detect_format(head: str, name: str, requested: str | None = None) -> str:
    if requested:
        return format_named(requested)
    path, whole, head = PurePath(name), len(head) < HEAD_CHARACTERS, head[:HEAD_CHARACTERS]
    suffix = path.suffix.lower()
    if head.lstrip().startswith("WEBVTT"):
        return "vtt"
    if suffix in _BY_SUFFIX:
        return _BY_SUFFIX[suffix]
    if _OTHER_FORMATS.fullmatch(suffix):
        raise InputError(
            f"{name}: {suffix} is not a transcript format that can be read. Export it as SRT, WebVTT or text, "
            "or add --format text to treat all of it as speech."
        )
    if _SUBTITLE.match(head):
        return "srt"
    if _JSON.match(head):
        return "json"
    lines = [line for line in split_lines(head)[: None if whole else -1] if line.strip() and not line.startswith(";;")]
    return _line_format(lines, path)


def _line_format(lines: list[str], path: PurePath) -> str:
    if lines and all(map(_CTM_LINE.fullmatch, lines)) and any(re.search(r"\d\.\d+\s+\d*\.\d", line) for line in lines):
        return "ctm"
    if lines and all(TRN_ID.match(line, max(line.rfind("("), 0)) for line in lines):
        ids = {line[line.rfind("(") + 1 :].split()[0].rstrip(")") for line in lines}
        if _are_ids(ids, len(lines)):
            return "trn"
    firsts = {line.split(None, 1)[0] for line in lines}
    named = path.name == "text" and firsts and all(re.search(r"[\d_]", first) for first in firsts)
    return "kaldi-text" if named or _are_ids(firsts, len(lines)) else "text"


def _are_ids(distinct: set[str], lines: int) -> bool:
    """One line alone must have an id that no word resembles."""
    alike = len(distinct) > lines // 2 and all(map(_UTTERANCE_ID.fullmatch, distinct))
    return alike and (len(distinct) > 1 or re.search(r"[-_]0\d|\d{5}", min(distinct)) is not None)


def parse_text(text: str, name: str, format: str, first_line: int = 1) -> Transcript:
    """Read text that is in one of `FORMATS`."""
    module, reader = _READERS[format]
    return getattr(import_module(f"smt_postedit.corpora.formats.{module}"), reader)(text, name, first_line)


def read_transcript(
    path: Path | str, encoding: str | None = None, format: str | None = None, reference: bool = False
) -> Transcript:
    """Read a file, or standard input for "-", to learn from or score it. A Word file has a paragraph a line.

    `format` serves only where the file's suffix does not tell, as one option covers both sides of a comparison.
    """
    data, name = read_bytes(path), display_name(path)
    text = "\n".join(document_paragraphs(data, name)) if is_office_file(data, name) else decode(data, name, encoding)
    if not text.strip():
        return PlainText(text, name)
    format = detect_format(text, name, None if suffix_format(PurePath(name)) else format)
    if reference and format == "json":
        from smt_postedit.corpora.formats.json_reader import JsonReference

        return JsonReference(text, name)
    return parse_text(text, name, format)
