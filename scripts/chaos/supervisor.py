"""Workers as processes, which can be killed, frozen and started again."""

import logging
import multiprocessing
import os
import signal
import time
from collections.abc import Sequence
from contextlib import suppress
from threading import Event
from typing import Any

from rubricator.errors import UnavailableError
from rubricator.project import Project
from rubricator.store.connection import Connection
from rubricator.workflows.worker import Pace

PACE = Pace(poll=0.1, turn=0.2, beat=0.4, longest_pause=0.5)
"""Quick to recover, so that most faults meet a worker that is writing. It inspects the indices no sooner than usual."""
PROCESSES = multiprocessing.get_context("forkserver")
PROCESSES.set_forkserver_preload(["rubricator.project", "rubricator.workflows.worker.loop"])

Job = tuple[Sequence[str], str]
"""The projects that a worker serves, and its index."""


def work(connection: Connection, projects: Sequence[str], index: str) -> None:
    logging.disable()
    try:
        first = Project.open(projects[0], connection=connection)
        first.worker(index, PACE, also=[Project(first.client, name) for name in projects[1:]]).run(Event())
    except UnavailableError:
        # It could not reach the engine at its start, and its supervisor starts it again.
        time.sleep(0.2)


class Supervisor:
    def __init__(self, connection: Connection, jobs: Sequence[Job]) -> None:
        self.crashed = 0
        self.slots = len(jobs)
        self._arguments = [(connection, *job) for job in jobs]
        self._processes = [self._start(slot) for slot in range(len(jobs))]

    def revive(self) -> None:
        for slot, process in enumerate(self._processes):
            if not process.is_alive():
                self.crashed += (process.exitcode or 0) > 0
                self._processes[slot] = self._start(slot)

    def kill(self, slot: int) -> None:
        self._processes[slot].kill()
        self._processes[slot].join()

    def freeze(self, slot: int, seconds: float) -> None:
        """As in a long pause for garbage collection: it goes on with what it read before."""
        with suppress(ProcessLookupError):
            os.kill(self._processes[slot].pid, signal.SIGSTOP)
            time.sleep(seconds)
            os.kill(self._processes[slot].pid, signal.SIGCONT)

    def close(self) -> None:
        for process in self._processes:
            process.kill()
            process.join()

    def _start(self, slot: int) -> Any:
        process = PROCESSES.Process(target=work, args=self._arguments[slot])
        process.start()
        return process
