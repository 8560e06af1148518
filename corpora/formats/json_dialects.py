"""Where each recogniser's JSON keeps its speech. Keys are spelt plainly: in lower case, with no underscore."""

from decimal import Decimal
from typing import NamedTuple

from smt_postedit.corpora.formats.times import FRAMES, MILLISECONDS, SECONDS, TICKS


class Stored(NamedTuple):
    """One copy of the speech: the objects at `items`, and in each the first of `texts` that it has.

    `words` tells a list of words from running text, and `cues` marks texts that must not become empty.
    A `lexical` copy, and a word's `plain` member, are in lower case with no punctuation.
    `others` are an item's lower-ranked alternatives. A list that `restarts` may go through the speech again,
    and in an `interleaved` one the words of several channels may alternate.
    `or_words` marks cues that are words if the recogniser was asked for the times of words.
    """

    items: str
    texts: tuple[str, ...] = ("text",)
    words: bool = False
    cues: bool = False
    lexical: bool = False
    plain: str = ""
    others: str = ""
    restarts: bool = False
    interleaved: bool = False
    or_words: bool = False


class Echo(NamedTuple):
    """A list that names words without holding their text: by a member that its items share, or by their id."""

    items: str
    key: str


class Dialect(NamedTuple):
    """A file is in this dialect if it has any of `marks`. Each match of a root is one recording.

    The first copy that has any text is corrected, and the others follow it.
    """

    name: str
    marks: tuple[str, ...]
    copies: tuple[Stored, ...]
    roots: tuple[str, ...] = ("",)
    echoes: tuple[Echo, ...] = ()


class Clock(NamedTuple):
    """Two members that time an item. With `lasts`, the second is a duration. No `unit` means that the values tell."""

    start: str
    end: str
    unit: Decimal | None = None
    lasts: bool = False


CLOCKS = (
    Clock("start", "end"),
    Clock("starttime", "endtime"),
    Clock("startoffset", "endoffset", FRAMES),
    Clock("offsetmilliseconds", "durationmilliseconds", MILLISECONDS, lasts=True),
    Clock("offsetinticks", "durationinticks", TICKS, lasts=True),
    Clock("offset", "duration", TICKS, lasts=True),
    Clock("offsetinseconds", "durationinseconds", SECONDS, lasts=True),
    Clock("offsets.from", "offsets.to", MILLISECONDS),
    Clock("timestamps.from", "timestamps.to"),
    Clock("timestamp.0", "timestamp.1"),
    Clock("0", "1"),  # faster-whisper's words were tuples: start, end, word, probability
)
CONFIDENCES = ("confidence", "probability", "score", "conf", "p", "alternatives.0.confidence", "3")
SPEAKERS = ("speaker", "speakerlabel", "speakertag", "speakerid")
CHANNELS = ("channel", "channellabel", "channeltag", "channelnumber")
IDS = ("audiofilepath", "id", "uttid", "key")


def _cues(items: str, text: str = "text", others: str = "") -> Stored:
    return Stored(items, (text,), cues=True, others=others)


def _words(items: str, *texts: str) -> Stored:
    return Stored(items, texts or ("word", "text", "2"), words=True)


def _google(results: str) -> tuple[Stored, ...]:
    return (
        _cues(f"{results}.*", "alternatives.0.transcript", "alternatives.*.transcript"),
        _words(f"{results}.*.alternatives.0.words.*")._replace(restarts=True),  # once more, with speakers
    )


def _azure(phrases: str, combined: str) -> tuple[Stored, ...]:
    forms = ("itn", "maskeditn", "lexical")
    return (
        Stored(phrases, ("nbest.0.display", "nbest.0.displaytext"), cues=True, others="nbest.*.display"),
        Stored(phrases, ("displaytext",)),
        Stored(combined, ("display",)),
        *(Stored(phrases, (f"nbest.0.{form}",), lexical=form == "lexical") for form in forms),
        *(Stored(combined, (form,), lexical=form == "lexical") for form in forms),
        _words(f"{phrases}.nbest.0.words.*")._replace(lexical=True),
        _words(f"{phrases}.nbest.0.displaywords.*", "displaytext", "word"),
    )


def _deepgram_words(items: str) -> Stored:
    return _words(items, "punctuatedword", "word")._replace(plain="word")


def _deepgram(best: str, others: str) -> tuple[Stored, ...]:
    return (
        Stored(best, ("alternatives.0.transcript",), others=others),
        _deepgram_words(f"{best}.alternatives.0.words.*"),
        Stored(f"{best}.alternatives.0.paragraphs", ("transcript",)),
        _cues(f"{best}.alternatives.0.paragraphs.paragraphs.*.sentences.*"),
    )


def _aws_words(items: str) -> Stored:
    return _words(items, "alternatives.0.content", "content")._replace(
        others="alternatives.*.content", interleaved=True
    )


