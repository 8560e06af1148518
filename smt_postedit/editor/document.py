"""Correcting one document: the engine's edits and the term list's, brought together under a policy."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, filterfalse, groupby, pairwise
from typing import TYPE_CHECKING, NamedTuple

from smt_postedit.editor.policy import Policy
from smt_postedit.editor.vetoes import Vetoes
from smt_postedit.text.edits import Correction, Edit, apply_edits, clear_of, in_order
from smt_postedit.text.passages import Passage
from smt_postedit.text.sentences import sentence_starts

if TYPE_CHECKING:
    from smt_postedit.editor.editor import Editor

CONTEXT_LENGTH = 1500  # characters of earlier text that bear on an edit
_KEPT_LENGTH = CONTEXT_LENGTH + 200  # so that the first word of the context is whole
# Characters that an engine takes at once. The default engine needs far more memory for each.
_BATCH_LENGTHS = {"auto": 60_000, "smt": 400_000}

Proposal = tuple[Sequence[Edit], Sequence[Edit]]  # a passage's edits, and its near misses


class Batch(NamedTuple):
    passages: Sequence[Passage]
    openings: Sequence[bool]
    earlier: str  # the text before the first passage


class Document:
    """Passages go in as they come, one at a time or in thousands, with the same result."""

    def __init__(self, editor: "Editor", policy: Policy, threads: int = 1) -> None:
        self._engine, self._policy, self._threads = editor.engine, policy, threads
        self._terms = editor.terms.document(threads) if editor.terms else None
        self._vetoes = Vetoes(editor.vetoes)
        self._earlier = ""
        self._batch_length = _BATCH_LENGTHS.get(editor.engine.name if editor.engine else "", _BATCH_LENGTHS["smt"])

    def correct(self, passages: Sequence[Passage], openings: Sequence[bool] = ()) -> list[Correction]:
        """`openings` may tell for each passage whether a new document starts with it."""
        proposals = self._propose(passages, openings or [False] * len(passages))
        if self._terms is None:
            return [self._finish(p.text, *proposal) for p, proposal in zip(passages, proposals, strict=True)]
        corrections = []
        terms = self._terms.find(passages, openings)
        for passage, (edits, misses), found in zip(passages, proposals, terms, strict=True):
            if found.edits or found.protected:
                listed = [e for e in found.edits if self._allows(e, passage.text) and self._policy.trusts(e)]
                taken = sorted([*found.protected, *((edit.start, edit.end) for edit in listed)])
                misses = [*clear_of(misses, taken), *filterfalse(self._policy.trusts, found.edits)]
                edits = in_order([*listed, *clear_of(edits, taken)])
            corrections.append(self._finish(passage.text, edits, [*misses, *found.suggestions]))
        return corrections

    def _allows(self, edit: Edit, text: str) -> bool:
        if edit.source == "replacement":
            return True
        return self._policy.wants(edit) and not (self._vetoes and self._vetoes.forbid(edit, text))

    def _finish(self, text: str, edits: Sequence[Edit], misses: Sequence[Edit]) -> Correction:
        if not edits and not misses:
            return Correction(text)
        allowed = [edit for edit in edits if self._allows(edit, text)]
        made = tuple(filter(self._policy.trusts, allowed))
        if not self._policy.suggest:
            return Correction(apply_edits(text, made), made)
        doubted = [edit for edit in allowed if not self._policy.trusts(edit)]
        suggestions = in_order([*doubted, *(edit for edit in misses if self._allows(edit, text))])
        return Correction(apply_edits(text, made), made, tuple(suggestions))

    def _propose(self, passages: Sequence[Passage], openings: Sequence[bool]) -> Iterable[Proposal]:
        if self._engine is None:
            return [((), ())] * len(passages)
        if any(len(passage.text) > self._batch_length for passage in passages):
            return self._propose_in_pieces(passages, openings)
        batches = list(self._batches(passages, openings))
        if self._threads == 1 or len(batches) < 2:
            return chain.from_iterable(map(self._run, batches))
        with ThreadPoolExecutor(self._threads) as pool:
            return chain.from_iterable(list(pool.map(self._run, batches)))

    def _propose_in_pieces(self, passages: Sequence[Passage], openings: Sequence[bool]) -> list[Proposal]:
        """An engine's memory grows with its batch, so a very long passage is cut between sentences."""
        pieces = [
            (index, *piece) for index, passage in enumerate(passages) for piece in _pieces(passage, self._batch_length)
        ]
        opens = [openings[index] and not offset for index, offset, _ in pieces]
        joined: list[tuple[list[Edit], list[Edit]]] = [([], []) for _ in passages]
        for (index, offset, _), proposal in zip(pieces, self._propose([p for *_, p in pieces], opens), strict=True):
            for whole, part in zip(joined[index], proposal, strict=True):
                whole += (edit.moved(offset) for edit in part)
        return list(joined)

    def _run(self, batch: Batch) -> Sequence[Proposal]:
        assert self._engine is not None
        if self._engine.name == "auto":
            return self._engine.choose(batch, self._policy)
        return [(edits, ()) for edits in self._engine.edits(batch.passages)]

    def _batches(self, passages: Sequence[Passage], openings: Sequence[bool]) -> Iterator[Batch]:
        first = length = 0
        for last, passage in enumerate(passages, 1):
            length += len(passage.text) + 1
            if length >= self._batch_length or last == len(passages):
                yield Batch(passages[first:last], openings[first:last], self._earlier)
                opened = [index for index in range(first, last) if openings[index]]
                self._earlier = _tail("" if opened else self._earlier, passages[max([first, *opened]) : last])
                first, length = last, 0


def _pieces(passage: Passage, longest: int) -> Iterator[tuple[int, Passage]]:
    if len(passage.text) <= longest:
        yield 0, passage
        return
    starts = sentence_starts(passage.text)
    cuts = [next(group) for _, group in groupby(starts, lambda start: start // (longest // 2))]
    for first, last in pairwise([*cuts, len(passage.text)]):
        rows = passage.confidences[
            bisect_left(passage.confidences, (first,)) : bisect_left(passage.confidences, (last,))
        ]
        yield first, Passage(passage.text[first:last], tuple((a - first, b - first, value) for a, b, value in rows))


def _tail(earlier: str, passages: Sequence[Passage]) -> str:
    lines, length = [], 0
    for text in chain((passage.text for passage in reversed(passages)), [earlier]):
        lines.append(text[-_KEPT_LENGTH:])
        if (length := length + len(text) + 1) > _KEPT_LENGTH:
            break
    return "\n".join(reversed(lines))[-_KEPT_LENGTH:]
