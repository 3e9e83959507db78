"""Every edit goes through here: one at a time, checked for conflicts, written into the history, and undoable."""

import secrets
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from itertools import groupby
from typing import Any, TypeVar

import msgspec

from rubricator.core.documents import digest
from rubricator.core.roles import check_may_set
from rubricator.core.settings import Settings, setting_changes
from rubricator.core.taxonomy import Taxonomy
from rubricator.core.taxonomy.concepts import Concept
from rubricator.errors import ConflictError, Hint, InputError, NotFoundError
from rubricator.store.attachments import ATTACHMENTS
from rubricator.store.collection import Kind, plain_kind
from rubricator.store.kinds import CONCEPTS, SETTINGS
from rubricator.store.locks import locked
from rubricator.store.queries import field_is
from rubricator.workflows.regex_budget import check_regex_budget
from rubricator.workflows.workspace import Workspace

T = TypeVar("T")
_PART_BYTES = 4 * 2**20


@dataclass(frozen=True, slots=True)
class Entry:
    """A line of the history."""

    id: str
    at: datetime
    author: str
    summary: str
    undoable: bool = False
    undone: bool = False


@dataclass(frozen=True, slots=True)
class Edit:
    """An item as plain JSON before and after a change; None where it did not exist."""

    kind: str
    key: str
    before: Any
    after: Any


@dataclass(frozen=True, slots=True)
class _Edits:
    """One of the parts in which a change's edits are stored, compressed."""

    change: str
    data: bytes
    part: int = 0
    parts: int = 1


def _part_key(change: str, part: int) -> str:
    return f"{change}:{part}" if part else change


HISTORY = Kind("history", Entry, lambda entry: entry.id)
_EDITS = Kind("edits", _Edits, lambda edits: _part_key(edits.change, edits.part))
_NAMING_CONCEPTS = {
    "examples": ("concepts", "examples"),
    "judgements": ("concepts", "editors' choices"),
    "rules": ("target", "rules"),
    "pins": ("concept", "pinned answers"),
    "query-pins": ("concept", "pinned queries"),
    "concepts": ("related", "related concepts"),
}
"""The kinds that refer to concepts: the field in which they do, and what users call them."""


def revision(item: object) -> str:
    """What a form carries, to prove later that the item is still as its editor saw it."""
    return digest(msgspec.json.encode(item, order="sorted").decode())


class Change:
    """The writes of one edit. Nothing is sent until the block that opened it ends without an error.

    Afterwards `entry` is its id in the history, if it changed anything.
    """

    def __init__(self, workspace: Workspace, summary: str) -> None:
        self._workspace = workspace
        self.summary = summary
        self.is_undo = False
        self.entry: str | None = None
        self.writes: dict[tuple[str, str], Any] = {}

    def put(self, kind: Kind[T], *items: T) -> None:
        self.writes.update(((kind.name, kind.key(item)), item) for item in items)

    def delete(self, kind: Kind[T], *keys: str) -> None:
        self.writes.update(((kind.name, key), None) for key in keys)

    def move(self, kind: Kind[T], moves: Iterable[tuple[T, T]]) -> None:
        """Replace each item by its like under another key. If that key is taken, the item that has it stays."""
        pairs = list(moves)
        taken = self._workspace.collection(kind).get_many([kind.key(new) for _, new in pairs])
        self.delete(kind, *(kind.key(old) for old, _ in pairs))
        self.put(kind, *(taken.get(kind.key(new), new) for _, new in pairs))

    def expect(self, kind: Kind[T], key: str, seen: str | None) -> None:
        """Refuse the edit if the item's `revision` is no longer the one that the editor saw."""
        if seen is not None and revision(self._workspace.collection(kind).get(key)) != seen:
            raise ConflictError("someone else changed this while you were editing: look at it again, then repeat")

    def set_taxonomy(self, taxonomy: Taxonomy) -> None:
        """Parents are written before their children and deleted after them, so a cut-off edit leaves no orphan."""
        old = self._workspace.taxonomy()
        self.put(CONCEPTS, *(concept for concept in taxonomy if concept.id not in old or old[concept.id] != concept))
        self.delete(CONCEPTS, *reversed([concept.id for concept in old if concept.id not in taxonomy]))


