"""The history as format 1 stored it, for the steps that read or rewrite it."""

import base64
import zlib

import msgspec

from rubricator.store.scrolling import Json

Stored = dict[str, dict[str, Json]]
"""Items as plain JSON, by kind and key."""


def entries(stored: Stored) -> list[Json]:
    """The oldest first."""
    return sorted(stored["history"].values(), key=lambda entry: entry["at"])


def edits_of(stored: Stored, entry: str) -> list[Json]:
    """What a change did: the kind and key of each item, with its state before and after."""
    if entry not in stored["edits"]:
        return []
    return msgspec.json.decode(zlib.decompress(base64.b64decode(stored["edits"][entry]["data"])), type=list[Json])


def with_edits(stored: Stored, entry: str, edits: list[Json]) -> None:
    stored["edits"][entry]["data"] = base64.b64encode(zlib.compress(msgspec.json.encode(edits))).decode()
