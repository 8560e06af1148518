"""What `--config` can set. The sizes, alpha and beta default to those of Wang et al. (2020)."""

import math
import tomllib
from dataclasses import dataclass, fields, replace
from pathlib import Path

from smt_postedit.corpora.decoding import read_text
from smt_postedit.text.errors import InputError

_CHOICES = {
    "variant": ("text", "sequential", "concatenated", "pooled", "joint"),
    "device": ("auto", "cpu", "cuda"),
}
_SHARES = ("alpha", "beta", "dropout", "noise", "running_text")
_MAY_BE_ZERO = (*_SHARES, "pieces", "batch_size", "warmup", "weight_decay")


@dataclass(frozen=True)
class Settings:
    """`pieces`, `batch_size` and `warmup` follow the size of the data where they are 0."""

    variant: str = "sequential"
    layers: int = 4
    width: int = 128
    heads: int = 8
    feed_forward: int = 512
    pieces: int = 0
    dropout: float = 0.1
    alpha: float = 0.5
    beta: float = 0.5
    epochs: int = 50
    patience: int = 10
    batch_size: int = 0
    warmup: int = 0
    learning_rate: float = 0.0014
    weight_decay: float = 0.01
    beam: int = 4
    window: int = 12
    draws: int = 10
    noise: float = 0.4
    running_text: float = 0.3
    device: str = "auto"

    def __post_init__(self) -> None:
        for field in fields(self):
            if expected := _expectation(field.name, getattr(self, field.name), field.type is int):
                raise InputError(f"{field.name} is {getattr(self, field.name)!r}, but must be {expected}.")
        if self.width % (2 * self.heads):
            raise InputError(f"width is {self.width}, but must be a multiple of twice the {self.heads} heads.")

    def scaled_to(self, examples: int) -> "Settings":
        """Fill in the batch size (at most 512) and the warm-up (a tenth of the steps, at most 4,000)."""
        batch_size = min(self.batch_size or 2 ** min(9, max(4, (examples // 256).bit_length())), examples)
        steps = self.epochs * math.ceil(examples / batch_size)
        return replace(self, batch_size=batch_size, warmup=self.warmup or min(4000, math.ceil(steps / 10)))


def _expectation(name: str, value: object, whole: bool) -> str | None:
    """What the setting should have been, or None if it is fine."""
    if name in _CHOICES:
        return None if value in _CHOICES[name] else f"one of {', '.join(_CHOICES[name])}"
    if isinstance(value, bool) or not isinstance(value, int if whole else int | float) or not math.isfinite(value):
        return "a whole number" if whole else "a number"
    if name in _SHARES:
        return None if 0 <= value <= 1 else "between 0 and 1"
    if name in _MAY_BE_ZERO:
        return None if value >= 0 else "0 or more"
    return None if value > 0 else "more than 0"


def read_settings(path: Path) -> Settings:
    """A TOML file of `name = value` lines."""
    try:
        values = tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f'{path}: {error}. Write TOML lines such as: variant = "pooled"') from error
    known = [field.name for field in fields(Settings)]
    if unknown := [name for name in values if name not in known]:
        raise InputError(f"{path}: there is no setting {unknown[0]!r}. The settings are {', '.join(known)}.")
    try:
        return Settings(**values)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
