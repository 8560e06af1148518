import json

from smt_postedit import Editor, Pair
from smt_postedit.batch.job import Job
from smt_postedit.corpora.formats.detection import parse_text
from smt_postedit.corpora.inventions import deleted_phrases, find_inventions

LOOP = ["We start.", "Thank you.", "Thank you.", "Thank you.", "The end."]


def whisper(texts):
    return json.dumps({"text": " ".join(texts), "segments": [{"text": text} for text in texts]})


def test_a_loop_is_reported_and_left():
    result = Job(Editor()).correct_bytes(whisper(LOOP).encode(), "a.json")
    assert result.data.decode() == whisper(LOOP)
    assert "the same cue comes 3 times in a row. --drop-cues" in result.notes[0]


def test_a_dropped_loop_keeps_its_first_turn_in_every_copy(fix):
    assert fix(whisper(LOOP), "a.json", drop_cues=True) == whisper(["We start.", "Thank you.", "The end."])
    assert fix("\n".join(LOOP), "a.txt", drop_cues=True) == "We start.\nThank you.\nThe end."


def test_a_loop_inside_a_cue(fix):
    assert fix(whisper(["So " + "I went there and " * 6 + "left."]), "a.json", drop_cues=True) == whisper(
        ["So I went there and left."]
    )


def test_what_people_repeat_is_no_loop(fix):
    text = whisper(["No, no, no, no.", "Bye.", "Bye.", "Bye.", "It is zero zero zero zero zero zero one."])
    assert fix(text, "a.json", drop_cues=True) == text


def test_only_what_editors_nearly_always_delete_is_invented():
    pairs = [Pair("Thanks for watching!", "")] * 2 + [Pair("Okay.", "")] * 2 + [Pair("Okay.", "Okay.")] * 5
    deleted = deleted_phrases([*pairs, Pair("Cut once.", "")])
    assert deleted == {("thanks", "for", "watching")}
    transcript = parse_text(whisper(["Okay.", "Thanks for watching."]), "a", "json")
    assert [edit.old for _, edit in find_inventions(transcript, deleted)] == [" Thanks for watching."]
