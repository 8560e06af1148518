"""Whatever the edits, an independent parser reads the file, with the same cues and with times in order."""

import html
import json
import random

import pysubs2
from hypothesis import given, settings
from hypothesis import strategies as st

from smt_postedit.corpora.formats.detection import parse_text
from smt_postedit.corpora.transcript import Layout
from smt_postedit.text.edits import Edit, apply_edits, deletion
from smt_postedit.text.tokens import tokenize, words

WORDS = ["so", "Um,", "pier.", "we", "it's", "café", "well-known", "7th", '"yes"']
NEW = ["Zork", "a lot", "R&D", "Hale, Bo", 'é"\\x', "x y z"]
CUES = st.lists(st.lists(st.sampled_from(WORDS), min_size=1, max_size=4), min_size=1, max_size=5)
cases = given(CUES, st.integers(0, 10**6).map(random.Random))
quick = settings(derandomize=True, deadline=None, max_examples=120)


def random_edits(text, rng):
    tokens, edits = tokenize(text), []
    for first in range(len(tokens)):
        start, end = tokens[first].start, tokens[min(first + rng.randrange(3), len(tokens) - 1)].end
        ways = [(start, end, rng.choice(NEW)), deletion(text, start, end), (start, start, "in "), (end, end, " out")]
        start, end, new = rng.choice(ways)
        if rng.random() < 0.4 and (
            not edits or start > edits[-1].end or edits[-1].start < edits[-1].end == start < end
        ):
            edits.append(Edit(start, end, text[start:end], new))
    return edits


def edited(text, format, rng, limit=None):
    """The file after random edits, and the words that it should then hold."""
    transcript = parse_text(text, "t", format)
    assert transcript.rewrite({}, Layout()).text == text
    edits = {index: random_edits(passage.text, rng) for index, passage in enumerate(transcript.passages)}
    result, refused = transcript.rewrite(edits, Layout(max_line_length=limit))
    made = ([edit for edit in edits[index] if (index, edit) not in refused] for index in edits)
    return result, words(" ".join(map(apply_edits, (passage.text for passage in transcript.passages), made)))


@quick
@cases
def test_subtitles(cues, rng):
    format, end = rng.choice(["srt", "vtt"]), rng.choice(["\n", "\r\n"])
    stamp = "00:00:0{},000" if format == "srt" else "00:00:0{}.000"
    text = "WEBVTT\n\n" * (format == "vtt")
    for number, cue in enumerate(cues, 1):
        body = "".join(rng.choice(["{}", "<i>{}</i>"]).format(word) + rng.choice(" \n") for word in cue).strip()
        text += f"{number}\n{stamp.format(number)} --> {stamp.format(number + 1)}\n{body}\n\n"
    result, expected = edited(text.replace("\n", end), format, rng, rng.choice([None, 12]))
    events = pysubs2.SSAFile.from_string(result.replace("\r\n", "\n"), format)
    assert [(event.start, event.end) for event in events] == [
        (n * 1000, n * 1000 + 1000) for n in range(1, len(cues) + 1)
    ]
    assert all(words(event.plaintext) and "\n\n" not in event.plaintext for event in events)
    assert words(html.unescape(" ".join(event.plaintext for event in events))) == expected


def timed(cues):
    clock = iter(range(100))
    return [[(word, (start := next(clock)) / 2, start / 2 + 0.4) for word in cue] for cue in cues]


def in_order(spans):
    times = [round(time, 6) for span in spans for time in span]
    return times == sorted(times)


@quick
@cases
def test_whisper_json(cues, rng):
    segments = [
        {
            "start": cue[0][1],
            "text": "".join(" " + word for word, _, _ in cue),
            "words": [{"word": " " + word, "start": start, "end": end} for word, start, end in cue],
        }
        for cue in timed(cues)
    ]
    flat = [word for segment in segments for word in segment["words"]]
    document = {"text": "".join(segment["text"] for segment in segments), "segments": segments, "word_segments": flat}
    result, expected = edited(json.dumps(document, indent=rng.choice([None, 1])), "json", rng)
    after = json.loads(result)
    assert [segment["start"] for segment in after["segments"]] == [segment["start"] for segment in segments]
    for segment in after["segments"]:
        assert words(segment["text"]) == words("".join(word["word"] for word in segment["words"])) != []
    flat = [word for segment in after["segments"] for word in segment["words"]]
    assert words(after["text"]) == words("".join(word["word"] for word in flat)) == expected
    assert words("".join(word["word"] for word in after["word_segments"])) == expected
    assert in_order((word["start"], word["end"]) for word in flat)


@quick
@cases
def test_ctm(cues, rng):
    text = "".join(f"r 1 {start:.2f} 0.40 {word} 0.5\n" for cue in timed(cues) for word, start, _ in cue)
    result, expected = edited(text, "ctm", rng)
    rows = [line.split() for line in result.splitlines()]
    assert all(len(row) == 6 for row in rows)
    assert words(" ".join(row[4] for row in rows)) == expected
    assert in_order((float(row[2]), float(row[2]) + float(row[3])) for row in rows)
