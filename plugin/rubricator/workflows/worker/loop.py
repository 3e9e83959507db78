"""The worker: round after round, it looks for new writes, a new model and new corrections."""

import secrets
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import asdict, dataclass, replace
from functools import partial
from threading import Event

from rubricator.core.documents import Fields
from rubricator.errors import NotFoundError, RubricatorError, UnavailableError
from rubricator.store.attachments import ATTACHMENTS, Versioning
from rubricator.store.claims import claims_on
from rubricator.store.progress import CURSORS, Counts, Heartbeat
from rubricator.store.retrying import patiently
from rubricator.store.rewriting import IndexChangedError
from rubricator.store.shards import Heads, read_heads, refresh
from rubricator.store.targets import find_targets
from rubricator.workflows import sharing
from rubricator.workflows.health import Probes
from rubricator.workflows.worker.crew import Crew, share_in
from rubricator.workflows.worker.events import note, warn
from rubricator.workflows.worker.following import Tools
from rubricator.workflows.worker.indices import Indices
from rubricator.workflows.worker.joint import JointReviser
from rubricator.workflows.worker.layout import Layout
from rubricator.workflows.worker.pace import Backoff, Pace, Throttle
from rubricator.workflows.worker.served import DetachedError, ServedProject
from rubricator.workflows.worker.shares import Goals, Share, Shares
from rubricator.workflows.workspace import Workspace

_PROGRESS_SECONDS = 10.0
_RESTING_POLLS = 4
"""While nothing is written to the index, the project is looked at only once in so many polls."""


@dataclass(frozen=True, slots=True)
class Report:
    """`problems` names the indices that were skipped. A run that was told to stop is not `complete`."""

    index: str
    model: str
    counts: Counts
    problems: tuple[str, ...]
    complete: bool


