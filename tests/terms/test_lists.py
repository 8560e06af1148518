import docx
import openpyxl
import pytest

from smt_postedit.terms.lists import Replacement, Term, TermList, parse_terms, read_terms
from smt_postedit.text.errors import InputError

NAMES = ["Zentrafil", "Hale, Brandt & Co", "Siobhán"]


def read(tmp_path, name, content, encoding=None):
    path = tmp_path / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_terms([path], encoding)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "Zentrafil\nHale, Brandt & Co\nSiobhán"),
        (
            "a.txt",
            "\ufeff# Names\r\n\r\n Zentrafil\u200b\t\r\nHale,\u00a0Brandt  & Co\r\nSiobha\u0301n\r\nZentrafil\r\n",
        ),
        ("a.txt", 'Zentrafil\r"Hale, Brandt & Co"\rSiobhán\r'.encode("utf-16")),
        ("a.md", "- Zentrafil\n* Hale, Brandt & Co,\n3. Siobhán\n"),
        ("a.md", "### Names\n- **Zentrafil**\nHale, Brandt & Co\nSiobhán:\n"),
        ("a.txt", "Term\tNotes\nZentrafil\tnew\nHale, Brandt & Co\t\nSiobhán\t\n"),
        ("a.csv", 'Zentrafil\n"Hale, Brandt & Co"\nSiobhán\n'),
        ("a.csv", "Our names;\n;\nNAME;Notes\nZentrafil;x\nHale, Brandt & Co;\n;\nSiobhán;\n"),
        ("a.csv", 'sep=,\nZentrafil\n"Hale, Brandt & Co"\nSiobhán\n'),
        ("a.csv", 'Our list\n\nName\nZentrafil\n"Hale, Brandt & Co"\nSiobhán\n'),
        ("a.csv", 'Name,From\nZentrafil,Acme\n"Hale, Brandt & Co",Leeds\nSiobhán,Cork\n'),
        ("a.json", '["Zentrafil", "Hale, Brandt & Co", "Siobh\\u00e1n"]'),
        ("a.jsonl", '{"term": "Zentrafil"}\n{"term": "Hale, Brandt & Co"}\n{"term": "Siobhán"}\n'),
    ],
)
def test_files_as_people_save_them(tmp_path, name, content):
    assert read(tmp_path, name, content) == TermList(tuple(map(Term, NAMES)))


def test_a_term_that_looks_like_a_heading_hides_no_rows(tmp_path):
    assert read(tmp_path, "a.csv", "Excel\nWord\nOutlook\n") == parse_terms(["Excel", "Word", "Outlook"])


def test_office_files(tmp_path):
    book, document = openpyxl.Workbook(), docx.Document()
    for name in NAMES:
        book.active.append([name])
    document.add_paragraph(NAMES[0])
    document.add_paragraph("\n".join(NAMES[1:]))
    book.save(tmp_path / "a.xlsx")
    document.save(tmp_path / "a.docx")
    assert read_terms(tmp_path / "a.xlsx") == read_terms(tmp_path / "a.docx") == parse_terms(NAMES)


def test_ids_aliases_and_hints_in_lines_and_in_columns(tmp_path):
    expected = TermList(
        (Term("Siobhán", "p7", ("Shiv", "Vonnie"), ("shiv awn",)),), (Replacement("um", ""), Replacement("ve", "VE"))
    )
    lines = ["Siobhán | sounds like: shiv awn | alias: Shiv; Vonnie | id: p7", "um =>", "ve=>VE"]
    table = "ID,Term,Aliases,Sounds Like,Heard\np7,Siobhán,Shiv;Vonnie,shiv awn,\n,,,,um\n,VE,,,ve\n"
    assert parse_terms(lines) == read(tmp_path, "a.csv", table) == TermList.from_json(expected.to_json()) == expected


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("\x1b[32mTerm", "control character"),
        ("---", "no letter or digit"),
        ("=> Term", "no word stands before"),
        ("a => b => c", "more than one"),
        ("pier -> peer", "Write a replacement as"),
        ("Term\t5", "a tab"),
        ("Term | shiv", "sounds like:"),
        ("word " * 50, "longer than 200"),
    ],
)
def test_an_unusable_line_is_reported_with_its_number(tmp_path, line, cause):
    listed = read(tmp_path, "a.txt", f"Zentrafil\n\n{line}\n")
    assert listed.terms == (Term("Zentrafil"),) and not listed.replacements
    (problem,) = listed.problems
    assert "a.txt:3:" in problem and cause in problem


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", "pier => peer\nx => y\nPier => pear\n", "a.txt:3: .* on line 1"),
        ("a.csv", "pier,peer\nve,VE\n", "a.csv:1: found no header"),
        ("a.csv", "Word,Replacement\nzentra fill,Zentrafil\n", "whether 'Word' or 'Replacement'"),
        ("a.csv", "wrong,right,first name\nzentra fill,Zentrafil,Jo\n", "whether 'first name' or 'right'"),
        ("a.csv", "Zentrafil,drug\nKorvana,drug\nLeeds,place\n", "'drug' recurs"),
        ("a.json", '{"terms": ["Zentrafil", "Korvana"]}', "'terms' holds a list"),
        ("a.txt", "Siobhán".encode("cp1252"), "--encoding"),
        ("a.txt", r"{\rtf1\ansi Zentrafil}", "rich-text"),
        ("a.json", '["Zentrafil", 5]', "expected a term as a string"),
    ],
)
def test_an_ambiguous_file_is_refused(tmp_path, name, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, name, content)


def test_a_later_list_wins():
    both = parse_terms(["pier => peer", "ve => VE", "ELedger"]) + parse_terms(["Pier => pear", "eLedger"])
    assert [rule.new for rule in both.replacements] == ["pear", "VE"]
    assert both.terms == (Term("eLedger"),)
    assert not parse_terms(["", "# nothing yet"])


def test_acronyms_are_not_taken_for_a_list_in_capitals():
    assert not any(term.caseless for term in parse_terms(["NASA", "GAAP", "EBITDA"]).terms)
    assert all(term.caseless for term in parse_terms(["NASA", "GAAP", "GENERAL COUNSEL"]).terms)


@pytest.mark.parametrize(
    "content",
    [
        "Title,Forename,Surname\nDr,Anneke,Vosloo\n",
        "last_name,first_name\nVosloo,Anneke\n",
        "Name,Surname\nAnneke,Vosloo\n",
        "Name,Surname\nAnneke Vosloo,Vosloo\n",
        "Patient name,Born\nAnneke Vosloo,1970\n",
    ],
)
def test_a_person_gets_a_whole_name(tmp_path, content):
    assert read(tmp_path, "a.csv", content) == parse_terms(["Anneke Vosloo"])


def test_a_row_may_have_several_mishearings_and_an_alias(tmp_path):
    listed = read(tmp_path, "a.csv", 'term,heard,alias\nZentrafil,"zentra\nfill; zen trafil",Zentra\n')
    assert listed == parse_terms(["zentra fill => Zentrafil", "zen trafil => Zentrafil", "Zentrafil | alias: Zentra"])


@pytest.mark.parametrize(("content", "message"), [("# none\n", "no terms"), ("Ann, Bo, Cy\n", "read as one term")])
def test_a_list_that_can_do_nothing_is_reported(tmp_path, content, message):
    (problem,) = read(tmp_path, "a.txt", content).problems
    assert message in problem
