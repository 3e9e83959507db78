"""For kernels: the highest few of many scores, and the log-sum-exp of the others.

Scores are read in rows of as many lanes as the caller gives, so that the loops run on whole vectors.
"""

from typing import NamedTuple

import numpy as np

from rubricator.core.arrays.compiled import F32, I32, U32

_NONE, _NEGLIGIBLE = np.float32(-np.inf), np.float32(-30)
_ONE, _HALF, _THIRD, _PART = map(np.float32, (1, 1 / 2, 1 / 3, 1 / 256))


class Candidates(NamedTuple):
    """Columns with their scores, and scratch space."""

    columns: I32
    scores: F32
    lanes: F32
    places: U32
    finalists: F32

    @staticmethod
    def empty(room: int, wanted: int) -> "Candidates":
        lanes = np.empty(max(2 * wanted, 64), np.float32)
        room += len(lanes)
        scores, finalists = np.empty((2, room), np.float32)
        return Candidates(np.empty(room, np.int32), scores, lanes, np.empty(room, np.uint32), finalists)


def take_best(candidates: Candidates, count: int, columns: I32, scores: F32) -> np.float32:
    """Fill `columns`, ascending, and `scores` from the first `count` candidates. Gives the least that it took."""
    wanted, places, finalists = len(columns), candidates.places, candidates.finalists
    floor, found = _floor(candidates, count, wanted), 0
    for at in range(count):
        if candidates.scores[at] > floor:
            places[found], finalists[found] = at, candidates.scores[at]
            found += 1
    for at in range(count if found < wanted else 0):
        if found < wanted and not candidates.scores[at] > floor and not candidates.scores[at] < floor:
            places[found], finalists[found] = at, floor
            found += 1
    least, taken = _highest(finalists[:found], wanted), 0
    equals = wanted - above(finalists[:found], least)
    for at in range(found):
        if finalists[at] > least or (finalists[at] == least and equals):
            equals -= finalists[at] == least
            places[taken] = places[at]
            taken += 1
    for at in range(wanted):
        finalists[at] = candidates.columns[places[at]]
    for at in range(wanted):
        to = wanted - 1 - above(finalists[:wanted], finalists[at])
        columns[to], scores[to] = candidates.columns[places[at]], candidates.scores[places[at]]
        candidates.scores[places[at]] = _NONE
    return least


def sum_of_exponentials(candidates: Candidates, count: int, least: np.float32, sharpness: np.float32) -> float:
    """Of `sharpness` times (score - `least`), over the candidates that `take_best` has left."""
    lanes = candidates.lanes
    for lane in range(len(lanes)):
        lanes[lane] = 0
    for block in range((count - 1) // len(lanes) + 1):
        row = candidates.scores[block * len(lanes) :]
        for lane in range(len(lanes)):
            lanes[lane] += _exp((row[lane] - least) * sharpness)
    total = 0.0
    for lane in range(len(lanes)):
        total += lanes[lane]
    return total


def _floor(candidates: Candidates, count: int, wanted: int) -> np.float32:
    """A score that `wanted` candidates reach and few more exceed: that which as many lanes' maxima reach."""
    lanes = candidates.lanes
    for lane in range(len(lanes)):
        lanes[lane] = candidates.scores[count + lane] = _NONE
    for block in range((count - 1) // len(lanes) + 1):
        row = candidates.scores[block * len(lanes) :]
        for lane in range(len(lanes)):
            lanes[lane] = row[lane] if row[lane] > lanes[lane] else lanes[lane]
    return _highest(lanes, wanted)


def _highest(scores: F32, rank: int) -> np.float32:
    """The `rank`-th highest of a few scores, by counting: sorting would mispredict a branch at every step."""
    found = np.float32(np.inf)
    for at in range(len(scores)):
        found = min(found, scores[at] if above(scores, scores[at]) < rank else found)
    return found


def above(scores: F32, limit: np.float32) -> int:
    """How many exceed a limit."""
    count = np.int32(0)
    for at in range(len(scores)):
        count = np.int32(count + (scores[at] > limit))
    return count  # type: ignore[return-value]


def _exp(power: np.float32) -> np.float32:
    """Of a number up to 0, as the 256th power of a short series: unlike the C library's, it runs on whole vectors."""
    part = (power if power > _NEGLIGIBLE else _NEGLIGIBLE) * _PART
    result = _ONE + part * (_ONE + part * _HALF * (_ONE + part * _THIRD))
    for _ in range(8):
        result *= result
    return result
