"""Telling with one request whether anything that a search depends on has changed."""

from collections.abc import Hashable

import msgspec

from rubricator.core.queries.pins import QueryPin, pin_key
from rubricator.store.attachments import ATTACHMENTS
from rubricator.store.collection import Collection
from rubricator.store.connection import engine_errors
from rubricator.store.indices import ProjectIndices
from rubricator.store.kinds import QUERY_PINS, SETTINGS, SETTINGS_KEY
from rubricator.store.models import POINTER, PUBLICATION


def stamp_and_pin(indices: ProjectIndices, index: str, query: str) -> tuple[Hashable, QueryPin | None]:
    """The stamp changes with the index's attachment, the settings and the publication. Both are read in real time."""
    wanted = [
        Collection(indices, QUERY_PINS).address(pin_key(query)),
        Collection(indices, ATTACHMENTS).address(index),
        Collection(indices, SETTINGS).address(SETTINGS_KEY),
        Collection(indices, PUBLICATION).address(POINTER),
    ]
    with engine_errors(indices.client):
        pin, *found = indices.client.mget(docs=wanted)["docs"]
    stamp = object() if any("error" in document for document in found) else repr(found)
    return stamp, msgspec.convert(pin["_source"], QueryPin) if pin.get("found") else None
