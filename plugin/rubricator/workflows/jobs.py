"""Long work in the background, one job at a time in a project, with its progress in the engine for all to see."""

import logging
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from threading import Event, Thread
from typing import Literal

from rubricator.errors import ConflictError, EngineError, Hint, RubricatorError
from rubricator.formats.records import Rejection
from rubricator.store.collection import Collection, Kind, Revision
from rubricator.workflows.reading import Tally
from rubricator.workflows.workspace import Workspace

DEAD_AFTER = timedelta(seconds=60)
KEPT_REJECTIONS = 20
_BEAT_SECONDS = 0.5
_KEY = "latest"

_log = logging.getLogger("rubricator.jobs")


@dataclass(frozen=True, slots=True)
class Outcome:
    """What a job has to say when it ends well, and the model that it made."""

    summary: str
    model: str | None = None


@dataclass(frozen=True, slots=True)
class Job:
    """`rejections` holds the first few of the `rejected` records' reasons."""

    title: str
    author: str
    started: datetime
    seen: datetime
    state: Literal["running", "done", "failed"] = "running"
    step: str = "starting"
    share: float | None = None
    outcome: Outcome | None = None
    error: str | None = None
    hint: Hint | None = None
    rejected: int = 0
    rejections: tuple[str, ...] = ()
    dismissed: bool = False

    @property
    def running(self) -> bool:
        return self.state == "running"


Work = Callable[[Tally], Outcome]

_JOBS = Kind("jobs", Job, lambda job: _KEY)


class Jobs:
    def __init__(self, workspace: Workspace) -> None:
        self._author = workspace.author
        self._stored = workspace.collection(_JOBS)

    def latest(self) -> Job | None:
        """One that has given no sign of life for a while counts as failed."""
        return self._read()[0]

    def start(self, title: str, work: Work) -> Thread:
        """Returns at once, with the thread that ends when the job's outcome is stored."""
        other, revision = self._read()
        if other and other.running:
            raise ConflictError(f'"{other.title}" is still running: wait for it to end, then repeat')
        job = Job(title, self._author, now := datetime.now(UTC), now)
        run = _Run(self._stored, job, self._stored.put_if(job, revision, refresh=False))
        thread = Thread(target=run.supervise, args=(work,), name=title, daemon=True)
        thread.start()
        return thread

    def dismiss(self) -> None:
        """Note that the end of the latest job has been seen."""
        job, revision = self._read()
        if job and not job.running:
            self._stored.put_if(replace(job, dismissed=True), revision, refresh=False)

    def _read(self) -> tuple[Job | None, Revision | None]:
        job, revision = self._stored.get_versioned([_KEY]).get(_KEY, (None, None))
        if job and job.running and datetime.now(UTC) - job.seen > DEAD_AFTER:
            error = f"the server that ran it has stopped (last seen: {job.step}): start it again"
            job = replace(job, state="failed", error=error)
        return job, revision


class _Run:
    """One thread works and changes `_job`; the other stores it, so that a long step still shows life."""

    def __init__(self, stored: Collection[Job], job: Job, revision: Revision) -> None:
        self._stored = stored
        self._job = job
        self._revision: Revision | None = revision
        self._ended = Event()

    def supervise(self, work: Work) -> None:
        Thread(target=self._work, args=(work,), daemon=True).start()
        while not self._ended.wait(_BEAT_SECONDS):
            self._store()
        give_up = datetime.now(UTC) + DEAD_AFTER
        while not self._store() and datetime.now(UTC) < give_up:
            time.sleep(_BEAT_SECONDS)

    def _work(self, work: Work) -> None:
        try:
            outcome = work(Tally(self._reject, self._advance))
            self._job = replace(self._job, state="done", outcome=outcome)
        except RubricatorError as error:
            self._job = replace(self._job, state="failed", error=error.message, hint=error.hint)
        except Exception:
            _log.exception('"%s" failed', self._job.title)
            error_text = f"the fault is ours (last seen: {self._job.step}): the server's log has the details"
            self._job = replace(self._job, state="failed", error=error_text)
        finally:
            self._ended.set()

    def _advance(self, step: str, share: float | None) -> None:
        self._job = replace(self._job, step=step, share=share)

    def _reject(self, rejection: Rejection) -> None:
        kept = (*self._job.rejections, str(rejection))[:KEPT_REJECTIONS]
        self._job = replace(self._job, rejected=self._job.rejected + 1, rejections=kept)

    def _store(self) -> bool:
        """False if it should be tried again. A job that was taken for dead leaves its successor's record alone."""
        with suppress(EngineError):
            if self._revision is None:
                job, revision = self._stored.get_versioned([_KEY]).get(_KEY, (None, None))
                if job is None or job.started != self._job.started:
                    return True
                self._revision = revision
            # A write whose reply is lost may still have been made, so the revision is then read again.
            revision, self._revision = self._revision, None
            with suppress(ConflictError):
                self._revision = self._stored.put_if(
                    replace(self._job, seen=datetime.now(UTC)), revision, refresh=False
                )
                return True
        return False
