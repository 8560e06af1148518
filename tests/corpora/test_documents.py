import json
import random

import docx
import pytest
from rapidfuzz.distance import Levenshtein

from smt_postedit import Editor
from smt_postedit.batch.job import Job
from smt_postedit.corpora.documents import read_documents
from smt_postedit.corpora.matching import differences, matching_runs
from smt_postedit.corpora.pairing import pair_files
from smt_postedit.corpora.transcript import Layout
from smt_postedit.text.errors import InputError

RAW = ["Good morning to you all.", "The bill pump failed last night.", "We will mend it before noon.", "Any questions?"]
FIXED = [sentence.replace("bill", "bilge") for sentence in RAW]
OTHER = "Purple elephants juggle quickly on Thursdays."


def texts(found):
    return [(pair.raw, pair.corrected) for pair in found.pairs]


def srt(cues):
    return "".join(f"{n}\n00:00:{n:02},000 --> 00:00:{n + 1:02},000\n{cue}\n\n" for n, cue in enumerate(cues, 1))


@pytest.fixture
def folders(write, tmp_path):
    def read(raw, corrected, **options):
        for side, files in (("raw", raw), ("corrected", corrected)):
            for name, content in files.items():
                write(f"{side}/{name}", content)
        return read_documents(tmp_path / "raw", tmp_path / "corrected", **options)

    return read


def test_the_sides_may_differ_in_format_and_cut(folders):
    pieces = " ".join(FIXED).split()
    words = [{"word": word, "score": 0.2 if word == "bill" else 0.9} for word in " ".join(RAW).split()]
    found = folders(
        {"ep01.mp3.json": json.dumps({"segments": [{"text": " ".join(RAW), "words": words}]})},
        {"done/ep01_FINAL.en.srt": srt(" ".join(pieces[i : i + 3]) for i in range(0, len(pieces), 3))},
    )
    assert texts(found) == list(zip(RAW, FIXED, strict=True))
    assert found.pairs[1].confidences[:2] == ((0, 3, 0.9), (4, 8, 0.2))
    assert next(found.report()) == "ep01.mp3.json + done/ep01_FINAL.en.srt (by name)"


def test_labels_times_and_notes_are_left_out(folders, tmp_path):
    document = docx.Document()
    document.add_paragraph("Dr. Ann Lee  0:03")
    document.add_paragraph(f"Captain: {FIXED[0]} [laughs] {FIXED[1]}")
    document.add_table(1, 1).cell(0, 0).text = "Speaker 2 (00:01:15): We will mend it (coughs) before noon."
    document.add_paragraph(f"MATE: {FIXED[3]}")
    (tmp_path / "corrected").mkdir()
    document.save(tmp_path / "corrected/a.docx")
    found = folders({"a.txt": "\n".join(RAW)}, {})
    assert texts(found) == list(zip(RAW, FIXED, strict=True))
    assert found.counts["annotations"] == 7


def test_speech_in_parentheses_or_before_a_colon_stays(folders):
    found = folders(
        {"a.txt": "Remember the pump the old one failed"}, {"a.txt": "Remember: the pump (the old one) failed"}
    )
    assert texts(found) == [("Remember the pump the old one failed", "Remember: the pump (the old one) failed")]


@pytest.mark.parametrize(
    ("corrected", "kind", "kept"),
    [
        ([*FIXED[:2], FIXED[3]], "cut", [0, 1, 3]),
        ([*FIXED[:2], OTHER, *FIXED[2:]], "added", [0, 1, 2, 3]),
        ([*FIXED[:2], OTHER, FIXED[3]], "rewritten", [0, 1, 3]),
    ],
)
def test_what_an_editor_cut_added_or_rewrote_is_left_out(folders, corrected, kind, kept):
    files = {"a.txt": " ".join(RAW)}, {"a.txt": " ".join(corrected)}
    found = folders(*files)
    assert texts(found) == [(RAW[index], FIXED[index]) for index in kept]
    assert f"Left out: 6 words that were {kind}" in list(found.report())[-1]
    assert (
        " ".join(pair.corrected for pair in folders(*files, keep_all=True).pairs).split() == " ".join(corrected).split()
    )


def test_a_long_mishearing_and_a_long_number_are_kept(folders):
    raw = "We sold one hundred and twenty three thousand four hundred. It will wreck an ice beach in sane lee well."
    corrected = "We sold 123,400. It will recognise speech insanely well."
    assert " ".join(pair.raw for pair in folders({"a.txt": raw}, {"a.txt": corrected}).pairs) == raw


def test_a_cue_that_is_deleted_again_and_again_is_learnt(folders):
    raw = {"a.srt": srt([*RAW, "Thanks for watching!"]), "b.srt": srt(["Thanks for watching!", OTHER])}
    found = folders(raw, {"a.srt": srt(FIXED), "b.srt": srt([OTHER])})
    assert [pair.document for pair in found.pairs if not pair.corrected] == ["a", "b"]


