"""Attributes' former names, which the users' files still have."""

from dataclasses import dataclass

from rubricator.core.concepts import fold_label
from rubricator.core.documents import digest
from rubricator.store.collection import Kind
from rubricator.workflows.journal import Change
from rubricator.workflows.workspace import Workspace


@dataclass(frozen=True, slots=True)
class _Rename:
    former: str
    attribute: str


_RENAMES = Kind("renames", _Rename, lambda rename: digest(rename.former))


def renamed_attributes(workspace: Workspace) -> dict[str, str]:
    """Today's name for each former one, which is folded."""
    return {each.former: each.attribute for each in workspace.collection(_RENAMES).scan()}


def remember_rename(workspace: Workspace, change: Change, old: str, new: str) -> None:
    """A name that was given up before keeps the meaning that it had then."""
    known = {fold_label(old): old} | renamed_attributes(workspace)
    change.put(_RENAMES, *(_Rename(former, new) for former, name in known.items() if name == old))
