"""A worker in a thread of its own."""

from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from threading import Event, Thread

from rubricator.workflows.worker.loop import Report, Worker

STOP_SECONDS = 8.0
"""How long a stop waits for an engine that does not answer. To be cut off at any point is safe."""


@contextmanager
def running(worker: Worker, stop: Event | None = None, *, once: bool = False) -> Iterator[Future[Report]]:
    """Run a worker in a thread. Leaving the block stops it, and raises its error if it had one."""
    stop = stop or Event()
    report: Future[Report] = Future()

    def run() -> None:
        try:
            report.set_result(worker.catch_up(stop) if once else worker.run(stop))
        except BaseException as error:
            report.set_exception(error)

    thread = Thread(target=run, name="rubricator-worker", daemon=True)
    thread.start()
    try:
        yield report
    finally:
        stop.set()
        thread.join(STOP_SECONDS)
    if report.done():
        report.result()
