"""The language model of the corrected text."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from smt_postedit.compiled.jit import Array
from smt_postedit.compiled.ragged import Ragged
from smt_postedit.compiled.words import Words, pack_words, unpack_words
from smt_postedit.lm_adapt.estimate import estimate_ids
from smt_postedit.lm_adapt.model import BackoffModel
from smt_postedit.storage.arrays import map_arrays, write_arrays

_PARTS = ("trie", "probabilities", "backoffs")


class ExtraText(NamedTuple):
    """A model of more text from the user's domain, and its share of the mixture."""

    model: BackoffModel
    weight: float

    def save(self, path: Path) -> None:
        with path.open("wb") as file:
            write_arrays(file, model_arrays(self.model))

    @classmethod
    def load(cls, path: Path, weight: float) -> "ExtraText":
        return cls(model_from_arrays(map_arrays(path)), weight)


def corrected_model(words: Words, order: int, extra: ExtraText | None = None) -> BackoffModel:
    positions, offsets = words.sentence_positions()
    model = estimate_ids(Ragged(words.key[positions], offsets), words.keys, order)
    if extra is None:
        return model
    from smt_postedit.lm_adapt.mix import mix

    return mix([model, extra.model], [1 - extra.weight, extra.weight]).with_rare_unknown()


def weigh_extra_text(model: BackoffModel, training: Words, held_out: Words) -> ExtraText:
    from smt_postedit.lm_adapt.mix import fit_weights

    sentences = held_out.phrases(held_out.bounds[:-1] + 1, held_out.bounds[1:] - 1)
    weight = fit_weights([corrected_model(training, model.order), model], sentences)[1]
    return ExtraText(model, min(max(float(weight), 0.05), 0.95))


def model_arrays(model: BackoffModel) -> dict[str, Array]:
    arrays = {f"lm {part} {depth}": array for part in _PARTS for depth, array in enumerate(getattr(model, part))}
    return {"lm vocabulary": pack_words(model.vocabulary), **arrays}


def model_from_arrays(arrays: Mapping[str, Array]) -> BackoffModel:
    parts = ([array for name, array in arrays.items() if name.startswith(f"lm {part} ")] for part in _PARTS)
    return BackoffModel(unpack_words(arrays["lm vocabulary"]), *parts)
