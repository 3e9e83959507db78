"""Workers find each other by their heartbeats, and each works out the same division of the shards.

Two workers on one shard only waste effort, since every write is conditional. So nothing is locked or leased.
"""

import os
import socket
import time
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from threading import Event, Thread
from typing import Self, TypeVar

from rubricator.errors import RubricatorError
from rubricator.store.progress import HEARTBEATS, Heartbeat
from rubricator.store.queries import field_is
from rubricator.store.retrying import patiently
from rubricator.workflows.worker.events import note
from rubricator.workflows.worker.pace import Pace
from rubricator.workflows.workspace import Workspace

T = TypeVar("T")
MISSED_BEATS = 4
_MOST_WORKERS = 1000
_FORGOTTEN_AFTER = timedelta(hours=1)


def heartbeats(workspace: Workspace, index: str) -> tuple[Heartbeat, ...]:
    return workspace.collection(HEARTBEATS).page(field_is("index", index), size=_MOST_WORKERS).items


def live_workers(workspace: Workspace, index: str) -> tuple[Heartbeat, ...]:
    recently = datetime.now(UTC) - timedelta(seconds=MISSED_BEATS * Pace().beat)
    return tuple(sorted((each for each in heartbeats(workspace, index) if each.seen > recently), key=lambda w: w.id))


class Crew:
    """Beats in a thread of its own, so that loading a model does not look like death. `fill` adds the news."""

    def __init__(
        self, workspace: Workspace, index: str, worker: str, pace: Pace, fill: Callable[[Heartbeat], Heartbeat]
    ) -> None:
        now = datetime.now(UTC)
        self._own = Heartbeat(worker, index, socket.gethostname(), os.getpid(), now, now)
        self._workspace = workspace
        self._stored = workspace.collection(HEARTBEATS)
        self._pace = pace
        self._fill = fill
        self._members = [self._own.id]
        self._last_heard: dict[str, tuple[datetime, float]] = {}
        self._readings: deque[tuple[float, int]] = deque(maxlen=MISSED_BEATS + 1)
        self._leaving = Event()
        self._thread = Thread(target=self._keep_beating, name="rubricator-heartbeat", daemon=True)

    def __enter__(self) -> Self:
        patiently(self._workspace.client, lambda: self._beat(refresh=True), self._pace.patience)
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._leaving.set()
        self._thread.join(Pace().beat)

    def share(self, shards: Sequence[T]) -> Sequence[T]:
        members = self._members
        return shards[members.index(self._own.id) :: len(members)]

    def _keep_beating(self) -> None:
        while not self._leaving.wait(self._pace.beat):
            # The worker's own loop meets the same outage, and reports it.
            with suppress(RubricatorError):
                self._beat(refresh=self._pace.beat < 1)
        with suppress(RubricatorError):
            self._stored.delete(self._own.id)

    def _beat(self, *, refresh: bool) -> None:
        own, now = self._fill(self._own), datetime.now(UTC)
        self._readings.append((time.monotonic(), own.counts.read))
        (start, before), (end, after) = self._readings[0], self._readings[-1]
        rate = round((after - before) / (end - start), 1) if end > start else 0.0
        self._stored.put(replace(own, seen=now, rate=rate), refresh=refresh)
        others = [each for each in heartbeats(self._workspace, own.index) if each.id != own.id]
        self._last_heard = {each.id: self._heard(each, now) for each in others}
        silence = time.monotonic() - MISSED_BEATS * self._pace.beat
        members = sorted([own.id, *(worker for worker, (_, at) in self._last_heard.items() if at > silence)])
        if members != self._members:
            note("workers changed", index=own.index, workers=len(members))
            self._members = members
        self._stored.delete(*(w.id for w in others if w.id not in members and w.seen < now - _FORGOTTEN_AFTER))

    def _heard(self, other: Heartbeat, now: datetime) -> tuple[datetime, float]:
        """When a heartbeat last changed, by our own clock. Another machine's clock counts only at first sight."""
        if other.id not in self._last_heard:
            return other.seen, time.monotonic() - max(0.0, (now - other.seen).total_seconds())
        known = self._last_heard[other.id]
        return known if known[0] == other.seen else (other.seen, time.monotonic())


def share_in(crews: Sequence[Crew], shards: Sequence[T]) -> list[T]:
    """What falls to a worker in any of its projects. Workers that serve the same projects have the same in each."""
    return [shards[place] for place in sorted({place for crew in crews for place in crew.share(range(len(shards)))})]
