"""The live error rate, measured on documents drawn at random.

Documents are drawn whatever their status, and a verdict says where one belongs, not whether a filing was right.
So the same verdicts can judge a later model, and a lower threshold.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from rubricator.core.documents import Document, Example
from rubricator.core.editing.judgements import Draw, Judgement
from rubricator.core.evaluation.live_rate import LiveRate
from rubricator.errors import ConflictError, InputError
from rubricator.store.kinds import JUDGEMENTS
from rubricator.store.queries import MAX_WINDOW
from rubricator.workflows.editing.drawing import Shuffled
from rubricator.workflows.editing.review import Decision, Review
from rubricator.workflows.examples import Examples
from rubricator.workflows.journal import Journal
from rubricator.workflows.judgements import Judgements
from rubricator.workflows.live_rate import live_rate
from rubricator.workflows.workspace import Workspace

_FIRST_DRAW, _LATER_DRAWS = 20, 500


@dataclass(frozen=True, slots=True)
class Verdicts:
    """An index's verdicts: `undecided` ones say "cannot tell", and `unused` ones could recalibrate a model."""

    total: int
    undecided: int
    unused: int


class SpotChecks:
    def __init__(self, workspace: Workspace, index: str) -> None:
        self._workspace = workspace
        self._index = index
        self._judgements = Judgements(workspace)
        self._examples = Examples(workspace)

    def draw(self) -> Document | None:
        """The editor's next document. It stays the same until they give a verdict, so that nobody picks easy ones."""
        author, given = self._workspace.author, self._judgements.drawn_for_author(self._index)
        order = Shuffled(self._workspace, self._index, f"{author} {given}")
        offset, size, total = 0, _FIRST_DRAW, MAX_WINDOW
        while offset < min(total, MAX_WINDOW):
            page = order.page(min(size, MAX_WINDOW - offset), offset)
            if fresh := self._fresh(page.items):
                return fresh[0]
            offset, size, total = offset + size, _LATER_DRAWS, page.total
        return None

    def judge(self, document_id: str, concepts: Iterable[str] | None, *, seen: str | None = None) -> Decision:
        """Say where the drawn document belongs: nowhere without concepts, and with None that one cannot tell.

        It is filed there from then on. It becomes no example, so that it can go on measuring; one that is, stays one.
        """
        workspace, review = self._workspace, Review(self._workspace, self._index)
        drawn = self.draw()
        with Journal(workspace).change("") as change:
            document = review.as_seen(document_id, seen)
            if document != drawn or not self._fresh([document]):
                raise ConflictError("that document is no longer the one drawn for you: go on with the next")
            truth = None if concepts is None else review.concept_ids(concepts)
            draw = Draw(self._index, workspace.author, datetime.now(UTC), undecided=truth is None)

            def say(old: Judgement) -> Judgement:
                return replace(old if truth is None else old.placed(truth, "random"), draw=draw)

            self._judgements.record(change, [document], self._index, "random", say)
            change.summary = f'Could not tell where "{document.id}" belongs, in a spot check'
            if truth is not None:
                change.summary = f"Spot-checked {review.told(document, truth)}"
        return review.carry_out(change, document, truth or ())

    def measure(self, model_id: str | None = None) -> LiveRate:
        """How the published model, or another, files the checked documents that it has never met."""
        return live_rate(self._workspace, self._index, model_id)

    def verdicts(self) -> Verdicts:
        sample = self._judgements.sample(self._index)
        return Verdicts(len(sample), sum(each.verdict is None for each in sample), self._unused(sample))

    def recalibrate(self) -> int:
        """Give the sample over to calibration, and return the number of held-out examples that the next model gains."""
        with Journal(self._workspace).change("") as change:
            sample, now = self._judgements.sample(self._index), datetime.now(UTC)
            if not (count := self._unused(sample)):
                raise InputError("there are no new verdicts to recalibrate with: spot-check some documents first")
            change.summary = f"Held out {count:,} of the spot checks, to recalibrate"
            for each in sample:
                if each.draw and not each.draw.held_out:
                    change.put(JUDGEMENTS, replace(each, draw=replace(each.draw, held_out=now)))
        return count

    def _fresh(self, documents: Sequence[Document]) -> list[Document]:
        """The user's own examples would flatter the model. Reviewed documents stay in, as they are the hard ones."""

        def is_fresh(document: Document, judgement: Judgement | None, given: Example | None) -> bool:
            if judgement is None or judgement.model_labelled or judgement.fingerprint != document.fingerprint:
                return given is None
            return judgement.draw is None and judgement.chosen != "seed"

        found = zip(
            documents, self._judgements.of(documents, self._index), self._examples.given_for(documents), strict=True
        )
        return [
            each for each, judgement, given in found if (each.title or each.text) and is_fresh(each, judgement, given)
        ]

    def _unused(self, sample: Sequence[Judgement]) -> int:
        """A document that is an example already, by Review, Seeds or a file, stays fitted."""
        new = [each.document for each in sample if each.verdict and each.example() is None]
        return self._examples.given_for(new).count(None)
