"""Slows the guessing of passwords, across every server of the project."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta

from rubricator.core.documents import digest
from rubricator.errors import RubricatorError
from rubricator.store.collection import Kind
from rubricator.store.queries import (
    before,
)
from rubricator.store.updating import update
from rubricator.workflows.workspace import Workspace

FREE_ATTEMPTS_FOR_A_NAME = 5
FREE_ATTEMPTS_FOR_AN_ADDRESS = 50
FIRST_WAIT = timedelta(seconds=30)
LONGEST_WAIT = timedelta(minutes=15)
_REMEMBERED = timedelta(hours=1)


class ThrottledError(RubricatorError):
    """Too many wrong passwords in a row."""

    def __init__(self, wait: timedelta) -> None:
        self.seconds = math.ceil(wait.total_seconds())
        when = f"{self.seconds} seconds" if self.seconds < 120 else f"{math.ceil(self.seconds / 60)} minutes"
        super().__init__(f"too many wrong passwords: try again in {when}")


@dataclass(frozen=True, slots=True)
class _Attempts:
    key: str
    count: int
    latest: datetime


_ATTEMPTS = Kind("attempts", _Attempts, lambda attempts: attempts.key)


class LoginThrottle:
    """An attempt is counted before its password is looked at, so guesses sent together gain nothing."""

    def __init__(self, workspace: Workspace) -> None:
        self._stored = workspace.collection(_ATTEMPTS)

    def attempt(self, name: str, address: str) -> None:
        self._update(digest("address", address), lambda old: _one_more(old, FREE_ATTEMPTS_FOR_AN_ADDRESS))
        self._update(digest("name", name), lambda old: _one_more(old, FREE_ATTEMPTS_FOR_A_NAME))

    def succeeded(self, name: str, address: str) -> None:
        self._update(digest("address", address), lambda old: replace(old, count=max(old.count - 1, 0)))
        self.forget(name)

    def forget(self, name: str) -> None:
        self._stored.refresh()
        stale = self._stored.keys(before("latest", datetime.now(UTC) - _REMEMBERED))
        self._stored.delete(digest("name", name), *stale, refresh=False)

    def _update(self, key: str, change: Callable[[_Attempts], _Attempts]) -> None:
        def changed(old: _Attempts | None) -> _Attempts:
            now = datetime.now(UTC)
            return change(old if old and now - old.latest < _REMEMBERED else _Attempts(key, 0, now))

        update(self._stored, key, changed, refresh=False)


def _one_more(old: _Attempts, free: int) -> _Attempts:
    now = datetime.now(UTC)
    if old.count >= free:
        opens = old.latest + min(FIRST_WAIT * 2 ** min(old.count - free, 10), LONGEST_WAIT)
        if now < opens:
            raise ThrottledError(opens - now)
    return _Attempts(old.key, old.count + 1, now)
