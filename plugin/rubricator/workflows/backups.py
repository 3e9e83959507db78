"""A whole project as one file. The indices of the user's documents are not part of it."""

from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from itertools import groupby

from rubricator.errors import ConflictError, Hint, InputError, NotFoundError
from rubricator.formats.backups import Backup, BackupItem, Header, open_backup, write_backup
from rubricator.store import mappings
from rubricator.store.collection import plain_kind
from rubricator.store.locks import locked, restoring
from rubricator.store.migration.steps import migrated
from rubricator.store.scrolling import Json
from rubricator.workflows.reading import FilePath
from rubricator.workflows.workspace import Workspace

_PASSING = {
    "migration",
    "locks",
    "offers",
    "jobs",
    "workers",
    "cursors",
    "applied",
    "readings",
    "credentials",
    "attempts",
    "secrets",
    "vectors",
}
"""Work in progress is not content, and restoring sessions and tokens would revive those that were revoked."""

_BULKY = {"parts", "edits"}


def backup(workspace: Workspace, path: FilePath) -> dict[str, int]:
    """Returns the number of items of each kind. Edits and publishing wait meanwhile."""
    if not _kinds_in_use(workspace):
        raise NotFoundError(
            f'the project "{workspace.indices.project}" holds nothing', Hint("name another", options=("project", "url"))
        )
    counts: Counter[str] = Counter()

    def items() -> Iterator[BackupItem]:
        # The pointer comes last, so that a restored project names its model only once all of it is there.
        for kind in sorted(_kinds_in_use(workspace), key=lambda kind: kind == "publication"):
            for key, value in workspace.collection(plain_kind(kind)).items(size=20 if kind in _BULKY else 500):
                counts[kind] += 1
                yield BackupItem(kind, key, value)

    with locked(workspace.indices, "edits"), locked(workspace.indices, "models"):
        write_backup(path, Header(mappings.FORMAT, workspace.indices.project, datetime.now(UTC)), items())
    return dict(counts)


def restore(workspace: Workspace, path: FilePath, *, replace: bool = False) -> dict[str, int]:
    """The whole file is checked before anything is touched. A project that holds anything needs `replace`."""
    with open_backup(path) as saved:
        counts = Counter(item.kind for item in saved.items(mappings.FORMAT))
        if unknown := sorted(counts.keys() - mappings.homes().keys()):
            raise InputError(f'{saved.name} holds "{unknown[0]}", which this release does not know: upgrade Rubricator')
        if _kinds_in_use(workspace) and not replace:
            raise ConflictError(
                f'the project "{workspace.indices.project}" is not empty',
                Hint("restore into another project, or overwrite this one", options=("replace",)),
            )
        with restoring(workspace.indices), locked(workspace.indices, "users"):
            _overwrite(workspace, _current_items(saved))
    return dict(counts)


def _current_items(saved: Backup) -> Iterator[BackupItem]:
    """The backup's items, migrated to this release's format."""
    found = migrated(saved.format(), lambda: ((e.kind, e.key, e.value) for e in saved.items(mappings.FORMAT)))
    return (BackupItem(*item) for item in found)


def _overwrite(workspace: Workspace, items: Iterable[BackupItem]) -> None:
    """What the backup lacks goes last, so that a running worker never finds its index detached or its model gone.

    The accounts that the project has stay as they are: an old one would bring back a role, a password or a user that
    was taken away, and losing the newer ones could leave no admin.
    """
    stored = {kind: workspace.collection(plain_kind(kind)) for kind in mappings.homes().keys() - {"locks"}}
    for collection in stored.values():
        collection.refresh()
    for kind in _PASSING & stored.keys():
        stored[kind].delete(*stored[kind].keys())
    surplus = {kind: set(stored[kind].keys()) for kind in stored.keys() - _PASSING}
    present_users = surplus.pop("users")
    items = (item for item in items if not (item.kind == "users" and item.key in present_users))

    def noted(item: BackupItem) -> tuple[str, Json]:
        surplus.get(item.kind, set()).discard(item.key)
        return item.key, item.value

    for kind, run in groupby(items, key=lambda item: item.kind):
        workspace.collection(plain_kind(kind)).write(map(noted, run))
    for kind in sorted(surplus, key=lambda kind: (kind != "publication", kind != "models")):
        stored[kind].delete(*surplus[kind])


def _kinds_in_use(workspace: Workspace) -> list[str]:
    existing = workspace.indices.existing()
    kinds = [kind for kind in mappings.homes() if kind not in _PASSING and workspace.indices.name(kind) in existing]
    collections = {kind: workspace.collection(plain_kind(kind)) for kind in kinds}
    for collection in collections.values():
        collection.refresh()
    return [kind for kind, collection in collections.items() if collection.count()]
