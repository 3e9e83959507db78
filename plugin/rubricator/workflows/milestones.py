"""The learning curve: what each training achieved, with how many answers. It outlives the models."""

from dataclasses import dataclass
from datetime import UTC, datetime

from rubricator.core.model import Model
from rubricator.store.attachments import ATTACHMENTS
from rubricator.store.collection import Kind
from rubricator.store.kinds import JUDGEMENTS
from rubricator.store.queries import latest_first
from rubricator.workflows.workspace import Workspace

_SHOWN = 200


@dataclass(frozen=True, slots=True)
class Milestone:
    """`depth` is the mean level at which the held-out examples are filed, with 0 for the unfiled; None without any.

    `indices` were attached at the time.
    """

    model: str
    at: datetime
    answers: int
    depth: float | None
    promised: bool
    indices: tuple[str, ...]


_MILESTONES = Kind("milestones", Milestone, lambda milestone: milestone.model)


def record_milestone(workspace: Workspace, model: Model) -> None:
    quality, indices = model.quality, sorted(each.index for each in workspace.collection(ATTACHMENTS).scan())
    depth = round(quality.outcome.filed * quality.outcome.depth, 3) if quality.held_out else None
    answers = workspace.collection(JUDGEMENTS).count()
    milestone = Milestone(model.id, datetime.now(UTC), answers, depth, is_promised(model), tuple(indices))
    workspace.collection(_MILESTONES).put(milestone)


def milestones(workspace: Workspace) -> tuple[Milestone, ...]:
    """The latest ones, the oldest first."""
    return tuple(reversed(workspace.collection(_MILESTONES).page(sort=latest_first("at"), size=_SHOWN).items))


def is_promised(model: Model) -> bool:
    return model.settings.strategy == "climb" and not model.quality.caveat
