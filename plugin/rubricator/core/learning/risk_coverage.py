"""The risk–coverage curve: what each threshold does to the held-out examples, and which keeps an error rate."""

from bisect import bisect_left
from dataclasses import dataclass, replace
from math import ceil, log

import numpy as np
import scipy

from rubricator.core.arrays import Flags, Floats, Ints

CERTAINTY = 0.9
"""How sure the held-out examples must make it that the rate is kept."""
SEQUENTIAL_CERTAINTY = 0.975
"""The same for each of many looks at a growing sample, so that together they are about as sure (Pocock 1977)."""
_POINTS = 400
_TINY, _SMALL = 30, 300
_WORTH_A_PROMISE = 0.6


@dataclass(frozen=True, slots=True)
class Point:
    """The held-out examples at one threshold. `wrong` of the `filed` were; `at_most` is that share with its margin.

    `doubt` is the share that their confidences expected to be wrong. Where a document may get several concepts,
    `filed` and `wrong` count the concepts given, and `documents` those that got any.
    """

    threshold: float
    filed: int = 0
    wrong: int = 0
    at_most: float = 1.0
    specificity: float = 0.0
    depth: float = 0.0
    doubt: float = 0.0
    documents: int | None = None

    @property
    def placed(self) -> int:
        """How many documents were filed."""
        return self.filed if self.documents is None else self.documents


@dataclass(frozen=True, slots=True)
class RiskCoverage:
    """Points from the lowest threshold to the highest.

    Where `always` or `never` rules erred, `unruled` is the curve of the examples that those rules left alone.
    Where a share of the labels is `noise`, `denoised` is the curve without the errors that those would explain.
    Where they cannot support a rate, the confidence may fall short of 1 by `slack` times that rate, as long as
    they keep it with `margin` more errors than they have.
    """

    held_out: int = 0
    points: tuple[Point, ...] = ()
    unruled: "RiskCoverage | None" = None
    slack: float = 4.0
    certainty: float = CERTAINTY
    denoised: "RiskCoverage | None" = None
    noise: float = 0.0
    margin: int = 0

    @classmethod
    def measure_ruled(
        cls,
        ruled: Flags,
        confidence: Floats,
        right: Flags,
        specificity: Floats,
        depth: Floats,
        certainty: float = CERTAINTY,
    ) -> "RiskCoverage":
        """As `measure`, where rules had the last word on the `ruled` examples."""
        curve = cls.measure(confidence, right, specificity, depth, certainty)
        if right[ruled, (confidence[ruled] >= 0.5).argmax(axis=1)].all():
            return curve
        rest = ~ruled
        return replace(
            curve, unruled=cls.measure(confidence[rest], right[rest], specificity[rest], depth[rest], certainty)
        )

    @classmethod
    def measure(
        cls,
        confidence: Floats,
        right: Flags,
        specificity: Floats,
        depth: Floats,
        certainty: float = CERTAINTY,
        mislabelled: Floats | None = None,
    ) -> "RiskCoverage":
        """Each array is examples by steps. An example stops at its first step that is sure enough; none is, below 0.

        `mislabelled` is the chance that a right step counts as wrong for a fault of its label.
        """
        points = []
        for threshold in thresholds_among(confidence[confidence >= 0]):
            sure = confidence >= threshold
            rows = np.flatnonzero(sure.any(axis=1))
            stops = rows, sure[rows].argmax(axis=1)
            means = float(specificity[stops].sum() / len(confidence)), float(depth[stops].mean())
            excused = 0.0 if mislabelled is None else float(mislabelled[stops].mean())
            points.append(measure_point(threshold, right[stops], confidence[stops], means, certainty, excused))
        return cls(len(confidence), tuple(points), certainty=certainty)

    def distrusting_luck(self) -> "RiskCoverage":
        """For a small sample: where it has fewer errors than its confidences expected, those count instead."""
        if not _TINY <= self.held_out < _SMALL:
            return self
        bounds = (round(upper_bound(point.doubt * point.filed, point.filed), 4) for point in self.points)
        points = (replace(p, at_most=max(p.at_most, bound)) for p, bound in zip(self.points, bounds, strict=True))
        return replace(self, points=tuple(points), margin=1)

    def supports(self, error_rate: float) -> bool:
        return self._keeping(error_rate) is not None

    def threshold(self, error_rate: float) -> float:
        """The lowest that keeps the rate. Where the examples cannot show that any does, only the obvious is filed."""
        if (threshold := self._keeping(error_rate)) is not None:
            return threshold
        # No threshold stops a rule's errors, and holding the other documents back would only raise their share.
        if self.unruled:
            return replace(self.unruled, slack=self.slack).threshold(error_rate)
        if self.denoised:
            return replace(self.denoised, slack=self.slack).threshold(error_rate)
        obvious = max(1 - self.slack * error_rate, 0.6) * (1 - self.noise)
        safe = (1 - error_rate) * (1 - self.noise)
        higher = {point.threshold for point in self.points} | ({safe} if self.margin else set())
        for threshold in (obvious, *sorted(each for each in higher if each > obvious)):
            point = self.at(threshold)
            if point.wrong + self.margin * (threshold < safe) <= error_rate * point.filed:
                return threshold
        return 1.0

    def _keeping(self, error_rate: float) -> float | None:
        # However much room the rate leaves, what is more likely wrong than right is not filed.
        floor = min(0.5, 1 - error_rate)
        thresholds = (floor, *(point.threshold for point in self.points if point.threshold >= floor))
        kept = next((threshold for threshold in thresholds if self.at(threshold).at_most <= error_rate), None)
        if kept is None or self.denoised is None:
            return kept
        # Wrong labels can leave a promise that holds only because next to nothing is said.
        otherwise = self.at(self.denoised._keeping(error_rate) or kept)
        return kept if self.at(kept).specificity >= _WORTH_A_PROMISE * otherwise.specificity else None

    def at(self, threshold: float) -> Point:
        place = bisect_left(self.points, threshold, key=lambda point: point.threshold)
        return self.points[place] if place < len(self.points) else Point(threshold)

    def shares(self, point: Point) -> tuple[float, float]:
        """The share of the held-out examples that are filed, and the share of those that are wrong."""
        return round(point.placed / max(self.held_out, 1), 4), round(point.wrong / max(point.filed, 1), 4)


