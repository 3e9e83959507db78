"""An evaluation as one HTML page that needs no other file."""

import math
import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from jinja2 import Environment, PackageLoader

from rubricator.core.evaluation.judge import Evaluation
from rubricator.core.evaluation.measures import FilingMeasures
from rubricator.errors import InputError
from rubricator.formats.evaluation_tables import ReportTable, caveats

_WIDTH, _HEIGHT = 640, 300


@dataclass(frozen=True, slots=True)
class _Axis:
    """Runs between round figures that take in all the values."""

    ticks: list[float]
    length: int

    @classmethod
    def over(cls, values: list[float], length: int) -> "_Axis":
        low, high = min(values), max(values)
        step = next(step for step in (0.005, 0.01, 0.02, 0.05, 0.1, 0.2) if high - low <= 6 * step)
        first = math.floor(low / step)
        return cls([number * step for number in range(first, max(math.ceil(high / step), first + 1) + 1)], length)

    def at(self, value: float) -> float:
        return round(self.length * (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0]), 1)


def write_report(path: str | os.PathLike[str], evaluation: Evaluation, tables: Iterable[ReportTable]) -> None:
    shown: list[FilingMeasures] = [
        evaluation.measures,
        *evaluation.strategies.values(),
        *(e.measures for e in evaluation.curve),
    ]
    shown = [each for each in shown if each.filed] or shown
    pages = Environment(loader=PackageLoader("rubricator.formats"), autoescape=True, trim_blocks=True)
    page = pages.get_template("report.html").render(
        evaluation=evaluation,
        caveats=list(caveats(evaluation)),
        tables=list(tables),
        x=_Axis.over([each.specificity for each in shown], _WIDTH),
        y=_Axis.over([0, evaluation.error_rate, *(min(each.given_wrong, 1) for each in shown)], _HEIGHT),
    )
    try:
        Path(path).write_text(page, encoding="utf-8")
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
