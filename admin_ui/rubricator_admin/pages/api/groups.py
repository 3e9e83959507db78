from dataclasses import dataclass

from rubricator.core.attributes.groups import AlphaGroup
from rubricator.core.paging import Page
from rubricator.workflows.editing.groups import GridPage
from rubricator.workflows.journal import revision
from rubricator_admin.access import project
from rubricator_admin.pages.api.routing import Resource
from rubricator_admin.pages.api.shapes import ConceptName, Given, Name, Names, Paged, Revision, Seen, shown, whole

routes = Resource("Groups", "α-groups: concepts that share a set of attributes.")


class NewGroup(Given, kw_only=True):
    """Without `attributes`, a group has those of its seeds."""

    name: Name
    concepts: Names = ()
    attributes: Names | None = None


class ChangedGroup(NewGroup, kw_only=True):
    """`concepts` join the group, and `attributes` replace its list."""

    revision: Revision


class OneGroup(Seen, kw_only=True):
    name: Name


class LeavingConcepts(OneGroup, kw_only=True):
    concepts: Names


class AcceptedGroup(OneGroup, kw_only=True):
    new_name: Name | None = None


class MergedGroup(OneGroup, kw_only=True):
    into: Name


class SplitGroup(LeavingConcepts, kw_only=True):
    new_name: Name


class GridOptions(Paged, kw_only=True):
    group: Name | None = None
    under: ConceptName | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class ShownGroup(AlphaGroup):
    revision: str


@routes.get("/groups", "editor")
def list_groups() -> Page[ShownGroup]:
    """The declared groups."""
    return whole(map(_shown, project().groups.all()))


@routes.post("/groups", "editor", status=201)
def declare_group(body: NewGroup) -> ShownGroup:
    """Declare a group.

    If the name is taken, you get 409.
    """
    return _shown(project().groups.create(body.name, body.concepts, attributes=body.attributes))


@routes.patch("/groups", "editor")
def change_group(body: ChangedGroup) -> ShownGroup:
    """Add concepts to a group, or set its attributes."""
    return _shown(project().groups.declare(body.name, body.concepts, attributes=body.attributes, seen=body.revision))


@routes.delete("/groups", "editor")
def dissolve_group(query: OneGroup) -> None:
    """Dissolve a group."""
    project().groups.remove(query.name, seen=query.revision)


@routes.post("/groups/leave", "editor")
def leave_group(body: LeavingConcepts) -> None:
    """Take concepts out of a group."""
    project().groups.remove(body.name, body.concepts, seen=body.revision)


@routes.post("/groups/merge", "editor")
def merge_group(body: MergedGroup) -> ShownGroup:
    """Merge a group into another, or rename it if there is no such other."""
    return _shown(project().groups.merge(body.name, body.into, seen=body.revision))


@routes.post("/groups/split", "editor")
def split_group(body: SplitGroup) -> ShownGroup:
    """Move some of a group's concepts to a new one."""
    return _shown(project().groups.split(body.name, body.new_name, body.concepts, seen=body.revision))


@routes.get("/groups/proposals", "editor")
def list_proposals() -> Page[ShownGroup]:
    """The groups that the seeds' attributes suggest."""
    return whole(map(_shown, project().groups.proposals()))


@routes.post("/groups/accept", "editor")
def accept_proposal(body: AcceptedGroup) -> ShownGroup:
    """Declare a proposal, under its own name or a new one."""
    return _shown(project().groups.accept(body.name, name=body.new_name, seen=body.revision))


@routes.get("/groups/grid", "editor")
def get_grid(query: GridOptions) -> GridPage:
    """The concept-by-attribute grid of a group, a subtree or all seeds."""
    return project().groups.grid(**query.values())


def _shown(group: AlphaGroup) -> ShownGroup:
    return shown(ShownGroup, group, revision=revision(group))
