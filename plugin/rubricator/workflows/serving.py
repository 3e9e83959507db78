"""The workers that a server runs beside its pages, one for each attached index."""

from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager, suppress
from threading import Event, Lock, Thread
from time import monotonic
from typing import Self

from rubricator.errors import RubricatorError
from rubricator.workflows.worker import Indices, Report, Worker, running
from rubricator.workflows.worker.crew import live_workers
from rubricator.workflows.worker.events import warn
from rubricator.workflows.workspace import Workspace

_LOOK_SECONDS = 2.0
_RETRY_SECONDS = 30.0


class Supervisor:
    """While entered, it starts a worker for each attached index that has none, and again for one that has ended.

    An index that another process follows is left to that one, with its own pace.
    """

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._workers: dict[str, tuple[ExitStack, Event, Future[Report]]] = {}
        self._failures: dict[str, tuple[str, float]] = {}
        self._lock = Lock()
        self._leaving = Event()

    def __enter__(self) -> Self:
        Thread(target=self._supervise, name="rubricator-supervisor", daemon=True).start()
        return self

    def __exit__(self, *error: object) -> None:
        self._leaving.set()
        with self._lock:
            for _, stop, _ in self._workers.values():
                stop.set()
            for index in list(self._workers):
                self._end(index)

    @contextmanager
    def paused(self, index: str) -> Iterator[None]:
        """No worker of ours is on the index within the block, so that it can be detached."""
        with self._lock:
            if index in self._workers:
                self._end(index)
            self._failures.pop(index, None)
            yield

    def _supervise(self) -> None:
        while not self._leaving.is_set():
            # An engine that is out of reach shows on every page.
            with self._lock, suppress(RubricatorError):
                self._look()
            self._leaving.wait(_LOOK_SECONDS)

    def _look(self) -> None:
        for index in [index for index, (_, _, report) in self._workers.items() if report.done()]:
            self._end(index)
        if self._leaving.is_set() or not self._workspace.models.publication():
            return
        for index in (attachment.index for attachment in Indices(self._workspace).list()):
            is_due = index not in self._failures or monotonic() > self._failures[index][1]
            if is_due and index not in self._workers and not live_workers(self._workspace, index):
                with self._noting_failure(index):
                    stack, stop = ExitStack(), Event()
                    report = stack.enter_context(running(Worker(self._workspace, index), stop))
                    self._workers[index] = stack, stop, report

    def _end(self, index: str) -> None:
        with self._noting_failure(index):
            self._workers.pop(index)[0].close()

    @contextmanager
    def _noting_failure(self, index: str) -> Iterator[None]:
        """One index's trouble stops neither the others nor the server, and is logged once."""
        try:
            yield
        except Exception as error:
            if str(error) != self._failures.get(index, ("",))[0]:
                warn("not followed", index=index, reason=str(error))
            self._failures[index] = str(error), monotonic() + _RETRY_SECONDS
