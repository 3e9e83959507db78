import json
import logging
import signal
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import wait
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime
from threading import Event
from typing import TypeVar

import click

from rubricator.cli.options import FieldOverrides, field_options, index_option, json_option, open_projects
from rubricator.cli.output import show, show_json, tell
from rubricator.cli.running import seldom_collecting
from rubricator.core.rubric import Rubric, label_paths
from rubricator.store.attachments import Versioning
from rubricator.workflows.figures import counted
from rubricator.workflows.health import nothing_else, serving_aside
from rubricator.workflows.worker import VERSIONING_HELP, Pace, Report, VersioningNeededError, running
from rubricator.workflows.worker.events import LOG
from rubricator.workflows.worker.indices import PlannedWrite
from rubricator.workflows.worker.metrics import metrics_application

T = TypeVar("T")
_PORT = click.IntRange(1, 65535)
_VERSIONING = click.Choice[Versioning](["internal", "external"])

versioning_option = click.option(
    "--versioning", type=_VERSIONING, help=f"Needed once for an index that Rubricator did not make. {VERSIONING_HELP}"
)
max_rate_option = click.option(
    "--max-rate", type=click.FloatRange(0, min_open=True), metavar="N", help="Read at most N documents a second."
)


@click.command()
@index_option
@versioning_option
@click.option("--once", is_flag=True, help="Catch up, then exit.")
@click.option("--dry-run", is_flag=True, help="Show what would change, write nothing, and exit.")
@max_rate_option
@click.option("--port", type=_PORT, metavar="PORT", help="Answer health and readiness probes.")
@click.option("--metrics-port", type=_PORT, metavar="PORT", help="Serve Prometheus metrics, and those probes.")
@click.option(
    "--host", "--metrics-host", default="127.0.0.1", show_default=True, metavar="ADDRESS", help="Where to listen."
)
@field_options
@json_option
def worker(
    index: str,
    versioning: Versioning | None,
    once: bool,
    dry_run: bool,
    max_rate: float | None,
    port: int | None,
    metrics_port: int | None,
    host: str,
    fields: FieldOverrides,
    as_json: bool,
) -> None:
    """Annotate what other programs write to an index, alias, pattern or data stream.

    It files what is there, then follows new and changed documents, new models and editors' corrections. It changes
    nothing but the rubric. Several workers on the same name share its shards.

    \b
    Examples:
      rubricator worker --index articles --dry-run
      rubricator worker --index articles --versioning internal
      rubricator worker --index "tickets-*" --versioning external --once --max-rate 500
      rubricator worker --index shop --project types,audience
    """
    project, *others = open_projects(start_engine=False, most=1 if dry_run else None)
    if dry_run:
        wanted = fields(project.indices.fields(index))
        _show_changes(project.indices.preview(index, versioning, wanted, max_rate=max_rate), as_json)
        return
    job = project.worker(index, Pace(max_rate), also=others)
    with ExitStack() as stack:
        probes = job.probes
        if metrics_port:
            stack.enter_context(serving_aside(probes.before(metrics_application(job)), host, metrics_port))
        if port and port != metrics_port:
            stack.enter_context(serving_aside(probes.before(nothing_else), host, port))
        asking_for_versioning(lambda chosen: job.attach(chosen, fields), versioning)
        stack.enter_context(logging_events())
        stack.enter_context(seldom_collecting())
        stop = stack.enter_context(stopping_on_signals())
        report = stack.enter_context(running(job, stop, once=once))
        while not (stop.is_set() or wait([report], 0.2).done):
            pass
    if report.done():
        (show_json if as_json else _show_report)(report.result())
    if once and not (report.done() and _all_is_well(report.result())):
        click.get_current_context().exit(1)


def asking_for_versioning(action: Callable[[Versioning | None], T], versioning: Versioning | None) -> T:
    try:
        return action(versioning)
    except VersioningNeededError:
        if not (sys.stdin.isatty() and sys.stderr.isatty()):
            raise
    tell(VERSIONING_HELP)
    return action(click.prompt("How is the index versioned?", type=_VERSIONING, err=True))


class _EventHandler(logging.Handler):
    """A JSON object a line for log collectors, and plainer lines on a terminal."""

    def emit(self, record: logging.LogRecord) -> None:
        at, event, facts = datetime.fromtimestamp(record.created, UTC), vars(record)["event"], vars(record)["facts"]
        if sys.stderr.isatty():
            tell(f"{at.astimezone():%H:%M:%S} {event}: " + ", ".join(f"{name} {fact}" for name, fact in facts.items()))
        else:
            time = at.isoformat(timespec="milliseconds")
            tell(json.dumps({"time": time, "level": record.levelname.lower(), "event": event, **facts}))


@contextmanager
def logging_events() -> Iterator[None]:
    handler, level = _EventHandler(), LOG.level
    LOG.addHandler(handler)
    LOG.setLevel(logging.INFO)
    try:
        yield
    finally:
        LOG.removeHandler(handler)
        LOG.setLevel(level)


@contextmanager
def stopping_on_signals() -> Iterator[Event]:
    stop = Event()
    earlier = {number: signal.signal(number, lambda *_: stop.set()) for number in (signal.SIGTERM, signal.SIGINT)}
    try:
        yield stop
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)


def _all_is_well(report: Report) -> bool:
    return report.complete and not (report.problems or report.counts.failed or report.counts.left_alone)


def _show_report(report: Report) -> None:
    counts = report.counts
    read = counted(counts.read, "document")
    show(f'Read {read} of "{report.index}": {counts.written:,} written, {counts.unchanged:,} unchanged.')
    for count, what in (
        (counts.overtaken, "changed or deleted by their owner meanwhile"),
        (counts.failed, "marked as failed: `rubricator status` gives the reasons"),
        (counts.left_alone, "left alone: `rubricator status` gives the reasons"),
    ):
        if count:
            show(f"  {count:,} {what}")
    for problem in report.problems:
        tell(f"Not done: {problem}")


def _show_changes(changes: Iterator[PlannedWrite], as_json: bool) -> None:
    writes = 0
    for change in changes:
        writes += change.left_alone is None
        if as_json:
            show_json(change)
        elif change.left_alone:
            show(f"{change.index}/{change.id}: left alone, because {change.left_alone}")
        else:
            show(f"{change.index}/{change.id}: {_filing(change.before)} → {_filing(change.after)}")
    tell(f"{counted(writes, 'document')} would be written. Nothing was changed.")


def _filing(rubric: Rubric | None) -> str:
    if rubric is None:
        return "no rubric"
    remarks = (rubric["status"], rubric.get("attribute"), rubric.get("error"))
    return f"{'; '.join(label_paths(rubric))} ({', '.join(filter(None, remarks))})".lstrip()
