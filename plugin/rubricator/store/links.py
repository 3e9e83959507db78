"""Editors' word on links."""

from collections import defaultdict
from collections.abc import Sequence

from rubricator.core.links.stored import LinkEdit
from rubricator.store.collection import Collection, Kind
from rubricator.store.indices import ProjectIndices
from rubricator.store.queries import MAX_WINDOW, field_is
from rubricator.store.retrying import patiently

LINK_EDITS = Kind("links", LinkEdit, lambda edit: edit.key)


def link_edits(indices: ProjectIndices, sources: Sequence[str]) -> dict[str, list[LinkEdit]]:
    """The edits of the links from these documents, by document id."""
    stored = Collection(indices, LINK_EDITS)
    by_source = defaultdict(list)
    for edit in patiently(indices.client, lambda: stored.page(field_is("source", sources), size=MAX_WINDOW).items):
        by_source[edit.source].append(edit)
    return by_source
