"""What a page plots, and where on the drawing it goes."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple


class Axis(NamedTuple):
    """Round tick values that cover the data."""

    ticks: list[float]

    @classmethod
    def over(cls, values: Sequence[float]) -> "Axis":
        low, high = min(values), max(values)
        rough = (high - low or 1) / 5
        power = 10 ** math.floor(math.log10(rough))
        step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)
        first = math.floor(low / step)
        return cls([round(index * step, 9) for index in range(first, max(math.ceil(high / step), first + 1) + 1)])

    def place(self, value: float, start: float, end: float) -> float:
        return round(start + (end - start) * (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0]), 1)


class Bar(NamedTuple):
    label: str
    value: float
    interval: tuple[float, float] | None = None


@dataclass(frozen=True)
class Bars:
    kind: ClassVar[str] = "bars"

    title: str
    bars: Sequence[Bar]
    decimals: int = 0

    @property
    def axis(self) -> Axis:
        return Axis.over([0, *(value for bar in self.bars for value in (bar.value, *(bar.interval or ())))])


@dataclass(frozen=True)
class Curves:
    """Each named series is a list of (x, y) points."""

    kind: ClassVar[str] = "curves"

    title: str
    x_label: str
    series: dict[str, list[tuple[float, float]]]

    @property
    def axes(self) -> tuple[Axis, Axis]:
        xs, ys = zip(*(point for points in self.series.values() for point in points), strict=True)
        return Axis.over(xs), Axis.over(ys)
