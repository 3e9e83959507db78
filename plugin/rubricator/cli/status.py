import click

from rubricator.cli.options import json_option, open_project
from rubricator.cli.output import show, show_json, show_table
from rubricator.workflows.drift import IndexDrift
from rubricator.workflows.figures import percent
from rubricator.workflows.worker.status import IndexStatus

_MOST_SHOWN = 10


@click.command()
@click.option("--index", metavar="NAME", help="Show only this index.")
@json_option
def status(index: str | None, as_json: bool) -> None:
    """Show the published model, and each index's backlog, failures, workers and drift.

    \b
    Examples:
      rubricator status
      rubricator status --index articles --json
    """
    found = open_project().indices.status(index)
    if as_json:
        show_json(found)
        return
    if found.published:
        show(f'Project "{found.project}": model {found.model}, published {found.published:%Y-%m-%d %H:%M} UTC.')
    else:
        show(f'Project "{found.project}" has no published model: `rubricator train` makes one.')
    if found.lacks_encoder:
        show("It uses words alone, because its encoder could not be fetched: `rubricator train` tries again.")
    if not found.indices:
        show("No index is attached: `rubricator ingest` and `rubricator worker` attach one.")
        return
    show()
    headers: tuple[str, ...] = ("index", "versioning", "documents", "backlog", "failed", "workers", "documents/s")
    show_table(headers, map(_row, found.indices), left=2)
    if drifts := [(each.index, each.drift) for each in found.indices if each.drift]:
        show()
        headers = ("index", "unfiled", "expected", "measured wrong", "of judged", "error rate", "promised")
        show_table(headers, ((name, *_drift_row(drift)) for name, drift in drifts))
    for each in found.indices:
        if details := _details(each):
            show("\n  ".join([f"\n{each.index}", *details]))


def _row(index: IndexStatus) -> tuple[str, ...]:
    figures = (index.documents, index.backlog, index.failed, len(index.workers), round(index.rate))
    return index.index, index.versioning or "–", *(f"{figure:,}" for figure in figures)


def _drift_row(drift: IndexDrift) -> tuple[str, ...]:
    shares = (*(each.unfiled if each else None for each in (drift.live, drift.expected)), drift.measured.rate)
    promise = percent(drift.measured.promise), "yes" if drift.promised else "no"
    return *map(percent, shares), f"{drift.measured.filed:,}", *promise


def _details(index: IndexStatus) -> list[str]:
    lines = [
        f"worker {w.pid} on {w.host}: model {w.model}, {w.counts.read:,} read, {w.counts.written:,} written"
        for w in index.workers
    ]
    lines += [f"problem: {problem}" for problem in index.problems]
    if index.read_only:
        more = " …" * (len(index.read_only) > _MOST_SHOWN)
        lines.append(f"read-only or closed, so not refiled: {', '.join(index.read_only[:_MOST_SHOWN])}{more}")
    lines += [f"failed: {each.id}: {each.reason}" for each in index.failures]
    lines += [f"left alone: {each.id}: {each.reason}" for each in index.left_alone[:_MOST_SHOWN]]
    if len(index.left_alone) > _MOST_SHOWN:
        lines.append("… and more left alone: see --json, and the worker's log")
    return lines