class Worker:
    """Runs once. `counts`, `setbacks`, `model` and `problems` may be read from other threads meanwhile.

    It serves the projects in `also` too, with one write a document.
    """

    def __init__(
        self, workspace: Workspace, index: str, pace: Pace | None = None, also: Iterable[Workspace] = ()
    ) -> None:
        self.index = index
        self.counts = Counts()
        self.setbacks = 0
        self._workspaces = sharing.together(workspace, also)
        self._client = workspace.client
        self._pace = pace or Pace()
        self.projects = [ServedProject(each, index, self._pace) for each in self._workspaces]
        self._layout = Layout(self._client, self._pace)
        self._backoff = Backoff(self._pace)
        self._idle: tuple[Heads | None, float] = None, 0.0
        self._correcting = Backoff(self._pace)
        self._shares: Shares | None = None
        self._logged = Counts(), time.monotonic()
        self._once = False

    @property
    def model(self) -> str:
        """That of the first project."""
        return self.projects[0].model

    @property
    def probes(self) -> Probes:
        """It is `following` once it has started, unless all of its work is held up."""
        return Probes(
            self._workspaces[0], lambda: {"following": self._shares is not None and not self._backoff.problem}
        )

    @property
    def problems(self) -> tuple[str, ...]:
        followers = self._shares.followers if self._shares else ()
        backoffs = [self._backoff, self._correcting, *(follower.backoff for follower in followers)]
        found = [*self._layout.problems.values(), *(each.problem for each in backoffs)]
        return tuple(dict.fromkeys(filter(None, [*found, *(each.problem for each in self.projects)])))

    def attach(
        self, versioning: Versioning | None = None, fields: Fields | Callable[[Fields], Fields] | None = None
    ) -> None:
        """`Indices.attach` for each project, waiting out a busy engine. A function changes the remembered `fields`."""

        def attach(indices: Indices) -> None:
            indices.attach(self.index, versioning, fields(indices.fields(self.index)) if callable(fields) else fields)

        for project in self.projects:
            self._patiently(partial(attach, project.indices))

    def run(self, stop: Event) -> Report:
        """Follow the index until told to stop, or until it is detached."""
        reads = (partial(each.collection(ATTACHMENTS).get, self.index) for each in self._workspaces)
        is_attached = all(patiently(self._client, read, self._pace.patience) for read in reads)
        # An attached index is checked in every round, where a block that happens to be there now is waited out.
        if self._once or not is_attached:
            self.attach()
        if self._once:
            # Where checkpoints cannot be read, only what is searchable is followed.
            self._patiently(self._refresh)
        with ExitStack() as stack:
            name = secrets.token_hex(4)
            crews = [
                stack.enter_context(Crew(workspace, self.index, name, self._pace, partial(self._fill, project)))
                for workspace, project in zip(self._workspaces, self.projects, strict=True)
            ]
            sender = stack.enter_context(ThreadPoolExecutor(1, "rubricator-writer"))
            cursors = [each.collection(CURSORS) for each in self._workspaces]
            tools = Tools(cursors, self._pace, Throttle(self._pace.max_rate, stop), sender, self._count)
            self._shares = Shares(self._client, tools, self.index, self._failed)
            note("started", index=self.index, model=self.model)
            complete = self._rounds(self._shares, crews, stop)
        note("stopped", index=self.index, **asdict(self.counts))
        return Report(self.index, self.model, self.counts, self.problems, complete)

    def catch_up(self, stop: Event | None = None) -> Report:
        """File all that was written before this call, and return when it is searchable."""
        self._once = True
        return self.run(stop or Event())

    def _rounds(self, shares: Shares, crews: Sequence[Crew], stop: Event) -> bool:
        goals = Goals()
        while not stop.is_set():
            try:
                busy = self._round(shares, (lambda every: every) if goals.reached else partial(share_in, crews))
            except DetachedError:
                note("detached", index=self.index)
                break
            except RubricatorError as error:
                for follower in shares.followers:
                    follower.forget_own_writes()
                stop.wait(self._failed(self._backoff, error))
                continue
            self._backoff.succeeded()
            if self._once and not stop.is_set() and not self._correcting.problem and goals.check(shares):
                if goals.reached > 1 and goals.reached > 1 + self._other_projects():
                    self._patiently(self._refresh)
                    self._take_readings()
                    return True
            elif not busy:
                if not self._once:
                    self._take_readings()
                stop.wait(self._pace.poll)
        return False

    def _round(self, shares: Shares, choose: Callable[[Sequence[Share]], Sequence[Share]]) -> bool:
        """Returns whether work is left."""
        # Read first, so that a correction is seen no later than the write that an editor made with it.
        heads = read_heads(self._client, self.index)
        if heads == self._idle[0] and time.monotonic() < self._idle[1]:
            return False
        reviser = JointReviser(self._workspaces, [each.reviser() for each in self.projects])
        self._layout.update(reviser.attached, heads)
        self._correct(reviser)
        shares.take(choose([(target, number) for target in self._layout.usable for number in range(target.shards)]))
        busy = shares.advance(reviser, heads)
        may_rest = heads is not None and shares.may_refresh and not (busy or self._once or self.problems)
        self._idle = heads, time.monotonic() + _RESTING_POLLS * self._pace.poll * may_rest
        return busy

    def _take_readings(self) -> None:
        for project in self.projects:
            project.take_reading()

    def _correct(self, reviser: JointReviser) -> None:
        if not self._correcting.is_due:
            return
        try:
            for project, own in zip(self.projects, reviser.revisers, strict=True):
                self._count(project.correct(own, self._layout))
            self._correcting.succeeded()
        except RubricatorError as error:
            self._failed(self._correcting, error)

    def _other_projects(self) -> int:
        """How many file the index besides those that are served here."""
        targets = patiently(self._client, partial(find_targets, self._client, self.index), self._pace.patience)
        filing = {claim.project for target in targets for claim in claims_on(target).values()}
        return len(filing - {each.name for each in self.projects})

    def _refresh(self) -> None:
        for target in find_targets(self._client, self.index):
            if not target.closed_to_writes():
                refresh(self._client, target)

    def _patiently(self, step: Callable[[], object]) -> None:
        patiently(self._client, step, self._pace.patience)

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

    def _fill(self, project: ServedProject, heartbeat: Heartbeat) -> Heartbeat:
        return replace(heartbeat, model=project.model, counts=self.counts, problems=self.problems)
