import gzip
import os
import random
import sys

import kenlm
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from smt_postedit import Editor, Pair
from smt_postedit.cli.main import run
from smt_postedit.phrase.fast_align import fast_align, monotone_blocks
from smt_postedit.phrase.moses_decoder import with_moses_decoder
from smt_postedit.phrase.moses_export import export_moses
from smt_postedit.phrase.moses_import import filter_by_sound, import_moses
from smt_postedit.phrase.moses_table import escape, unescape
from smt_postedit.phrase.programs import find_program
from smt_postedit.text.errors import DependencyError, InputError, StorageError

PAIRS = [
    ("check the bill pump", "check the bilge pump"),
    ("pay the bill", "pay the bill"),
    ("the main sale isn't up", "the mainsail isn't up"),
    ("see www.a.org/[1]|2 &amp; <unk> r and d", "see www.a.org/[1]|2 &amp; <unk> r&d"),
] * 4


def installed(name, variable):
    try:
        return bool(find_program(name, variable))
    except DependencyError:
        return False


def random_lines():
    generator = random.Random(0)
    pieces = ["bill pump", "the", "bill", "main sale", "isn't", "zebra", "r and d", "&amp;", "www.a.org/[1]|2", "<unk>"]
    return "\n".join(" ".join(generator.choices(pieces, k=generator.randrange(7))) for _ in range(200))


@pytest.fixture(scope="module")
def editor():
    return Editor.train(PAIRS, engine="smt")


@settings(derandomize=True)
@given(st.lists(st.sampled_from([*"a&|<>[]'\";#", "amp;", "&#124;", "&apos;"])).map("".join))
def test_reserved_characters_are_escaped_both_ways(key):
    assert unescape(escape(key)) == key and not set(escape(key)) & set("|<>[]")


def test_an_export_imports_as_the_same_model(editor, tmp_path):
    export_moses(editor.engine, tmp_path / "first")
    moved = (tmp_path / "first").rename(tmp_path / "moved")
    lines = (moved / "phrase-table").read_text("utf-8").splitlines()
    assert lines == sorted(lines) and {len(line.split("|||")[2].split()) for line in lines} == {7}
    assert "isn't" in kenlm.Model(str(moved / "lm.arpa"))
    engine, notes = import_moses(moved)
    assert notes == [] and engine.weights == editor.engine.weights
    assert np.sort(engine.table.scores, axis=0) == pytest.approx(np.sort(editor.engine.table.scores, axis=0), abs=1e-6)
    assert Editor().with_engine(engine).correct(random_lines()).text == editor.correct(random_lines()).text


def test_an_export_spares_other_files_and_vetoed_rules_stay_out(editor, tmp_path):
    (tmp_path / "moses.ini").write_text("mine")
    with pytest.raises(StorageError, match="not an earlier export"):
        export_moses(editor.engine, tmp_path)
    editor.veto("bill", "bilge").save(tmp_path / "model")
    for _ in range(2):
        assert run(["export", str(tmp_path / "model"), "--format", "moses", "-o", str(tmp_path / "a b")]) == 0
    table = (tmp_path / "a b" / "phrase-table").read_text("utf-8")
    assert "mainsail" in table and "bilge" not in table and "path=lm.arpa" in (tmp_path / "a b/moses.ini").read_text()


def test_an_export_to_a_folder_whose_name_would_start_a_comment(editor, tmp_path):
    export_moses(editor.engine, tmp_path / "run#1")
    assert import_moses(tmp_path / "run#1").engine.weights == editor.engine.weights


CONFIGURATION = """\
[distortion-limit]
6
[feature]
UnknownWordPenalty
WordPenalty
PhraseDictionaryMemory name=TM num-features=1 path=/elsewhere/model/table table-limit=2
Distortion
KENLM name=LM0 factor=0 path=/elsewhere/lm.bin order=2
[weight]
# tuned
WordPenalty0= 0
TM= 1
Distortion0= 0.3
LM0= 1
"""
UNIGRAMS = {
    "<unk>": -3,
    "<s>": -99,
    "</s>": -1,
    "Paris": -1,
    "paris": -2,
    "pairs": -1,
    "pears": -1,
    "pares": -1,
    "to": -1,
}


@pytest.fixture
def moses_model(tmp_path):
    (tmp_path / "moses.ini").write_text(CONFIGURATION)
    targets = {"Paris": 0.5, "pairs": 0.3, "pears": 0.1, "to to to": 0.9}
    table = "".join(f"pairs ||| {target} ||| {probability}\n" for target, probability in targets.items())
    (tmp_path / "table.gz").write_bytes(gzip.compress((table + "to . ||| to ! ||| 1\n").encode()))
    (tmp_path / "lm.bin").write_bytes(b"mmap lm http://kheafield.com/code format version 5\n")
    unigrams = "".join(f"{score}\t{word}\t0\n" for word, score in UNIGRAMS.items())
    counts = f"\\data\\\nngram 1={len(UNIGRAMS)}\nngram 2=1\n"
    (tmp_path / "lm.arpa").write_text(f"{counts}\n\\1-grams:\n{unigrams}\n\\2-grams:\n-1\t<s> to\n\n\\end\\\n")
    return tmp_path


def test_a_cased_model_that_has_moved_is_imported(moses_model, capsys):
    assert run(["import", str(moses_model / "moses.ini"), "-o", str(moses_model / "model")]) == 0
    assert "reordering" in (message := capsys.readouterr().err) and "Left out 1 entries" in message
    imported = Editor.load(moses_model / "model")
    assert imported.engine.table.texts(imported.engine.table.targets) == ["paris", "pairs"]
    assert imported.correct("Fly to pairs, please.").text == "Fly to Paris, please."
    assert run(["rules", str(moses_model / "model")]) == 0 and "paris" in capsys.readouterr().out


