"""Running other people's programs: Moses, fast_align and Perl."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from smt_postedit.text.errors import DependencyError, InputError

_START_SECONDS, _BYTES_PER_SECOND = 30, 5000


def find_program(name: str, variable: str = "") -> str:
    """Look in the folder that an environment variable names, in its bin and build folders, and then on PATH."""
    home = os.environ.get(variable) if variable else None
    places = [home, *(str(Path(home, part, name)) for part in ("", "bin", "build"))] if home else []
    for place in (*places, name):
        if (found := shutil.which(place)) and Path(found).stem == name:
            return str(Path(found).absolute())
    setting = f", or set {variable} to its folder" if variable else ""
    raise DependencyError(f"The program {name} was not found. Install it and put it on PATH{setting}.")


def _time_limit(size: int) -> float:
    setting = os.environ.get("POSTEDIT_TIMEOUT")
    try:
        return float(setting) if setting else _START_SECONDS + size / _BYTES_PER_SECOND
    except ValueError:
        raise InputError(f"POSTEDIT_TIMEOUT is {setting!r}. Set it to a number of seconds.") from None


def run_program(command: Sequence[str], lines: Sequence[str], folder: Path | None = None, size: int = 0) -> list[str]:
    """The line that a program writes for each of `lines`. `size`, the bytes of its other inputs, buys it more time."""
    name, data = Path(command[0]).name, "".join(line + "\n" for line in lines).encode("utf-8", "replace")
    limit = _time_limit(len(data) + size)
    # Files, not pipes: a pipe that a hung program's child holds open would outlast the time limit.
    with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as log:
        given.write(data)
        given.seek(0)
        try:
            done = subprocess.run(command, stdin=given, stdout=output, stderr=log, cwd=folder, timeout=limit)
        except subprocess.TimeoutExpired:
            raise DependencyError(
                f"{name} did not finish in {limit:.0f} s and was stopped. If it is only slow, "
                "set POSTEDIT_TIMEOUT to more seconds."
            ) from None
        except OSError as error:
            raise DependencyError(f"{command[0]} could not be started: {error.strerror}. Install it again.") from None
        output.seek(0)
        log.seek(0)
        answers = [line.decode("utf-8", "replace") for line in output.read().splitlines()]
        complaint = " ".join(log.read().decode("utf-8", "replace").split())[-300:] or "no message"
    if done.returncode:
        raise DependencyError(f"{name} failed with status {done.returncode} ({complaint}). Check its installation.")
    if len(answers) != len(lines):
        raise DependencyError(f"{name} wrote {len(answers):,} lines for {len(lines):,}. Check its installation.")
    return answers
