import json

import pytest

from smt_postedit.cli.main import run


@pytest.fixture
def score(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def call(files, *arguments):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        status = run(["score", *(arguments or files), "--json"])
        output, errors = capsys.readouterr()
        return json.loads(output or "null") if status == 0 else (status, errors)

    return call


@pytest.mark.parametrize(
    "files",
    [
        {"h.txt": "a b x\nd\n", "r.txt": "a b c\nd\n"},
        {"h.txt": "\ufeffa b x\r\nd", "r.txt": "A, b c.\nd\n\n".encode("utf-16")},
        {"h.txt": "utt-2 d\nutt-1 a b x\n", "r.txt": "utt-1 a b c\nutt-2 d\n"},
        {"h.trn": "d (u-2)\na b x (u-1)\n", "r.trn": "a { b / be } { @ / the } c (u-1)\n(uh) d (u-2)\n"},
        {"pairs.tsv": "raw\tcorrected\na b x\ta b c\nd\td\n"},
        {"h.txt": "a b x\nd\n", "pairs.csv": "id;hyp;ref\n1;;a b c\n2;;d\n"},
        {"h.csv": "id,text\n2,d\n1,a b x\n", "r.csv": "id,text\n1,a b c\n2,d\n"},
        {
            "h.srt": "1\n00:00:01,000 --> 00:00:02,000\na b\n\n2\n00:00:02,000 --> 00:00:03,000\nx d\n",
            "r.txt": "a b c d",
        },
    ],
    ids=["lines", "as saved", "kaldi", "trn", "pairs", "lines and table", "tables by id", "subtitles"],
)
def test_every_input_gives_the_same_rate(score, files):
    result = score(files)
    assert (result["wer"], result["substitutions"], result["words"]) == (25, 1, 4)


def test_folders_with_a_baseline(score):
    said = "the quick brown fox jumps over the lazy dog"
    files = {f"ref/ep{n}.txt": f"{said} {n}" for n in range(7)}
    files |= {f"new/ep{n}.txt": f"{said.replace('fox', 'box')}\n{n}" for n in range(7)}
    files |= {f"old/ep{n}.txt": f"{said.replace('brown fox', 'crown.|Box').replace('|', ' ')} {n}" for n in range(7)}
    result = score(files, "new", "ref", "--baseline", "old")
    assert (result["wer"], result["baseline"]["wer"], result["baseline"]["p_value"]) == (10, 20, 2 / 2**7)


def test_a_baseline_in_another_order(score):
    files = {"h.txt": "utt-1 a b\nutt-2 c d\n", "r.txt": "utt-1 a b\nutt-2 c e\n", "b.txt": "utt-2 c d\nutt-1 x b\n"}
    baseline = score(files, "h.txt", "r.txt", "--baseline", "b.txt")["baseline"]
    assert (baseline["change"], baseline["better"], baseline["worse"]) == (-25, 1, 0)


@pytest.mark.parametrize(
    ("files", "options"),
    [
        ({"h.txt": "a b\nc d\n\n", "r.txt": "a b\nc e\n\n", "b.txt": "a x\nc d\n"}, []),
        ({"h.txt": "a b\nc d\n", "r.txt": "a b\nc e\n\n", "b.txt": "a x\nc d\n\n"}, []),
        ({"h.txt": "A b. C d.", "r.txt": "A b. C e.", "b.txt": "a\nx c d"}, ["--format", "document"]),
        ({"h.txt": "a b\nc d", "r.txt": "a b\nc e", "b.srt": "1\n00:00:01,000 --> 00:00:02,000\na x c d\n"}, []),
    ],
    ids=["fewer blank lines", "more blank lines", "documents", "subtitles"],
)
def test_a_baseline_that_is_cut_differently(score, files, options):
    hypotheses, references, other = files
    baseline = score(files, hypotheses, references, "--baseline", other, *options)["baseline"]
    assert (baseline["wer"], baseline["change"], baseline["better"], baseline["worse"]) == (50, -25, 1, 0)


def test_matches_as_a_baseline(score):
    new, old = (json.dumps({"mention": "x", "matches": [{"name": name}]}) for name in ("Moe", "Joe"))
    files = {"new.jsonl": new, "old.jsonl": old, "truth.txt": "Moe\n"}
    assert score(files, "new.jsonl", "truth.txt", "--baseline", "old.jsonl")["baseline"]["change"] == -100


def test_matches_by_name_or_id(score):
    matches = [[("1", "Joe's Diner"), ("2", "Moe's")], [("1", "Joe's Diner"), ("2", "Moe's")], [], [("7", "Zed")]]
    lines = (json.dumps({"mention": "x", "matches": [{"id": i, "name": n} for i, n in found]}) for found in matches)
    result = score({"found.jsonl": "\n".join(lines), "truth.txt": "joe's diner\nMoe's\nZed\n7\n"})
    assert (result["p_at_1"], result["mrr"], result["entity_error_rate"]) == (50, 62.5, 50)


def test_terms(score):
    files = {
        "h.txt": "ask brindle wick or Orla\n",
        "r.txt": "ask Brindlewick or Orla\n",
        "t.txt": "Brindlewick\nOrla\n",
    }
    result = score(files, "h.txt", "r.txt", "--terms", "t.txt")
    assert (result["term_recall"], result["term_precision"]) == (50, 100)


def test_empty_files_give_empty_output(score):
    assert score({"h.txt": "", "r.txt": ""}) is None


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"h.txt": "a\nb\n", "r.txt": "a\n"}, "h.txt has 2 lines"),
        ({"h.txt": "a\n", "r.txt": "\n"}, "no words"),
        ({"h.csv": "id,text\n1,a\n", "r.csv": "id,text\n2,a\n"}, "only one of"),
        ({"h.txt": "a\n", "r.tsv": "ref\na\nb\n"}, "joined by order"),
    ],
)
def test_bad_input(score, files, cause):
    status, message = score(files)
    assert status == 2 and cause in message


def test_the_summary_names_its_settings(score, capsys):
    score({"h.txt": "a B\n", "r.txt": "a b\n"})
    assert run(["score", "h.txt", "r.txt", "--normalise", "none", "--baseline", "r.txt", "--metrics", "ter"]) == 0
    output = capsys.readouterr().out
    assert output.split()[:2] == ["WER", "50.00"] and "normalise:none" in output and "+50.00" in output
