"""Training examples, dealt into batches of similar length."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
import xxhash
from torch import Tensor

from smt_postedit.corpora.simulator import Example
from smt_postedit.neural.codec import LONGEST, MASK, PAD, Codec

# Batches are padded to one of a few lengths, so that a GPU can replay a recorded step for each.
_LENGTHS = np.array([4, 6, 8, 12, 16, 20, 24, 32, 48, 64, 96, 128, LONGEST])


class Batch(NamedTuple):
    rows: Tensor  # [3, examples]: the input's row, the target's row, and 1 where the input's text is masked
    pieces: int
    phonemes: int


class Examples:
    """Each distinct text is encoded once and kept on the device."""

    def __init__(self, examples: Sequence[Example], codec: Codec, device: torch.device) -> None:
        numbers: dict[str, int] = {}
        rows = [numbers.setdefault(text, len(numbers)) for example in examples for text in example]
        self._heard, self._meant = np.array(rows, np.int64).reshape(-1, 2).T
        self._inputs = codec.inputs(list(numbers), device)
        self.device = device
        self.fingerprint = xxhash.xxh64("\n".join(numbers).encode() + np.array(rows).tobytes()).hexdigest()

    def __len__(self) -> int:
        return len(self._heard)

    def batches(self, size: int, alpha: float, beta: float, random: np.random.Generator) -> Iterator[Batch]:
        """One epoch in full batches, the last filled up with repeats.

        With probability `alpha` an example's text is masked, and with probability `beta` its input is the target.
        """
        chosen = np.resize(random.permutation(len(self)), -(-len(self) // size) * size)
        targets = self._meant[chosen]
        sources = np.where(random.random(len(chosen)) < beta, targets, self._heard[chosen])
        text, phonemes = (sequences.lengths for sequences in self._inputs)
        piece_buckets = np.searchsorted(_LENGTHS, np.maximum(text[sources], text[targets] + 1))
        phoneme_buckets = np.searchsorted(_LENGTHS, phonemes[sources])
        # Every other run is reversed, so that a batch across two runs still holds similar lengths.
        within = np.where(piece_buckets % 2, len(_LENGTHS) - 1 - phoneme_buckets, phoneme_buckets)
        order = np.argsort((piece_buckets * len(_LENGTHS) + within).astype(np.uint8), kind="stable").reshape(-1, size)
        rows = np.stack((sources[order], targets[order], random.random(order.shape) < alpha), 1)
        on_device = torch.from_numpy(rows).to(self.device)
        shapes = _LENGTHS[np.stack((piece_buckets[order].max(1), phoneme_buckets[order].max(1)), 1)].tolist()
        return (Batch(on_device[number], *shapes[number]) for number in random.permutation(len(order)))

    def tensors(self, batch: Batch) -> tuple[Tensor, Tensor, Tensor]:
        """The padded text, phonemes and target."""
        sources, targets, masked = batch.rows
        text = self._inputs.text.padded(sources, batch.pieces)
        text.masked_fill_((text != PAD) & (masked[:, None] == 1), MASK)
        target = self._inputs.text.padded(targets, batch.pieces, ended=True)
        return text, self._inputs.phonemes.padded(sources, batch.phonemes), target
