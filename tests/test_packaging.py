import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
MAPPED = ("corpora", "lm_adapt", "neural")


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """Built from a copy in which the links are plain files, as git leaves them on Windows."""
    source = tmp_path_factory.mktemp("source")
    for name in ("smt_postedit", *MAPPED):
        shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns("__pycache__", *MAPPED))
    for name in MAPPED:
        (source / "smt_postedit" / name).write_text(f"../{name}")
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    build = "from setuptools import build_meta; build_meta.build_wheel('dist')"
    subprocess.run([sys.executable, "-c", build], cwd=source, check=True, capture_output=True)
    return next((source / "dist").glob("*.whl"))


def test_the_wheel_holds_every_file_under_one_name(wheel):
    names = {name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info" not in name}
    expected = {
        Path(folder, name).relative_to(ROOT).as_posix()
        for folder, _, files in os.walk(ROOT / "smt_postedit", followlinks=True)
        for name in files
        if "__pycache__" not in folder
    }
    assert names == expected


def test_help_imports_nothing_heavy():
    code = "import sys; from smt_postedit.cli.main import run; run(['--help']); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"numpy", "typer", "numba"} & set(loaded)
