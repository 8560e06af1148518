import pytest

from smt_postedit import Editor
from smt_postedit.batch.job import Job
from smt_postedit.corpora.transcript import Layout


@pytest.fixture
def fix():
    """Correct a file's text with some explicit replacements."""

    def corrected(text, name, *replacements, **layout):
        job = Job(Editor(replacements), layout=Layout(**layout))
        return job.correct_bytes(text.encode(), name).data.decode()

    return corrected


@pytest.fixture
def write(tmp_path):
    def written(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return written
