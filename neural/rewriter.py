"""A trained Transformer that rewrites and scores short texts. A text is word keys joined by spaces."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from safetensors.torch import load, save_file
from torch import Tensor
from torch.nn.utils import vector_to_parameters

from smt_postedit.compiled.jit import Array
from smt_postedit.compiled.words import numbered
from smt_postedit.corpora.simulator import Example
from smt_postedit.neural.batches import Examples
from smt_postedit.neural.codec import LONGEST, MASK, PAD, Codec, Inputs, Sequences, learn_pieces
from smt_postedit.neural.devices import pick_device
from smt_postedit.neural.layers import Encoding
from smt_postedit.neural.model import CachedDecoder, Transformer
from smt_postedit.neural.search import beam_search
from smt_postedit.neural.settings import Settings
from smt_postedit.neural.training import Record, fit
from smt_postedit.neural.trie import Trie
from smt_postedit.text.errors import StorageError
from smt_postedit.text.passages import Progress, no_progress

FORMAT_VERSION = 1
_HYPOTHESES = {"cuda": 8192}  # decoded at once; 512 on other devices


class Rewrite(NamedTuple):
    text: str
    log_probability: float


@dataclass(frozen=True)
class Rewriter:
    model: Transformer
    codec: Codec
    settings: Settings
    record: Record

    @classmethod
    def train(
        cls,
        examples: Sequence[Example],
        dev: Sequence[Example],
        settings: Settings,
        *,
        lang: str = "en",
        seed: int = 0,
        checkpoints: Path | None = None,
        progress: Progress = no_progress,
    ) -> "Rewriter":
        settings = settings.scaled_to(len(examples))
        device = pick_device(settings.device)
        codec = Codec(learn_pieces(dict.fromkeys(meant for _, meant in examples), settings.pieces), lang)
        data = Examples(examples, codec, device), Examples(dev, codec, device)
        weights, record = fit(_new_model(codec, settings, seed), *data, settings, seed, checkpoints, progress)
        model = _new_model(codec, settings, seed)
        vector_to_parameters(weights, model.parameters())
        return cls(model.to(device).eval(), codec, settings, record)

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        weights = {name: tensor.clone() for name, tensor in self.model.state_dict().items()}
        save_file(weights, folder / "transformer.safetensors")
        (folder / "pieces.model").write_bytes(self.codec.model)
        fields = {"lang": self.codec.lang, "settings": asdict(self.settings), "record": asdict(self.record)}
        (folder / "transformer.json").write_text(json.dumps({"version": FORMAT_VERSION, **fields}, indent=1), "utf-8")

    @classmethod
    def load(cls, folder: Path) -> "Rewriter":
        fields = json.loads((folder / "transformer.json").read_text("utf-8"))
        if fields["version"] > FORMAT_VERSION:
            raise StorageError(f"{folder}: a later release wrote this neural model. Upgrade smt-postedit.")
        settings = replace(Settings(**fields["settings"]), device="auto")
        codec = Codec((folder / "pieces.model").read_bytes(), fields["lang"])
        model = _new_model(codec, settings, 0)
        model.load_state_dict(load((folder / "transformer.safetensors").read_bytes()))
        return cls(model.to(pick_device()).eval(), codec, settings, Record(**fields["record"]))

    @property
    def device(self) -> torch.device:
        return self.model.pieces.weight.device

    def trie(self, texts: Sequence[str]) -> Trie:
        return Trie(self.codec.pieces(texts), self.codec.size, self.device)

    @torch.inference_mode()
    def search(
        self, texts: Sequence[str], beam: int = 0, top: int = 1, trie: Trie | None = None, masked: bool = False
    ) -> list[list[Rewrite]]:
        """Each text's `top` rewrites, best first; fewer if the search finds no more. `masked` hides the spelling."""
        beam = min(max(beam or self.settings.beam, top), self.codec.size)
        distinct, numbers = numbered(texts)
        inputs = self.codec.inputs(distinct, self.device)
        found: list[list[Rewrite]] = [[] for _ in distinct]
        for rows in self._batches(inputs.text.lengths * LONGEST + inputs.phonemes.lengths, beam):
            limits = np.full(len(rows), LONGEST) if trie else (3 * inputs.text.lengths[rows] + 12).clip(max=LONGEST)
            decoder = CachedDecoder(self.model, self._encode(inputs, rows, masked))
            for row, hypotheses in zip(rows, beam_search(decoder, self._tensor(limits), beam, top, trie), strict=True):
                found[row] = [Rewrite(self.codec.text(pieces), score) for pieces, score in hypotheses]
        return [found[number] for number in numbers]

    def rewrite(self, texts: Sequence[str], beam: int = 0, trie: Trie | None = None) -> list[str]:
        """Each text's best rewrite, or the text itself if there is none."""
        found = self.search(texts, beam, 1, trie)
        return [rewrites[0].text if rewrites else text for text, rewrites in zip(texts, found, strict=True)]

    @torch.inference_mode()
    def log_probabilities(self, examples: Sequence[Example], masked: bool = False) -> Array:
        """The natural log of P(meant | heard) for each example."""
        distinct, sources = numbered(heard for heard, _ in examples)
        inputs = self.codec.inputs(distinct, self.device)
        targets = Sequences(self.codec.pieces([meant for _, meant in examples]), self.device)
        scores = np.zeros(len(examples), np.float32)
        for rows in self._batches(inputs.text.lengths[sources], 4):
            encoded, owners = np.unique(sources[rows], return_inverse=True)
            encodings = [
                Encoding(*(part[self._tensor(owners)] for part in encoding))
                for encoding in self._encode(inputs, encoded, masked)
            ]
            target = targets.padded(self._tensor(rows), targets.lengths[rows].max() + 1, ended=True)
            present = target != PAD
            predicted = self.model.predict(self.model.decode(encodings, target)[present])
            pieces = predicted.new_zeros(target.shape).masked_scatter_(
                present, predicted.gather(1, target[present, None])
            )
            scores[rows] = pieces.sum(1).cpu().numpy()
        return scores

    def _tensor(self, array: Array) -> Tensor:
        return torch.from_numpy(array).to(self.device)

    def _batches(self, lengths: Array, beam: int) -> Iterator[Array]:
        order, size = np.argsort(lengths, kind="stable"), max(_HYPOTHESES.get(self.device.type, 512) // beam, 1)
        return (order[first : first + size] for first in range(0, len(order), size))

    def _encode(self, inputs: Inputs, rows: Array, masked: bool) -> list[Encoding]:
        text, phonemes = (part.padded(self._tensor(rows), part.lengths[rows].max()) for part in inputs)
        return self.model.encode(text.masked_fill(text != PAD, MASK) if masked else text, phonemes)


def _new_model(codec: Codec, settings: Settings, seed: int) -> Transformer:
    with torch.random.fork_rng([]):
        torch.default_generator.manual_seed(seed)
        return Transformer(codec.size, settings)
