"""The table of migration steps, and the writes that they come to."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import msgspec

from rubricator.store.migration import to_imports, to_judgements
from rubricator.store.migration.history import Stored
from rubricator.store.scrolling import Json

Item = tuple[str, str, Json]
Write = tuple[str, str, Json | None]
"""A kind, a key and the item, or None to delete it."""


@dataclass(frozen=True, slots=True)
class Step:
    """`change` is given all items of the `kinds`, and changes them in place to what the `format` has.

    A new kind, a newly mapped field or a field with a default needs no step.
    """

    format: int
    kinds: tuple[str, ...]
    change: Callable[[Stored], None]


STEPS: tuple[Step, ...] = (
    Step(2, to_judgements.KINDS, to_judgements.to_judgements),
    Step(2, to_imports.KINDS, to_imports.to_imports),
)


def kinds_to_read(found: int) -> set[str]:
    """The kinds that the steps from a format onwards work on."""
    return {kind for step in STEPS if step.format > found for kind in step.kinds}


def writes_from(found: int, items: Iterable[Item]) -> list[Write]:
    """What brings the items of a format to the present one."""
    stored: Stored = {kind: {} for kind in sorted(kinds_to_read(found))}
    for kind, key, value in items if stored else ():
        if kind in stored:
            stored[kind][key] = value
    before = {(kind, key): msgspec.json.encode(value) for kind, key, value in _flat(stored)}
    for step in STEPS:
        if step.format > found:
            step.change(stored)
    changed = [item for item in _flat(stored) if before.pop(item[:2], None) != msgspec.json.encode(item[2])]
    return [*changed, *((kind, key, None) for kind, key in before)]


def migrated(found: int, read: Callable[[], Iterable[Item]]) -> Iterator[Item]:
    """The items of a backup in the present format. Those that do not change keep their order, and come last."""
    writes = {(kind, key): value for kind, key, value in writes_from(found, read())}
    yield from ((kind, key, value) for (kind, key), value in writes.items() if value is not None)
    yield from (item for item in read() if item[:2] not in writes)


def _flat(stored: Stored) -> Iterator[Item]:
    return ((kind, key, value) for kind, items in stored.items() for key, value in items.items())
