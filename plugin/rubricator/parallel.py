"""The cores that a process is given, and a map that spreads over them."""

import math
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

_MOST_CORES = 8
_QUOTA_FILES = (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"])
"""Where versions 2 and 1 of control groups keep a container's quota, and the period that it is for."""


def usable_cores(cgroup: Path = Path("/sys/fs/cgroup")) -> int:
    """OMP_NUM_THREADS, or else what the process's affinity and its container's quota leave it, up to 8."""
    if (wanted := os.environ.get("OMP_NUM_THREADS", "")).isdecimal():
        return max(int(wanted), 1)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    for names in _QUOTA_FILES:
        with suppress(OSError, ValueError):
            quota, period = map(int, " ".join((cgroup / name).read_text() for name in names).split())
            if quota > 0:
                cores = min(cores, math.ceil(quota / period))
    return min(cores, _MOST_CORES)


def ordered_map(function: Callable[[T], R], items: Iterable[T], threads: int) -> Iterator[tuple[T, R]]:
    """Each item with its result, in order. The items are read on the caller's thread, at most `threads` ahead.

    An error, of the function or of reading, is raised where a plain loop would raise it: after the earlier results.
    """
    items = iter(items)
    # Most calls have one item, which is not worth a thread.
    for item in islice(items, 1 if threads > 1 else None):
        yield item, function(item)
    pending: deque[tuple[T, Future[R]]] = deque()
    pool = ThreadPoolExecutor(threads, "rubricator-map")

    def results(leave: int) -> Iterator[tuple[T, R]]:
        while pending and (len(pending) > leave or pending[0][1].done()):
            item, result = pending.popleft()
            yield item, result.result()

    try:
        while True:
            try:
                item = next(items)
            except StopIteration:
                break
            except Exception:
                yield from results(leave=0)
                raise
            pending.append((item, pool.submit(function, item)))
            yield from results(leave=threads)
        yield from results(leave=0)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
