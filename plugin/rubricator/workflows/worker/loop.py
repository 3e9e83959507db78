"""The worker: round after round, it looks for new writes, a new model and new corrections."""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, replace
from functools import partial
from threading import Event

from rubricator.core.documents import Fields
from rubricator.errors import NotFoundError, RubricatorError, UnavailableError
from rubricator.store.attachments import ATTACHMENTS, Versioning
from rubricator.store.progress import CURSORS, Counts, Heartbeat
from rubricator.store.retrying import patiently
from rubricator.store.rewriting import IndexChangedError
from rubricator.store.shards import Heads, read_heads, refresh
from rubricator.store.targets import find_targets
from rubricator.workflows.annotating import Annotator
from rubricator.workflows.health import Probes
from rubricator.workflows.worker import admission
from rubricator.workflows.worker.corrections import CorrectionWatch
from rubricator.workflows.worker.crew import Crew
from rubricator.workflows.worker.events import note, warn
from rubricator.workflows.worker.following import Tools
from rubricator.workflows.worker.indices import Indices
from rubricator.workflows.worker.layout import Layout
from rubricator.workflows.worker.pace import Backoff, Pace, Throttle
from rubricator.workflows.worker.revising import Reviser
from rubricator.workflows.worker.shares import Goals, Share, Shares
from rubricator.workflows.workspace import Workspace

_PROGRESS_SECONDS = 10.0
_READING_SECONDS = {True: 3600, False: 60}
"""Until the next reading, by whether the last had anything to read."""
_RESTING_POLLS = 4
"""While nothing is written to the index, the project is looked at only once in so many polls."""


class _DetachedError(Exception):
    pass


@dataclass(frozen=True, slots=True)
class Report:
    """`problems` names the indices that were skipped. A run that was told to stop is not `complete`."""

    index: str
    model: str
    counts: Counts
    problems: tuple[str, ...]
    complete: bool


