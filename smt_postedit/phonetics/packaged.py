"""Data files of installed packages that are too slow, or too eager for the network, to import."""

from importlib.util import find_spec
from pathlib import Path

from smt_postedit.text.errors import DependencyError


def packaged_file(package: str, name: str) -> Path:
    spec = find_spec(package)
    if spec is None or spec.origin is None:
        raise DependencyError(f"The package {package} is missing. Install it with: pip install {package}")
    return Path(spec.origin).parent / name
