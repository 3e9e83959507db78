"""Telling with one request whether anything that a search depends on has changed."""

from collections.abc import Hashable

from rubricator.store.attachments import ATTACHMENTS
from rubricator.store.connection import engine_errors
from rubricator.store.indices import ProjectIndices
from rubricator.store.kinds import SETTINGS, SETTINGS_KEY


def search_stamp(indices: ProjectIndices, index: str) -> Hashable:
    """It changes with the index's attachment, the settings and the publication, and is read in real time."""
    keys = {ATTACHMENTS.name: index, SETTINGS.name: SETTINGS_KEY, "publication": "published"}
    wanted = [{"_index": indices.name(kind), "_id": f"{kind}/{key}"} for kind, key in keys.items()]
    with engine_errors(indices.client):
        found = indices.client.mget(docs=wanted)["docs"]
    return object() if any("error" in document for document in found) else repr(found)
