"""The whole state of a search page, as one value that every link, count and action uses."""

from dataclasses import dataclass, replace
from typing import Any

from flask import request, url_for

from rubricator.core.clustering.clusterers import Cluster
from rubricator.core.clustering.profile import Profile
from rubricator.core.dossiers.dossier import Query
from rubricator.core.rubric import Section
from rubricator.core.taxonomy.concepts import fold_label
from rubricator.workflows.questions.asking import Answer, Asker
from rubricator.workflows.readers import browsing
from rubricator.workflows.readers.queries import settled
from rubricator.workflows.readers.viewpoints import Viewpoint, members_of
from rubricator.workflows.search import Choice, Results
from rubricator_admin import projects
from rubricator_admin.access import attached_index, project, workspace
from rubricator_admin.reading import desk
from rubricator_admin.replies import Paging, listed

PAGE_SIZE = 10


@dataclass(frozen=True, slots=True)
class Part:
    """A part of a search that a reader went into: a cluster, or the documents that backed off.

    It was picked under `concepts` and `attributes`, and stays the same whichever facets are ticked inside it.
    """

    cluster: str | None = None
    members: str | None = None
    broader: str | None = None
    concepts: tuple[str, ...] = ()
    attributes: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class SearchState:
    """A search as its URL holds it. `field` is the one for `metadata`; `read_as` is "words" or "question".

    `others` are the projects that file the index too and that the visitor may read, with what is chosen in each.
    """

    index: str
    query: Query
    view: str | None = None
    field: str | None = None
    read_as: str | None = None
    ignore: tuple[str, ...] = ()
    part: Part = Part()
    page: int = 1
    others: tuple[Choice, ...] = ()

    @classmethod
    def written(cls) -> "SearchState":
        """As the request has it, unchecked."""
        values = request.values
        query = Query(values.get("q", ""), _each("concept"), _each("attribute"))
        view, field, read_as = (values.get(name) or None for name in ("view", "field", "as"))
        cluster, members, broader = (values.get(name) or None for name in ("cluster", "members", "broader"))
        part = Part(cluster, members, None if cluster else broader, _each("of"), _each("with"))
        page = Paging.requested(PAGE_SIZE).number
        index = attached_index()
        others = tuple(
            Choice(other, _each(f"concept.{name}"), _each(f"attribute.{name}"))
            for name, other in projects.sharing(index).items()
        )
        return cls(index, query, view, field, read_as, _each("ignore"), part, page, others)

    @classmethod
    def requested(cls) -> "SearchState":
        state = cls.written()
        others = tuple(each.settled(state.index) for each in state.others)
        state = replace(state, query=settled(workspace(), state.index, state.query), others=others)
        if state.part.broader and not state.part.concepts:
            return state.backed_off(state.part.broader) if state.query.concepts else state.whole
        return state.whole if state.is_question else state

    @property
    def arguments(self) -> dict[str, object]:
        """All but the page, since any change leads to the first."""
        return {
            "index": self.index,
            "q": self.query.text or None,
            "concept": list(self.query.concepts),
            "attribute": list(self.query.attributes),
            **{f"concept.{each.name}": list(each.concepts) for each in self.others},
            **{f"attribute.{each.name}": list(each.attributes) for each in self.others},
            "view": self.view,
            "field": self.field,
            "as": self.read_as,
            "ignore": list(self.ignore),
            "cluster": self.part.cluster,
            "members": self.part.members,
            "broader": self.part.broader,
            "of": list(self.part.concepts),
            "with": list(self.part.attributes),
        }

    def url(self, endpoint: str = "search.index", **changes: object) -> str:
        arguments: dict[str, Any] = self.arguments | changes
        return url_for(endpoint, **arguments)

    def page_url(self, endpoint: str = "search.index", **changes: object) -> str:
        return self.url(endpoint, page=self.page if self.page > 1 else None, **changes)

    def document_url(self, document: str, section: Section | None = None) -> str:
        if section:
            return self.page_url("search.document", id=document, to=section.end, _anchor=f"section-{section.start}")
        return self.page_url("search.document", id=document, _anchor="answer" if self.is_question else None)

    @property
    def paging(self) -> Paging:
        return Paging(self.page, PAGE_SIZE)

    @property
    def is_question(self) -> bool:
        text, read_as = self.query.text.strip(), self.read_as
        return bool(text) and (read_as == "question" or (read_as != "words" and browsing.is_question(text)))

    @property
    def is_narrowed_by_others(self) -> bool:
        return any(each.concepts or each.attributes for each in self.others)

    @property
    def is_filtered(self) -> bool:
        return bool(self.query.concepts or self.query.attributes or self.is_narrowed_by_others or self != self.whole)

    @property
    def whole(self) -> "SearchState":
        """Out of the cluster, or back at the concepts above which documents backed off."""
        above = self.part.concepts if self.part.broader else ()
        return replace(self, query=replace(self.query, concepts=above or self.query.concepts), part=Part())

    @property
    def for_other_words(self) -> "SearchState":
        """What holds on when something else is typed: the facets and the point of view."""
        return replace(self.whole, query=replace(self.whole.query, text=""), read_as=None, ignore=())

    def on_concept(self, concept: str) -> "SearchState":
        return SearchState(self.index, Query(concepts=(concept,)), self.view, self.field)

    def backed_off(self, which: str) -> "SearchState":
        part = Part(broader=which, concepts=self.query.concepts)
        return replace(self, query=replace(self.query, concepts=()), part=part)

    def in_cluster(self, viewpoint: Viewpoint, cluster: Cluster) -> "SearchState":
        """The link holds the cluster's documents, since another reader's profile and notes give other clusters."""
        part = Part(cluster.label, members_of(cluster), None, viewpoint.query.concepts, viewpoint.query.attributes)
        return replace(self, view=viewpoint.algorithm, part=part)

    def members(self) -> tuple[str, ...] | None:
        """The ids of the chosen cluster's documents, which are none if it is gone."""
        part = self.part
        if part.cluster is None:
            return None
        if fold_label(part.cluster) in map(fold_label, project().banned_labels.all()):
            return ()
        if part.members is None:
            return next((each.ids for each in self.viewpoint().clusters if each.label == part.cluster), ())
        return desk().viewpoints.recall(
            self.index, Query(self.query.text, part.concepts, part.attributes), part.members
        )

    def results(self, size: int = PAGE_SIZE) -> tuple[Answer | None, Results]:
        """The list that this state stands for, with the facets of that very list."""
        query, part, offset = self.query, self.part, (self.page - 1) * size
        if self.is_question:
            return Asker(workspace(), self.index).browse(
                query.text,
                concepts=query.concepts,
                attributes=query.attributes,
                ignore=self.ignore,
                also=self.others,
                size=size,
                offset=offset,
            )
        return None, browsing.browse(
            workspace(),
            self.index,
            query,
            broader=part.broader,
            above=part.concepts,
            among=self.members(),
            also=self.others,
            size=size,
            offset=offset,
        )

    def profile(self) -> Profile:
        saved = desk().viewpoints.profile()
        return replace(saved, algorithm=self.view or saved.algorithm)

    def viewpoint(self) -> Viewpoint:
        """The clusters of the words and facets."""
        return desk().viewpoints.cluster(self.index, self.query, self.profile(), keyword_field=self.field)


def _each(name: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(listed(name)))
