"""Self-contained HTML pages. Tables travel as JSON and are drawn a screenful at a time, so any size stays quick."""

import base64
import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

import jinja2

from smt_postedit import __version__
from smt_postedit.report.charts import Bars, Curves
from smt_postedit.report.tables import Table
from smt_postedit.storage.files import atomic_write


class Fact(NamedTuple):
    """A headline figure."""

    value: str
    label: str


@dataclass(frozen=True)
class Page:
    title: str
    summary: str
    facts: Sequence[Fact]
    charts: Sequence[Bars | Curves]
    tables: Sequence[Table]

    def html(self) -> str:
        template, style, script = (
            files(__package__).joinpath(f"page.{suffix}").read_text("utf-8") for suffix in ("html", "css", "js")
        )
        tables = [table for table in self.tables if table.rows]
        data = [{"columns": [column._asdict() for column in table.columns], "rows": table.rows} for table in tables]
        environment = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
        return environment.from_string(template).render(
            page=self,
            tables=tables,
            data=json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace("<", r"\u003c"),
            style=style,
            script=script,
            script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
            version=__version__,
        )

    def write(self, path: Path | str) -> None:
        with atomic_write(path) as file:
            file.write(self.html().encode("utf-8", "replace"))
