"""Carrying out a plan, and accounting for each of its documents."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from rubricator.store.bulk import BulkOutcome
from rubricator.store.hits import HitReader
from rubricator.store.progress import Counts
from rubricator.store.rewriting import OVERTAKEN, Rewriter
from rubricator.store.shards import refresh
from rubricator.store.targets import Target
from rubricator.workflows.worker.joint import JointReviser
from rubricator.workflows.worker.revising import BatchPlan, Reviser, Revision
from rubricator.workflows.workspace import Workspace

_IDS_AT_ONCE = 200
_TRIES = 3

_Write = list[Revision]
"""Those of one document, one for each project whose rubric changes."""


@dataclass(frozen=True, slots=True)
class Result:
    """`seq_nos` are the numbers that our writes got. `overtaken` holds ids, and `left_alone` a reason for each id."""

    counts: Counts
    seq_nos: list[int]
    overtaken: list[str]
    left_alone: dict[str, str]


def apply(rewriter: Rewriter, plan: BatchPlan, reviser: JointReviser | None = None) -> Result:
    """With a reviser, a document whose rubric the engine rejects is marked `failed`, if the engine takes that."""
    by_hit: dict[int, _Write] = defaultdict(list)
    for revision in plan.revisions:
        by_hit[id(revision.hit)].append(revision)
    done = _write(rewriter, list(by_hit.values()))
    if reviser:
        done = _mark_rejected(rewriter, reviser, done)
    failed = set(map(id, plan.failing))
    fates = {id(hit): "left_alone" if hit.id in plan.left_alone else "unchanged" for hit in plan.hits}
    seq_nos, overtaken, left_alone = [], [], dict(plan.left_alone)
    for revisions, outcome in done:
        hit = revisions[0].hit
        if outcome.status in OVERTAKEN:
            fates[id(hit)] = "overtaken"
            overtaken.append(hit.id)
        elif outcome.error:
            fates[id(hit)], left_alone[hit.id] = "left_alone", outcome.error
        else:
            failed.update(id(hit) for each in revisions if (each.after or {}).get("status") == "failed")
            if outcome.seq_no is not None:
                fates[id(hit)] = "left_alone" if hit.id in left_alone else "written"
                seq_nos.append(outcome.seq_no)
    counts = Counter(fates.values())
    counts["failed"] = sum(fates[each] in ("written", "unchanged") for each in failed)
    return Result(Counts(read=len(plan.hits), **counts), sorted(seq_nos), overtaken, left_alone)


def reannotate(workspace: Workspace, reviser: Reviser, target: Target, ids: Iterable[str]) -> Counts:
    """File the documents with these ids now, and try again those that their owner changes meanwhile."""
    client = workspace.client
    reader = HitReader(client)
    alone = JointReviser([workspace], [reviser])
    rewriter = alone.rewriter(target)
    counts, waiting = Counts(), list(ids)
    for _ in range(_TRIES):
        refresh(client, target)
        batches, waiting = in_batches(waiting), []
        for batch in batches:
            hits = [hit for hit in reader.by_ids(target.through, [target], batch) if hit.index == target.name]
            result = apply(rewriter, reviser.plan(hits), alone)
            counts += result.counts
            waiting += result.overtaken
        if not waiting:
            break
    if counts.written:
        refresh(client, target)
    return replace(counts, read=counts.read - counts.overtaken + len(waiting), overtaken=len(waiting))


def in_batches(ids: Sequence[str]) -> list[Sequence[str]]:
    return [ids[start : start + _IDS_AT_ONCE] for start in range(0, len(ids), _IDS_AT_ONCE)]


def _write(rewriter: Rewriter, writes: Sequence[_Write]) -> list[tuple[_Write, BulkOutcome]]:
    rubrics = [(revisions[0].hit, {each.field.name: each.after for each in revisions}) for revisions in writes]
    return list(zip(writes, rewriter.write(rubrics), strict=True))


def _mark_rejected(
    rewriter: Rewriter, reviser: JointReviser, done: list[tuple[_Write, BulkOutcome]]
) -> list[tuple[_Write, BulkOutcome]]:
    settled, again = [], []
    for revisions, outcome in done:
        if outcome.error_type is None or outcome.status in OVERTAKEN:
            settled.append((revisions, outcome))
            continue
        reason = f"the engine rejects its rubric: {outcome.error}"
        marks = [
            replace(each, after=reviser.of(each.field).failed(reason, (each.after or {})["fingerprint"]))
            for each in revisions
        ]
        if any(reviser.of(each.field).differs(each.before, each.after or {}) for each in marks):
            again.append(marks)
        else:
            settled.append((marks, BulkOutcome(200)))
    return settled + _write(rewriter, again)