_WHISPER = (
    _cues("segments.*"),
    _cues("chunks.*")._replace(or_words=True),
    Stored(""),
    *(_words(items) for items in ("segments.*.words.*", "wordsegments.*", "words.*", "result.*")),
)
SEGMENT_LIST = Dialect("a list of segments", (), (_cues("*"), _words("*.words.*")))
AZURE_LIST = Dialect("a list of Azure's phrases", (), _azure("*", "combinedresults.*"))
_NEMO_TIMES = (
    *(_words(f"{key}.*") for key in ("word", "timestampsword", "timestamps.word", "timestamp.word")),
    *(
        _cues(f"{key}.*", "segment")
        for key in ("segment", "timestampssegment", "timestamps.segment", "timestamp.segment")
    ),
)
NEMO_PREDICTIONS = Dialect("NeMo predictions", ("predtext",), (Stored("", ("predtext",)), *_NEMO_TIMES))
NEMO_REFERENCES = NEMO_PREDICTIONS._replace(copies=(Stored("", ("text", "predtext")),))
DIALECTS = (
    Dialect(
        "NeMo",
        ("audiofilepath",),
        (
            Stored(""),
            _cues("segments.*"),
            _words("segments.*.words.*"),
            _words("alignment.*"),
            _words("words.*"),
            _words("wordsegments.*"),
            *_NEMO_TIMES,
        ),
    ),
    Dialect(
        "AWS Transcribe",
        ("results.transcripts", "results.items"),
        (
            _aws_words("results.items.*"),
            Stored("results.transcripts.*", ("transcript",)),
            _aws_words("results.channellabels.channels.*.items.*"),
            _cues("results.audiosegments.*", "transcript"),
            _cues("results.segments.*", "alternatives.0.transcript"),
            _aws_words("results.segments.*.alternatives.0.items.*"),
        ),
        echoes=(
            Echo("results.speakerlabels.segments.*.items.*", "starttime"),
            Echo("results.speakerlabels.*.segments.*.items.*", "starttime"),
            Echo("results.audiosegments.*.items.*", "id"),
        ),
    ),
    Dialect(
        "Deepgram",
        ("results.channels", "results.utterances"),
        (
            *_deepgram("results.channels.*", "alternatives.*.transcript"),
            _cues("results.utterances.*", "transcript"),
            _deepgram_words("results.utterances.*.words.*"),
            Stored("results.paragraphs", ("transcript",)),
            _cues("results.paragraphs.paragraphs.*.sentences.*"),
            *(Stored(f"results.{analysis}.segments.*") for analysis in ("sentiments", "topics", "intents")),
        ),
    ),
    Dialect("Deepgram, live", ("channel.alternatives",), _deepgram("channel", "alternatives.*.transcript")),
    Dialect(
        "Google, batch",
        tuple(
            f"{root}results.*.{kind}.results"
            for root in ("", "response.")
            for kind in ("transcript", "inlineresult.transcript")
        ),
        (*_google("transcript.results"), *_google("inlineresult.transcript.results")),
        roots=("response.results.*", "results.*"),
    ),
    Dialect(
        "Google",
        ("results.*.alternatives", "response.results", "totalbilledtime", "response.totalbilledtime"),
        _google("results"),
        roots=("response", ""),
    ),
    Dialect("Azure, batch", ("recognizedphrases",), _azure("recognizedphrases.*", "combinedrecognizedphrases.*")),
    Dialect(
        "Azure, batch v2",
        ("audiofileresults",),
        _azure("segmentresults.*", "combinedresults.*"),
        ("audiofileresults.*",),
    ),
    Dialect(
        "Azure, fast",
        ("combinedphrases", "phrases.0.text"),
        (_cues("phrases.*"), Stored("combinedphrases.*"), _words("phrases.*.words.*")),
    ),
    Dialect(
        "whisper.cpp",
        ("transcription.*.text", "systeminfo"),
        (_cues("transcription.*"), _words("transcription.*.tokens.*")),
    ),
    Dialect("Whisper", ("segments.0.words", "segments.0.tokens", "segments.0.id", "wordsegments"), _WHISPER),
    Dialect(
        "AssemblyAI",
        ("audiourl", "audiosrcurl", "audioduration", "utterances.0.text", "sentimentanalysisresults"),
        (
            Stored(""),
            *(_cues(f"{kind}.*") for kind in ("utterances", "sentences", "paragraphs")),
            *(_words(f"{kind}.*.words.*") for kind in ("utterances", "sentences", "paragraphs")),
            _words("words.*")._replace(interleaved=True),
            _words("segments.*"),
            Stored("sentimentanalysisresults.*"),
            *(Stored(f"{analysis}.results.*") for analysis in ("iabcategoriesresult", "contentsafetylabels")),
        ),
    ),
    Dialect("Whisper, or any text", ("text", "segments.0.text", "chunks.0.text"), _WHISPER),
)
