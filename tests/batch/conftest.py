import pytest

from smt_postedit.cli.main import run


@pytest.fixture
def postedit(tmp_path, monkeypatch, capsysbinary):
    """Run a command line in a folder that has terms.txt. Returns its status, output and messages."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "terms.txt").write_text("pier => peer\npeer => pear\nbrindle wick => Brindlewick\num =>\n")

    def ran(line):
        status = run(line.split())
        output, messages = capsysbinary.readouterr()
        return status, output.decode(), messages.decode()

    return ran
