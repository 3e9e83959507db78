"""The geometry of line charts. The macros in charts.html draw them."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

WIDTH, HEIGHT = 560, 280
_LEFT, _RIGHT, _TOP, _BOTTOM = 58, WIDTH - 20, 20, HEIGHT - 46


@dataclass(frozen=True, slots=True)
class Axis:
    """From zero to the last tick, drawn between two coordinates."""

    ticks: tuple[float, ...]
    start: float
    end: float

    def at(self, value: float) -> float:
        return round(self.start + (self.end - self.start) * value / self.ticks[-1], 1)


@dataclass(frozen=True, slots=True)
class Plot:
    x: Axis
    y: Axis
    width: int = WIDTH
    height: int = HEIGHT


def plot(series: Iterable[Iterable[Sequence[float]]], x_reach: float | None = None) -> Plot:
    """Axes that hold every point of some lines, and `x_reach`."""
    points = [point for line in series for point in line]
    x_most = max([x_reach or 0, *(point[0] for point in points)])
    y_most = max((point[1] for point in points), default=0)
    return Plot(Axis(_ticks(x_most), _LEFT, _RIGHT), Axis(_ticks(y_most), _BOTTOM, _TOP))


def _ticks(most: float) -> tuple[float, ...]:
    """Up to five round steps."""
    most = most or 1
    power = 10 ** math.floor(math.log10(most / 5))
    step = next(power * factor for factor in (1, 2, 5, 10, 20) if power * factor * 5 >= most * (1 - 1e-9))
    return tuple(step * count for count in range(math.ceil(most / step - 1e-9) + 1))
