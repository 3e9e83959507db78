"""Where a project stands: what it holds, how its documents are filed, and what is not yet published."""

from dataclasses import dataclass
from itertools import islice
from typing import Any

from rubricator.core.editing.changes import Difference, Snapshot, differences
from rubricator.store.collection import Kind
from rubricator.store.kinds import CONCEPTS, EXAMPLES, GROUPS, JUDGEMENTS, RULES, SETTINGS
from rubricator.store.models import Publication
from rubricator.store.queries import (
    has,
    none_of,
)
from rubricator.workflows.examples import Examples
from rubricator.workflows.models import Models
from rubricator.workflows.training import load_material
from rubricator.workflows.worker import Indices
from rubricator.workflows.workspace import Workspace

SHOWN_VALUES = 8
_MATERIAL: tuple[Kind[Any], ...] = (CONCEPTS, EXAMPLES, JUDGEMENTS, RULES, GROUPS, SETTINGS)


@dataclass(frozen=True, slots=True)
class Holdings:
    concepts: int
    examples: int
    attributes: int
    rules: int
    publication: Publication | None


@dataclass(frozen=True, slots=True)
class Spread:
    """An index's documents by status, and in the fullest branches and attributes. `waiting` ones have no rubric."""

    total: int
    waiting: int
    statuses: dict[str, int]
    branches: dict[str, int]
    attributes: dict[str, int]


def holdings(workspace: Workspace) -> Holdings:
    examples = Examples(workspace)
    return Holdings(
        concepts=workspace.collection(CONCEPTS).count(),
        examples=len(examples.all()),
        attributes=len(examples.by_attribute()),
        rules=workspace.collection(RULES).count(),
        publication=workspace.models.publication(),
    )


def spread(workspace: Workspace, index: str) -> Spread:
    """The branches are those of the first level at which the published taxonomy divides."""
    taxonomy = workspace.published_taxonomy()
    branches = taxonomy.children()
    while len(branches) == 1 and (below := taxonomy.children(branches[0])):
        branches = below
    documents = workspace.index(index)
    return Spread(
        total=documents.count(),
        waiting=documents.count(none_of(has(documents.rubric.part("status")))),
        statuses=documents.tally("status"),
        branches=dict(islice(workspace.published_tree().tally(documents, branches).items(), SHOWN_VALUES)),
        attributes=documents.tally("attribute", size=SHOWN_VALUES),
    )


def behind(workspace: Workspace, index: str | None = None) -> dict[str, int]:
    """By index, the documents that wait for the published model with no worker to bring it to them."""
    status = Indices(workspace).status(index)
    return {each.index: each.backlog for each in status.indices if status.model and each.backlog and not each.workers}


def unpublished(workspace: Workspace) -> tuple[Difference, ...]:
    """What training and publishing now would change. It reads all examples, but only once after each edit."""
    publication = workspace.models.publication()
    stamps = tuple(workspace.collection(kind).stamp() for kind in _MATERIAL)

    def compare() -> tuple[Difference, ...]:
        return differences(Models(workspace).published_snapshot(), Snapshot.of(load_material(workspace)))

    return workspace.cached("unpublished changes", (publication, stamps), compare)
