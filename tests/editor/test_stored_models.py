"""Models that a release wrote must open whole in every later one. Never rewrite these archives; add new ones."""

import json
import shutil
from pathlib import Path

import pytest

from smt_postedit import Editor
from smt_postedit.editor.models import FORMAT_VERSION

ARCHIVES = sorted((Path(__file__).parent / "stored").glob("*.zip"))


def test_every_format_has_stored_models():
    expected = {f"{engine}-{version}" for engine in ("auto", "smt") for version in range(1, FORMAT_VERSION + 1)}
    assert {archive.stem for archive in ARCHIVES} == expected


@pytest.mark.parametrize("archive", ARCHIVES, ids=lambda path: path.stem)
def test_a_stored_model_opens_whole_and_corrects_as_it_did(archive, tmp_path):
    shutil.unpack_archive(archive, tmp_path)
    then = json.loads((tmp_path / "then.json").read_text("utf-8"))
    editor = Editor.load(tmp_path / "model")
    result = editor.correct(then["input"])
    assert result.text == then["output"] != then["input"]
    assert [edit.confidence for edit in result.edits] == pytest.approx(then["confidences"], abs=0.05)
    assert (len(editor.pairs), editor.vetoes) == (then["pairs"], (("size", "highs"),))
    assert len(editor.learn([("rain in air", "rain in Ayr")]).pairs) == then["pairs"] + 1
