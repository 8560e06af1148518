"""The library's main class."""

import re
from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from smt_postedit.editor.document import Document
from smt_postedit.editor.policy import DEFAULT_POLICY, Policy
from smt_postedit.editor.vetoes import Veto
from smt_postedit.phonetics.languages import language_code
from smt_postedit.text.edits import Correction, Edit
from smt_postedit.text.errors import InputError
from smt_postedit.text.passages import Pair, Passage, Progress, no_progress

if TYPE_CHECKING:
    from smt_postedit.align.corpus import Aligner
    from smt_postedit.editor.engines import Engine
    from smt_postedit.phrase.language import ExtraText
    from smt_postedit.terms.finder import TermFinder
    from smt_postedit.terms.lists import TermList

Pairs = Iterable[Pair | tuple[str, str]]
_LINE_END = re.compile(r"(\r\n?|\n)")


class Editor:
    """Corrects text with a trained engine, a list of terms, or both.

    An editor never changes: methods that teach it return a new one. It can be shared between threads and pickled.
    """

    def __init__(self, terms: "TermList | Iterable[str]" = (), *, lang: str = "en") -> None:
        """An editor without a model. `terms` are the lines of a term list."""
        self.lang = language_code(lang)
        self.engine: Engine | None = None
        self.vetoes: tuple[Veto, ...] = ()
        self.extra_text: ExtraText | None = None
        self.stored_pairs: Sequence[Pair] | bytes = ()  # parsed only when they are needed
        self.terms: TermFinder | None = None
        self.terms = self.with_terms(terms).terms

    @classmethod
    def train(
        cls,
        pairs: Pairs,
        *,
        dev: Pairs = (),
        engine: str = "auto",
        terms: "TermList | Iterable[str]" = (),
        text: str | Path | None = None,
        encoding: str | None = None,
        lang: str = "en",
        seed: int = 0,
        aligner: "Aligner | None" = None,
        config: Path | None = None,
        checkpoints: Path | None = None,
        progress: Progress = no_progress,
    ) -> Self:
        """Learn from (raw, corrected) pairs.

        `dev` only tunes weights and thresholds. `text` is a file of domain text, or an ARPA file, to mix into the
        language model. `aligner` is for the smt engine, and `config` and `checkpoints` for the neural one.
        """
        from smt_postedit.editor.engines import Training, as_pairs, teaching

        editor = cls(terms, lang=lang)
        editor.stored_pairs = as_pairs(pairs)
        training = Training(teaching(editor.stored_pairs), teaching(as_pairs(dev)), editor.lang, seed, progress)
        training.check(engine, bool(editor.terms), text=text, aligner=aligner, config=config)
        editor.extra_text = training.extra_text(text, encoding)
        if engine == "neural":
            editor.engine = training.neural(editor.terms, config, checkpoints)
        elif engine == "auto":
            editor.engine = training.auto(editor.extra_text)
        else:
            editor.engine = training.smt(engine, editor.extra_text, aligner)
        if editor.terms and training.pairs:
            editor.terms = editor.terms.adapted(training.pairs, training.dev, seed)
        return editor

    @classmethod
    def load(cls, path: str | Path, terms: "TermList | Iterable[str]" = ()) -> Self:
        from smt_postedit.editor.models import read_model

        return cls()._with(**read_model(Path(path))).with_terms(terms)

    def save(self, path: str | Path) -> None:
        """Write a model folder, or replace one atomically."""
        from smt_postedit.editor.models import write_model

        write_model(self, Path(path))

    @property
    def pairs(self) -> Sequence[Pair]:
        """Everything that the editor has learnt from."""
        from smt_postedit.editor.models import decode_pairs

        return decode_pairs(self.stored_pairs) if isinstance(self.stored_pairs, bytes) else self.stored_pairs

    def correct(self, text: str, policy: Policy = DEFAULT_POLICY) -> Correction:
        """Correct a text of one or more lines. No edit crosses a line."""
        return self.correct_all([text], policy)[0]

    def correct_all(self, texts: Iterable[str], policy: Policy = DEFAULT_POLICY) -> list[Correction]:
        """Correct unrelated texts, each as `correct` would, but far faster than one by one."""
        split = [_LINE_END.split(text) for text in texts]  # lines, with their ends between them
        passages = [Passage(line) for parts in split for line in parts[::2]]
        openings = [not index for parts in split for index in range(0, len(parts), 2)]
        corrections = iter(self.document(policy).correct(passages, openings))
        return [_joined(parts, corrections) if len(parts) > 1 else next(corrections) for parts in split]

    def document(self, policy: Policy = DEFAULT_POLICY, threads: int = 1) -> Document:
        """A corrector for the passages of one document, which remembers a bounded window of earlier text."""
        return Document(self, policy, threads)

    def with_terms(self, terms: "TermList | Iterable[str]") -> Self:
        if not terms:
            return self
        from smt_postedit.terms.finder import TermFinder
        from smt_postedit.terms.lists import TermList, parse_terms

        listed = terms if isinstance(terms, TermList) else parse_terms([terms] if isinstance(terms, str) else terms)
        return self._with(terms=self.terms.with_terms(listed) if self.terms else TermFinder(listed, self.lang))

    def with_engine(self, engine: "Engine") -> Self:
        return self._with(engine=engine)

    def learn(self, pairs: Pairs, progress: Progress = no_progress) -> Self:
        """Add corrections. They replace stored pairs with the same id, or from the same whole document."""
        from smt_postedit.editor.engines import as_pairs
        from smt_postedit.editor.updates import merge_pairs

        return self._relearn(merge_pairs(self.pairs, as_pairs(pairs)), progress)

    def forget(self, names: Iterable[str], progress: Progress = no_progress) -> Self:
        """Remove the documents or pairs with these ids, and all that was counted from them."""
        from smt_postedit.editor.updates import without_pairs

        pairs = without_pairs(self.pairs, names)
        return self._relearn(pairs, progress) if pairs else self._with(engine=None, stored_pairs=())

    def veto(self, old: str, new: str) -> Self:
        """Never change `old` to `new`. Either may be empty."""
        veto = Veto(old, new)
        veto.check()
        return self._with(vetoes=(*(other for other in self.vetoes if other.signature != veto.signature), veto))

    def undo_veto(self, old: str, new: str) -> Self:
        kept = tuple(veto for veto in self.vetoes if veto.signature != Veto(old, new).signature)
        if len(kept) == len(self.vetoes):
            raise InputError(f"There is no veto on changing {old!r} to {new!r}. postedit veto MODEL lists the vetoes.")
        return self._with(vetoes=kept)

    def _relearn(self, pairs: list[Pair], progress: Progress) -> Self:
        from smt_postedit.editor.engines import Training, teaching

        engine = Training(teaching(pairs), [], self.lang, 0, progress).relearn(
            self.engine, self.extra_text, bool(self.stored_pairs)
        )
        return self._with(engine=engine, stored_pairs=pairs)

    def _with(self, **changes: Any) -> Self:
        changed = copy(self)
        vars(changed).update(changes)
        return changed


def _joined(parts: list[str], corrections: Iterator[Correction]) -> Correction:
    edits: list[Edit] = []
    suggestions: list[Edit] = []
    offset = 0
    for index, correction in zip(range(0, len(parts), 2), corrections, strict=False):
        for found, moved in ((correction.edits, edits), (correction.suggestions, suggestions)):
            moved += (edit.moved(offset) for edit in found)
        offset += sum(map(len, parts[index : index + 2]))
        parts[index] = correction.text
    return Correction("".join(parts), tuple(edits), tuple(suggestions))
