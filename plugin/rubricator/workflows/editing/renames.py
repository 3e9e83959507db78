"""Attributes' former names, which the users' files, earlier models and their documents still have."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from rubricator.core.documents import digest
from rubricator.core.taxonomy.concepts import fold_label
from rubricator.store.collection import Kind
from rubricator.store.kinds import EXAMPLES, GROUPS, JUDGEMENTS, RULES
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


def attribute_counts(workspace: Workspace) -> tuple[dict[str, int], dict[str, int], dict[str, int]]:
    """How often stored labels, rules and groups name each attribute."""
    stored = workspace.collection
    rules = stored(RULES).tally("target", {"term": {"kind": "attribute"}})
    labels = Counter(stored(EXAMPLES).tally("attribute")) + Counter(stored(JUDGEMENTS).tally("attribute"))
    return labels, rules, stored(GROUPS).tally("attributes")


def current_names(workspace: Workspace) -> Callable[[str], str]:
    """Gives today's name for any name of an attribute. A former name that is in use again stands for itself."""
    if names := renamed_attributes(workspace):
        names |= {fold_label(name): name for counts in attribute_counts(workspace) for name in counts}
    return lambda name: names.get(fold_label(name), name)


def namesakes(workspace: Workspace, wanted: Iterable[str], known: Iterable[str]) -> list[str]:
    """Those of the `known` names that stand, before or after a rename, for one of the `wanted` attributes."""
    current = current_names(workspace)
    meant = {fold_label(current(name)) for name in wanted}
    return [name for name in known if fold_label(current(name)) in meant]


def remember_rename(workspace: Workspace, change: Change, old: str, new: str) -> None:
    """A name that was given up before keeps the meaning that it had then."""
    known = {fold_label(old): old} | renamed_attributes(workspace)
    change.put(_RENAMES, *(_Rename(former, new) for former, name in known.items() if name == old))
