"""A trie of piece sequences, which keeps a search within a catalog."""

import numpy as np
import torch
from torch import Tensor

from smt_postedit.compiled.ragged import Ragged
from smt_postedit.neural.codec import END


class Trie:
    """Node 0 is the root. An edge is stored as parent * pieces + piece; they are sorted, and edge i leads to i + 1."""

    def __init__(self, sequences: Ragged, pieces: int, device: torch.device) -> None:
        self._pieces = pieces
        lengths = sequences.lengths
        rows = np.arange(sequences.rows)
        nodes = np.zeros(len(rows), np.int64)
        levels = [nodes[:0]]
        while len(rows):
            depth = len(levels) - 1
            going_on = lengths[rows] > depth
            following = np.full(len(rows), END)
            following[going_on] = sequences.values[sequences.offsets[rows[going_on]] + depth]
            edges, taken = np.unique(nodes * pieces + following, return_inverse=True)
            nodes, rows = (1 + sum(map(len, levels)) + taken)[going_on], rows[going_on]
            levels.append(edges)
        self._edges = torch.from_numpy(np.concatenate(levels)).to(device)

    def follow(self, nodes: Tensor, pieces: Tensor) -> Tensor:
        """The nodes reached; meaningless where there is no such edge."""
        return torch.searchsorted(self._edges, nodes * self._pieces + pieces) + 1

    def restrict(self, scores: Tensor, nodes: Tensor) -> Tensor:
        """`scores` [nodes, pieces], with minus infinity wherever no edge leads on."""
        first = torch.searchsorted(self._edges, nodes * self._pieces)
        counts = torch.searchsorted(self._edges, (nodes + 1) * self._pieces) - first
        rows = torch.repeat_interleave(counts)
        edges = torch.arange(len(rows), device=nodes.device) + (first - counts.cumsum(0) + counts)[rows]
        pieces = self._edges[edges] % self._pieces
        allowed = torch.full_like(scores, -torch.inf)
        allowed[rows, pieces] = scores[rows, pieces]
        return allowed
