import csv
import gzip

import jiwer
import pytest

from smt_postedit import Edit, Editor, Pair
from smt_postedit.report.outcomes import correct_pairs, edit_gains
from smt_postedit.report.replacements import safe_replacements


def by_sides(report):
    return {(rule["raw"], rule["corrected"]): rule for rule in report["rules"]}


def test_rules_are_classed(postedit, files):
    report = postedit("rules", files / "smt", "--json")
    classes = {sides: (r["shape"], r["sound"], r["restores"], r["status"]) for sides, r in by_sides(report).items()}
    assert classes == {
        ("bill", "bilge"): ("one-to-one", "alike", "yes", "kept"),
        ("main sale", "mainsail"): ("merge", "alike", "yes", "kept"),
        ("brindle wick", "brindlewick"): ("merge", "written form", "yes", "kept"),
        ("starboardside", "starboard side"): ("split", "written form", "yes", "kept"),
        ("twenty five", "25"): ("merge", "written form", "yes", "kept"),
        ("um", ""): ("deletion", "", "", "kept"),
        ("crew", "harbourmaster"): ("one-to-one", "unlike", "yes", "filtered"),
    }
    assert "[-bill-]{+bilge+} pump" in by_sides(report)["bill", "bilge"]["examples"]
    assert ("d͡ʒ", "∅") in {(row["said"], row["heard"]) for row in report["phonemes"]}
    assert {"Brindlewick", "mainsail"} <= {row["term"] for row in report["terms"]}


@pytest.mark.parametrize("options", [["smt"], ["smt", "--phrases"], ["auto"]], ids=" ".join)
def test_helped_and_hurt_add_up_to_the_change_in_errors(postedit, files, held_out, options):
    report = postedit("rules", files / options[0], *options[1:], "--test", files / "test.tsv", "--json")
    outputs = [done.text.lower() for done in correct_pairs(Editor.load(files / options[0]), held_out)]
    references = [pair.corrected.lower() for pair in held_out]
    total = len(" ".join(references).split())
    change = round(total * (jiwer.wer(references, [pair.raw for pair in held_out]) - jiwer.wer(references, outputs)))
    assert sum(rule["helped"] - rule["hurt"] for rule in report["rules"]) == change > 50
    assert [("bill" in rule["raw"], rule["hurt"]) for rule in report["rules"] if rule["hurt"]] == [(True, 1)]
    causes = {(row["output"], row["reference"]): row["cause"] for row in report["remaining"]}
    assert causes["keel", "wheel"] == "no rule" and causes["bilge", "bill"] == "left by an edit"


def test_the_headline_counts_the_same_rules_with_a_test_set(postedit, files, tmp_path):
    Editor.load(files / "smt", terms=["keel => wheel"]).save(tmp_path / "model")
    tested = postedit("rules", tmp_path / "model", "--test", files / "test.tsv", "--class", "unseen")
    assert tested.startswith("7 rules; ") and "wheel" in tested


def test_a_deleted_cue_is_no_rule(postedit, tmp_path):
    deleted = [Pair("thanks for watching", "", f"ep{n}-deleted-0", f"ep{n}") for n in range(3)]
    Editor.train([*[("the bill pump", "the bilge pump")] * 3, *deleted]).save(tmp_path / "model")
    assert list(by_sides(postedit("rules", tmp_path / "model", "--json"))) == [("bill", "bilge")]


def test_gains_of_edits_that_interact_add_up():
    edits = [Edit(0, 2, "a ", ""), Edit(3, 3, "", " b")]
    assert edit_gains([Pair("x", "x"), Pair("a b", "b b")], [[], edits]) == [[], [0, 1]]


