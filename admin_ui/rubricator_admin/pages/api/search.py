from dataclasses import dataclass
from typing import Annotated, Literal

from msgspec import Meta

from rubricator.core.dossiers.dossier import Query
from rubricator.core.paging import Page
from rubricator.core.rubric import Rubric
from rubricator.workflows.queries.suggesting import MAX_SUGGESTIONS, QuerySuggestion
from rubricator.workflows.queries.understanding import UnderstoodQuery
from rubricator.workflows.questions.asking import MAX_ANSWERS, Answer
from rubricator.workflows.readers import browsing
from rubricator.workflows.readers.extracts import Shelf
from rubricator.workflows.search import Results, choices
from rubricator_admin import projects
from rubricator_admin.access import project, workspace
from rubricator_admin.pages.api.routing import Resource
from rubricator_admin.pages.api.shapes import InIndex, Name, Names, Offset, OneDocument, Size, Words, shown, whole

routes = Resource("Searching", "Words, facets and questions, in the attached indices.")


Language = Annotated[Name, Meta(description="Of the concepts' labels, where they have one in it.")] | None


class SearchOptions(InIndex, kw_only=True):
    q: Words = ""
    concept: Names = ()
    attribute: Names = ()
    broader: Literal["all", "likely"] | None = None
    size: Size = 10
    offset: Offset = 0
    language: Language = None
    also: Names = ()


class Typed(InIndex, kw_only=True):
    q: Words


class Begun(Typed, kw_only=True):
    size: Annotated[int, Meta(ge=1, le=MAX_SUGGESTIONS)] = 8
    language: Language = None


class Question(InIndex, kw_only=True):
    q: Words
    size: Annotated[int, Meta(ge=1, le=MAX_ANSWERS)] = 5
    ignore: tuple[Literal["concept", "attribute"], ...] = ()


@dataclass(frozen=True, slots=True)
class ShownDocument:
    id: str
    title: str
    text: str
    rubric: Rubric


@routes.get("/search", "reader")
def search(query: SearchOptions) -> Results:
    """Search, with concept and attribute facets.

    A hit has all the words, any of the concepts and any of the attributes. With `broader`, the hits are instead those
    that backed off to an ancestor of the concepts: `all` of them, or the `likely` ones, whose best guess lies within.
    A hit's `section` is where a text with several topics treats the concepts or the words, in characters of its text
    without markup.

    `also` names other projects of this server that file the index. Their facets are counted too, and a concept or an
    attribute of theirs is written as `PROJECT:NAME`. Send a token of each project, with commas between them.
    """
    index = query.attached()
    own, *others = choices([workspace(), *projects.required(index, query.also)], query.concept, query.attribute)
    return browsing.browse(
        workspace(),
        index,
        Query(query.q, own.concepts, own.attributes),
        broader=query.broader,
        size=query.size,
        offset=query.offset,
        also=others,
        language=query.language,
    )


@routes.get("/understand", "reader")
def understand(query: Typed) -> UnderstoodQuery:
    """The concepts and the attribute that a query is after, with clauses for your own search.

    `boost` goes into `bool.should`, and `filter` into `bool.filter`. The filter is empty unless it is safe.
    """
    return project().understand(query.attached(), query.q)


@routes.get("/suggest", "reader")
def suggest(query: Begun) -> Page[QuerySuggestion]:
    """Concepts, words, and words in a concept, for what has been typed so far.

    Searching for a suggestion's `words` and `concept` gives `count` results.
    """
    return whole(project().suggest(query.attached(), query.q, size=query.size, language=query.language))


@routes.get("/ask", "reader")
def ask(query: Question) -> Answer:
    """Read a question as a concept and an attribute, and find their documents.

    `ignore` drops either part of the reading.
    """
    return project().ask(query.attached(), query.q, size=query.size, ignore=query.ignore)


@routes.get("/document", "reader")
def get_document(query: OneDocument) -> ShownDocument:
    """A document's text and rubric."""
    shelf = Shelf(workspace(), query.attached())
    found = shelf.document(query.document)
    return shown(ShownDocument, found, rubric=shelf.rubric.read(found.source))
