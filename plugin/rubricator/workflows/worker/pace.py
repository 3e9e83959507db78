"""How often a worker looks, how fast it may read, and how it backs off."""

import random
import time
from dataclasses import dataclass
from threading import Event

from rubricator.errors import InputError
from rubricator.store.shards import PAGE_DOCUMENTS


@dataclass(frozen=True, slots=True)
class Pace:
    """`max_rate` is in documents read a second; the rest are seconds."""

    max_rate: float | None = None
    poll: float = 0.5
    """Between two looks for new writes."""
    turn: float = 1.0
    """Spent on older documents before new ones come first again."""
    inspect: float = 15.0
    """Between two looks at the indices' settings, and two tries at a model that did not load."""
    beat: float = 3.0
    """Between two signs of life. After four are missed, the others take over."""
    overlap: float = 30.0
    """Where checkpoints cannot be read: how long a write may take to become searchable."""
    full_sweep: float = 86_400.0
    """Where checkpoints cannot be read: between two readings of everything."""
    longest_pause: float = 15.0
    patience: float = 120.0
    """How long a run that is to end waits for an engine that is away."""

    def __post_init__(self) -> None:
        if self.max_rate is not None and not self.max_rate > 0:
            raise InputError(f"the highest rate must be above 0 documents a second, not {self.max_rate:g}")


class Throttle:
    def __init__(self, max_rate: float | None, stop: Event) -> None:
        self.page = max(1, int(min(PAGE_DOCUMENTS, max_rate / 2))) if max_rate else PAGE_DOCUMENTS
        self._max_rate = max_rate
        self._stop = stop
        self._due = 0.0

    def wait(self) -> bool:
        """Until the next page may be read. False if the worker is to stop."""
        now = time.monotonic()
        self._due = max(self._due, now)
        return not self._stop.wait(self._due - now)

    def spend(self, documents: int) -> None:
        if self._max_rate:
            self._due += documents / self._max_rate


class Backoff:
    """Pauses that double while something keeps failing. The jitter keeps workers from returning all at once."""

    def __init__(self, pace: Pace) -> None:
        self._pace = pace
        self._pause = 0.0
        self._due = 0.0
        self._since = 0.0
        self.problem: str | None = None

    @property
    def is_due(self) -> bool:
        return time.monotonic() >= self._due

    @property
    def out_of_patience(self) -> bool:
        return self.problem is not None and time.monotonic() - self._since >= self._pace.patience

    def failed(self, problem: str) -> float:
        now = time.monotonic()
        self._since = now if self.problem is None else self._since
        self._pause = min(2 * self._pause or self._pace.poll, self._pace.longest_pause)
        self._due = now + self._pause * random.uniform(0.5, 1)
        self.problem = problem
        return self._due - now

    def succeeded(self) -> None:
        self._pause, self.problem = 0.0, None
