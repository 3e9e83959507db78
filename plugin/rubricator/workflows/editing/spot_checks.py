"""The random draws of the queue by themselves, and the live error rate that they show.

Documents are drawn whatever their status, and a verdict says where one belongs, not whether a filing was right.
So the same verdicts can judge a later model, and a lower threshold.
"""

from collections.abc import Iterable
from dataclasses import dataclass

from rubricator.core.documents import Document
from rubricator.core.evaluation.live_rate import LiveRate
from rubricator.errors import ConflictError
from rubricator.workflows.editing.queue import Queue
from rubricator.workflows.editing.review import Decision, Review
from rubricator.workflows.judgements import Judgements
from rubricator.workflows.live_rate import live_rate
from rubricator.workflows.workspace import Workspace


@dataclass(frozen=True, slots=True)
class Verdicts:
    """The size of an index's random sample. `undecided` verdicts say "cannot tell"."""

    total: int
    undecided: int


class SpotChecks:
    def __init__(self, workspace: Workspace, index: str) -> None:
        self._workspace = workspace
        self._index = index

    def draw(self) -> Document | None:
        """The editor's next random document. It stays the same until they give a verdict."""
        return next((subject.document for _, subject in Queue(self._workspace, self._index).next(1, "random")), None)

    def judge(self, document_id: str, concepts: Iterable[str] | None, *, seen: str | None = None) -> Decision:
        """As `Review.decide`, but only for the drawn document."""
        if (drawn := self.draw()) is None or drawn.id != document_id:
            raise ConflictError("that document is no longer the one drawn for you: go on with the next")
        return Review(self._workspace, self._index).decide(document_id, concepts, seen=seen)

    def measure(self, model_id: str | None = None) -> LiveRate:
        """How the published model, or another, files the checked documents that it has never met."""
        return live_rate(self._workspace, self._index, model_id)

    def verdicts(self) -> Verdicts:
        sample = Judgements(self._workspace).sample(self._index)
        return Verdicts(len(sample), sum(each.verdict is None for each in sample))
