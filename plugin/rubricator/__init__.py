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
    WorseModelError,
)

# These are imported on first use, so that a command loads only what it needs.
if TYPE_CHECKING:
    from rubricator.core.clustering.profile import Profile
    from rubricator.core.documents import Fields
    from rubricator.core.links.settings import LinkField, LinkPattern, LinkSettings
    from rubricator.formats.records import ConceptFields, ReadingOptions
    from rubricator.project import Project
    from rubricator.store.connection import Connection
    from rubricator.workflows.readers.clustering import cluster_lists
    from rubricator.workflows.readers.linking import find_links
    from rubricator.workflows.reading import Tally
else:
    _HOMES = {
        "ConceptFields": "formats.records",
        "ReadingOptions": "formats.records",
        "Connection": "store.connection",
        "Fields": "core.documents",
        "Project": "project",
        "Tally": "workflows.reading",
        "cluster_lists": "workflows.readers.clustering",
        "find_links": "workflows.readers.linking",
        "Profile": "core.clustering.profile",
        "LinkSettings": "core.links.settings",
        "LinkPattern": "core.links.settings",
        "LinkField": "core.links.settings",
    }

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


__all__ = [
    "ConceptFields",
    "ConflictError",
    "Connection",
    "EngineError",
    "Fields",
    "InputError",
    "LinkField",
    "LinkPattern",
    "LinkSettings",
    "NotAllowedError",
    "NotFoundError",
    "Profile",
    "Project",
    "ReadingOptions",
    "RubricatorError",
    "Tally",
    "UnavailableError",
    "WorseModelError",
    "cluster_lists",
    "find_links",
]