def test_filters_and_tables(postedit, files, tmp_path):
    merges = postedit("rules", files / "smt", "--class", "merge", "--class", "written-form", "--tsv").splitlines()
    assert {line.split("\t")[0] for line in merges if "\t" in line} == {"raw", "brindle wick", "twenty five"}
    text = postedit("rules", files / "smt", "--word", "Bilge")
    assert "bill" in text and "mainsail" not in text
    assert postedit("rules", files / "smt", "--class", "unused")[0] == 2
    assert "one-to-one" in postedit("rules", files / "smt", "--class", "odd")[1]
    assert (
        "is also an input"
        in postedit("rules", files / "smt", "--test", files / "test.tsv", "-o", files / "test.tsv")[1]
    )


def test_formulas_stay_text_in_a_spreadsheet(postedit, tmp_path):
    Editor.train([("=SUM(A1) bill pump", "=SUM(A1) bilge pump")] * 3, engine="smt").save(tmp_path / "model")
    postedit("rules", tmp_path / "model", "-o", tmp_path / "rules.csv")
    (row,) = csv.DictReader((tmp_path / "rules.csv").read_text("utf-8-sig").splitlines(keepends=True))
    assert row["examples"].startswith("'=SUM(A1)")


TABLE = """\
, ||| . ||| 0.5 0.5 0.5 0.5
Bill pump ||| bilge pump ||| 0.5 0.5 0.5 0.5 ||| 0-0 1-1 ||| 4 5 3 ||| |||
crew ||| harbourmaster ||| 0.5 0.5 0.5 0 ||| 0-0 ||| 1 2 1
crew ||| crew ||| 0.5 0.5 0.5 0.5
r &amp; d ||| r&amp;d ||| 1 1 1 1
"""


def test_any_moses_table_is_analysed_and_filtered(postedit, tmp_path):
    (tmp_path / "table.gz").write_bytes(gzip.compress(TABLE.encode()))
    rules = by_sides(postedit("rules", tmp_path / "table.gz", "--filtered", tmp_path / "kept.gz", "--json"))
    assert {sides: (rule["count"], rule["seen"], rule["status"]) for sides, rule in rules.items()} == {
        ("bill pump", "bilge pump"): (3, 5, "kept"),
        ("crew", "harbourmaster"): (1, 2, "filtered"),
        ("r & d", "r&d"): (0, None, "kept"),
    }
    kept = [line for line in TABLE.splitlines() if "harbourmaster" not in line]
    assert gzip.decompress((tmp_path / "kept.gz").read_bytes()).decode().splitlines() == kept


@pytest.mark.parametrize("content", [b"a ||| b\n", b"a ||| b ||| nan\n", b"a ||| b ||| -1\n", b"\x1f\x8b\x08", b""])
def test_a_bad_table_gets_one_message(postedit, tmp_path, content):
    (tmp_path / "table").write_bytes(content)
    status, message = postedit("rules", tmp_path / "table")
    assert status == 2 and "table" in message and message.count("\n") == 1


def test_replacements_are_safe_in_any_context():
    pairs = [("take hydroxazine daily", "take Hydroxyzine daily"), ("the bill pump", "the bilge pump")] * 9
    pairs += [("pay the bill", "pay the bill"), ("fifteen mils", "fifty mils"), ("zorbex works", "Zorvex works")] * 9
    pairs = [(f"{raw} {number}", f"{corrected} {number}") for number, (raw, corrected) in enumerate(pairs)]
    pairs += [("play beeber", "play bieber")] * 9 + [("a rare frusomide", "a rare furosemide")]
    editor = Editor.train(pairs, engine="smt", terms=["acme => ACME"]).veto("zorbex", "Zorvex")
    found = safe_replacements(editor)
    assert found[0] == ("acme", "ACME")
    assert set(found[1:]) == {("hydroxazine", "Hydroxyzine"), ("bill pump", "bilge pump")}


def test_exported_replacements_are_a_term_list(postedit, files, tmp_path):
    for name in ("list.txt", "list.csv"):
        postedit("export", files / "auto", "--format", "replacements", "-o", tmp_path / name)
        (tmp_path / "in.txt").write_text("Pay the bill, then mend the bill pump.\n")
        assert (
            postedit("correct", tmp_path / "in.txt", "--terms", tmp_path / name)
            == "Pay the bill, then mend the bilge pump.\n"
        )
