"""Files Elasticsearch documents into a tree of concepts, only as deep as it is sure."""

from importlib import import_module
from typing import TYPE_CHECKING

from rubricator.errors import (
    ConflictError,
    EngineError,
    InputError,
    NotAllowedError,
    NotFoundError,
    RubricatorError,
    UnavailableError,
)

# These are imported on first use, so that a command loads only what it needs.
if TYPE_CHECKING:
    from rubricator.core.documents import Fields
    from rubricator.project import Project
    from rubricator.store.connection import Connection
    from rubricator.workflows.reading import Tally
else:
    _HOMES = {
        "Connection": "store.connection",
        "Fields": "core.documents",
        "Project": "project",
        "Tally": "workflows.reading",
    }

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


__all__ = [
    "ConflictError",
    "Connection",
    "EngineError",
    "Fields",
    "InputError",
    "NotAllowedError",
    "NotFoundError",
    "Project",
    "RubricatorError",
    "Tally",
    "UnavailableError",
]
