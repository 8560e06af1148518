"""What the service serves, kept up to date in the background."""

import logging
import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Generic, TypeVar

from xxhash import xxh3_64_hexdigest

from smt_postedit.editor.editor import Editor
from smt_postedit.service import corrections
from smt_postedit.storage.manifests import MANIFEST, encode, parse
from smt_postedit.text.errors import InputError, PosteditError
from smt_postedit.text.passages import Pair

if TYPE_CHECKING:
    from smt_postedit.retrieval.catalog import Catalog
    from smt_postedit.terms.lists import TermList

MOST_PENDING = 10_000  # requests with corrections
_POLL = 0.5  # seconds
_RETRY = 30.0  # seconds, after learning or loading has failed
_WARM_UP = "Um, so the the Brindlewik pump cost twenty two dollars in q three, okay?"
Loaded = TypeVar("Loaded")

log = logging.getLogger("smt_postedit.service")


class Watched(Generic[Loaded]):
    """What a stored folder holds. A new version is loaded in full before it takes the old one's place."""

    def __init__(self, path: Path, load: Callable[[Path], Loaded]) -> None:
        self.path, self._load = path, load
        self.version = self._tried = self._stored_version()
        self.value = load(path)
        self.problem, self._retry_at = "", 0.0

    def _stored_version(self) -> str:
        return xxh3_64_hexdigest(encode(parse(self.path / MANIFEST) or {}))

    def refresh(self) -> None:
        try:
            version = self._stored_version()
            if version != self._tried or (self.problem and time.monotonic() >= self._retry_at):
                self._tried, self._retry_at = version, time.monotonic() + _RETRY
                self.value, self.version, self.problem = self._load(self.path), version, ""
                log.info("Loaded version %s of %s.", version, self.path)
        except Exception as error:
            problem = str(error) if isinstance(error, PosteditError | OSError) else type(error).__name__
            if problem != self.problem:
                log.warning("Still serving the old version. %s", problem)
            self.problem = problem


class State:
    """Requests read `editor` and `catalog` once, so each is answered by one version from start to end."""

    def __init__(
        self,
        model: Path | None = None,
        *,
        terms: "TermList | Iterable[str]" = (),
        index: Path | None = None,
        backend: str | None = None,
        lang: str | None = None,
    ) -> None:
        if not (model or terms or index):
            raise InputError("There is nothing to serve. Give a model with -m, a list with --terms, or --index.")
        if model and lang:
            raise InputError("A model has its own language, so leave out --lang.")
        if backend and not index:
            raise InputError("--backend says where an index's entries are. Give --index with it.")
        self._terms, self._backend = terms, backend
        self.model = Watched(model, self._load_editor) if model else None
        self.index = Watched(index, self._load_catalog) if index else None
        self._without_model = self._warmed(Editor(terms, lang=lang or "en")) if terms and not model else None
        self.waiting = len(corrections.pending(model)) if model else 0
        self.learning_problem = ""
        self._learner: subprocess.Popen[bytes] | None = None
        self._learn_after = 0.0
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._keep_up, daemon=True)

    @property
    def editor(self) -> Editor | None:
        return self.model.value if self.model else self._without_model

    @property
    def catalog(self) -> "Catalog | None":
        return self.index.value if self.index else None

    @property
    def is_learning(self) -> bool:
        return self._learner is not None

    def _load_editor(self, path: Path) -> Editor:
        return self._warmed(Editor.load(path, self._terms))

    @staticmethod
    def _warmed(editor: Editor) -> Editor:
        """Compiled code and tables load on first use, which should not be a request's."""
        editor.correct("\n".join([_WARM_UP, *(pair.raw[:500] for pair in editor.pairs[:100])]))
        return editor

    def _load_catalog(self, path: Path) -> "Catalog":
        from smt_postedit.retrieval.catalog import Catalog

        catalog = Catalog.load(path, backend=self._backend)
        catalog.resolve("Brindlewik 22", extra=["Brindlewick"])
        return catalog

    def accept(self, pairs: Sequence[Pair]) -> list[str]:
        """Once this returns, the pairs will be learnt, whatever happens to this process."""
        assert self.model is not None
        editor = self.model.value
        if editor.engine and (editor.engine.name == "neural" or not editor.stored_pairs):
            raise InputError("A neural or imported model cannot be updated. Train a new one on all of its pairs.")
        ids = corrections.store(self.model.path, pairs)
        self.waiting += 1
        return ids

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        """Corrections that are being learnt stay on the disk for the next start."""
        self._stopping.set()
        self._thread.join()
        if self._learner:
            self._learner.kill()
            self._learner.communicate()

    def _keep_up(self) -> None:
        while not self._stopping.wait(_POLL):
            try:
                self._step()
            except OSError as error:
                self._learning_failed(str(error))

    def _step(self) -> None:
        learner = self._learner
        finished = learner is not None and learner.poll() is not None
        for watched in (self.model, self.index):
            if watched:
                watched.refresh()
        if not self.model:
            return
        if learner and finished:
            message = learner.communicate()[0].decode(errors="replace").strip()
            self._learner, self.learning_problem = None, ""
            if learner.returncode:
                self._learning_failed(message or f"The learner ended with status {learner.returncode}.")
        self.waiting = len(corrections.pending(self.model.path))
        if self.waiting and not self._learner and time.monotonic() >= self._learn_after:
            # A process of its own, so that learning takes neither the interpreter's lock nor lasting memory.
            self._learner = subprocess.Popen(
                [sys.executable, "-P", "-m", corrections.__name__, str(self.model.path.absolute())],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                env={"OPENBLAS_NUM_THREADS": "1", **os.environ},
            )

    def _learning_failed(self, problem: str) -> None:
        if problem != self.learning_problem:
            log.warning("Learning failed, and the corrections are kept for another try. %s", problem)
        self.learning_problem, self._learn_after = problem, time.monotonic() + _RETRY
