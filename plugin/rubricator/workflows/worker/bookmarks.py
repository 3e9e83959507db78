"""One project's cursor on one shard: where it aims, and keeping it in the engine."""

import time
from collections.abc import Container, Mapping
from dataclasses import replace
from itertools import islice

from rubricator.errors import ConflictError
from rubricator.store.collection import Collection, Revision
from rubricator.store.progress import Cursor, cursor_key
from rubricator.store.shards import Head, Shard
from rubricator.workflows.worker.pace import Pace

MOST_LEFT_ALONE = 100
"""How many of the documents that were left alone a cursor lists. The log names them all."""


class Bookmark:
    def __init__(self, cursors: Collection[Cursor], index: str, shard: Shard, pace: Pace) -> None:
        self._cursors = cursors
        self._pace = pace
        self._key = cursor_key(index, shard.target.uuid, shard.number)
        self._saved, self._revision = self._stored()
        self.cursor = self._saved or Cursor(index, shard.target.uuid, shard.number, "", "", -1, -1, -1)
        self._overlaps = (-1, -1)
        self._next_overlap = self._next_full_sweep = 0.0

    @property
    def is_sweeping(self) -> bool:
        return self.cursor.swept < self.cursor.sweep_end

    def aim(self, head: Head, basis: str) -> bool:
        """Returns whether a sweep over the whole shard begins."""
        if head.history != self.cursor.history or not self.cursor.basis:
            self.cursor = replace(self.cursor, history=head.history, position=head.checkpoint, basis="")
        if not head.history and head.checkpoint < self.cursor.position:
            # The newest documents were deleted. If it seems to be most of them, the index may have been made anew.
            if 2 * head.checkpoint < self.cursor.position:
                self.cursor, self._overlaps = replace(self.cursor, basis=""), (-1, -1)
            self.cursor = replace(self.cursor, position=head.checkpoint)
        now = time.monotonic()
        if basis != self.cursor.basis or (not head.history and now >= self._next_full_sweep):
            self.cursor = replace(self.cursor, basis=basis, swept=-1, sweep_end=self.cursor.position, left_alone={})
            self._next_full_sweep, self._next_overlap = now + self._pace.full_sweep, now + self._pace.overlap
            return True
        # Without a checkpoint, a write may become searchable after one with a higher number has been passed.
        if not head.history and now >= self._next_overlap and not self.is_sweeping:
            # Each stretch is read in two sweeps, so the second comes at least `overlap` after the first reading.
            self.cursor = replace(self.cursor, swept=self._overlaps[0], sweep_end=self.cursor.position)
            self._overlaps, self._next_overlap = (self._overlaps[1], self.cursor.position), now + self._pace.overlap
        return False

    def followed(self, reached: int) -> None:
        self.cursor = replace(self.cursor, position=max(self.cursor.position, reached))

    def swept(self, reached: int) -> None:
        self.cursor = replace(self.cursor, swept=max(self.cursor.swept, min(reached, self.cursor.sweep_end)))

    def note_left_alone(self, seen: Container[str], reasons: Mapping[str, str]) -> None:
        listed = {id_: why for id_, why in self.cursor.left_alone.items() if id_ not in seen} | dict(reasons)
        self.cursor = replace(self.cursor, left_alone=dict(islice(listed.items(), MOST_LEFT_ALONE)))

    def save(self) -> None:
        """Unlike a plain `put`, this does not sit out an outage, which the worker must notice and report."""
        if self.cursor != self._saved and self.cursor.basis:
            try:
                self._revision = self._cursors.put_if(self.cursor, self._revision, refresh=False)
                self._saved = self.cursor
            except ConflictError:
                self._saved, self._revision = self._stored()

    def _stored(self) -> tuple[Cursor | None, Revision | None]:
        return self._cursors.get_versioned([self._key]).get(self._key, (None, None))
