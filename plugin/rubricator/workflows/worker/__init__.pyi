from .admission import VERSIONING_HELP, VersioningNeededError
from .background import running
from .indices import Indices
from .loop import Report, Worker
from .pace import Pace

__all__ = ["VERSIONING_HELP", "Indices", "Pace", "Report", "VersioningNeededError", "Worker", "running"]