def test_the_filter_keeps_the_rules_that_dev_needs(moses_model):
    engine = import_moses(moses_model).engine
    assert len(filter_by_sound(engine, 0).table) == 1
    assert len(filter_by_sound(engine, dev=[Pair("to pairs", "to Paris")]).table) == 2


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("Distortion\n", "OpSequenceModel path=x\n", "moses.ini:7: this OpSequenceModel cannot be imported"),
        ("TM= 1", "TM= 1 2", "1 scores and 2 weights"),
        ("LM0= 1", "LM0= x", "moses.ini:14"),
        ("lm.bin", "other.bin", "--lm"),
        ("[feature]", "[ttable-file]", "Moses 2"),
    ],
)
def test_a_model_that_cannot_be_imported_says_why(moses_model, old, new, cause):
    (moses_model / "moses.ini").write_text(CONFIGURATION.replace(old, new))
    with pytest.raises(InputError, match=cause):
        import_moses(moses_model)


@pytest.mark.skipif(not installed("moses", "MOSES"), reason="Moses is not installed")
def test_moses_agrees_with_our_decoder(editor):
    theirs = editor.with_engine(with_moses_decoder(editor.engine))
    assert theirs.correct(random_lines()).text == editor.correct(random_lines()).text


@pytest.fixture
def stand_in(tmp_path, monkeypatch):
    """Installs Python code as a program."""
    if os.name == "nt":
        pytest.skip("scripts cannot stand in for programs on Windows")
    monkeypatch.setenv("PATH", str(tmp_path))
    for variable in ("MOSES", "FAST_ALIGN"):
        monkeypatch.delenv(variable, raising=False)

    def install(name, code):
        (tmp_path / name).write_text(f"#!{sys.executable} -S\nimport sys, time\n{code}\n")
        (tmp_path / name).chmod(0o755)

    return install


def test_the_segments_that_moses_reports_become_edits(editor, stand_in):
    stand_in("moses", "assert input() == 'zebra bill pump'; print('zebra |0-0| bilge pump |1-2| ')")
    assert (
        editor.with_engine(with_moses_decoder(editor.engine)).correct("Zebra, bill pump!").text == "Zebra, bilge pump!"
    )


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        (None, "not found"),
        ("sys.exit('out of memory')", r"status 1 \(out of memory\)"),
        ("time.sleep(60)", "did not finish"),
        ("pass", "wrote 0 lines"),
        ("print('nonsense')", "which is not a"),
    ],
)
@pytest.mark.parametrize("program", ["moses", "fast_align"])
def test_a_program_that_is_missing_fails_or_hangs(editor, stand_in, monkeypatch, program, code, cause):
    if code:
        stand_in(program, code)
        stand_in("atools", code)
        monkeypatch.setenv("POSTEDIT_TIMEOUT", "0.2" if "sleep" in code else "60")
    with pytest.raises(DependencyError, match=cause):
        if program == "moses":
            editor.with_engine(with_moses_decoder(editor.engine)).correct("the bill pump")
        else:
            fast_align([["a"]], [["b"]])


@settings(derandomize=True)
@given(st.text("abc", max_size=6), st.text("abc", max_size=6), st.data())
def test_any_links_give_blocks_that_rewrite_the_pair(raw, corrected, data):
    cells = [(row, column) for row in range(len(raw)) for column in range(len(corrected))]
    links = data.draw(st.lists(st.sampled_from(cells), max_size=6)) if cells else []
    rewritten = list(raw)
    for raw_start, raw_end, start, end in reversed(list(monotone_blocks(raw, corrected, links))):
        assert all((raw_start <= row < raw_end) == (start <= column < end) for row, column in links)
        rewritten[raw_start:raw_end] = corrected[start:end]
    assert rewritten == list(corrected)


@pytest.mark.skipif(not installed("fast_align", "FAST_ALIGN"), reason="fast_align is not installed")
def test_training_with_fast_align():
    trained = Editor.train([*PAIRS, ("", "uh"), ("uh", "")], engine="smt", aligner=fast_align)
    assert trained.correct("check the bill pump").text == "check the bilge pump"


@pytest.mark.skipif(not installed("perl", ""), reason="Perl is not installed")
def test_rules_on_the_tokens_of_moses_map_back_to_the_text(tmp_path):
    pytest.importorskip("mosestokenizer")
    pairs = [
        ("So Acne's profit rose.", "So Acme's profit rose."),
        ("So they're car costs $5.", "So their car costs $5."),
    ]
    pairs += [("We have 5 percent more.", "We have 5% more."), ("Ask for Bob dog.", "Ask for Bob's dog.")]
    Editor.train(pairs * 4, engine="smt-moses").save(tmp_path / "model")
    trained = Editor.load(tmp_path / "model")
    assert "ʼs" in trained.engine.table.vocabulary
    for raw, corrected in pairs:
        assert (
            trained.correct(f"{raw}\r\n“It’s  7 % & R&D”\t{raw}").text
            == f"{corrected}\r\n“It’s  7 % & R&D”\t{corrected}"
        )
    assert trained.learn([("a bill pump", "a bilge pump")] * 3).correct("a bill pump").text == "a bilge pump"
    export_moses(trained.engine, tmp_path / "moses")
    assert "&apos;s" in (tmp_path / "moses/phrase-table").read_text("utf-8")
    assert import_moses(tmp_path / "moses").engine.name == "smt-moses"
