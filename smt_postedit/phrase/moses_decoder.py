"""Decoding with Moses itself."""

import re
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from smt_postedit.compiled.jit import Array
from smt_postedit.compiled.words import Words
from smt_postedit.phrase.decoder import Beam, Decoder, Paths
from smt_postedit.phrase.engine import SmtEngine
from smt_postedit.phrase.moses_export import export_moses
from smt_postedit.phrase.moses_table import escape
from smt_postedit.phrase.programs import find_program, run_program
from smt_postedit.phrase.search import INSIDE, UNKNOWN_WORD
from smt_postedit.text.errors import DependencyError, InputError

_SEGMENT = re.compile(r"([^|]*)\|(\d+)-(\d+)\|")


class MosesDecoder(Decoder):
    """Finds the best path by running the program moses on an export of the engine."""

    def __init__(self, engine: SmtEngine) -> None:
        super().__init__(engine.table, engine.lm.table(), engine.lm.order)
        self._engine, self._program = engine, find_program("moses", "MOSES")

    def decode(self, words: Words, rule_scores: Array, lm_weight: float, n: int = 1, beam: Beam | None = None) -> Paths:
        if n > 1:
            raise InputError("The moses decoder gives only the best output. Use the built-in one for n-best lists.")
        firsts = words.bounds[:-1] + 1
        sentences = [list(map(escape, keys)) for keys in words.phrases(firsts, words.bounds[1:] - 1)]
        rules = np.full((1, len(words)), INSIDE, np.int32)
        escaped = replace(self.table, vocabulary=list(map(escape, self.table.vocabulary)))
        sides = zip(escaped.texts(escaped.sources), escaped.texts(escaped.targets), strict=True)
        numbers = {entry: rule for rule, entry in enumerate(sides)}
        for first, sentence, line in zip(firsts.tolist(), sentences, self._run(sentences), strict=True):
            position = 0
            for target, start, last in _SEGMENT.findall(line):
                source, target = " ".join(sentence[position : int(last) + 1]), target.strip()
                rule = numbers.get((source, target), UNKNOWN_WORD)
                if int(start) != position or not source or (rule == UNKNOWN_WORD and source != target):
                    break
                rules[0, first + position], position = rule, int(last) + 1
            if position != len(sentence):
                raise DependencyError(f"moses wrote {line[:60]!r}, which is not a translation. Check its installation.")
        unscored = np.zeros((1, len(sentences)))
        return Paths(rules, unscored, unscored)

    def _run(self, sentences: list[list[str]]) -> list[str]:
        if not sentences:
            return []
        with tempfile.TemporaryDirectory() as name:
            export_moses(self._engine, Path(name))
            command = [self._program, "-f", "moses.ini", "-v", "0", "-report-segmentation"]
            return run_program(command, list(map(" ".join, sentences)), Path(name), len(self.table))


def with_moses_decoder(engine: object) -> SmtEngine:
    """The same engine, with Moses in place of our decoder."""
    if not isinstance(engine, SmtEngine):
        raise InputError("The moses decoder needs a model that was trained with --engine smt, or imported.")
    changed = replace(engine)
    vars(changed)["decoder"] = MosesDecoder(engine)  # fills the cached property
    return changed
