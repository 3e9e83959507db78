"""Telling with one request whether anything that a search depends on has changed."""

from collections.abc import Hashable

from rubricator.store.attachments import ATTACHMENTS
from rubricator.store.collection import Collection
from rubricator.store.connection import engine_errors
from rubricator.store.indices import ProjectIndices
from rubricator.store.kinds import SETTINGS, SETTINGS_KEY
from rubricator.store.models import POINTER, PUBLICATION


def search_stamp(indices: ProjectIndices, index: str) -> Hashable:
    """It changes with the index's attachment, the settings and the publication, and is read in real time."""
    wanted = [
        Collection(indices, ATTACHMENTS).address(index),
        Collection(indices, SETTINGS).address(SETTINGS_KEY),
        Collection(indices, PUBLICATION).address(POINTER),
    ]
    with engine_errors(indices.client):
        found = indices.client.mget(docs=wanted)["docs"]
    return object() if any("error" in document for document in found) else repr(found)