class Journal:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._history = workspace.collection(HISTORY)

    @contextmanager
    def change(self, summary: str) -> Iterator[Change]:
        """Read what you need inside the block: no other edit runs meanwhile. Keep slow work outside it."""
        with locked(self._workspace.indices, "edits"):
            change = Change(self._workspace, summary)
            yield change
            self._commit(change)

    def note(self, summary: str) -> None:
        """Record something that cannot be undone from the history, such as publishing."""
        self._history.put(self._entry(summary))

    def undo(self, entry_id: str) -> list[Edit]:
        """Returns the edits that were taken back."""
        with self.change("") as change:
            entry, stored = self._history.get(entry_id), self._workspace.collection(_EDITS).get(entry_id)
            if entry is None or stored is None or entry.undone:
                raise NotFoundError(f'"{entry_id}" is not a change that can be undone')
            keys = [_part_key(entry_id, part) for part in range(1, stored.parts)]
            parts = [stored, *self._workspace.collection(_EDITS).get_many(keys).values()]
            edits = msgspec.json.decode(zlib.decompress(b"".join(part.data for part in parts)), type=list[Edit])
            current = self._read([(edit.kind, edit.key) for edit in edits])
            if any(current.get((edit.kind, edit.key)) != edit.after for edit in edits):
                raise ConflictError(f'"{entry.summary}" was built on since: undo the later changes first')
            change.summary, change.is_undo = f"Undid: {entry.summary}", True
            change.writes = {(edit.kind, edit.key): edit.before for edit in reversed(edits)}
            self._check_taxonomy(change)
        self._history.put(replace(entry, undone=True))
        return edits

    def _commit(self, change: Change) -> None:
        current = self._read(list(change.writes))
        wanted = msgspec.json.decode(msgspec.json.encode(list(change.writes.values())))
        edits = [Edit(*name, current.get(name), after) for name, after in zip(change.writes, wanted, strict=True)]
        if not (edits := [edit for edit in edits if edit.before != edit.after]):
            return
        if (versions := _settings_in(edits)) and (settings := setting_changes(*versions)):
            check_may_set(self._workspace.role, settings, published=self._workspace.models.publication() is not None)
            check_field_change(self._workspace, *versions)
            if not change.is_undo:
                change.summary += f" ({', '.join(f'{name} {values}' for name, values in settings.items())})"
        check_regex_budget(self._workspace, {(edit.kind, edit.key): edit.after for edit in edits})
        data = zlib.compress(msgspec.json.encode(edits), level=1)
        entry, starts = replace(self._entry(change.summary), undoable=True), range(0, len(data), _PART_BYTES)
        parts = (_Edits(entry.id, data[at : at + _PART_BYTES], part, len(starts)) for part, at in enumerate(starts))
        self._workspace.collection(_EDITS).put(*parts, refresh=False)
        for kind, run in groupby(edits, key=lambda edit: edit.kind):
            self._workspace.collection(plain_kind(kind)).write((edit.key, edit.after) for edit in run)
        self._history.put(entry)
        change.entry = entry.id

    def _read(self, names: list[tuple[str, str]]) -> dict[tuple[str, str], Any]:
        found = {}
        for kind in {kind for kind, _ in names}:
            items = self._workspace.collection(plain_kind(kind)).get_many([key for each, key in names if each == kind])
            found.update({(kind, key): item for key, item in items.items()})
        return found

    def _check_taxonomy(self, change: Change) -> None:
        """An undo may not break the tree, nor take away a concept that something else has come to name."""
        if not (restored := {key: item for (kind, key), item in change.writes.items() if kind == CONCEPTS.name}):
            return
        now = self._workspace.taxonomy()
        others = [concept for concept in now if concept.id not in restored]
        try:
            then = Taxonomy(others + [msgspec.convert(item, Concept) for item in restored.values() if item])
        except InputError as error:
            raise ConflictError(f"undo the later changes first, or else {error}") from None
        lost = [concept.id for concept in now if then.current(concept.id) is None]
        for kind, (field, what) in _NAMING_CONCEPTS.items() if lost else ():
            stored = self._workspace.collection(plain_kind(kind))
            found = {
                key
                for at in range(0, len(lost), 10_000)
                for key in stored.keys(field_is(field, lost[at : at + 10_000]))
            }
            if count := sum((kind, key) not in change.writes for key in found):
                name = f'"{now[lost[0]].label}"' if len(lost) == 1 else f"{len(lost):,} concepts"
                raise ConflictError(
                    f"that would remove {name}, and leave {count:,} of the {what} without a concept",
                    Hint("undo the later changes first, or merge or delete the concept instead"),
                )

    def _entry(self, summary: str) -> Entry:
        return Entry(secrets.token_hex(6), datetime.now(UTC), self._workspace.author, summary)


def _settings_in(edits: Iterable[Edit]) -> list[Settings]:
    """Those before and after, if the edits change them."""
    changed = (edit for edit in edits if edit.kind == SETTINGS.name)
    return [msgspec.convert(each or {}, Settings) for edit in changed for each in (edit.before, edit.after)]


def check_field_change(workspace: Workspace, old: Settings, new: Settings) -> None:
    """Rubrics that were left in the old field would go stale, and searches would find none in the new."""
    if old.rubric_field != new.rubric_field and (attached := workspace.collection(ATTACHMENTS).page(size=1).items):
        index = attached[0].index
        raise ConflictError(
            f'the documents of "{index}" have this project\'s rubrics in the field "{old.rubric_field}"',
            Hint(
                "take them out before changing the field",
                command=f"detach --project {workspace.indices.project} --index {index}",
            ),
        )
