"""Following one shard: new writes in one lane, and a sweep over older documents in another."""

import time
from array import array
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, Future, wait
from dataclasses import dataclass

from rubricator.parallel import ordered_map
from rubricator.store.collection import Collection
from rubricator.store.hits import Hit
from rubricator.store.progress import Counts, Cursor
from rubricator.store.shards import Head, Shard
from rubricator.workflows.worker.applying import Result, apply
from rubricator.workflows.worker.bookmarks import Bookmark
from rubricator.workflows.worker.events import warn
from rubricator.workflows.worker.joint import JointReviser
from rubricator.workflows.worker.pace import Backoff, Pace, Throttle
from rubricator.workflows.worker.revising import BatchPlan


@dataclass(frozen=True, slots=True)
class Tools:
    """What the followers of one worker share. `sender` writes one batch while the next are read and classified."""

    cursors: Sequence[Collection[Cursor]]
    pace: Pace
    throttle: Throttle
    sender: Executor
    count: Callable[[Counts], None]


class ShardFollower:
    """Each project has its own cursor. Reading starts at the hindmost, and all that is read is revised for all."""

    def __init__(self, tools: Tools, index: str, shard: Shard) -> None:
        self.shard = shard
        self.backoff = Backoff(tools.pace)
        self.searchable: Head | None = None
        self._tools = tools
        self._bookmarks = [Bookmark(cursors, index, shard, tools.pace) for cursors in tools.cursors]
        self._own_writes = array("q")

    @property
    def position(self) -> int:
        return min(each.cursor.position for each in self._bookmarks)

    @property
    def is_behind(self) -> bool:
        return self.searchable is not None and self.position < self.searchable.checkpoint

    @property
    def is_sweeping(self) -> bool:
        return self.searchable is not None and any(each.is_sweeping for each in self._bookmarks)

    def aim(self, head: Head, bases: Sequence[str]) -> None:
        """`head` must have been read before a complete refresh, or else have no history."""
        self.searchable = head
        for bookmark, basis in zip(self._bookmarks, bases, strict=True):
            if bookmark.aim(head, basis):
                self.forget_own_writes()

    def follow(self, reviser: JointReviser, seconds: float) -> None:
        assert self.searchable is not None
        for reached in self._work(reviser, self.position, self.searchable.checkpoint, seconds):
            for bookmark in self._bookmarks:
                bookmark.followed(reached)
        del self._own_writes[: bisect_right(self._own_writes, self.position)]

    def sweep(self, reviser: JointReviser, seconds: float) -> None:
        sweeping = [each for each in self._bookmarks if each.is_sweeping]
        after, until = min(each.cursor.swept for each in sweeping), max(each.cursor.sweep_end for each in sweeping)
        for reached in self._work(reviser, after, until, seconds):
            for bookmark in sweeping:
                bookmark.swept(reached)

    def save(self) -> None:
        for bookmark in self._bookmarks:
            bookmark.save()

    def forget_own_writes(self) -> None:
        """After a crash, the engine may give the numbers of writes that it lost to other documents."""
        del self._own_writes[:]

    def _work(self, reviser: JointReviser, after: int, until: int, seconds: float) -> Iterator[int]:
        """Gives each number up to which all is written. It reads at least one page, and leaves no write in flight."""
        tools = self._tools
        rewriter = reviser.rewriter(self.shard.target)
        plans = ordered_map(lambda page: reviser.plan(page[0]), self._pages(after, until, seconds), reviser.threads)
        in_flight: tuple[BatchPlan, Future[Result], int] | None = None
        try:
            while True:
                try:
                    planned = next(plans, None)
                finally:
                    # Even if this page fails the last one counts, or the same two could be tried for ever.
                    if in_flight:
                        yield self._settle(*in_flight)
                if planned is None:
                    return
                (_, reached), plan = planned
                in_flight = plan, tools.sender.submit(apply, rewriter, plan, reviser), reached
        finally:
            wait([in_flight[1]] if in_flight else [])

    def _pages(self, after: int, until: int, seconds: float) -> Iterator[tuple[list[Hit], int]]:
        throttle, deadline = self._tools.throttle, time.monotonic() + seconds
        while after < until and throttle.wait():
            hits, after = self.shard.read(after, until, skip=self._own_writes, most=throttle.page)
            throttle.spend(len(hits))
            yield hits, after
            if time.monotonic() >= deadline:
                return

    def _settle(self, plan: BatchPlan, writing: Future[Result], reached: int) -> int:
        result = writing.result()
        self._tools.count(result.counts)
        if self.searchable and self.searchable.history:
            newest = self._own_writes[-1] if self._own_writes else self.position
            self._own_writes.extend(number for number in result.seq_nos if number > newest)
        for document, reason in result.left_alone.items():
            warn("document left alone", index=self.shard.target.name, id=document, reason=reason)
        for bookmark in self._bookmarks:
            if result.left_alone or bookmark.cursor.left_alone:
                bookmark.note_left_alone({hit.id for hit in plan.hits}, result.left_alone)
        return reached
