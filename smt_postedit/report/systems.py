"""The systems in a comparison: models that are run, and outputs that are read from files."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from smt_postedit.editor.editor import Editor
from smt_postedit.report.marking import edits_between
from smt_postedit.report.outcomes import correct_pairs
from smt_postedit.scoring.error_rates import wer
from smt_postedit.text.edits import Edit
from smt_postedit.text.passages import Pair


@dataclass(frozen=True)
class System:
    """One output and its edits for each test pair. The other fields are known only for some systems.

    `harm` is the WER, with case and punctuation kept, of the system's output when it is given the references.
    """

    name: str
    outputs: Sequence[str]
    edits: Sequence[Sequence[Edit]]
    harm: float | None = None
    words_per_second: float | None = None
    megabytes: float | None = None
    training: Sequence[Pair] = ()

    @classmethod
    def of_outputs(cls, name: str, outputs: Sequence[str], test: Sequence[Pair], lang: str = "en") -> "System":
        edits = [edits_between(pair.raw, output, lang) for pair, output in zip(test, outputs, strict=True)]
        return cls(name, outputs, edits)

    @classmethod
    def of_editor(cls, name: str, editor: Editor, test: Sequence[Pair], folder: Path | None = None) -> "System":
        """`folder` is where the model is stored, for its size."""
        references = [pair.corrected for pair in test]
        already_correct = [Pair(pair.corrected, "", document=pair.document) for pair in test]
        harm = wer([done.text for done in correct_pairs(editor, already_correct)], references, "none")
        started = time.perf_counter()  # the pass above has loaded everything
        corrections = correct_pairs(editor, test)
        speed = sum(len(pair.raw.split()) for pair in test) / (time.perf_counter() - started)
        outputs, edits = [done.text for done in corrections], [done.edits for done in corrections]
        system = cls(name, outputs, edits, harm, speed, training=editor.pairs)
        if folder is None:
            return system
        return replace(system, megabytes=sum(file.stat().st_size for file in folder.rglob("*") if file.is_file()) / 1e6)
