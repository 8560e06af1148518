import csv
from pathlib import Path

import pytest

from smt_postedit import Pair
from smt_postedit.batch.recovery import recover_raw

TEXT = '=1 pier, "um" -007 brindle wick\n\nUm, the pier\n'
SRT = "1\n00:00:01,000 --> 00:00:02,000\nto brindle\n\n2\n00:00:03,000 --> 00:00:04,000\nwick by the pier\n"


def read(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def save(path, rows, delimiter=","):
    with Path(path).open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, rows[0], delimiter=delimiter)
        writer.writeheader()
        writer.writerows(rows)


@pytest.mark.parametrize("table", ["e.tsv", "e.csv", "e.xlsx", "e.jsonl"])
@pytest.mark.parametrize(("name", "text"), [("a.txt", TEXT), ("a.srt", SRT)])
def test_applying_every_suggestion_is_correcting(postedit, table, name, text):
    Path(name).write_text(text)
    assert postedit(f"correct {name} --terms terms.txt --suggest --edits {table}") == (0, "", "")
    assert postedit(f"apply {name} {table}")[:2] == postedit(f"correct {name} --terms terms.txt")[:2] != (0, text)


def test_the_table_says_where_and_what(postedit):
    Path("a.srt").write_text(SRT)
    postedit("correct a.srt --terms terms.txt --edits e.csv")
    shown = [[row[name] for name in ("line", "seconds", "before", "old", "new", "source")] for row in read("e.csv")]
    assert shown[1] == ["7", "3.0", "to brindle wick by the ", "pier", "peer", "replacement"]


def test_only_kept_rows_are_applied_as_the_person_wrote_them(postedit):
    Path("a.srt").write_text(SRT)
    postedit("correct a.srt --terms terms.txt --suggest -o e.csv")
    merge, pier = read("e.csv")
    save("e.csv", [pier | {"keep": "X", "new": "jetty"}, merge | {"keep": ""}], ";")
    assert postedit("apply a.srt e.csv")[:2] == (0, SRT.replace("pier", "jetty"))


def test_a_row_whose_text_has_changed_is_refused(postedit):
    Path("a.txt").write_text("the pier\nold pier here\nsee a pier go\n")
    postedit("correct a.txt --terms terms.txt --suggest --edits e.csv")
    Path("a.txt").write_text("the pier\nnew pier here\nNow see a pier go\n")
    status, output, messages = postedit("apply a.txt e.csv")
    assert (status, output) == (2, "the peer\nnew pier here\nNow see a peer go\n")
    assert "e.csv:3: refused" in messages


def test_overlapping_rows_and_odd_marks(postedit):
    Path("a.txt").write_text("the pier\n")
    postedit("correct a.txt --terms terms.txt --suggest --edits e.csv")
    (row,) = read("e.csv")
    save("e.csv", [row, row | {"new": "jetty"}])
    assert "e.csv:3: refused, since it overlaps e.csv:2" in postedit("apply a.txt e.csv")[2]
    save("e.csv", [row | {"keep": "maybe"}])
    assert "e.csv:2: keep is 'maybe'" in postedit("apply a.txt e.csv")[2]


def test_a_folder_is_reviewed_in_one_table(postedit):
    for name, text in {"in/a.txt": "pier", "in/x/a.txt": "a pier", "in/b.txt": "fine"}.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text)
    postedit("correct in --terms terms.txt --suggest --edits e.tsv")
    assert postedit("apply in e.tsv -o out")[0] == 0
    assert [Path("out", name).read_text() for name in ("a.txt", "x/a.txt", "b.txt")] == ["peer", "a peer", "fine"]
    assert postedit("apply in/x/a.txt e.tsv")[:2] == (0, "a peer")


def test_the_recognisers_text_is_recovered_line_by_line(postedit):
    raw = ["a pear", "a peer", "Um, so brindle wick pier um", "a peer", "nothing"]
    Path("a.txt").write_text("\n".join(raw))
    output = postedit("correct a.txt --terms terms.txt --edits e.tsv")[1]
    recovered = recover_raw([Pair(line, "") for line in output.split("\n")], "e.tsv")
    assert [pair.raw for pair in recovered] == raw


def test_the_recognisers_text_is_recovered_from_a_document_cut_anywhere(postedit):
    Path("ep1.srt").write_text(SRT)
    postedit("correct ep1.srt --terms terms.txt --edits e.tsv")
    pairs = [Pair("by the peer", "", document="ep2")] + [
        Pair(t, "", document="ep1") for t in ("to Brindlewick by", "the peer")
    ]
    assert [pair.raw for pair in recover_raw(pairs, "e.tsv")] == ["by the peer", "to brindle wick by", "the pier"]


def test_an_edit_below_the_bar_is_a_suggestion_that_can_be_kept(postedit):
    Path("terms.txt").write_text("Brindlewick\n")
    Path("a.txt").write_text("We drove to brindle wick today.\n")
    for option in ("--min-confidence 1", "--skip name", "--only filler,number"):
        assert postedit(f"correct a.txt --terms terms.txt {option}")[1] == "We drove to brindle wick today.\n"
    postedit("correct a.txt --terms terms.txt --min-confidence 1 --suggest --edits e.csv")
    (row,) = read("e.csv")
    assert row["keep"] == ""
    save("e.csv", [row | {"keep": "yes"}])
    assert postedit("apply a.txt e.csv")[1] == "We drove to Brindlewick today.\n"


def test_n_best_lists_must_cover_the_lines(postedit):
    Path("a.txt").write_text("pier\npier\n")
    Path("n.jsonl").write_text('{"hypotheses": ["pier"]}\n')
    assert "a.txt has 2 utterances, and n.jsonl has 1" in postedit("correct a.txt --terms terms.txt --nbest n.jsonl")[2]
    Path("n.jsonl").write_text('{"hypotheses": ["pier"]}\n' * 2)
    assert postedit("correct a.txt --terms terms.txt --nbest n.jsonl")[:2] == (0, "peer\npeer\n")