class Worker:
    """Runs once. `counts`, `setbacks`, `model` and `problems` may be read from other threads meanwhile."""

    def __init__(self, workspace: Workspace, index: str, pace: Pace | None = None) -> None:
        self.index = index
        self.counts = Counts()
        self.setbacks = 0
        self._workspace = workspace
        self._pace = pace or Pace()
        self._annotator = Annotator(workspace)
        self._layout = Layout(workspace, self._pace)
        self._backoff = Backoff(self._pace)
        self._corrections = CorrectionWatch(workspace, index)
        self._idle: tuple[Heads | None, float] = None, 0.0
        self._correcting = Backoff(self._pace)
        self._shares: Shares | None = None
        self._unloadable: tuple[str, str, float] | None = None
        self._logged = Counts(), time.monotonic()
        self._reading = "", 0.0
        self._once = False

    @property
    def model(self) -> str:
        return self._annotator.model.id

    @property
    def probes(self) -> Probes:
        """It is `following` once it has started, unless all of its work is held up."""
        return Probes(self._workspace, lambda: {"following": self._shares is not None and not self._backoff.problem})

    @property
    def problems(self) -> tuple[str, ...]:
        followers = self._shares.followers if self._shares else ()
        backoffs = [self._backoff, self._correcting, *(follower.backoff for follower in followers)]
        found = [*self._layout.problems.values(), *(each.problem for each in backoffs)]
        return tuple(dict.fromkeys(filter(None, [*found, self._unloadable and self._unloadable[1]])))

    def attach(self, versioning: Versioning | None = None, fields: Fields | None = None) -> None:
        """`Indices.attach`, waiting out a busy engine."""
        self._patiently(lambda: Indices(self._workspace).attach(self.index, versioning, fields))

    def run(self, stop: Event) -> Report:
        """Follow the index until told to stop, or until it is detached."""
        attachments = self._workspace.collection(ATTACHMENTS)
        is_attached = patiently(self._workspace.client, partial(attachments.get, self.index), self._pace.patience)
        # An attached index is checked in every round, where a block that happens to be there now is waited out.
        if self._once or not is_attached:
            self.attach()
        if self._once:
            # Where checkpoints cannot be read, only what is searchable is followed.
            self._patiently(self._refresh)
        crew = Crew(self._workspace, self.index, self._pace, self._fill)
        with crew, ThreadPoolExecutor(1, "rubricator-writer") as sender:
            cursors, rewriter = self._workspace.collection(CURSORS), partial(admission.rewriter, self._workspace)
            tools = Tools(cursors, rewriter, self._pace, Throttle(self._pace.max_rate, stop), sender, self._count)
            self._shares = Shares(self._workspace.client, tools, self.index, self._failed)
            note("started", index=self.index, model=self.model)
            complete = self._rounds(self._shares, crew, stop)
        note("stopped", index=self.index, **asdict(self.counts))
        return Report(self.index, self.model, self.counts, self.problems, complete)

    def catch_up(self, stop: Event | None = None) -> Report:
        """File all that was written before this call, and return when it is searchable."""
        self._once = True
        return self.run(stop or Event())

    def _rounds(self, shares: Shares, crew: Crew, stop: Event) -> bool:
        goals = Goals()
        while not stop.is_set():
            try:
                busy = self._round(shares, (lambda every: every) if goals.reached else crew.share)
            except _DetachedError:
                note("detached", index=self.index)
                break
            except RubricatorError as error:
                for follower in shares.followers:
                    follower.forget_own_writes()
                stop.wait(self._failed(self._backoff, error))
                continue
            self._backoff.succeeded()
            if self._once and not stop.is_set() and not self._correcting.problem and goals.check(shares):
                if goals.reached > 1:
                    self._patiently(self._refresh)
                    self._take_reading()
                    return True
            elif not busy:
                if not self._once:
                    self._take_reading()
                stop.wait(self._pace.poll)
        return False

    def _round(self, shares: Shares, choose: Callable[[Sequence[Share]], Sequence[Share]]) -> bool:
        """Returns whether work is left."""
        # Read first, so that a correction is seen no later than the write that an editor made with it.
        heads = read_heads(self._workspace.client, self.index)
        if heads == self._idle[0] and time.monotonic() < self._idle[1]:
            return False
        reviser = self._reviser()
        self._layout.update(reviser.attachment, heads)
        self._correct(reviser)
        shares.take(choose([(target, number) for target in self._layout.usable for number in range(target.shards)]))
        busy = shares.advance(reviser, heads)
        may_rest = heads is not None and shares.may_refresh and not (busy or self._once or self.problems)
        self._idle = heads, time.monotonic() + _RESTING_POLLS * self._pace.poll * may_rest
        return busy

    def _take_reading(self) -> None:
        """Once the documents have followed a new model, and then every hour."""
        model, due = self._reading
        if (model != self.model or time.monotonic() >= due) and not self._unloadable:
            drift = Indices(self._workspace).take_reading(self.index)
            self._reading = self.model, time.monotonic() + _READING_SECONDS[bool(drift and drift.live)]
            for problem in drift.problems if drift else ():
                warn("drift", index=self.index, reason=problem)

    def _correct(self, reviser: Reviser) -> None:
        if not self._correcting.is_due:
            return
        try:
            self._count(self._corrections.catch_up(reviser, self._layout))
            self._correcting.succeeded()
        except RubricatorError as error:
            self._failed(self._correcting, error)

    def _refresh(self) -> None:
        for target in find_targets(self._workspace.client, self.index):
            if not target.closed_to_writes():
                refresh(self._workspace.client, target)

    def _patiently(self, step: Callable[[], object]) -> None:
        patiently(self._workspace.client, step, self._pace.patience)

    def _reviser(self) -> Reviser:
        attachment = self._workspace.collection(ATTACHMENTS).get(self.index)
        if attachment is None:
            raise _DetachedError
        published = self._workspace.published_id()
        if published == self.model:
            self._unloadable = None
        elif not (self._unloadable and self._unloadable[0] == published and time.monotonic() < self._unloadable[2]):
            self._load(published)
        return Reviser(self._annotator, attachment, None if published == self.model else published)

    def _load(self, published: str) -> None:
        try:
            self._annotator, self._unloadable = Annotator(self._workspace), None
            note("model loaded", index=self.index, model=self.model)
        except UnavailableError:
            raise
        except Exception as error:
            problem = f"the model {published} cannot be loaded, so {self.model} stays in use: {error}"
            warn("model not loaded", index=self.index, model=published, reason=str(error))
            self._unloadable = published, problem, time.monotonic() + self._pace.inspect

    def _failed(self, backoff: Backoff, error: RubricatorError) -> float:
        may_pass = isinstance(error, UnavailableError | NotFoundError | IndexChangedError)
        if self._once and (backoff.out_of_patience or not may_pass):
            raise error
        if not isinstance(error, UnavailableError):
            self._layout.expire()
        self.setbacks += 1
        pause = backoff.failed(str(error))
        warn("backing off", index=self.index, seconds=round(pause, 1), reason=str(error))
        return pause

    def _count(self, counts: Counts) -> None:
        self.counts += counts
        logged, at = self._logged
        if self.counts != logged and time.monotonic() - at >= _PROGRESS_SECONDS:
            note("progress", index=self.index, model=self.model, **asdict(self.counts))
            self._logged = self.counts, time.monotonic()

    def _fill(self, heartbeat: Heartbeat) -> Heartbeat:
        return replace(heartbeat, model=self.model, counts=self.counts, problems=self.problems)
