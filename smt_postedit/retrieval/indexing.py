"""Building and changing a stored index."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from smt_postedit.retrieval.catalog import KIND, VERSION, Catalog
from smt_postedit.retrieval.entries import Entry
from smt_postedit.storage import manifests
from smt_postedit.storage.folders import check_target, locked


def build_index(
    entries: Iterable[Entry | str],
    path: Path | str,
    *,
    lang: str = "en",
    backend: str | None = None,
    server_index: str | None = None,
) -> Catalog:
    """Build a catalog and store it. On a server it takes the place of the one that `path` stood for."""
    check_target(path, KIND)
    with locked(path):
        previous = manifests.parse(Path(path) / manifests.MANIFEST) or {}
        catalog = Catalog(
            entries, lang=lang, backend=backend, server_index=server_index or previous.get("server_index")
        )
        catalog.save(path)
    return catalog


def update_index(
    path: Path | str, *, add: Iterable[Entry | str] = (), remove: Sequence[str] = (), backend: str | None = None
) -> tuple[Catalog, int]:
    """Remove, then add, under a lock, so that two writers at once lose nothing. Also returns the number removed."""
    manifests.read_manifest(Path(path), KIND, VERSION)  # so that no lock lands in a stranger's folder
    with locked(path):
        catalog = Catalog.load(path, backend=backend)
        removed = catalog.remove(remove)
        if add:
            catalog.add(add)
        if not catalog.server_index:
            catalog.save(path)
    return catalog, removed
