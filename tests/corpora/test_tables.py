import json

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from smt_postedit import Pair
from smt_postedit.corpora import decoding
from smt_postedit.corpora.pairs import read_pairs, with_documents
from smt_postedit.corpora.spreadsheets import format_table, guard, unguard, write_table
from smt_postedit.corpora.tables import parse_table, read_table
from smt_postedit.text.errors import InputError

PAIRS = [Pair("the bill, pump", "the bilge, pump", "a"), Pair('"hi" she said', "café", "b")]
TSV = 'id\traw\tcorrected\na\tthe bill, pump\tthe bilge, pump\nb\t"hi" she said\tcafé\n'
CSV = 'id,hyp,ref\na,"the bill, pump","the bilge, pump"\nb,"""hi"" she said",café\n'
RECORDS = [{"id": pair.id, "text": pair.corrected, "pred_text": pair.raw} for pair in PAIRS]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("p.tsv", TSV),
        ("p.txt", TSV.encode("utf-16")),
        ("p.tsv", TSV.replace("\n", "\r\n\t\t\r\n").encode("utf-8-sig")),
        ("p.tsv", TSV.replace("\n", "\r")),
        ("p.tsv", "Corrections, May\n\n" + TSV.replace("id\traw\tcorrected", "ID \tHypothesis\tREFERENCE")),
        ("p.tsv", TSV.replace("\nb", "\nid\traw\tcorrected\nb")),
        ("p.csv", CSV),
        ("p.csv", CSV.replace("hyp,ref", "Original text,Edited text,Source").replace("é\n", "é,zoom\n")),
        ("p.csv", 'sep=;\nid;transcript;corrected\na;the bill, pump;the bilge, pump\nb;"""hi"" she said";café\n'),
        ("p.csv", CSV.replace("id,hyp,ref", "id, hyp, ref").replace(',"', ', "')),
        ("p.jsonl", "".join(json.dumps(record) + "\n" for record in RECORDS)),
        ("p.json", json.dumps(RECORDS, indent=1)),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(write, name, content):
    assert read_pairs(write(name, content)) == PAIRS


def test_a_workbook_with_a_cover_sheet_and_a_title(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet()
    for row in [["May"], [], ["Id", "Raw", "Corrected"], [7, "four", 4]]:
        sheet.append(row)
    book.save(tmp_path / "p.xlsx")
    assert read_pairs(tmp_path / "p.xlsx") == [Pair("four", "4", "7")]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("p.tsv", "a b\tc d\n", r"p.tsv:1: found no header"),
        ("p.tsv", "raw\tcorrected\na\tb\nlonely\n", r"p.tsv:3: expected 2 tab-separated fields"),
        ("p.csv", "raw,corrected\nso, we,so we\n", r"p.csv:2: expected 2 comma-separated"),
        ("p.csv", 'raw,corrected\n"open,b\nc,d\n', r"p.csv:2: a quoted field"),
        ("p.tsv", "raw\traw\tcorrected\na\tb\tc\n", "two columns are named 'raw'"),
        ("p.tsv", "text\ttranscript\na\tb\n", "cannot tell which"),
        ("p.csv", "source,text,corrected\nzoom,the bill,the bilge\n", "whether 'source' or 'text' is the raw"),
        ("p.csv", "Ref,ASR,Final\n7,the bill,the bilge\n", "whether 'Ref' or 'Final' is the corrected"),
        ("p.jsonl", '{"input": ["a b", "a c"], "output": "a b"}', "p.jsonl:1: 'input' holds a list"),
        ("p.json", '{"raw": {"0": "a"}, "corrected": {"0": "b"}}', "'raw' holds a list or an object"),
        ("p.srt", "1\n", "with --raw and --corrected"),
        ("p.tsv", "raw\tcorrected\na\t\nb\t\n", "corrected column is empty"),
        ("p.tsv", "raw\tcorrected\na\tcafé\n".encode("cp1252"), r"p.tsv:2: byte 0xe9 .*--encoding"),
        ("p.tsv", "raw\tcorrected\n".encode("utf-16-le"), "NUL"),
        ("p.jsonl", '{"raw": "a", "corrected": "b"}\n{"raw": }\n', "p.jsonl:2: not valid JSON"),
        ("p.xlsx", b"PK\x03\x04 cut short", "cannot be read as an xlsx"),
        ("p.tsv", "raw\tcorrected\tconfidences\na b\tc\t0.5\n", "p.tsv:2: expected 2 confidences"),
    ],
)
def test_an_ambiguous_table_is_refused_with_its_cause(write, name, content, message):
    with pytest.raises(InputError, match=message):
        read_pairs(write(name, content))


def test_a_named_encoding_and_confidences(write):
    path = write("p.tsv", "raw\tcorrected\tconfidences\nun café\tun café\t0.9 0.25\n".encode("cp1252"))
    assert read_pairs(path, "cp1252")[0].confidences == ((0, 2, 0.9), (3, 7, 0.25))


def test_a_file_past_the_limit_is_refused_unread(write, monkeypatch):
    monkeypatch.setattr(decoding, "MAX_FILE_BYTES", 10)
    with pytest.raises(InputError, match="over the limit"):
        read_pairs(write("p.tsv", TSV))


def test_a_table_without_a_header_takes_the_given_columns(write):
    table = read_table(write("n.csv", '"Hale, Bo"\nMarnex\n'), {"name": ["name"]}, ["name"], headerless=["name"])
    assert table.column("name") == ["Hale, Bo", "Marnex"]


@pytest.mark.parametrize(
    ("ids", "documents"),
    [("x-01 x-02 y-01 y-02", "x x y y"), ("x-1-2 x-3-4 y-1-2 y-3-4", "x x y y"), ("u-1 u-2 u-3", ""), ("a b c", "")],
)
def test_ids_show_documents(ids, documents):
    pairs = with_documents([Pair("a", "b", id_) for id_ in ids.split()])
    assert [pair.document for pair in pairs if pair.document] == documents.split()


@pytest.mark.parametrize("text", ["=SUM(A1)", "+1", "-x", "@a", " =1", "007", "1.50", "3/4", "TRUE", "May 5"])
def test_what_a_spreadsheet_would_change_is_guarded(text):
    assert guard(text) == "'" + text


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.lists(st.text("ab '\"=-\t\n\r,0.", max_size=5), min_size=1, max_size=4), st.sampled_from("\t,"))
def test_written_cells_read_back_exactly(cells, delimiter):
    text = format_table(["number", "cell"], enumerate(cells), delimiter)
    table = parse_table(text.encode(), "t", {"cell": ["cell"]}, ["cell"], quoted=True)
    assert [unguard(cell) for cell in table.column("cell", strip=False)] == cells


def test_a_formula_is_text_in_a_workbook(tmp_path):
    write_table(tmp_path / "t.xlsx", ["a", "b"], [["=SUM(A1)", 2]])
    cells = openpyxl.load_workbook(tmp_path / "t.xlsx").active[2]
    assert [(cell.value, cell.data_type) for cell in cells] == [("=SUM(A1)", "s"), (2, "n")]
