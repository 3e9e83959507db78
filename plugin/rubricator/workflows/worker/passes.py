"""Single passes over a whole index that keep no cursor: showing what would change, and taking the rubrics out."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from elasticsearch import Elasticsearch

from rubricator.core.rubric import RubricField
from rubricator.store.hits import Hit
from rubricator.store.progress import Counts
from rubricator.store.retrying import patiently
from rubricator.store.rewriting import Rewriter
from rubricator.store.shards import Shard, refresh
from rubricator.store.targets import Target
from rubricator.workflows.worker.applying import apply
from rubricator.workflows.worker.events import warn
from rubricator.workflows.worker.pace import Throttle
from rubricator.workflows.worker.revising import BatchPlan, Revision, obstacle, stored_rubric

_MOST_PASSES = 10


def pages(client: Elasticsearch, target: Target, throttle: Throttle, having: str | None = None) -> Iterator[list[Hit]]:
    """The documents that are searchable now."""
    for number in range(target.shards):
        shard = Shard(client, target, number)
        after, until = -1, patiently(client, shard.visible_head).newest
        while after < until and throttle.wait():
            hits, after = patiently(client, partial(shard.read, after, until, most=throttle.page, having=having))
            throttle.spend(len(hits))
            yield hits


def strip(client: Elasticsearch, target: Target, field: RubricField, rewriter: Rewriter, throttle: Throttle) -> Counts:
    """A partial update by the owner carries the rubric along, past where a pass is reading; so passes are repeated."""
    written, last = 0, Counts()
    left_alone: dict[str, str] = {}
    for _ in range(_MOST_PASSES):
        patiently(client, partial(refresh, client, target))
        last = Counts()
        for hits in pages(client, target, throttle, having=field.part("status")):
            result = patiently(client, partial(apply, rewriter, _removal(hits, field)))
            last += result.counts
            left_alone |= result.left_alone
        written += last.written
        if not (last.written or last.overtaken):
            break
    for document, reason in left_alone.items():
        warn("document left alone", index=target.name, id=document, reason=reason)
    return replace(last, read=written + last.overtaken + last.left_alone, written=written)


def _removal(hits: list[Hit], field: RubricField) -> BatchPlan:
    ours = [(hit, rubric) for hit in hits if (rubric := stored_rubric(hit, field))]
    unreadable = {hit.id: reason for hit in hits if hit.body.source is None and (reason := obstacle(hit, field))}
    return BatchPlan(hits, [Revision(hit, field, rubric, None) for hit, rubric in ours], left_alone=unreadable)
