"""The smt engine on the word boundaries of Moses's tokeniser: "don 't", "$ 5", "5 %"."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace
from importlib.util import find_spec
from itertools import pairwise
from pathlib import Path
from typing import Any

from smt_postedit.align.rewrites import edits_from_rewrite
from smt_postedit.phrase.engine import SmtEngine
from smt_postedit.phrase.moses_table import BOUND_APOSTROPHE
from smt_postedit.phrase.programs import find_program, run_program
from smt_postedit.text.edits import Edit, apply_edits
from smt_postedit.text.errors import DependencyError
from smt_postedit.text.passages import Pair, Passage
from smt_postedit.text.tokens import is_opaque, tokenize

_ADDED, _EDGE = "\x00", "\x01"  # a space that was added, and where an edit starts or ends
_GAP = re.compile(rf"[ {_ADDED}]?{_EDGE}[ {_ADDED}{_EDGE}]*")
_UNSAFE = re.compile(r"[\s\x00-\x1f]")
_JOINS = re.compile(rf" (?=[{BOUND_APOSTROPHE}%&])|(?<=[{BOUND_APOSTROPHE}&$€£¥]) ")


def _tokenised(texts: Sequence[str], lang: str) -> list[str]:
    package = find_spec("mosestokenizer")
    if package is None or package.origin is None:
        raise DependencyError('Moses\'s tokeniser is not installed. Run: pip install ".[moses]" in the source folder.')
    script = Path(package.origin).with_name("tokenizer-v1.1.perl")
    command = [find_program("perl"), str(script), "-q", "-no-escape", "-l", lang]
    return run_program(command, [_UNSAFE.sub(" ", text) for text in texts])


def split_words(texts: Sequence[str], lang: str) -> list[tuple[str, list[int]]]:
    """Each text with a space wherever Moses cuts one of our words, and the places of those spaces in the result."""
    straight = [text.replace("’", "'") for text in texts]
    results = []
    for text, line in zip(straight, _tokenised(straight, lang), strict=True):
        ends, position = set(), 0
        for token in line.split():
            if (found := text.find(token, position)) >= 0:
                ends.add(position := found + len(token))
        characters, cuts = list(text), list[int]()
        for key, start, end in tokenize(text):
            if not key.isalnum() and not is_opaque(key):
                characters[start:end] = text[start:end].replace("'", BOUND_APOSTROPHE)
                cuts += (place for place in range(start + 1, end) if place in ends)
        spaced = " ".join("".join(characters[start:end]) for start, end in pairwise([0, *cuts, len(text)]))
        results.append((spaced, [cut + count for count, cut in enumerate(cuts)]))
    return results


def _rejoined(spaced: str, added: list[int], edits: list[Edit]) -> str:
    """The edited text without the added spaces. New words join their neighbours as Moses had cut them."""
    characters = list(spaced)
    for place in added:
        characters[place] = _ADDED
    marked = "".join(characters)
    fenced = (replace(e, old=marked[e.start : e.end], new=_EDGE + _JOINS.sub("", e.new) + _EDGE) for e in edits)
    text = apply_edits(marked, fenced)

    def gap(match: re.Match[str]) -> str:
        around = f"{text[match.start() - 1 : match.start()]} {text[match.end() : match.end() + 1]}"
        return " " if match[0].strip(_EDGE) and not _JOINS.search(around) else ""

    return _GAP.sub(gap, text).replace(_ADDED, "").replace(BOUND_APOSTROPHE, "'")


def split_pairs(pairs: Sequence[Pair], lang: str) -> list[Pair]:
    sides = split_words([text for pair in pairs for text in (pair.raw, pair.corrected)], lang)
    return [Pair(sides[2 * i][0], sides[2 * i + 1][0], pair.id, pair.document) for i, pair in enumerate(pairs)]


class MosesTokenEngine(SmtEngine):
    """Rules match Moses's tokens, and the edits are mapped back to the text as it was written."""

    name = "smt-moses"

    @classmethod
    def train(cls, pairs: Sequence[Pair], dev: Sequence[Pair] = (), *, lang: str = "en", **options: Any) -> SmtEngine:
        return super().train(split_pairs(pairs, lang), split_pairs(dev, lang), lang=lang, **options)

    def relearn(self, pairs: Sequence[Pair], *others: Any, **options: Any) -> SmtEngine:
        return super().relearn(split_pairs(pairs, self.lang), *others, **options)

    def edits(self, passages: Sequence[Passage]) -> list[list[Edit]]:
        split = split_words([passage.text for passage in passages], self.lang)
        proposed = super().edits([Passage(spaced) for spaced, _ in split])
        return [
            self._mapped_back(passage.text, *parts, edits) if edits else []
            for passage, parts, edits in zip(passages, split, proposed, strict=True)
        ]

    def _mapped_back(self, text: str, spaced: str, added: list[int], edits: list[Edit]) -> list[Edit]:
        rewritten = _rejoined(spaced, added, edits)
        spans = [[place - bisect_left(added, place) for place in (edit.start, edit.end)] for edit in edits]
        mapped = []
        for edit in edits_from_rewrite(text, rewritten, self.name, self.lang):
            near = (i for i, (start, end) in enumerate(spans) if start - 1 <= edit.end and edit.start <= end + 1)
            if (cause := next(near, None)) is not None:
                mapped.append(replace(edit, confidence=edits[cause].confidence, reason=edits[cause].reason))
        return mapped
