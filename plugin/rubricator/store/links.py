"""Editors' word on links."""

from collections import defaultdict
from collections.abc import Sequence

from rubricator.core.links.stored import LinkEdit
from rubricator.store.collection import Collection, Kind
from rubricator.store.indices import ProjectIndices
from rubricator.store.queries import MAX_WINDOW, field_is
from rubricator.store.retrying import PATIENCE_SECONDS, patiently

LINK_EDITS = Kind("links", LinkEdit, lambda edit: edit.key)


def link_edits(
    indices: ProjectIndices, sources: Sequence[str], patience: float = PATIENCE_SECONDS
) -> dict[str, list[LinkEdit]]:
    """The edits of the links from these documents, by document id."""
    stored, query = Collection(indices, LINK_EDITS), field_is("source", sources)
    by_source = defaultdict(list)
    for edit in patiently(indices.client, lambda: stored.page(query, size=MAX_WINDOW).items, patience):
        by_source[edit.source].append(edit)
    return by_source
