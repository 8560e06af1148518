"""The transcripts under a folder."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from smt_postedit.corpora.formats.detection import is_transcript_name


class Listing(NamedTuple):
    """Paths relative to the folder, in order."""

    transcripts: list[Path]
    others: list[Path]

    @property
    def skipped(self) -> str:
        """A message about the other files."""
        names = ", ".join(map(str, self.others[:3])) + ", ..." * (len(self.others) > 3)
        return f"Skipped, as not named like transcripts ({len(self.others):,}): {names}"


def _raise(error: OSError) -> None:
    raise error


def list_folder(folder: Path, *, word: bool = False, any_name: bool = False, ignore: Iterable[Path] = ()) -> Listing:
    """Look in subfolders too, but not at `ignore`, hidden files, or those that Office and macOS leave behind."""
    listing = Listing([], [])
    ignored = {path.resolve() for path in ignore}
    ignored_names, seen = {path.name for path in ignored}, ignored.copy()
    for parent, folders, names in os.walk(folder, onerror=_raise, followlinks=True):
        seen.add(Path(parent).resolve())
        folders[:] = sorted(
            name
            for name in folders
            if not name.startswith((".", "__MACOSX")) and Path(parent, name).resolve() not in seen
        )
        for name in sorted(names):
            if name in ignored_names and Path(parent, name).resolve() in ignored:
                continue
            if not name.startswith((".", "~$")) and name not in ("Thumbs.db", "desktop.ini"):
                path = Path(parent, name).relative_to(folder)
                wanted = is_transcript_name(path, word=word) or (any_name and not path.suffix)
                (listing.transcripts if wanted else listing.others).append(path)
    return listing
