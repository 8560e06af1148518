import json
import subprocess
import sys

import pytest

from smt_postedit import Editor
from smt_postedit.cli.main import run
from smt_postedit.retrieval.catalog import Catalog
from smt_postedit.retrieval.entries import Entry, read_catalog
from smt_postedit.text.errors import InputError

TABLE = "id\tname\taliases\tpopularity\ttype\n1\tBrindlewick\tThe Wick|Old Brindle\t1200\tplace\n2\tAdele\t\t\tartist\n"
ENTRIES = [
    Entry("Brindlewick", "1", ("The Wick", "Old Brindle"), 1200, {"type": "place"}),
    Entry("Adele", "2", fields={"type": "artist"}),
]


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(name, text, encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return name

    return write


@pytest.fixture
def resolve(write, capfd):
    assert run(["index", write("catalog.tsv", TABLE), "-o", "index"]) == 0

    def resolve(text, *options, name="mentions.txt"):
        assert run(["resolve", "index", write(name, text), *options]) == 0
        return list(map(json.loads, capfd.readouterr().out.splitlines()))

    return resolve


def firsts(rows):
    return [row["matches"][0]["id"] if row["status"] == "match" else None for row in rows]


def test_a_catalog_as_people_save_it(write):
    records = [
        {"id": 1, "name": "Brindlewick", "aliases": ["The Wick", "Old Brindle"], "popularity": 1200, "type": "place"},
        {"id": 2, "name": "Adele", "type": "artist"},
    ]
    for path in (
        write("a.tsv", TABLE),
        write(
            "b.csv",
            "\ufeffOur catalog\r\n\r\n" + TABLE.replace("\t", ";").replace("1200", "1 200,0").replace("name", "Name"),
        ),
        write("c.txt", TABLE.replace("1200", "1,200.00"), "utf-16"),
        write("d.jsonl", "\n".join(map(json.dumps, records))),
    ):
        assert read_catalog(path) == ENTRIES


@pytest.mark.parametrize(
    "cells", [("1,200", "35,000.5"), ("1.200", "35.000,5"), ("1 200", "35000,5"), ("1.2e3", "35000.5")]
)
def test_a_column_tells_its_decimal_mark(write, cells):
    entries = read_catalog(write("a.tsv", "name\tpopularity\nA\t{}\nB\t{}\n".format(*cells)))
    assert [entry.popularity for entry in entries] == [1200, 35000.5]


def test_a_list_keeps_commas_and_drops_repeats(write):
    entries = read_catalog(write("names.txt", "Earth, Wind & Fire\r\n\r\n name \r\nEarth, Wind & Fire\r\n"))
    assert [entry.id for entry in entries] == ["Earth, Wind & Fire", "name"]


def test_namesakes_without_ids_are_all_kept(write):
    entries = read_catalog(write("songs.csv", "title,by\nHello,Adele\nHello,Richie\nHello,Richie\nHello,Adele\n"))
    assert [(entry.id, entry.fields["by"]) for entry in entries] == [("Hello", "Adele"), ("Hello#2", "Richie")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id\tname\n7\tA\n7\tB\n", r"bad.tsv:3: the id '7' is also that of bad.tsv:2"),
        ("id\tname\n7\t\n", "bad.tsv:2: the name is empty"),
        ("name\tpopularity\nA\t1,234\n", "bad.tsv:2: the popularity '1,234'"),
        ("name\tpopularity\nA\t-1\n", "bad.tsv:2: the popularity"),
        ("7\tA\n8\tB\n", "found no header"),
        ("name\n" + "x" * 1001, "bad.tsv:2: a name is over the limit"),
    ],
)
def test_a_bad_catalog_names_its_line(write, text, message):
    with pytest.raises(InputError, match=message):
        read_catalog(write("bad.tsv", text))


def test_one_line_for_each_mention(resolve):
    rows = resolve("\ufeffbrindle wick\r\n\r\nold brindel\r\na dell", "--top", "1")
    assert firsts(rows) == ["1", None, "1", "2"]
    assert rows[1] == {"mention": "", "status": "none", "matches": []}
    assert rows[3]["matches"] == [
        {"id": "2", "name": "Adele", "score": pytest.approx(1, abs=0.2), "fields": {"type": "artist"}}
    ]
    assert resolve("") == []


def test_lists_tables_filters_and_extras(resolve, write):
    (row,) = resolve('{"id": 5, "hypotheses": ["the deli is shut", "adele"]}\n', name="lists.jsonl")
    assert (row["id"], row["mention"], firsts([row])) == ("5", "the deli is shut", ["2"])
    assert firsts(resolve("id,raw\nx,a dell\n", name="table.csv")) == ["2"]
    assert firsts(resolve("a dell\n", "--where", "type=place")) == [None]
    assert firsts(resolve("a dell\n", "--where", "type=place", "--where", "type=artist")) == ["2"]
    assert firsts(resolve("john smith\n", "--extra", write("contacts.txt", "Jon Smyth\n"))) == ["Jon Smyth"]


def test_a_model_rewrites_first(resolve):
    Editor(["the boss => Adele"]).save("model")
    assert firsts(resolve("the boss\n")) == [None]
    (row,) = resolve("the boss\n", "-m", "model")
    assert (row["mention"], firsts([row])) == ("the boss", ["2"])


def test_add_and_remove(resolve, write, capfd):
    assert (
        run(["index", "-o", "index", "--add", write("a.txt", "Zanzibar\n"), "--remove", write("r.txt", "2\n9\n")]) == 0
    )
    assert "1 of its 2 ids were not in the index" in capfd.readouterr().err
    assert firsts(resolve("a dell\nzanzi bar\nbrindle wick\n")) == [None, "Zanzibar", "1"]


def test_mistakes_exit_2_and_leave_the_index(resolve, write, capfd):
    for arguments, message in (
        (["index", write("empty.txt", ""), "-o", "index"], "has no entries"),
        (["index", "catalog.tsv", "-o", "."], "not an index"),
        (["index", "--add", "catalog.tsv", "-o", "absent"], "no such index"),
        (["resolve", "index", "empty.txt", "--where", "type"], "FIELD=VALUE"),
        (["resolve", "index", write("long.txt", "a\n" + "x" * 2000)], "long.txt:2"),
        (["resolve", "index", write("odd.jsonl", '{"id": 1}')], "odd.jsonl:1"),
        (["resolve", "index", write("noted.jsonl", '// note\n{"mention": "a"}')], "noted.jsonl:1"),
        (["resolve", "index", "catalog.tsv"], "no header"),
        (["resolve", "index", write("one.txt", "a"), "--word-match"], "--backend"),
    ):
        assert run(arguments) == 2
        assert message in capfd.readouterr().err
    assert list(Catalog.load("index").entries()) == ENTRIES


def test_a_pipe_is_answered_line_by_line(resolve):
    command = [sys.executable, "-m", "smt_postedit", "resolve", "index"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as process:
        for line, id in ((b"a dell\n", "2"), (b"brindle wick\n", "1")):
            process.stdin.write(line)
            assert firsts([json.loads(process.stdout.readline())]) == [id]
    assert process.returncode == 0
