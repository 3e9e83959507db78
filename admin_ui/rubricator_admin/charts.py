"""The geometry of line charts. The macros in charts.html draw them."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal

from rubricator.workflows.figures import percent

WIDTH, HEIGHT = 560, 280
_LEFT, _RIGHT, _TOP, _BOTTOM = 58, WIDTH - 32, 20, HEIGHT - 46
_DAY = 86_400
_TIME_STEPS = (60, 300, 900, 3600, 3 * 3600, 6 * 3600, 12 * 3600, _DAY, 2 * _DAY, 7 * _DAY, 14 * _DAY, 30 * _DAY)

Format = Literal["percent", "number", "time"]


@dataclass(frozen=True, slots=True)
class Axis:
    """From the first tick to the last, drawn between two coordinates."""

    ticks: tuple[float, ...]
    start: float
    end: float
    format: Format

    def at(self, value: float) -> float:
        first, last = self.ticks[0], self.ticks[-1]
        return round(self.start + (self.end - self.start) * (value - first) / (last - first), 1)

    def spell(self, value: float, whole: bool = False) -> str:
        """A tick's time has only what tells it from the next."""
        if self.format != "time":
            return percent(value) if self.format == "percent" else f"{round(value, 2):,.10g}"
        brief = "%d %b" if self.ticks[1] - self.ticks[0] >= _DAY else "%a %H:%M"
        return datetime.fromtimestamp(value, UTC).strftime("%d %b %Y, %H:%M" if whole else brief)


@dataclass(frozen=True, slots=True)
class Plot:
    x: Axis
    y: Axis
    width: int = WIDTH
    height: int = HEIGHT


def plot(
    series: Iterable[Iterable[Sequence[float]]],
    x_reach: float | None = None,
    x_format: Format = "percent",
    y_format: Format = "percent",
) -> Plot:
    """Axes that hold every point of some lines, and `x_reach`."""
    points = [point for line in series for point in line]
    xs = [point[0] for point in points] + ([] if x_reach is None else [x_reach]) or [0]
    y_most = max((point[1] for point in points), default=0)
    x_ticks = _time_ticks(min(xs), max(xs)) if x_format == "time" else _ticks(max(xs))
    return Plot(Axis(x_ticks, _LEFT, _RIGHT, x_format), Axis(_ticks(y_most), _BOTTOM, _TOP, y_format))


def _time_ticks(first: float, last: float) -> tuple[float, ...]:
    least = (last - first) / 4
    step = next((step for step in _TIME_STEPS if step >= least), _DAY * math.ceil(least / _DAY))
    return tuple(step * count for count in range(int(first // step), int(last // step) + 2))


def _ticks(most: float) -> tuple[float, ...]:
    """Up to five round steps."""
    most = most or 1
    power = 10 ** math.floor(math.log10(most / 5))
    step = next(power * factor for factor in (1, 2, 5, 10, 20) if power * factor * 5 >= most * (1 - 1e-9))
    return tuple(step * count for count in range(math.ceil(most / step - 1e-9) + 1))
