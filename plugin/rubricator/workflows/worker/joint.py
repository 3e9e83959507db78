"""Revising for several projects at once, so that a document is read once and written once."""

from collections.abc import Sequence
from dataclasses import dataclass

from rubricator.core.rubric import RubricField
from rubricator.store.hits import Hit
from rubricator.store.rewriting import Rewriter
from rubricator.store.targets import Target
from rubricator.workflows.worker import admission
from rubricator.workflows.worker.admission import Attached
from rubricator.workflows.worker.revising import BatchPlan, Reviser, basis
from rubricator.workflows.workspace import Workspace


@dataclass(frozen=True, slots=True)
class JointReviser:
    """A reviser for each project, in the same order. Most often there is one."""

    workspaces: Sequence[Workspace]
    revisers: Sequence[Reviser]

    @property
    def attached(self) -> list[Attached]:
        return list(zip(self.workspaces, (each.attachment for each in self.revisers), strict=True))

    @property
    def threads(self) -> int:
        return min(each.threads for each in self.revisers)

    def of(self, field: RubricField) -> Reviser:
        return next(each for each in self.revisers if each.field == field)

    def bases(self, target: Target) -> list[str]:
        return [basis(each.model.id, each.attachment, target) for each in self.revisers]

    def rewriter(self, target: Target) -> Rewriter:
        return admission.rewriter(self.attached, target)

    def plan(self, hits: Sequence[Hit]) -> BatchPlan:
        joint = BatchPlan(hits)
        for plan in (each.plan(hits) for each in self.revisers):
            joint.revisions.extend(plan.revisions)
            joint.failing.extend(plan.failing)
            joint.left_alone.update(plan.left_alone)
        return joint
