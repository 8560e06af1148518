import json

import pytest

from smt_postedit.corpora.formats.detection import parse_text
from smt_postedit.text.errors import InputError

MERGE = "brindle wick => Brindlewick"
# Words with their start, end and confidence: before the merge, and after it.
BEFORE = [("To", 0.5, 1.0, 0.9), ("brindle", 1.0, 1.5, 0.8), ("wick.", 1.5, 2.25, 0.3)]
AFTER = [("To", 0.5, 1.0, 0.9), ("Brindlewick.", 1.0, 2.25, 0.3)]


def text_of(words):
    return " ".join(word for word, *_ in words)


def plain(text):
    return text.lower().replace(".", "")


def whisper(words):
    timed = [{"word": " " + w, "start": a, "end": b, "probability": p} for w, a, b, p in words]
    return {"text": " " + text_of(words), "segments": [{"text": " " + text_of(words), "tokens": [7], "words": timed}]}


def faster_whisper(words):
    return [{"start": 0, "end": 3, "text": text_of(words), "words": [[a, b, " " + w, p] for w, a, b, p in words]}]


def whisper_cpp(words):
    def times(a, b):
        stamps = {"from": f"00:00:{a:06.3f}".replace(".", ","), "to": f"00:00:{b:06.3f}".replace(".", ",")}
        return {"timestamps": stamps, "offsets": {"from": int(a * 1000), "to": int(b * 1000)}}

    tokens = [{"text": "[_BEG_]"}, *({"text": " " + w, **times(a, b), "p": p} for w, a, b, p in words)]
    return {"transcription": [{**times(0, 3), "text": " " + text_of(words), "tokens": tokens}]}


def aws(words):
    times = [{"start_time": str(a), "end_time": str(b)} for _, a, b, _ in words]
    items = [
        {"id": n, **times[n], "alternatives": [{"confidence": str(p), "content": w.rstrip(".")}]}
        for n, (w, _, _, p) in enumerate(words)
    ] + [{"id": 9, "alternatives": [{"confidence": "0.0", "content": "."}], "type": "punctuation"}]
    results = {
        "transcripts": [{"transcript": text_of(words)}],
        "speaker_labels": {"segments": [{"items": [{**time, "speaker_label": "spk_0"} for time in times]}]},
        "channel_labels": {"channels": [{"channel_label": "ch_0", "items": items}]},
        "items": items,
        "audio_segments": [{"transcript": text_of(words), "items": [item["id"] for item in items]}],
    }
    return {"results": results}


def google(words):
    timed = [{"startTime": f"{a:.3f}s", "endTime": f"{b:.3f}s", "word": w, "confidence": p} for w, a, b, p in words]
    first = [{"transcript": text_of(words), "words": timed}, {"transcript": "Two brindle wick."}]
    again = [{"transcript": "", "words": [{**word, "speakerTag": 1} for word in timed]}]
    return {"results": [{"alternatives": first}, {"alternatives": again}]}


def deepgram(words):
    timed = [{"word": plain(w), "start": a, "end": b, "confidence": p, "punctuated_word": w} for w, a, b, p in words]
    sentences = [{"sentences": [{"text": text_of(words)}]}]
    paragraphs = {"transcript": "\nSpeaker 0: " + text_of(words), "paragraphs": sentences}
    channel = {"alternatives": [{"transcript": text_of(words), "words": timed, "paragraphs": paragraphs}]}
    utterances = [{"transcript": text_of(words), "words": timed}]
    return {"results": {"channels": [channel], "utterances": utterances, "summary": {"short": "brindle wick"}}}


def azure(words):
    def timed(key, form):
        return [
            {key: form(w), "offset": f"PT{a:g}S", "duration": f"PT{b - a:g}S", "confidence": p}
            | {"offsetInTicks": a * 1e7, "durationInTicks": (b - a) * 1e7}
            for w, a, b, p in words
        ]

    forms = {"lexical": plain(text_of(words)), "display": text_of(words)}
    best = forms | {"words": timed("word", plain), "displayWords": timed("displayText", str)}
    return {"combinedRecognizedPhrases": [forms], "recognizedPhrases": [{"nBest": [best]}]}


def assemblyai(words):
    timed = [{"text": w, "start": int(a * 1000), "end": int(b * 1000), "confidence": p} for w, a, b, p in words]
    utterances = [{"text": text_of(words), "speaker": "A", "words": timed}]
    return {"text": text_of(words), "words": timed, "utterances": utterances, "summary": "brindle wick"}


def nemo(words):
    timed = [{"word": w, "start": a, "end": b, "confidence": p} for w, a, b, p in words]
    segments = [{"text": text_of(words), "words": timed}]
    return {"audio_filepath": "brindle wick.wav", "text": text_of(words), "segments": segments, "alignment": timed}


DIALECTS = [whisper, faster_whisper, whisper_cpp, aws, google, deepgram, azure, assemblyai, nemo]


@pytest.mark.parametrize("dialect", DIALECTS)
@pytest.mark.parametrize("style", [{}, {"indent": 2}, {"separators": (",", ":"), "sort_keys": True}])
def test_a_merge_is_made_in_every_copy_and_the_layout_stays(fix, dialect, style):
    assert fix(json.dumps(dialect(BEFORE), **style), "a.json", MERGE) == json.dumps(dialect(AFTER), **style)


