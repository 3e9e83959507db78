from rubricator.core.paging import Page
from rubricator.core.queries.pins import QueryPin
from rubricator.core.questions.lexicon import Cue
from rubricator.workflows.questions.answers import Pin
from rubricator_admin.access import attached_indices, project
from rubricator_admin.pages.api.routing import Resource
from rubricator_admin.pages.api.shapes import ConceptName, Given, Name, Names, OneDocument, Paged, Words

routes = Resource("Pins and cues", "How queries and questions are read and answered. Changes apply at once.")


class PinOptions(Paged, kw_only=True):
    concept: ConceptName | None = None


class OnePin(OneDocument, kw_only=True):
    concept: ConceptName
    attribute: Name


class NewPin(OnePin, kw_only=True):
    removed: bool = False


class OneQuery(Given, kw_only=True):
    query: Words


class NewQueryPin(OneQuery, kw_only=True):
    concept: ConceptName


class CueChanges(Given, kw_only=True):
    attribute: Name
    add: Names = ()
    remove: Names = ()


@routes.get("/pins", "editor")
def list_pins(query: PinOptions) -> Page[Pin]:
    """The pinned and removed answers."""
    return query.cut([pin for pin in project().answers.pins(query.concept) if pin.index in attached_indices()])


@routes.put("/pins", "editor")
def pin_answer(body: NewPin) -> Pin:
    """Put a document first among the answers on a concept and an attribute, or with `removed` leave it out."""
    return project().answers.pin(body.attached(), body.concept, body.attribute, body.document, removed=body.removed)


@routes.delete("/pins", "editor")
def unpin_answer(query: OnePin) -> None:
    """Take back a pin or a removal."""
    project().answers.unpin(query.attached(), query.concept, query.attribute, query.document)


@routes.get("/query-pins", "editor")
def list_query_pins(query: PinOptions) -> Page[QueryPin]:
    """The queries that are pinned to a concept."""
    return query.cut(project().query_pins.all(query.concept))


@routes.put("/query-pins", "editor")
def pin_query(body: NewQueryPin) -> QueryPin:
    """Say which concept a query is after, in place of any earlier pin."""
    return project().query_pins.pin(body.query, body.concept)


@routes.delete("/query-pins", "editor")
def unpin_query(query: OneQuery) -> None:
    """Take back a query's pin."""
    project().query_pins.unpin(query.query)


@routes.get("/cues", "editor")
def get_cues() -> dict[str, tuple[Cue, ...]]:
    """The words by which a question asks for each attribute, the strongest first."""
    return project().answers.cues()


@routes.patch("/cues", "editor")
def edit_cues(body: CueChanges) -> dict[str, tuple[Cue, ...]]:
    """Add or remove cue words."""
    project().answers.edit_cues(body.attribute, add=body.add, remove=body.remove)
    return get_cues()
