"""A search as something to cluster, or for a dossier to remember."""

from rubricator.core.documents import Fields
from rubricator.core.dossiers.dossier import Query
from rubricator.core.taxonomy import Taxonomy
from rubricator.core.taxonomy.concepts import listed
from rubricator.store.facets import PublishedTree
from rubricator.store.queries import all_of, all_words
from rubricator.store.scrolling import Json
from rubricator.workflows.queries.context import context_and_pin
from rubricator.workflows.queries.understanding import lifts
from rubricator.workflows.search import search
from rubricator.workflows.workspace import Workspace


def settled(workspace: Workspace, index: str, query: Query | str) -> Query:
    """The query with its concepts as ids and its attributes as the index spells them."""
    query = Query(query) if isinstance(query, str) else query
    taxonomy = workspace.published_taxonomy()
    attributes: tuple[str, ...] = ()
    if query.attributes:
        counts = search(workspace, index, attributes=query.attributes, size=0).facets.attributes
        attributes = tuple(each.name for each in counts if each.selected)
    return Query(
        " ".join(query.text.split()), tuple(taxonomy.find(name).id for name in listed(query.concepts)), attributes
    )


def ranked_query(workspace: Workspace, index: str, query: Query) -> Json:
    """The query with its hits in the order of the search page."""
    context, pinned = context_and_pin(workspace, index, query.text)
    lifted_by = lifts(context, query.text, pinned) if query.text.strip() else []
    return all_of(ranked_by=engine_query(query, context.fields, context.tree), lifted_by=lifted_by)


def engine_query(query: Query, fields: Fields, tree: PublishedTree) -> Json:
    return all_of(tree.filter(query.concepts, query.attributes), ranked_by=all_words(query.text, fields))


def describe(query: Query, taxonomy: Taxonomy) -> str:
    current = (taxonomy.current(concept) for concept in query.concepts)
    labels = [taxonomy[concept].label if concept else "a deleted concept" for concept in current]
    return " · ".join(filter(None, [query.text, " or ".join(labels), " or ".join(query.attributes)])) or "All documents"