@pytest.mark.parametrize("dialect", [dialect for dialect in DIALECTS if dialect is not aws])
def test_split_words_share_their_time(fix, dialect):
    before, after = [("Go", 0.5, 1.0, 0.9), ("onto", 1.0, 2.0, 0.5)], [("on", 1.0, 1.5, 0.5), ("to", 1.5, 2.0, 0.5)]
    assert fix(json.dumps(dialect(before)), "a.json", "onto => on to") == json.dumps(dialect(before[:1] + after))


def test_a_split_aws_word_gets_a_new_id_and_a_speaker(fix):
    results = json.loads(fix(json.dumps(aws([("onto.", 1.0, 2.0, 0.5)])), "a.json", "onto => on to"))["results"]
    assert results["audio_segments"] == [{"transcript": "on to.", "items": [0, 10, 9]}]
    starts = [item["start_time"] for item in results["speaker_labels"]["segments"][0]["items"]]
    assert starts == [item["start_time"] for item in results["items"][:2]] == ["1.0", "1.5"]


@pytest.mark.parametrize("dialect", DIALECTS)
def test_confidences_reach_the_passage(dialect):
    (passage,) = parse_text(json.dumps(dialect(BEFORE)), "a", "json").passages
    rated = [(passage.text[start:end].rstrip("."), value) for start, end, value in passage.confidences]
    assert rated == [("To", 0.9), ("brindle", 0.8), ("wick", 0.3)]


def test_alternatives_reach_the_passage():
    (passage,) = parse_text(json.dumps(google(BEFORE)), "a", "json").passages
    assert passage.alternatives == ("To brindle wick.", "Two brindle wick.")


def test_escapes_stay_and_new_text_is_escaped(fix):
    text = r'{"text": "\ud83d\ude00 caf\u00e9\/pier\n1", "x": 1.50E0}'
    assert fix(text, "a.json", 'pier => Zo"ë') == text.replace("pier", r"Zo\"\u00eb")


def test_a_manifest_has_its_prediction_corrected_and_not_its_reference(fix):
    text = '{"audio_filepath": "a", "text": "pier", "pred_text": "pier"}\n{"audio_filepath": "b", "text": "pier"}\n'
    assert [list(json.loads(line).values())[1:] for line in fix(text, "m.json", "pier => peer").splitlines()] == [
        ["pier", "peer"],
        ["peer"],
    ]


def test_a_number_is_changed_in_its_spoken_copy(fix):
    def phrase(display, lexical):
        return json.dumps({"recognizedPhrases": [{"nBest": [{"display": display, "lexical": lexical}]}]})

    before = phrase("Take 15 now.", "take fifteen now")
    assert fix(before, "a.json", "15 => 50") == phrase("Take 50 now.", "take fifty now")


def segments(*texts, speakers="AA"):
    words = [[{"word": word} for word in text.split()] for text in texts]
    parts = [{"text": text, "speaker": who, "words": w} for text, who, w in zip(texts, speakers, words, strict=True)]
    return json.dumps({"segments": parts})


def test_an_edit_runs_across_segments_but_not_across_speakers(fix):
    assert fix(segments("to brindle", "wick now"), "a.json", MERGE) == segments("to Brindlewick", "now")
    assert fix(segments("to brindle", "wick"), "a.json", MERGE) == segments("to", "Brindlewick")
    assert fix(apart := segments("to brindle", "wick now", speakers="AB"), "a.json", MERGE) == apart


def test_segments_are_not_taken_for_words(fix):
    text = '{"audio_url": "", "text": "we go to pier", "segments": [{"text": "we go to pier", "start": 0, "end": 2}]}'
    assert fix(text, "a.json", "pier => a jetty") == text.replace("pier", "a jetty")


def test_channels_that_talk_over_each_other(fix):
    said = [("brindle", "1"), ("oh", "2"), ("wick", "1"), ("yes", "2")]
    words = [{"text": w, "start": 300 * n, "end": 300 * n + 250, "channel": c} for n, (w, c) in enumerate(said)]
    result = json.loads(fix(json.dumps({"audio_url": "", "text": "brindle wick oh yes", "words": words}), "a", MERGE))
    assert [(word["text"], word["end"]) for word in result["words"]] == [
        ("Brindlewick", 850),
        ("oh", 550),
        ("yes", 1150),
    ]


def test_parts_of_a_word_are_merged(fix):
    def tokens(*parts):
        return json.dumps({"transcription": [{"text": "".join(parts), "tokens": [{"text": part} for part in parts]}]})

    assert fix(tokens(" a", " brin", "dle", " wick", "."), "a.json", MERGE) == tokens(" a", " Brindlewick", ".")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"name": "package"}', "found no transcript in this JSON with the keys name"),
        ('{"segments": [{"said": "hi"}]}', "found no transcript"),
        ('{"text": "cut\n', "a:1: not valid JSON"),
        ("[" * 100_000, "nested too deeply"),
    ],
    ids=["other", "unknown dialect", "cut short", "deep"],
)
def test_other_json_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        parse_text(text, "a", "json")


@pytest.mark.parametrize("text", ["{}", "[]", '{"results": []}', '{"text": null, "segments": []}'])
def test_silence_passes_through(fix, text):
    assert fix(text, "a.json", MERGE) == text


def test_chunks_of_one_word_each_are_merged_as_words(fix):
    def chunks(words):
        return {
            "text": " " + text_of(words),
            "chunks": [{"text": " " + w, "timestamp": [a, b]} for w, a, b, _ in words],
        }

    assert json.loads(fix(json.dumps(chunks(BEFORE)), "a.json", MERGE)) == chunks(AFTER)
