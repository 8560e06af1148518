"""Training with early stopping, and checkpoints from which it resumes."""

import math
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors.torch import load, save_file
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils import parameters_to_vector, vector_to_parameters

from smt_postedit.neural.batches import Batch, Examples
from smt_postedit.neural.codec import PAD
from smt_postedit.neural.devices import Replayed, training_on, training_precision
from smt_postedit.neural.settings import Settings
from smt_postedit.storage.folders import check_target, open_folder, replace_folder
from smt_postedit.storage.manifests import MANIFEST
from smt_postedit.text.errors import InputError, StorageError
from smt_postedit.text.passages import Progress

CHECKPOINT_SECONDS = 30.0
_CHECKPOINT = "checkpoint", 1


@dataclass
class Record:
    """How training has gone. `accuracy` is the share of dev examples that come out exactly right."""

    epochs: int = 0
    best_epoch: int = 0
    improved_epoch: int = 0  # the latest at which the accuracy or the loss improved
    accuracy: float = -1.0
    lowest_loss: float = 1e9


class Trainer:
    """The optimiser works on one flat float32 vector. The model's parameters are views of it, or of a bfloat16 copy."""

    def __init__(self, model: nn.Module, examples: Examples, settings: Settings) -> None:
        self.model, self.examples, self.settings = model.to(examples.device), examples, settings
        gpu = examples.device.type == "cuda"
        self.weights = parameters_to_vector(model.parameters()).detach()
        self.best = self.weights.clone()
        self._working = self.weights.to(training_precision(examples.device))
        self._parameters: list[Tensor] = list(model.to(self._working.dtype).parameters())
        vector_to_parameters(self._working, self._parameters)
        self._rate = torch.zeros((), device=examples.device)
        self._optimizer = torch.optim.AdamW(
            [self.weights], self._rate, (0.9, 0.98), 1e-9, settings.weight_decay, fused=True, capturable=gpu
        )
        self._run: Callable[[Batch], None] = Replayed(self._step) if gpu else self._step

    def step(self, batch: Batch, rate: float) -> None:
        self._rate.fill_(rate)
        self._run(batch)

    def _step(self, batch: Batch) -> None:
        gradient = loss_gradient(self.model, self._parameters, *self.examples.tensors(batch))
        self.weights.grad = gradient.div_(gradient.norm().clamp_(min=1))
        self._optimizer.step()
        self.weights.grad = None
        self._working.copy_(self.weights)

    @torch.no_grad()
    def evaluate(self, dev: Examples) -> tuple[float, float]:
        """The accuracy of greedy search, which one pass with the right prefixes shows, and the loss of an example."""
        self.model.eval()
        totals, count = torch.zeros(2, device=dev.device), 0
        size = min(self.settings.batch_size, len(dev))
        for batch in dev.batches(size, 0, self.settings.beta / 2, np.random.default_rng(0)):
            text, phonemes, target = dev.tensors(batch)
            logits = self.model(text, phonemes, target)
            right = ((logits.argmax(-1) == target) | (target == PAD)).all(1)
            losses = functional.cross_entropy(
                logits.flatten(0, 1), target.flatten(), ignore_index=PAD, reduction="none"
            )
            totals += torch.stack((right.sum(), losses.float().sum()))
            count += size
        self.model.train()
        accuracy, loss = (totals / count).tolist()
        return accuracy, loss

    def state(self) -> dict[str, Tensor]:
        return {"weights": self.weights, "best": self.best, **self._optimizer.state[self.weights]}

    def restore(self, state: dict[str, Tensor]) -> None:
        state = {name: tensor.to(self.weights.device) for name, tensor in state.items()}
        self._working.copy_(self.weights.copy_(state.pop("weights")))
        self.best = state.pop("best")
        self._optimizer.state[self.weights] = state


def loss_gradient(model: nn.Module, parameters: list[Tensor], text: Tensor, phonemes: Tensor, target: Tensor) -> Tensor:
    """Of an example's mean cross-entropy. Starting from its known slope halves the passes over the logits."""
    logits = model(text, phonemes, target)
    slope = logits.detach().softmax(-1)
    slope.scatter_add_(-1, target[..., None], slope.new_full((*target.shape, 1), -1))
    return parameters_to_vector(torch.autograd.grad(logits, parameters, slope)).float() / len(target)


def fit(
    model: nn.Module,
    examples: Examples,
    dev: Examples,
    settings: Settings,
    seed: int,
    checkpoints: Path | None,
    progress: Progress,
) -> tuple[Tensor, Record]:
    """The flat weights of the best epoch. The learning rate rises over the warm-up, then falls in a line to zero.

    Each epoch draws from its own seed, so a resumed run repeats an uninterrupted one.
    """
    per_epoch = math.ceil(len(examples) / settings.batch_size)
    steps = per_epoch * settings.epochs
    run = {"settings": asdict(settings), "seed": seed, "data": [examples.fingerprint, dev.fingerprint]}
    with training_on(examples.device):
        trainer = Trainer(model, examples, settings)
        record = _resume(checkpoints, run, trainer) if checkpoints else Record()
        saved = time.monotonic()
        while record.epochs < min(settings.epochs, record.improved_epoch + settings.patience):
            random = np.random.default_rng([abs(seed), record.epochs])
            torch.manual_seed(int(random.integers(2**62)))
            alpha = 0 if settings.variant == "text" else settings.alpha  # it has no phonemes to fall back on
            batches = examples.batches(settings.batch_size, alpha, settings.beta, random)
            for step, batch in enumerate(batches, record.epochs * per_epoch):
                share = min((step + 1) / settings.warmup, (steps - step) / max(steps - settings.warmup, 1))
                trainer.step(batch, share * settings.learning_rate)
                progress("Training the Transformer", step + 1, steps)
            _judge_epoch(trainer, dev, record)
            if checkpoints and time.monotonic() - saved >= CHECKPOINT_SECONDS:
                with replace_folder(checkpoints, *_CHECKPOINT, run=run, record=asdict(record)) as folder:
                    save_file(trainer.state(), folder / "state.safetensors")
                saved = time.monotonic()
        return trainer.best.cpu(), record


def _judge_epoch(trainer: Trainer, dev: Examples, record: Record) -> None:
    accuracy, loss = trainer.evaluate(dev)
    if not math.isfinite(loss):
        raise InputError("Training diverged. Set a lower learning_rate.")
    record.epochs += 1
    if accuracy > record.accuracy or loss < record.lowest_loss:
        record.improved_epoch = record.epochs
    if accuracy > record.accuracy or (accuracy == record.accuracy and loss < record.lowest_loss):
        record.best_epoch, record.accuracy = record.epochs, accuracy
        trainer.best.copy_(trainer.weights)
    record.lowest_loss = min(loss, record.lowest_loss)


def _resume(checkpoints: Path, run: dict[str, Any], trainer: Trainer) -> Record:
    check_target(checkpoints, _CHECKPOINT[0])
    if not (checkpoints / MANIFEST).exists():
        return Record()
    with open_folder(checkpoints, *_CHECKPOINT) as (folder, manifest):
        if differing := [name for name in run if manifest["run"][name] != run[name]]:
            raise StorageError(
                f"{checkpoints}: this checkpoint is of a run with other {differing[0]}. Delete it to start afresh."
            )
        trainer.restore(load((folder / "state.safetensors").read_bytes()))
        return Record(**manifest["record"])
