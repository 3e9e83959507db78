"""Following one shard: new writes in one lane, and a sweep over older documents in another."""

import time
from array import array
from bisect import bisect_right
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, wait
from dataclasses import dataclass, replace
from itertools import islice

from rubricator.errors import ConflictError
from rubricator.store.attachments import Attachment
from rubricator.store.collection import Collection, Revision
from rubricator.store.progress import Counts, Cursor, cursor_key
from rubricator.store.rewriting import Rewriter
from rubricator.store.shards import Head, Shard
from rubricator.store.targets import Target
from rubricator.workflows.worker.applying import Result, apply
from rubricator.workflows.worker.events import warn
from rubricator.workflows.worker.pace import Backoff, Pace, Throttle
from rubricator.workflows.worker.revising import BatchPlan, Reviser

MOST_LEFT_ALONE = 100
"""How many of the documents that were left alone a cursor lists. The log names them all."""


@dataclass(frozen=True, slots=True)
class Tools:
    """What the followers of one worker share. `sender` writes one batch while the next is read and classified."""

    cursors: Collection[Cursor]
    rewriter: Callable[[Attachment, Target], Rewriter]
    pace: Pace
    throttle: Throttle
    sender: Executor
    count: Callable[[Counts], None]


class ShardFollower:
    def __init__(self, tools: Tools, index: str, shard: Shard) -> None:
        self.shard = shard
        self.backoff = Backoff(tools.pace)
        self.searchable: Head | None = None
        self._tools = tools
        self._cursors = tools.cursors
        self._key = cursor_key(index, shard.target.uuid, shard.number)
        self._saved, self._revision = self._stored()
        self.cursor = self._saved or Cursor(index, shard.target.uuid, shard.number, "", "", -1, -1, -1)
        self._own_writes = array("q")
        self._overlaps = (-1, -1)
        self._next_overlap = self._next_full_sweep = 0.0

    @property
    def is_behind(self) -> bool:
        return self.searchable is not None and self.cursor.position < self.searchable.checkpoint

    @property
    def is_sweeping(self) -> bool:
        return self.searchable is not None and self.cursor.swept < self.cursor.sweep_end

    def aim(self, head: Head, basis: str) -> None:
        """`head` must have been read before a complete refresh, or else have no history."""
        self.searchable = head
        if head.history != self.cursor.history or not self.cursor.basis:
            self.cursor = replace(self.cursor, history=head.history, position=head.checkpoint, basis="")
        if basis != self.cursor.basis:
            self._sweep_all(basis)
        if not head.history:
            self._sweep_for_latecomers()

    def follow(self, reviser: Reviser, seconds: float) -> None:
        assert self.searchable is not None
        for reached in self._work(reviser, self.cursor.position, self.searchable.checkpoint, seconds):
            self.cursor = replace(self.cursor, position=reached)
        del self._own_writes[: bisect_right(self._own_writes, self.cursor.position)]

    def sweep(self, reviser: Reviser, seconds: float) -> None:
        for reached in self._work(reviser, self.cursor.swept, self.cursor.sweep_end, seconds):
            self.cursor = replace(self.cursor, swept=reached)

    def save(self) -> None:
        """Unlike a plain `put`, this does not sit out an outage, which the worker must notice and report."""
        if self.cursor != self._saved and self.cursor.basis:
            try:
                self._revision = self._cursors.put_if(self.cursor, self._revision, refresh=False)
                self._saved = self.cursor
            except ConflictError:
                self._saved, self._revision = self._stored()

    def forget_own_writes(self) -> None:
        """After a crash, the engine may give the numbers of writes that it lost to other documents."""
        del self._own_writes[:]

    def _stored(self) -> tuple[Cursor | None, Revision | None]:
        return self._cursors.get_versioned([self._key]).get(self._key, (None, None))

    def _sweep_all(self, basis: str) -> None:
        self.cursor = replace(self.cursor, basis=basis, swept=-1, sweep_end=self.cursor.position, left_alone={})
        self.forget_own_writes()
        self._next_full_sweep = time.monotonic() + self._tools.pace.full_sweep

    def _sweep_for_latecomers(self) -> None:
        """Without a checkpoint, a write may become searchable after one with a higher number has been passed."""
        now = time.monotonic()
        if now >= self._next_full_sweep:
            self._sweep_all(self.cursor.basis)
        elif now >= self._next_overlap and not self.is_sweeping:
            # Each stretch is read in two sweeps, so the second comes at least `overlap` after the first reading.
            self.cursor = replace(self.cursor, swept=self._overlaps[0], sweep_end=self.cursor.position)
            self._overlaps = self._overlaps[1], self.cursor.position
        else:
            return
        self._next_overlap = now + self._tools.pace.overlap

    def _work(self, reviser: Reviser, after: int, until: int, seconds: float) -> Iterator[int]:
        """Gives each number up to which all is written. It reads at least one page, and leaves no write in flight."""
        tools = self._tools
        rewriter = tools.rewriter(reviser.attachment, self.shard.target)
        deadline = time.monotonic() + seconds
        in_flight: tuple[BatchPlan, Future[Result], int] | None = None
        try:
            while after < until and (in_flight is None or time.monotonic() < deadline) and tools.throttle.wait():
                try:
                    hits, after = self.shard.read(after, until, skip=self._own_writes, most=tools.throttle.page)
                    tools.throttle.spend(len(hits))
                    plan = reviser.plan(hits)
                finally:
                    # Even if this page fails the last one counts, or the same two could be tried for ever.
                    if in_flight:
                        yield self._settle(*in_flight)
                in_flight = plan, tools.sender.submit(apply, rewriter, plan, reviser), after
            if in_flight:
                yield self._settle(*in_flight)
        finally:
            wait([in_flight[1]] if in_flight else [])

    def _settle(self, plan: BatchPlan, writing: Future[Result], reached: int) -> int:
        result = writing.result()
        self._tools.count(result.counts)
        if self.cursor.history:
            newest = self._own_writes[-1] if self._own_writes else self.cursor.position
            self._own_writes.extend(number for number in result.seq_nos if number > newest)
        for document, reason in result.left_alone.items():
            warn("document left alone", index=self.shard.target.name, id=document, reason=reason)
        if result.left_alone or self.cursor.left_alone:
            seen = {hit.id for hit in plan.hits}
            listed = {id_: why for id_, why in self.cursor.left_alone.items() if id_ not in seen} | result.left_alone
            self.cursor = replace(self.cursor, left_alone=dict(islice(listed.items(), MOST_LEFT_ALONE)))
        return reached
