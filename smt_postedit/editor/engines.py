"""Training each of the three engines. Each is imported only when it is used."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import filterfalse
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from smt_postedit.corpora.inventions import is_deleted_cue
from smt_postedit.corpora.pairs import with_documents
from smt_postedit.editor.models import engine_class
from smt_postedit.text.errors import InputError
from smt_postedit.text.passages import Pair, Progress
from smt_postedit.text.tokens import words

if TYPE_CHECKING:
    from smt_postedit.align.corpus import Aligner
    from smt_postedit.editor.auto import AutoEngine
    from smt_postedit.neural.engine import NeuralEngine
    from smt_postedit.phrase.engine import SmtEngine
    from smt_postedit.phrase.language import ExtraText
    from smt_postedit.terms.finder import TermFinder

Engine: TypeAlias = "AutoEngine | SmtEngine | NeuralEngine"
_OPTIONS = {"auto": {"text"}, "smt": {"text", "aligner"}, "smt-moses": {"text", "aligner"}, "neural": {"config"}}


def as_pairs(pairs: Iterable[Pair | tuple[str, str]]) -> list[Pair]:
    result = []
    for number, pair in enumerate(pairs, 1):
        match pair:
            case Pair():
                result.append(pair)
            case [str(raw), str(corrected)]:
                result.append(Pair(raw, corrected))
            case _:
                raise InputError(f"Pair {number} is not two texts. Give each as (raw, corrected).")
    return with_documents(result)


def teaching(pairs: Iterable[Pair]) -> list[Pair]:
    """Without the records of deleted cues, which an engine would learn as ordinary deletions."""
    return list(filterfalse(is_deleted_cue, pairs))


@dataclass(frozen=True)
class Training:
    pairs: list[Pair]
    dev: list[Pair]
    lang: str
    seed: int
    progress: Progress

    def check(self, engine: str, has_terms: bool = False, **options: object) -> None:
        if engine not in _OPTIONS:
            raise InputError(f"There is no engine {engine!r}. Choose from: {', '.join(_OPTIONS)}.")
        for option, value in options.items():
            if value is not None and option not in _OPTIONS[engine]:
                raise InputError(f"The {engine} engine has no use for the option {option!r}. Leave it out.")
        if not (engine == "neural" and has_terms) and not _has_words(self.pairs):
            raise InputError("There is nothing to learn from. Give at least one pair with words on both sides.")
        if self.dev and not _has_words(self.dev):
            raise InputError("No dev pair has words on both sides. Give other dev pairs, or none.")

    def extra_text(self, path: str | Path | None, encoding: str | None = None) -> "ExtraText | None":
        if path is None:
            return None
        from smt_postedit.align.folds import held_out_split
        from smt_postedit.compiled.words import read_words
        from smt_postedit.lm_adapt.texts import model_from_file
        from smt_postedit.phrase.language import ExtraText, weigh_extra_text

        model = model_from_file(Path(path), 3, encoding)
        parts = (self.pairs, self.dev) if self.dev else held_out_split(self.pairs)
        if not parts[1]:
            return ExtraText(model, 0.5)
        return weigh_extra_text(model, *(read_words([pair.corrected for pair in part]) for part in parts))

    def auto(self, extra: "ExtraText | None") -> "AutoEngine":
        from smt_postedit.editor.auto import AutoEngine

        return AutoEngine.train(self.pairs, self.dev, self.lang, extra, self.seed, self.progress)

    def smt(self, name: str, extra: "ExtraText | None", aligner: "Aligner | None") -> "SmtEngine":
        return engine_class(name).train(
            self.pairs, self.dev, lang=self.lang, extra=extra, aligner=aligner, progress=self.progress
        )

    def neural(self, terms: "TermFinder | None", config: Path | None, checkpoints: Path | None) -> "NeuralEngine":
        from smt_postedit.neural.engine import NeuralEngine

        names = [term.text for term in terms.term_list.terms] if terms else []
        return NeuralEngine.train(
            self.pairs,
            self.dev,
            names,
            lang=self.lang,
            seed=self.seed,
            config=config,
            checkpoints=checkpoints,
            progress=self.progress,
        )

    def relearn(self, engine: "Engine | None", extra: "ExtraText | None", had_pairs: bool) -> "Engine":
        """Count everything again and keep the tuned weights, unless there is far more to tune them on now."""
        self.check("auto")
        if engine is None or (engine.name == "auto" and engine.is_outgrown_by(self.pairs)):
            return self.auto(extra)
        if engine.name == "neural" or not had_pairs:
            origin = "neural" if engine.name == "neural" else "imported"
            raise InputError(f"This {origin} model cannot be updated. Train a new one on all of its pairs.")
        return engine.relearn(self.pairs, extra)


def _has_words(pairs: Iterable[Pair]) -> bool:
    return any(words(pair.raw) and words(pair.corrected) for pair in pairs)
