"""Every sh and python block of the manual runs as written, in page order, beside a copy of examples/."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from smt_postedit.cli.main import COMMANDS

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(sh|python)\n(.*?)^```", re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if BLOCK.search(page.read_text("utf-8"))], ids=lambda p: p.name
)
def test_the_examples_run(page, tmp_path):
    if not shutil.which("bash"):
        pytest.skip("the examples are written for bash")
    if page.name == "neural.md":
        pytest.importorskip("torch")
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    blocks = BLOCK.findall(page.read_text("utf-8"))
    python = "\n".join(code for language, code in blocks if language == "python")
    (tmp_path / "blocks.py").write_text(python, "utf-8")
    script = [code for language, code in blocks if language == "sh"] + [f'"{sys.executable}" blocks.py']
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    command = ["bash", "-euc", "\n".join(script)]
    done = subprocess.run(
        command, cwd=tmp_path, env=os.environ | {"PATH": path}, capture_output=True, text=True, stdin=subprocess.DEVNULL
    )
    assert done.returncode == 0, done.stderr[-2000:]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_the_reference_names_every_command():
    reference = (ROOT / "docs/reference.md").read_text("utf-8")
    assert [name for group in COMMANDS.values() for name in group if f"`postedit {name}" not in reference] == []
