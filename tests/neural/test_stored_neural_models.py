"""Models that a release wrote must open whole in every later one. Never rewrite these archives; add new ones."""

import shutil
from pathlib import Path

import pytest

pytest.importorskip("torch", reason="the neural extra is not installed")

from smt_postedit import Editor
from smt_postedit.editor.models import FORMAT_VERSION


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_a_stored_model_opens_whole_and_corrects_as_it_did(version, tmp_path):
    shutil.unpack_archive(Path(__file__).parent / "stored" / f"neural-{version}.zip", tmp_path)
    editor = Editor.load(tmp_path)
    assert editor.correct("Check the bill pump. Pay the bill.").text == "Check the bilge pump. Pay the bill."
    assert editor.engine.propose(["capital lakes"]) == [["Kapitol Lakes"]]
    assert len(editor.pairs) == 320
