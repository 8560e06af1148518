"""Training and search throughput, beside a plain torch.nn.Transformer of the same size on the same batches.

    python scripts/benchmark_neural.py DATA/names/catalog.txt

Both go through the same beam search, which encodes once and drops finished names. The plain model has no cache.
Untrained models never stop, so each search is made to write as many pieces as the right name has.
"""

import argparse
import time
from collections.abc import Callable
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from smt_postedit.corpora.decoding import read_lines
from smt_postedit.corpora.simulator import keys_of
from smt_postedit.neural.batches import Batch, Examples
from smt_postedit.neural.codec import PAD, START, Codec, learn_pieces
from smt_postedit.neural.devices import pick_device, training_on
from smt_postedit.neural.model import CachedDecoder, Embedding, Transformer
from smt_postedit.neural.search import Decoder, beam_search
from smt_postedit.neural.settings import Settings
from smt_postedit.neural.training import Trainer


class Plain(nn.Module):
    def __init__(self, pieces: int, s: Settings) -> None:
        super().__init__()
        self.pieces = Embedding(pieces, s)
        self.core = nn.Transformer(s.width, s.heads, s.layers, s.layers, s.feed_forward, s.dropout, batch_first=True)

    def encode(self, text: Tensor) -> Tensor:
        return self.core.encoder(self.pieces(text), src_key_padding_mask=text == PAD)

    def decode(self, memory: Tensor, padding: Tensor, prefix: Tensor) -> Tensor:
        mask = self.core.generate_square_subsequent_mask(prefix.shape[1], prefix.device)
        return self.core.decoder(self.pieces(prefix), memory, mask, memory_key_padding_mask=padding, tgt_is_causal=True)


class PlainDecoder:
    def __init__(self, model: Plain, text: Tensor) -> None:
        self.model, self.memory, self.padding, self.prefix = model, model.encode(text), text == PAD, text[:, :0]

    def step(self, pieces: Tensor) -> Tensor:
        self.prefix = torch.cat((self.prefix, pieces[:, None]), 1)
        states = self.model.decode(self.memory, self.padding[:, : self.memory.shape[1]], self.prefix)
        return functional.linear(states[:, -1], self.model.pieces.weight).log_softmax(-1)

    def keep(self, hypotheses: Tensor, examples: Tensor | None) -> None:
        self.memory, self.padding, self.prefix = (part[hypotheses] for part in (self.memory, self.padding, self.prefix))


def per_second(work: Callable[[Batch], object], batches: list[Batch], warm_ups: int) -> float:
    """Examples a second in the better of two passes: by the clock on a GPU, else by the time of one CPU thread."""
    gpu = batches[0].rows.is_cuda
    clock, times = time.perf_counter if gpu else time.process_time, []
    for _ in range(warm_ups + 2):
        start = clock()
        for batch in batches:
            work(batch)
        if gpu:
            torch.cuda.synchronize()
        times.append(clock() - start)
    return sum(batch.rows.shape[1] for batch in batches) / min(times[warm_ups:])


def plain_step(model: Plain, examples: Examples) -> Callable[[Batch], None]:
    optimizer = torch.optim.AdamW(model.parameters(), 1e-4, fused=True)

    def step(batch: Batch) -> None:
        text, _, target = examples.tensors(batch)
        with torch.autocast(text.device.type, torch.bfloat16, enabled=text.is_cuda):
            states = model.decode(model.encode(text), text == PAD, functional.pad(target[:, :-1], (1, 0), value=START))
            logits = functional.linear(states, model.pieces.weight)
            loss = functional.cross_entropy(logits.flatten(0, 1), target.flatten(), ignore_index=PAD)
        optimizer.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()

    return step


def searching(model: Plain | Transformer, examples: Examples, beam: int) -> Callable[[Batch], object]:
    @torch.inference_mode()
    def search(batch: Batch) -> object:
        text, phonemes, target = examples.tensors(batch)
        decoder: Decoder = (
            PlainDecoder(model, text)
            if isinstance(model, Plain)
            else CachedDecoder(model, model.encode(text, phonemes))
        )
        return beam_search(decoder, (target != PAD).sum(1), beam)

    return search


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("catalog", type=Path)
    parser.add_argument("--batch-size", type=int)
    options, device = parser.parse_args(), pick_device()
    gpu = device.type == "cuda"
    torch.set_num_threads(1)
    names = [keys_of(name) for name in read_lines(options.catalog)]
    names = names[:: max(len(names) // (20_000 if gpu else 2000), 1)]
    codec = Codec(learn_pieces(names, 0), "en")
    examples = Examples([(name, name) for name in names], codec, device)
    size, warm_ups = options.batch_size or (512 if gpu else 64), 2 if gpu else 0
    batches = list(islice(examples.batches(size, 0, 0, np.random.default_rng(0)), 10))
    print(f"{torch.cuda.get_device_name() if gpu else 'One CPU thread'}, batches of {size}, {codec.size} pieces\n")
    print("| Names a second | Training | Greedy search | Beam of 4 |\n|---|---|---|---|")
    for variant in ("torch.nn.Transformer", "text", "sequential"):
        settings = replace(Settings(), variant=variant) if "." not in variant else Settings()
        model = (Plain if "." in variant else Transformer)(codec.size, settings).to(device).eval()
        searches = [per_second(searching(model, examples, beam), batches, warm_ups) for beam in (1, 4)]
        if isinstance(model, Plain):
            training = per_second(plain_step(model.train(), examples), batches, warm_ups)
        else:
            with training_on(device):
                trainer = Trainer(model.train(), examples, settings)
                training = per_second(lambda batch, t=trainer: t.step(batch, 1e-4), batches, warm_ups)  # type: ignore[misc]
        print(f"| {variant} | " + " | ".join(f"{rate:,.0f}" for rate in (training, *searches)) + " |", flush=True)


if __name__ == "__main__":
    main()
