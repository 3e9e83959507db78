from .core.clustering.profile import Profile
from .core.documents import Fields
from .core.links.settings import LinkField, LinkPattern, LinkSettings
from .errors import (
    ConflictError,
    EngineError,
    InputError,
    NotAllowedError,
    NotFoundError,
    RubricatorError,
    UnavailableError,
    WorseModelError,
)
from .formats.records import ConceptFields, ReadingOptions
from .project import Project
from .store.connection import Connection
from .workflows.readers.clustering import cluster_lists
from .workflows.readers.linking import find_links
from .workflows.reading import Tally
from .workflows.standalone import Classifier

__all__ = [
    "Classifier",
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