def test_a_cue_deleted_on_two_days_goes_only_on_request(write):
    def day(name):
        return read_documents(
            write(f"{name}.srt", srt([*RAW, "Thanks for watching!"])), write("c.srt", srt(FIXED))
        ).pairs

    editor = Editor.train(day("monday"), engine="smt").learn(day("tuesday"))
    data = srt([OTHER, "Thanks for watching!"]).encode()
    left = Job(editor).correct_bytes(data, "a.srt")
    assert left.data == data
    assert "editors keep deleting" in left.notes[0]
    assert Job(editor, layout=Layout(drop_cues=True)).correct_bytes(data, "a.srt").data.decode() == srt([OTHER])


def test_files_without_a_partner_are_named(folders):
    found = folders({"a.txt": " ".join(RAW), "b.txt": OTHER, "c.json": "{", "a.wav": ""}, {"x.txt": " ".join(FIXED)})
    report = "\n".join(found.report())
    assert "a.txt + x.txt (by content)" in report
    assert all(part in report for part in ("No partner:", "b.txt", "Not read:", "c.json:1", "a.wav"))


def test_content_overrules_names_and_each_recording_is_used_once():
    one, two = ([f"{stem}{n}" for n in range(50)] for stem in "ab")
    assert [found[:2] for found in pair_files({"1.txt": one, "2.txt": two}, {"1.txt": two, "2.txt": one})] == [
        ("1.txt", "2.txt"),
        ("2.txt", "1.txt"),
    ]
    versions = pair_files({"ep1.json": one, "ep1.txt": one}, {"ep01_v1.srt": one, "ep01 final.srt": one})
    assert [found[:2] for found in versions] == [("ep1.json", "ep01 final.srt")]


def test_files_with_ids_are_joined_by_id_and_alternations_are_settled(write):
    hypotheses = write("text", "spk-002 the color\nspk-001 well a b\n")
    references = write("r.trn", "(uh) well { a { b / c } / d } (spk-001)\n{ @ / a } the { colour / color } (spk-002)\n")
    assert texts(read_documents(hypotheses, references)) == [("the color", "the color"), ("well a b", "well a b")]


def test_a_manifests_reference_is_its_text(write):
    path = write("m.json", "".join(f'{{"audio_filepath": "{n}", "text": "b", "pred_text": "a"}}\n' for n in "xy"))
    assert texts(read_documents(path, path)) == [("a", "b")] * 2


def test_parallel_files_are_joined_by_line(write):
    assert texts(read_documents(write("a.txt", "a\nuh\n"), write("b.txt", "b\n\n\n"))) == [("a", "b"), ("uh", "")]


@pytest.mark.parametrize(
    ("raw", "corrected", "message"),
    [
        ("a\nb\n", "a b\n", "has 2 lines and .* has 1.*--format document"),
        ("utt1 a\nutt2 b\n", "utt1 a\nutt3 b\n", "lacks 1 of the ids .* 'utt3'"),
        ("utt1 a\nutt2 b\nutt1 c\n", "utt1 a\nutt2 b\n", "a.txt:3: the id 'utt1' is used twice"),
    ],
)
def test_files_that_do_not_line_up_are_refused(write, raw, corrected, message):
    with pytest.raises(InputError, match=message):
        read_documents(write("a.txt", raw), write("b.txt", corrected))


@pytest.mark.parametrize("seed", range(5))
def test_anchored_matching_is_as_good_as_edit_distance(seed):
    rng = random.Random(seed)
    first = [str(int(rng.paretovariate(0.5)) % 500) for _ in range(2000)]
    second = [new for word in first for new in rng.choices([[word], [], ["x"], [word, "y"]], [17, 1, 1, 1])[0]]
    runs = matching_runs(first, second)
    assert all(first[i : i + length] == second[j : j + length] for i, j, length in runs)
    errors = sum(max(len(a), len(b)) for a, b in differences(runs, len(first), len(second)))
    assert errors <= 1.02 * Levenshtein.distance(first, second)


@pytest.mark.parametrize("label", ["Dr. van der Berg: ", "Smith, Jo: ", "Smith, Jo   0:03\n", "00:00:01 Speaker 1\n"])
def test_labels_as_meeting_tools_write_them_are_left_out(folders, label):
    found = folders({"a.srt": srt(RAW)}, {"a.txt": "".join(f"{label}{line}\n" for line in FIXED)})
    assert texts(found) == list(zip(RAW, FIXED, strict=True))
    assert not found.counts["added"]


def test_a_raw_word_file_is_aligned_as_a_whole(write, tmp_path):
    document = docx.Document()
    document.add_paragraph(" ".join(RAW))
    document.save(tmp_path / "raw.docx")
    found = read_documents(tmp_path / "raw.docx", write("fixed.txt", "\n".join(FIXED)))
    assert texts(found) == list(zip(RAW, FIXED, strict=True))
