"""Declaring and correcting α-groups. Changes reach documents when the next model is published."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from rubricator.core.attributes.groups import AlphaGroup, declared_groups, propose_groups
from rubricator.core.attributes.overview import Grid, grid
from rubricator.core.taxonomy.attributes import Group
from rubricator.core.taxonomy.concepts import clean_label, fold_label, listed
from rubricator.core.taxonomy.reshaping import union
from rubricator.errors import ConflictError, Hint, InputError, NotFoundError
from rubricator.store.kinds import CONCEPTS, GROUPS, group_key
from rubricator.workflows.editing.attributes import Attributes
from rubricator.workflows.journal import Change, Journal, revision
from rubricator.workflows.workspace import Workspace


@dataclass(frozen=True, slots=True)
class GridPage:
    total: int
    grid: Grid


class Groups:
    """A concept is named by its id, path or label. `seen` is the `journal.revision` of the group or proposal."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._attributes = Attributes(workspace)

    def all(self) -> list[AlphaGroup]:
        return declared_groups(self._workspace.taxonomy(), self._attributes.seeds(), self._stored())

    def get(self, name: str) -> AlphaGroup:
        return _named(self.all(), name, "group", "list")

    def proposals(self) -> list[AlphaGroup]:
        return propose_groups(self._workspace.taxonomy(), self._attributes.seeds(), self._stored())

    def grid(self, *, group: str | None = None, under: str | None = None, size: int = 50, offset: int = 0) -> GridPage:
        """The rows of a group, of a subtree, or else of all seeds."""
        taxonomy, seeds = self._workspace.taxonomy(), self._attributes.seeds()
        concepts = list(self.get(group).concepts if group else seeds)
        if under:
            subtree = taxonomy.subtree(taxonomy.find(under).id)
            concepts = sorted(set(subtree).intersection(concepts) if group else subtree)
        whole = grid(taxonomy, seeds, self._stored(), concepts)
        return GridPage(len(concepts), replace(whole, rows=whole.rows[offset : offset + size]))

    def create(self, name: str, concepts: Iterable[str] = (), *, attributes: Iterable[str] | None = None) -> AlphaGroup:
        """Like `declare`, but a name that is taken is refused."""
        with self._change() as change:
            self._declare(change, name := self._unused(name), concepts, attributes)
        return self.get(name)

    def declare(
        self,
        name: str,
        concepts: Iterable[str] = (),
        *,
        attributes: Iterable[str] | None = None,
        seen: str | None = None,
    ) -> AlphaGroup:
        """Make a group or add concepts to it. `attributes` replace its list; with an empty one it has its seeds'."""
        with self._change() as change:
            name = self._spelt(name)
            if seen is not None:
                _expect(self.get(name), seen)
            self._declare(change, name, concepts, attributes)
        return self.get(name)

    def accept(self, proposal: str, *, name: str | None = None, seen: str | None = None) -> AlphaGroup:
        """Declare a proposal, under its own name or a new one."""
        with self._change() as change:
            proposed = _expect(_named(self.proposals(), proposal, "proposal", "propose"), seen)
            name = name or proposed.name
            name = self._spelt(name) if fold_label(name) == fold_label(proposed.name) else self._unused(name)
            change.summary = f'Accepted the proposed group "{name}"'
            self._move(change, proposed.concepts, name)
        return self.get(name)

    def merge(self, source: str, into: str, *, seen: str | None = None) -> AlphaGroup:
        """If no group has the name `into`, this renames the source."""
        with self._change() as change:
            gone = _expect(self.get(source), seen)
            into = clean_label(into) if fold_label(into) == fold_label(gone.name) else self._spelt(into)
            self._merge(change, gone, into)
        return self.get(into)

    def rename(self, name: str, new_name: str, *, seen: str | None = None) -> AlphaGroup:
        """Like `merge`, but another group's name is refused."""
        with self._change() as change:
            old = _expect(self.get(name), seen)
            new_name = clean_label(new_name) if fold_label(new_name) == fold_label(old.name) else self._unused(new_name)
            self._merge(change, old, new_name)
            change.summary = f'Renamed the group "{old.name}" to "{new_name}"'
        return self.get(new_name)

    def split(self, name: str, new_name: str, concepts: Iterable[str], *, seen: str | None = None) -> AlphaGroup:
        """Move some of a group's concepts to a new one, which starts with the same list of attributes."""
        with self._change() as change:
            old, new_name = _expect(self.get(name), seen), self._unused(new_name)
            change.summary = f'Split "{new_name}" off the group "{old.name}"'
            self._move(change, self._members(old, concepts), new_name)
            change.put(GROUPS, Group(new_name, old.attributes if old.listed else ()))
        return self.get(new_name)

    def remove(self, name: str, concepts: Iterable[str] | None = None, *, seen: str | None = None) -> None:
        """Take some concepts out of a group, or without any dissolve it."""
        with self._change() as change:
            group = _expect(self.get(name), seen)
            if concepts is None:
                change.summary = f'Dissolved the group "{group.name}"'
                self._move(change, self._naming(group), None)
                change.delete(GROUPS, group_key(group.name))
                return
            leaving, taxonomy = self._members(group, concepts), self._workspace.taxonomy()
            staying = set(self._naming(group)).difference(leaving)
            if bound := next((each for each in leaving if not staying.isdisjoint(taxonomy.lineage(each))), None):
                raise InputError(f'"{taxonomy[bound].label}" is in the group through an ancestor: split it off instead')
            change.summary = f'Took concepts out of the group "{group.name}"'
            self._move(change, leaving, None)

    @contextmanager
    def _change(self) -> Iterator[Change]:
        # Reading the examples is the slow part, and is kept out of the lock.
        self._attributes.seeds()
        with Journal(self._workspace).change("") as change:
            yield change

    def _declare(self, change: Change, name: str, concepts: Iterable[str], attributes: Iterable[str] | None) -> None:
        change.summary = f'Declared the group "{name}"'
        self._move(change, concepts, name)
        if attributes is not None:
            change.put(GROUPS, Group(name, union(map(self._attributes.spellings().spell, listed(attributes)))))
        elif not self._workspace.collection(GROUPS).get(group_key(name)):
            change.put(GROUPS, Group(name))

    def _merge(self, change: Change, gone: AlphaGroup, into: str) -> None:
        both = [group for group in self.all() if group.name in (gone.name, into)]
        attributes = union(*(group.attributes for group in both)) if any(group.listed for group in both) else ()
        change.summary = f'Merged the group "{gone.name}" into "{into}"'
        self._move(change, self._naming(gone), into)
        change.delete(GROUPS, group_key(gone.name))
        change.put(GROUPS, Group(into, attributes))

    def _unused(self, name: str) -> str:
        if not name.strip():
            raise InputError("give the new group a name")
        name = clean_label(name)
        if taken := next((group for group in self.all() if fold_label(group.name) == fold_label(name)), None):
            raise ConflictError(f'there is a group "{taken.name}" already: choose another name, or add to that group')
        return name

    def _stored(self) -> list[Group]:
        return list(self._workspace.collection(GROUPS).scan())

    def _spelt(self, name: str) -> str:
        return next(
            (group.name for group in self.all() if fold_label(group.name) == fold_label(name)), clean_label(name)
        )

    def _naming(self, group: AlphaGroup) -> list[str]:
        """The members that name the group themselves; the others have it from an ancestor."""
        return [concept.id for concept in self._workspace.taxonomy() if concept.group == group.name]

    def _members(self, group: AlphaGroup, names: Iterable[str]) -> list[str]:
        concepts = list(map(self._workspace.taxonomy().find, listed(names)))
        if stranger := next((concept for concept in concepts if concept.id not in group.concepts), None):
            raise InputError(f'"{stranger.label}" is not in the group "{group.name}"')
        return [concept.id for concept in concepts]

    def _move(self, change: Change, concepts: Iterable[str], group: str | None) -> None:
        taxonomy = self._workspace.taxonomy()
        change.put(CONCEPTS, *(replace(taxonomy.find(name), group=group) for name in listed(concepts)))


def _named(groups: list[AlphaGroup], name: str, noun: str, command: str) -> AlphaGroup:
    alike = [group for group in groups if fold_label(group.name) == fold_label(name)]
    if not alike:
        raise NotFoundError(f'there is no {noun} "{name}"', Hint("look it up", command=f"groups {command}"))
    return max(alike, key=lambda group: group.name == name)


def _expect(group: AlphaGroup, seen: str | None) -> AlphaGroup:
    if seen is not None and revision(group) != seen:
        raise ConflictError(f'"{group.name}" changed while you were editing: look at it again, then repeat')
    return group
