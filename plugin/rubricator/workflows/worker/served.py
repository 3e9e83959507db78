"""One of the projects that a worker serves: its model, its corrections, and its readings of drift."""

import time

from rubricator.errors import UnavailableError
from rubricator.store.attachments import ATTACHMENTS
from rubricator.store.progress import Counts
from rubricator.workflows.annotating import Annotator
from rubricator.workflows.worker.corrections import CorrectionWatch
from rubricator.workflows.worker.events import note, warn
from rubricator.workflows.worker.indices import Indices
from rubricator.workflows.worker.layout import Layout
from rubricator.workflows.worker.pace import Pace
from rubricator.workflows.worker.revising import Reviser
from rubricator.workflows.workspace import Workspace

_READING_SECONDS = {True: 3600, False: 60}
"""Until the next reading, by whether the last had anything to read."""


class DetachedError(Exception):
    """The index is no longer attached to the project, which ends the worker."""


class ServedProject:
    def __init__(self, workspace: Workspace, index: str, pace: Pace) -> None:
        self.name = workspace.indices.project
        self.indices = Indices(workspace)
        self._workspace = workspace
        self._index = index
        self._pace = pace
        self._annotator = Annotator(workspace)
        self._corrections = CorrectionWatch(workspace, index)
        self._unloadable: tuple[str, str, float] | None = None
        self._reading = "", 0.0

    @property
    def model(self) -> str:
        return self._annotator.model.id

    @property
    def problem(self) -> str | None:
        return self._unloadable[1] if self._unloadable else None

    def reviser(self) -> Reviser:
        """For one round, with the published model if that can be loaded."""
        attachment = self._workspace.collection(ATTACHMENTS).get(self._index)
        if attachment is None:
            raise DetachedError
        published = self._workspace.published_id()
        if published == self.model:
            self._unloadable = None
        elif not (self._unloadable and self._unloadable[0] == published and time.monotonic() < self._unloadable[2]):
            self._load(published)
        return Reviser(self._annotator, attachment, None if published == self.model else published)

    def correct(self, reviser: Reviser, layout: Layout) -> Counts:
        return self._corrections.catch_up(reviser, layout)

    def take_reading(self) -> None:
        """Once the documents have followed a new model, and then every hour."""
        model, due = self._reading
        if (model != self.model or time.monotonic() >= due) and not self._unloadable:
            drift = self.indices.take_reading(self._index)
            self._reading = self.model, time.monotonic() + _READING_SECONDS[bool(drift and drift.live)]
            for problem in drift.problems if drift else ():
                warn("drift", index=self._index, project=self.name, reason=problem)

    def _load(self, published: str) -> None:
        try:
            self._annotator, self._unloadable = Annotator(self._workspace), None
            note("model loaded", index=self._index, project=self.name, model=self.model)
        except UnavailableError:
            raise
        except Exception as error:
            problem = f"the model {published} cannot be loaded, so {self.model} stays in use: {error}"
            warn("model not loaded", index=self._index, project=self.name, model=published, reason=str(error))
            self._unloadable = published, problem, time.monotonic() + self._pace.inspect
