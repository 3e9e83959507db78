"""The JSON files that every index is made from."""

from importlib.resources import files
from typing import Any

import msgspec

FORMAT = 1
"""The version of what we store. Every index of ours records it in its mapping's `_meta`."""

_FOLDER = files("rubricator.mappings")


def load(name: str) -> dict[str, Any]:
    return msgspec.json.decode(_FOLDER.joinpath(f"{name}.json").read_bytes(), type=dict[str, Any])


def project_kinds() -> list[str]:
    """The kinds of index that a project can have: each mapping but those for the user's own documents."""
    names = {entry.name.removesuffix(".json") for entry in _FOLDER.iterdir() if entry.name.endswith(".json")}
    return sorted(names - {"documents", "rubric"})
