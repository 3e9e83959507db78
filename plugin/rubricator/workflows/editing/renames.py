"""Attributes' former names, which the users' files, earlier models and their documents still have."""

import secrets
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Self

from rubricator.core.documents import digest
from rubricator.core.model import Model
from rubricator.core.taxonomy.concepts import fold_label
from rubricator.errors import NotFoundError
from rubricator.store.collection import Kind
from rubricator.store.kinds import EXAMPLES, GROUPS, JUDGEMENTS, RULES
from rubricator.store.queries import field_is
from rubricator.store.renamings import RENAMINGS, Renaming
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
    rules = stored(RULES).tally("target", field_is("kind", "attribute"))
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


def renamings(workspace: Workspace) -> tuple[Renaming, ...]:
    """Those in force, in order."""
    return tuple(sorted(workspace.collection(RENAMINGS).scan(), key=lambda each: (each.number, each.id)))


class AttributeNames:
    """Translates between the names that a model gives, which are `known`, and those that editors use today.

    A name alone does not say which attribute is meant, since two may have swapped theirs. So the renamings that were
    undone since the model was trained are taken back, and those made since are replayed.
    """

    def __init__(self, workspace: Workspace, model: str, known: Iterable[str]) -> None:
        self.known = tuple(known)
        then = now = renamings(workspace)
        # A model that is not stored, such as a trial's, is as new as today's names.
        with suppress(NotFoundError):
            then = workspace.models.renamings(model)
        self._steps = [(each.new, each.old) for each in reversed(then) if each not in now and not each.merged]
        self._steps += [(each.old, each.new) for each in now if each not in then]
        self._current = current_names(workspace)

    @classmethod
    def of(cls, workspace: Workspace, model: Model) -> Self:
        return cls(workspace, model.id, model.attributes.attributes)

    def today(self, name: str) -> str:
        """Today's name for one of the model's."""
        for old, new in self._steps:
            name = new if name == old else name
        return self._current(name)

    def in_model(self, name: str) -> str | None:
        """The model's name for one of today's. A new name stays, unless the model uses it for another attribute."""
        meant = [each for each in self.known if self.today(each) == name]
        if meant and name not in meant:
            return meant[0]
        return name if meant or name not in self.known else None


def remember_rename(workspace: Workspace, change: Change, old: str, new: str, *, merged: bool) -> None:
    """A name that was given up before keeps the meaning that it had then."""
    known = {fold_label(old): old} | renamed_attributes(workspace)
    change.put(_RENAMES, *(_Rename(former, new) for former, name in known.items() if name == old))
    number = max((each.number for each in renamings(workspace)), default=0) + 1
    change.put(RENAMINGS, Renaming(secrets.token_hex(6), number, old, new, merged))