@dataclass(frozen=True, slots=True)
class OperatingPoint:
    """What `climb` does with the held-out examples at one error rate. Shares run from 0 to 1.

    `at_most` is `wrong` with its margin; the rate is `supported` where that lies within it.
    `depth` is the mean level of the filed ones, counting the top as 1.
    """

    error_rate: float
    supported: bool
    threshold: float
    filed: float
    wrong: float
    at_most: float
    specificity: float
    depth: float

    @classmethod
    def at(cls, error_rate: float, curve: RiskCoverage) -> "OperatingPoint":
        threshold = curve.threshold(error_rate)
        point = curve.at(threshold)
        shares = curve.shares(point)
        supported = curve.supports(error_rate)
        return cls(error_rate, supported, threshold, *shares, point.at_most, point.specificity, point.depth)


def thresholds_among(confidences: Floats) -> list[float]:
    """Those worth measuring, from the lowest."""
    if not len(confidences):
        return []
    found = np.unique(np.floor(np.quantile(confidences, np.linspace(0, 1, _POINTS), method="lower") * 1e6) / 1e6)
    return list(np.union1d(found, [min(0.5, found[-1])]).tolist())


def measure_point(
    threshold: float,
    right: Flags,
    confidence: Floats,
    means: tuple[float, float],
    certainty: float,
    excused: float,
    design_effect: float = 1.0,
) -> Point:
    """Of what a threshold files. `means` are its specificity and depth; wrong labels would fail a share `excused`."""
    filed, wrong = len(right), int((~right).sum())
    # Below the errors that wrong labels alone would cause, the examples are luckier than they can be trusted.
    bound = upper_bound(max(wrong, int(excused * filed)) / design_effect, filed / design_effect, certainty)
    shares = wrong / filed, bound, 1 - float(confidence.mean())
    share, at_most, doubt = (max(each - excused, 0) / (1 - excused) for each in shares)
    at_most, specificity, depth, doubt = (round(figure, 4) for figure in (at_most, *means, doubt))
    return Point(threshold, filed, round(share * filed), at_most, specificity, depth, doubt)


def design_effect(documents: Ints, right: Flags) -> float:
    """One document's concepts tend to err together, so they tell less than as many documents would (Kish 1965)."""
    residuals = right - right.mean()
    return max(float((np.bincount(documents, residuals) ** 2).sum() / max((residuals**2).sum(), 1e-9)), 1.0)


def upper_bound(wrong: float, filed: float, certainty: float = CERTAINTY) -> float:
    """The highest true error rate that is likely to show so few errors (Clopper and Pearson, one-sided)."""
    return float(scipy.special.betaincinv(wrong + 1, filed - wrong, certainty)) if wrong < filed else 1.0


def examples_needed(error_rate: float, certainty: float = CERTAINTY) -> int:
    """The fewest filed held-out examples that could support a rate: that many, without one error."""
    return ceil(log(1 - certainty) / log(1 - error_rate))
