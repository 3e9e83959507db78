"""A worker's figures for Prometheus. They are read when they are scraped, so they cost nothing in between."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import asdict
from typing import TYPE_CHECKING
from wsgiref.types import WSGIApplication

from rubricator.errors import InputError, RubricatorError
from rubricator.workflows.drift import IndexDrift
from rubricator.workflows.worker.loop import Worker

if TYPE_CHECKING:
    from prometheus_client import Metric


def metrics_application(worker: Worker) -> WSGIApplication:
    try:
        from prometheus_client import CollectorRegistry, ProcessCollector, make_wsgi_app
    except ImportError:
        raise InputError('metrics need an extra: run pip install ".[metrics]" in the Rubricator folder') from None
    registry = CollectorRegistry()
    registry.register(_Collector(worker))
    ProcessCollector(registry=registry)
    return make_wsgi_app(registry)


class _Collector:
    def __init__(self, worker: Worker) -> None:
        self._worker = worker

    def collect(self) -> Iterable["Metric"]:
        from prometheus_client import Metric

        families: dict[str, Metric] = {}
        for name, kind, meaning, value, labels in self._samples():
            family = families.setdefault(name, Metric(f"rubricator_{name}", meaning, kind))
            family.add_sample(
                family.name + "_total" * (kind == "counter"), {"index": self._worker.index, **labels}, value
            )
        return families.values()

    def _samples(self) -> Iterator[tuple[str, str, str, float, dict[str, str]]]:
        """Where a worker serves several projects, the figures of each carry its name."""
        worker = self._worker
        for outcome, count in asdict(worker.counts).items():
            yield "documents", "counter", "Documents that this worker has handled.", count, {"outcome": outcome}
        yield "setbacks", "counter", "Times that it had to back off.", worker.setbacks, {}
        yield "problems", "gauge", "Things that hold it up now.", len(worker.problems), {}
        for project in worker.projects:
            whose = {"project": project.name} if len(worker.projects) > 1 else {}
            yield "model", "gauge", "The model in use.", 1, {**whose, "model": project.model}
            with suppress(RubricatorError):
                (status,) = project.indices.status(worker.index).indices
                if status.documents or not status.problems:
                    yield "backlog", "gauge", "Documents that wait, for all workers.", status.backlog, whose
                    yield "failed", "gauge", "Documents that are marked as failed.", status.failed, whose
                for name, meaning, value in _drift_gauges(status.drift) if status.drift else ():
                    if value is not None:
                        yield name, "gauge", meaning, float(value), whose


def _drift_gauges(drift: IndexDrift) -> Iterator[tuple[str, str, float | None]]:
    coverages = (
        ("", "the documents", drift.live),
        ("newest_", "the newest documents", drift.newest),
        ("expected_", "the held-out examples", drift.expected),
    )
    for prefix, whose, coverage in coverages:
        if coverage:
            yield f"{prefix}unfiled_share", f"The share of {whose} that are unfiled.", coverage.unfiled
            yield f"{prefix}specificity", f"How deep {whose} are filed, from 0 to 1.", coverage.specificity
    yield "judged", "Filed documents that editors have judged at random.", drift.measured.filed
    yield "measured_error_rate", "The share of those that are wrong.", drift.measured.rate
    yield "error_rate", "The share that may be wrong.", drift.measured.promise
    yield "drifted", "Whether the documents are unlike the held-out examples.", drift.drifted
    yield "promised", "Whether the error rate is claimed for this index.", drift.promised
