"""Annotating, in place, the documents that other programs write."""

from rubricator.workflows.worker.admission import VERSIONING_HELP, VersioningNeededError
from rubricator.workflows.worker.background import running
from rubricator.workflows.worker.indices import Indices
from rubricator.workflows.worker.loop import Report, Worker
from rubricator.workflows.worker.pace import Pace

__all__ = ["VERSIONING_HELP", "Indices", "Pace", "Report", "VersioningNeededError", "Worker", "running"]
