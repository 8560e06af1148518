"""Choosing the device, and keeping a GPU busy with a model this small."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext

import torch
from torch.nn.attention import SDPBackend, sdpa_kernel

from smt_postedit.neural.batches import Batch
from smt_postedit.text.errors import InputError


def pick_device(name: str = "auto") -> torch.device:
    if name == "cuda" and not torch.cuda.is_available():
        raise InputError('torch finds no GPU on this machine. Set device = "auto".')
    return torch.device("cuda" if name != "cpu" and torch.cuda.is_available() else "cpu")


def training_precision(device: torch.device) -> torch.dtype:
    native = device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.bfloat16 if native else torch.float32


@contextmanager
def training_on(device: torch.device) -> Iterator[None]:
    """Leaves the caller's random state alone, and gives a GPU a stream on which steps can be recorded."""
    gpu = device.type == "cuda"
    with (
        torch.random.fork_rng([device] if gpu else []),
        torch.cuda.stream(torch.cuda.Stream()) if gpu else nullcontext(),
        # cuDNN's attention is left out: it plans anew for every shape.
        sdpa_kernel([SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]),
    ):
        yield
        if gpu:
            torch.cuda.synchronize()


class Replayed:
    """Runs `step` as a CUDA graph, one for each shape of batch, which spares launching a thousand kernels a step.

    A shape runs plainly the first time, as recording requires, and is recorded the second time.
    """

    def __init__(self, step: Callable[[Batch], None]) -> None:
        self._step = step
        self._pool = torch.cuda.graph_pool_handle()
        self._seen: set[tuple[int, int]] = set()
        self._graphs: dict[tuple[int, int], tuple[torch.cuda.CUDAGraph, Batch]] = {}

    def __call__(self, batch: Batch) -> None:
        shape = batch.pieces, batch.phonemes
        if shape not in self._seen:
            self._seen.add(shape)
            self._step(batch)
            return
        if shape not in self._graphs:
            graph, recorded = self._graphs[shape] = torch.cuda.CUDAGraph(), Batch(batch.rows.clone(), *shape)
            with torch.cuda.graph(graph, self._pool, torch.cuda.current_stream()):
                self._step(recorded)
        graph, recorded = self._graphs[shape]
        recorded.rows.copy_(batch.rows)
        graph.replay()
