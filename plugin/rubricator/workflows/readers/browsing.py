"""What a search page needs besides the search itself."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from rubricator.core.dossiers.dossier import Query
from rubricator.core.taxonomy import Taxonomy
from rubricator.errors import InputError
from rubricator.store.facets import PublishedTree
from rubricator.store.queries import (
    all_of,
    none_of,
    rubric_is,
    with_ids,
)
from rubricator.store.scrolling import Json
from rubricator.workflows.readers.queries import engine_query
from rubricator.workflows.search import Choice, Results, search
from rubricator.workflows.workspace import Workspace

_QUESTION = re.compile(
    r"[?？؟]\s*$|^\s*¿"
    r"|^\s*(?:how|what|why|when|where|which|who)(?:['’]s)?(?:\s+\S+){2}"
    r"|^\s*(?:can|do|does|is|are|should)(?:\s+\S+){3}",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class BackedOff:
    """The matches that stopped above the chosen concepts. For the `likely` ones, the model's best guess lies within."""

    total: int
    likely: int


def is_question(text: str) -> bool:
    """In any language by its question mark, and in English by its opening too."""
    return _QUESTION.search(text) is not None


def toggled(taxonomy: Taxonomy, chosen: tuple[str, ...], concept: str) -> tuple[str, ...]:
    """The choice after a click on a concept. Any of the chosen will do, so those above or under it would mask it."""
    if concept in chosen:
        return tuple(each for each in chosen if each != concept)
    lineage = taxonomy.lineage(concept)
    return (*(each for each in chosen if each not in lineage and concept not in taxonomy.lineage(each)), concept)


def browse(
    workspace: Workspace,
    index: str,
    query: Query,
    *,
    broader: str | None = None,
    above: Sequence[str] = (),
    among: Sequence[str] | None = None,
    size: int,
    offset: int = 0,
    also: Sequence[Choice] = (),
    language: str | None = None,
) -> Results:
    """A search, perhaps `among` some ids. `broader` takes "all" or the "likely" of those that backed off instead.

    They stopped `above` some concepts, or else above the query's, which then do not filter.
    """
    concepts = query.concepts
    filters: list[Json] = [] if among is None else [with_ids(among)]
    if broader:
        if not above:
            above, concepts = concepts, ()
        if not above:
            raise InputError('"broader" needs a "concept"')
        tree = workspace.published_tree()
        ids = tuple(tree.taxonomy.find(name).id for name in above)
        filters.append(_backed_off_filter(tree, ids, likely=broader == "likely"))
    return search(
        workspace,
        index,
        query.text,
        concepts=concepts,
        attributes=query.attributes,
        filters=filters,
        size=size,
        offset=offset,
        also=also,
        language=language,
    )


def _backed_off_filter(tree: PublishedTree, concepts: tuple[str, ...], *, likely: bool = False) -> Json:
    taxonomy, field = tree.taxonomy, tree.rubric
    ancestors = {step for concept in concepts for step in taxonomy.lineage(concept)} - set(concepts)
    return all_of(
        rubric_is(field, "status", "backed-off"),
        rubric_is(field, "concept", sorted(ancestors)),
        none_of(rubric_is(field, "path", concepts)),
        rubric_is(field, "guess", [each for one in concepts for each in taxonomy.subtree(one)]) if likely else None,
    )


def backed_off(workspace: Workspace, index: str, query: Query, also: Sequence[Choice] = ()) -> BackedOff:
    tree = workspace.published_tree()
    kinds = {kind: _backed_off_filter(tree, query.concepts, likely=kind == "likely") for kind in ("total", "likely")}
    matches = engine_query(replace(query, concepts=()), workspace.fields(index), tree)
    return BackedOff(
        **workspace.index(index).counts(all_of(matches, *(each.facets(index).filter for each in also)), kinds)
    )
