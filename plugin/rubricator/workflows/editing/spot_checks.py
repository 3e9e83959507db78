"""The live error rate, measured on documents drawn at random.

Documents are drawn whatever their status, and a verdict says where one belongs, not whether a filing was right.
So the same verdicts can judge a later model, and a lower threshold.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from rubricator.core.documents import Document
from rubricator.core.evaluation.live_rate import LiveRate
from rubricator.core.model import Model
from rubricator.core.rubric import concepts_of
from rubricator.core.taxonomy import Taxonomy
from rubricator.errors import ConflictError, InputError
from rubricator.store.attachments import CORRECTIONS, correction_key
from rubricator.store.checks import CHECKS, SpotCheck, check_key
from rubricator.store.kinds import CONCEPTS, EXAMPLES
from rubricator.store.queries import MAX_WINDOW
from rubricator.workflows.editing.drawing import Shuffled
from rubricator.workflows.editing.review import Decision, Review
from rubricator.workflows.examples import Examples, example_keys
from rubricator.workflows.journal import Journal
from rubricator.workflows.workspace import Workspace

LATEST_VERDICTS = 1000
"""How many count towards the rate, so that it follows the documents as they change."""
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
        self._checks = workspace.collection(CHECKS)
        self._examples = Examples(workspace)
        self._own = {"term": {"index": index}}

    def draw(self) -> Document | None:
        """The editor's next document. It stays the same until they give a verdict, so that nobody picks easy ones."""
        author = self._workspace.author
        given = self._checks.count({"bool": {"filter": [self._own, {"term": {"author": author}}]}})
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

        If it is filed otherwise, it is corrected. It becomes no example, so that it can go on measuring.
        """
        workspace, review = self._workspace, Review(self._workspace, self._index)
        drawn = self.draw()
        with Journal(workspace).change("") as change:
            document = review.as_seen(document_id, seen)
            if document != drawn or self._checks.get(check_key(self._index, document)):
                raise ConflictError("that document is no longer the one drawn for you: go on with the next")
            truth = None if concepts is None else review.concept_ids(concepts)
            reviewed = any(self._examples.for_documents([document]))
            text, by = (document.title, document.text), (workspace.author, datetime.now(UTC))
            change.put(CHECKS, SpotCheck(self._index, document.id, *text, truth, reviewed, *by))
            change.summary = f'Could not tell where "{document.id}" belongs, in a spot check'
            if truth is not None:
                change.summary = f"Spot-checked {review.told(document, truth)}"
                rubric = document.source.get("rubric") or {}
                if set(truth) != set(concepts_of(rubric)) or rubric.get("status") not in ("filed", "editor"):
                    old = workspace.collection(CORRECTIONS).get(correction_key(self._index, document.id))
                    review.correct(change, document, truth, old.attribute if old else None)
        return review.carry_out(change, document, truth or ())

    def measure(self, model_id: str | None = None) -> LiveRate:
        """How the published model, or another, files the checked documents that it has never met."""
        workspace = self._workspace
        model = workspace.model(model_id)
        version = model.id, self._checks.stamp(), workspace.collection(CONCEPTS).stamp()
        return workspace.cached(f"live rate {self._index} {bool(model_id)}", version, lambda: self._measure(model))

    def verdicts(self) -> Verdicts:
        checks = list(self._checks.scan(self._own))
        return Verdicts(len(checks), sum(check.concepts is None for check in checks), len(self._unused(checks)))

    def recalibrate(self) -> int:
        """Make the verdicts held-out examples for the next model, and return the number of new ones."""
        with Journal(self._workspace).change("") as change:
            if not (examples := [check.example for check in self._unused(list(self._checks.scan(self._own)))]):
                raise InputError("there are no new verdicts to recalibrate with: spot-check some documents first")
            known = self._examples.for_documents([example.document for example in examples])
            change.summary = f"Held out {len(examples):,} of the spot checks, to recalibrate"
            for new, old in zip(examples, known, strict=True):
                change.put(EXAMPLES, replace(new, id=old.id, attribute=old.attribute) if old else new)
        return len(examples)

    def _fresh(self, documents: Sequence[Document]) -> list[Document]:
        """The user's own examples would flatter the model. Reviewed documents stay in, as they are the hard ones."""
        checked = self._checks.get_many([check_key(self._index, document) for document in documents])
        return [
            each
            for each, example in zip(documents, self._examples.for_documents(documents), strict=True)
            if (each.title or each.text)
            and check_key(self._index, each) not in checked
            and (example is None or example.origin == "editor")
        ]

    def _unused(self, checks: Sequence[SpotCheck]) -> list[SpotCheck]:
        placed = [check for check in checks if check.concepts]
        known = self._examples.for_documents([check.example.document for check in placed])
        return [check for check, old in zip(placed, known, strict=True) if old is None or old.origin == "editor"]

    def _measure(self, model: Model) -> LiveRate:
        draft = self._workspace.taxonomy()
        checks = [
            check
            for check in self._unmet(model)
            if check.concepts is not None and all(map(draft.current, check.concepts))
        ]
        filings = model.classify([check.example.document for check in checks])
        right = [
            _is_right(filing.concepts[0], check.concepts or (), (model.taxonomy, draft))
            for check, filing in zip(checks, filings, strict=True)
            if filing.concepts
        ]
        return LiveRate.of(len(checks), len(right), right.count(False), model.settings.error_rate)

    def _unmet(self, model: Model) -> list[SpotCheck]:
        """The latest verdicts, back to those that the model was calibrated on.

        Of that older sample only the documents that belong nowhere are no examples, and alone they would mislead.
        """
        latest = [{"at": {"order": "desc", "unmapped_type": "date"}}]
        checks = self._checks.page(self._own, sort=latest, size=LATEST_VERDICTS).items
        met = self._workspace.models.snapshot(model.id).examples if checks else {}
        unmet = []
        for check in checks:
            if not any(key in met for key in example_keys(check.example.document)):
                unmet.append(check)
            elif not check.reviewed:
                break
        return unmet


def _is_right(filed: str, truth: Sequence[str], taxonomies: Iterable[Taxonomy]) -> bool:
    """At or above a true concept, in the model's tree or in the editors', which may have grown since."""
    return any(
        taxonomy.current(filed) in taxonomy.lineage(concept)
        for taxonomy in taxonomies
        for concept in filter(None, map(taxonomy.current, truth))
    )
