from dataclasses import replace
from typing import Annotated

from msgspec import Meta, field

from rubricator.core.clustering.clusterers import CLUSTERERS, Clustering
from rubricator.core.clustering.profile import Profile
from rubricator.core.clustering.results import MAX_HITS
from rubricator.core.paging import Page
from rubricator.workflows.readers.clustering import cluster_lists
from rubricator.workflows.readers.viewpoints import DEFAULT_HITS, Viewpoint
from rubricator_admin.access import project
from rubricator_admin.pages.api.routing import Resource
from rubricator_admin.pages.api.shapes import (
    MAX_BATCH_BYTES,
    Given,
    IndexName,
    InIndex,
    Name,
    Names,
    Record,
    Searched,
    Words,
    check_nesting,
    one_of,
    only_index,
    whole,
)
from rubricator_admin.reading import desk

routes = Resource("Clusters", "Results organised from a point of view, and your profile for that.")


class ProfileChanges(Given, kw_only=True):
    """What is left out stays as it is in your saved profile."""

    algorithm: Annotated[str, one_of(CLUSTERERS)] | None = None
    weights: dict[Name, float] | None = None
    cut: Annotated[float, Meta(gt=0)] | None = None
    note_cut: Annotated[float, Meta(gt=0, le=1)] | None = None
    stemming: bool | None = None
    stop_words: Names | None = None

    def applied(self) -> Profile:
        saved = desk().viewpoints.profile()
        return replace(saved, **self.values("weights"), weights={**saved.weights, **(self.weights or {})})


class Clustered(Given, kw_only=True):
    query: Searched = field(default_factory=Searched)
    size: Annotated[int, Meta(ge=1, le=MAX_HITS)] = DEFAULT_HITS
    profile: ProfileChanges = field(default_factory=ProfileChanges)
    keyword_field: Name | None = None

    def viewpoint(self, index: str) -> Viewpoint:
        query, profile = self.query.query(), self.profile.applied()
        return desk().viewpoints.cluster(index, query, profile, size=self.size, keyword_field=self.keyword_field)


class LiveClustering(Clustered, kw_only=True):
    index: IndexName | None = None


class GivenResults(Given, kw_only=True):
    query: Words = ""
    results: Annotated[list[Record], Meta(max_length=MAX_HITS)]
    profile: ProfileChanges = field(default_factory=ProfileChanges)
    keyword_field: Name | None = None
    language: Name | None = None


class LabelBody(Given, kw_only=True):
    label: Name


@routes.post("/clusters", "reader")
def cluster_search(body: LiveClustering) -> Viewpoint:
    """Cluster the best hits of a search.

    `metadata` clusters by the `keyword_field`, or else by concept.
    """
    return body.viewpoint(only_index(body.index))


@routes.post("/clusters/results", "reader", max_bytes=MAX_BATCH_BYTES)
def cluster_results(body: GivenResults) -> Clustering:
    """Cluster results that you already have.

    This needs no index and no model.
    """
    check_nesting(body.results)
    settings = project().settings
    (made,) = cluster_lists(
        {"query": body.query, "results": body.results},
        body.profile.applied(),
        fields=settings.fields,
        keyword_field=body.keyword_field,
        language=body.language or settings.language,
        banned=project().banned_labels.all(),
    )
    return made


@routes.get("/clusters/keyword-fields", "reader")
def list_keyword_fields(query: InIndex) -> Page[str]:
    """The fields by which `metadata` can cluster."""
    return whole(desk().viewpoints.keyword_fields(query.attached()))


@routes.get("/profile", "reader")
def get_profile() -> Profile:
    """Your profile."""
    return desk().viewpoints.profile()


@routes.patch("/profile", "reader")
def change_profile(body: ProfileChanges) -> Profile:
    """Change your profile."""
    desk().viewpoints.save_profile(profile := body.applied())
    return profile


@routes.delete("/profile", "reader")
def reset_profile() -> None:
    """Go back to the default profile."""
    desk().viewpoints.reset_profile()


@routes.get("/banned-labels", "editor")
def list_banned_labels() -> Page[str]:
    """The labels that no cluster may have."""
    return whole(project().banned_labels.all())


@routes.post("/banned-labels", "editor")
def ban_label(body: LabelBody) -> None:
    """Ban a label."""
    project().banned_labels.ban(body.label)


@routes.delete("/banned-labels", "editor")
def allow_label(query: LabelBody) -> None:
    """Allow a label again."""
    project().banned_labels.allow(query.label)
