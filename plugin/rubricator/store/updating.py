"""Changing a stored item that others may be changing too."""

import random
import time
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar, cast

from rubricator.errors import ConflictError
from rubricator.store.collection import Collection

T = TypeVar("T")
Changed = TypeVar("Changed")

_PATIENCE_SECONDS = 30


def update(
    collection: Collection[T], key: str, change: Callable[[T | None], Changed], *, refresh: bool = True
) -> Changed:
    """Store what `change` makes of the item, unless that is None. If someone writes in between, it is called again."""
    give_up = time.monotonic() + _PATIENCE_SECONDS
    while time.monotonic() < give_up:
        old, revision = collection.get_versioned([key]).get(key, (None, None))
        new = change(old)
        with suppress(ConflictError):
            if new not in (None, old):
                collection.put_if(cast(T, new), revision, refresh=refresh)
            return new
        time.sleep(random.uniform(0, 0.1))
    raise ConflictError("others keep changing this, so your change was not made: try again")
