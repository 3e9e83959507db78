"""A worker's figures for Prometheus. They are read when they are scraped, so they cost nothing in between."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict
from typing import TYPE_CHECKING
from wsgiref.types import WSGIApplication

from rubricator.errors import InputError, RubricatorError
from rubricator.workflows.drift import IndexDrift
from rubricator.workflows.worker.indices import Indices
from rubricator.workflows.worker.loop import Worker

if TYPE_CHECKING:
    from prometheus_client import Metric


def metrics_application(worker: Worker, indices: Indices) -> WSGIApplication:
    try:
        from prometheus_client import CollectorRegistry, ProcessCollector, make_wsgi_app
    except ImportError:
        raise InputError('metrics need an extra: run pip install ".[metrics]" in the Rubricator folder') from None
    registry = CollectorRegistry()
    registry.register(_Collector(worker, indices))
    ProcessCollector(registry=registry)
    return make_wsgi_app(registry)


class _Collector:
    def __init__(self, worker: Worker, indices: Indices) -> None:
        self._worker = worker
        self._indices = indices

    def collect(self) -> Iterator["Metric"]:
        from prometheus_client import Metric

        worker = self._worker

        def metric(name: str, kind: str, meaning: str, *samples: tuple[float, dict[str, str]]) -> Metric:
            family = Metric(f"rubricator_{name}", meaning, kind)
            for value, labels in samples:
                family.add_sample(
                    family.name + "_total" * (kind == "counter"), {"index": worker.index, **labels}, value
                )
            return family

        outcomes = ((count, {"outcome": outcome}) for outcome, count in asdict(worker.counts).items())
        yield metric("documents", "counter", "Documents that this worker has handled.", *outcomes)
        yield metric("setbacks", "counter", "Times that it had to back off.", (worker.setbacks, {}))
        yield metric("problems", "gauge", "Things that hold it up now.", (len(worker.problems), {}))
        yield metric("model", "gauge", "The model in use.", (1, {"model": worker.model}))
        with suppress(RubricatorError):
            (status,) = self._indices.status(worker.index).indices
            if status.documents or not status.problems:
                yield metric("backlog", "gauge", "Documents that wait, for all workers.", (status.backlog, {}))
                yield metric("failed", "gauge", "Documents that are marked as failed.", (status.failed, {}))
            for name, meaning, value in _drift_gauges(status.drift) if status.drift else ():
                if value is not None:
                    yield metric(name, "gauge", meaning, (float(value), {}))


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
