from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Literal

from flask import Response
from msgspec import Meta, json, structs

from rubricator.core.editing.shortlist import Shortlist
from rubricator.core.evaluation.live_rate import LiveRate
from rubricator.core.model import Explanation
from rubricator.core.paging import Page
from rubricator.core.rubric import Rubric
from rubricator.core.text.excerpts import Excerpt
from rubricator.errors import NotFoundError
from rubricator.workflows.editing.progress import LoopProgress
from rubricator.workflows.editing.queue import MAX_SIZE, Only
from rubricator.workflows.editing.review import AnswerCounts, Decision, Queued, Review
from rubricator.workflows.editing.spot_checks import SpotChecks, Verdicts
from rubricator_admin.access import project, workspace
from rubricator_admin.pages.api.routing import Resource
from rubricator_admin.pages.api.shapes import (
    ConceptName,
    Given,
    InIndex,
    Name,
    Names,
    OneDocument,
    PagedInIndex,
    Revision,
    shown,
    whole,
)

routes = Resource("Review", "The labelling queue, correcting documents, and the live error rate.")


class UnsureOptions(PagedInIndex, kw_only=True):
    status: Literal["backed-off", "unfiled"] | None = None
    concept: ConceptName | None = None


class QueueOptions(InIndex, kw_only=True):
    """`only` keeps to one part of the queue, and `concept` to the documents that probably belong under it."""

    size: Annotated[int, Meta(ge=1, le=MAX_SIZE)] = 20
    only: Only | None = None
    concept: ConceptName | None = None


class NewAnswer(Given, kw_only=True):
    """Empty `categories` say that the document belongs nowhere, and null that you cannot tell."""

    id: Name
    categories: Annotated[list[ConceptName | list[Name]], Meta(max_length=1000)] | None
    attribute: Name | None = None


class NewAnswers(InIndex, kw_only=True):
    """`model_labelled` answers only teach: they correct no document, measure nothing and overrule no person."""

    answers: Annotated[tuple[NewAnswer, ...], Meta(max_length=MAX_SIZE)]
    model_labelled: bool = False


class NewCorrection(OneDocument, kw_only=True):
    """With empty `concepts` the document belongs nowhere. Without an `attribute` the model goes on choosing one."""

    concepts: Names
    attribute: Name | None = None
    revision: Revision


class NewVerdict(OneDocument, kw_only=True):
    """Empty `concepts` say that the document belongs nowhere, and null that you cannot tell."""

    concepts: Names | None
    revision: Revision


class RateOptions(InIndex, kw_only=True):
    model: Name | None = None


@dataclass(frozen=True, slots=True)
class UnsureDocument:
    id: str
    title: str
    rubric: Rubric


@dataclass(frozen=True, slots=True)
class Correction:
    """An editor's word on a document. Without `concepts` it belongs nowhere; without `attribute`, the model chooses."""

    index: str
    id: str
    fingerprint: str
    concepts: tuple[str, ...]
    attribute: str | None
    author: str
    at: datetime


@dataclass(frozen=True, slots=True)
class ShownCase:
    """A document as the published model sees it. `attributes` are all of the model's, the likeliest first."""

    id: str
    title: Excerpt
    text: Excerpt
    explanation: Explanation
    shortlist: Shortlist
    attributes: tuple[str, ...]
    correction: Correction | None
    revision: str


@dataclass(frozen=True, slots=True)
class SpotCheckReport:
    rate: LiveRate
    verdicts: Verdicts


@routes.post("/review/next", "editor")
def take_from_queue(body: QueueOptions) -> Page[Queued]:
    """Your next documents, each with a shortlist.

    They stay the same until they are answered, and other editors get others.
    """
    return whole(_review(body).next(body.size, only=body.only, concept=body.concept))


@routes.post("/review/answers", "editor")
def answer_documents(body: NewAnswers) -> AnswerCounts:
    """Record answers, as one change in the history. If one is bad, none is recorded."""
    return _review(body).answer([structs.asdict(each) for each in body.answers], model_labelled=body.model_labelled)


@routes.get("/review/progress", "editor")
def get_progress(query: InIndex) -> LoopProgress:
    """The answers so far, about how many more the promise takes, and the next step."""
    return _review(query).progress()


@routes.get("/judgements", "editor", media=("application/x-ndjson",))
def export_judgements(query: InIndex) -> Response:
    """What was said of the documents of an index, or of all, as JSON Lines that training reads."""
    records = project().judgements(query.index and query.attached())
    return Response(b"".join(json.encode(each) + b"\n" for each in records), mimetype="application/x-ndjson")


@routes.get("/review", "editor")
def list_unsure_documents(query: UnsureOptions) -> Page[UnsureDocument]:
    """The backed-off and unfiled documents, in an order of your own."""
    page = _review(query).unsure(status=query.status, concept=query.concept, **query.window())
    field = workspace().rubric_field()
    return Page(page.total, tuple(shown(UnsureDocument, each, rubric=field.read(each.source)) for each in page.items))


@routes.get("/review/case", "editor")
def get_case(query: OneDocument) -> ShownCase:
    """Any document, with the explanation and a shortlist of concepts."""
    return _case(_review(query), query.document)


@routes.put("/corrections", "editor")
def correct_document(body: NewCorrection) -> Decision:
    """Correct a document at once, and make it an example.

    The `revision` is that of its case. Undo the reply's `entry` in the history to take the correction back.
    """
    return _review(body).decide(body.document, body.concepts, attribute=body.attribute, seen=body.revision)


@routes.get("/spot-checks", "editor")
def measure_error_rate(query: RateOptions) -> SpotCheckReport:
    """The live error rate of the published model or another, with its interval."""
    checks = _checks(query)
    return SpotCheckReport(checks.measure(query.model), checks.verdicts())


@routes.get("/spot-checks/next", "editor")
def draw_spot_check(query: InIndex) -> ShownCase:
    """The document drawn for you at random.

    It stays the same until you give a verdict. If none is left, you get 404.
    """
    if (document := _checks(query).draw()) is None:
        raise NotFoundError("no document is left to check")
    return _case(_review(query), document.id)


@routes.post("/spot-checks", "editor")
def judge_spot_check(body: NewVerdict) -> Decision:
    """Say where the drawn document belongs."""
    return _checks(body).judge(body.document, body.concepts, seen=body.revision)


def _review(given: InIndex | PagedInIndex) -> Review:
    return project().review(given.attached())


def _checks(given: InIndex) -> SpotChecks:
    return project().spot_checks(given.attached())


def _case(review: Review, document_id: str) -> ShownCase:
    case = review.case(document_id)
    correction = shown(Correction, said) if (said := case.judgement) and said.filed_under is not None else None
    return shown(ShownCase, case, correction=correction, revision=case.seen)
