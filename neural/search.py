"""Batched beam search. A beam of one is greedy search."""

from collections.abc import Iterator
from typing import NamedTuple, Protocol

import torch
from torch import Tensor

from smt_postedit.neural.codec import END, START
from smt_postedit.neural.trie import Trie


class Decoder(Protocol):
    """See `CachedDecoder`."""

    def step(self, pieces: Tensor) -> Tensor: ...

    def keep(self, hypotheses: Tensor, examples: Tensor | None) -> None: ...


class Hypothesis(NamedTuple):
    pieces: list[int]
    log_probability: float


def beam_search(
    decoder: Decoder, limits: Tensor, beam: int, top: int = 1, trie: Trie | None = None
) -> list[list[Hypothesis]]:
    """Up to `top` outputs for each example, best first; none if none ends within its limit of pieces.

    Shapes are [examples still searched, hypotheses]. An example leaves the batch as soon as it is settled.
    """
    device = limits.device
    results: list[list[Hypothesis]] = [[] for _ in range(len(limits))]
    finished: list[tuple[Tensor, Tensor, Tensor]] = []
    examples = torch.arange(len(limits), device=device)
    paths = torch.full((len(limits), 1, 1), START, device=device)
    scores = torch.zeros(len(limits), 1, device=device)
    nodes = torch.zeros_like(scores, dtype=torch.long)
    ended = torch.zeros_like(scores, dtype=torch.bool)
    stay = torch.tensor([0.0] + [-torch.inf] * (beam - 1), device=device)  # an ended hypothesis only keeps its place
    while len(examples):
        count, width = scores.shape
        following = decoder.step(paths[:, :, -1].flatten())
        if trie is not None:
            following = trie.restrict(following, nodes.flatten())
        best = following.max(-1, keepdim=True) if beam == 1 else following.topk(beam)
        gains = torch.where(ended[..., None], stay, best.values.view(count, width, beam))
        choices = best.indices.view(count, width, beam).masked_fill(ended[..., None], END)
        scores, picked = (scores[..., None] + gains).flatten(1).topk(beam)
        parents = picked // beam + width * torch.arange(count, device=device)[:, None]
        pieces = choices.flatten(1).gather(1, picked)
        paths = torch.cat((paths.flatten(0, 1)[parents], pieces[..., None]), -1)
        if trie is not None:
            nodes = trie.follow(nodes.flatten()[parents], pieces)
        ended = (pieces == END) | scores.isinf()
        settled = ended[:, :top].all(1) | (limits < paths.shape[-1])
        remaining = (~settled).nonzero()[:, 0]
        if len(remaining) < count:
            finished.append((examples, paths, scores.masked_fill(~settled[:, None] | (pieces != END), -torch.inf)))
            examples, limits, paths, scores, nodes, ended, parents = (
                part[remaining] for part in (examples, limits, paths, scores, nodes, ended, parents)
            )
        decoder.keep(parents.flatten(), remaining if len(remaining) < count else None)
    for batch in finished:
        for example, hypothesis in _best_hypotheses(*batch, top):
            results[example].append(hypothesis)
    return results


def _best_hypotheses(examples: Tensor, paths: Tensor, scores: Tensor, top: int) -> Iterator[tuple[int, Hypothesis]]:
    """Each example's first `top` paths that have a score."""
    scored = scores.isfinite()
    rows, ranks = (scored & (scored.cumsum(1) <= top)).nonzero(as_tuple=True)
    columns = examples[rows].tolist(), paths[rows, ranks].tolist(), scores[rows, ranks].tolist()
    for example, path, score in zip(*columns, strict=True):
        yield example, Hypothesis(path[1 : path.index(END)], score)
