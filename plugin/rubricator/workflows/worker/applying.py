"""Carrying out a plan, and accounting for each of its documents."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from rubricator.store.bulk import BulkOutcome
from rubricator.store.hits import HitReader
from rubricator.store.progress import Counts
from rubricator.store.rewriting import OVERTAKEN, Rewriter
from rubricator.store.shards import refresh
from rubricator.store.targets import Target
from rubricator.workflows.worker import admission
from rubricator.workflows.worker.revising import BatchPlan, Reviser, Revision
from rubricator.workflows.workspace import Workspace

_IDS_AT_ONCE = 200
_TRIES = 3


@dataclass(frozen=True, slots=True)
class Result:
    """`seq_nos` are the numbers that our writes got. `overtaken` holds ids, and `left_alone` a reason for each id."""

    counts: Counts
    seq_nos: list[int]
    overtaken: list[str]
    left_alone: dict[str, str]


def apply(rewriter: Rewriter, plan: BatchPlan, reviser: Reviser | None = None) -> Result:
    """With a reviser, a document whose rubric the engine rejects is marked `failed`, if the engine takes that."""
    done = _write(rewriter, plan.revisions)
    if reviser:
        done = _mark_rejected(rewriter, reviser, done)
    counts = Counter({"read": len(plan.hits), "unchanged": len(plan.kept), "left_alone": len(plan.left_alone)})
    counts["failed"] = sum(rubric["status"] == "failed" for rubric in plan.kept)
    seq_nos, overtaken, left_alone = [], [], dict(plan.left_alone)
    for revision, outcome in done:
        if outcome.status in OVERTAKEN:
            overtaken.append(revision.hit.id)
        elif outcome.error:
            counts["left_alone"] += 1
            left_alone[revision.hit.id] = outcome.error
        else:
            counts["unchanged" if outcome.seq_no is None else "written"] += 1
            counts["failed"] += (revision.after or {}).get("status") == "failed"
            seq_nos += [] if outcome.seq_no is None else [outcome.seq_no]
    return Result(Counts(overtaken=len(overtaken), **counts), sorted(seq_nos), overtaken, left_alone)


def reannotate(workspace: Workspace, reviser: Reviser, target: Target, ids: Iterable[str]) -> Counts:
    """File the documents with these ids now, and try again those that their owner changes meanwhile."""
    client = workspace.client
    reader = HitReader(client)
    rewriter = admission.rewriter(workspace, reviser.attachment, target)
    counts, waiting = Counts(), list(ids)
    for _ in range(_TRIES):
        refresh(client, target)
        batches, waiting = in_batches(waiting), []
        for batch in batches:
            hits = [hit for hit in reader.by_ids(target.through, [target], batch) if hit.index == target.name]
            result = apply(rewriter, reviser.plan(hits), reviser)
            counts += result.counts
            waiting += result.overtaken
        if not waiting:
            break
    if counts.written:
        refresh(client, target)
    return replace(counts, read=counts.read - counts.overtaken + len(waiting), overtaken=len(waiting))


def in_batches(ids: Sequence[str]) -> list[Sequence[str]]:
    return [ids[start : start + _IDS_AT_ONCE] for start in range(0, len(ids), _IDS_AT_ONCE)]


def _write(rewriter: Rewriter, revisions: Sequence[Revision]) -> list[tuple[Revision, BulkOutcome]]:
    return list(
        zip(revisions, rewriter.write([(each.hit, {each.field.name: each.after}) for each in revisions]), strict=True)
    )


def _mark_rejected(
    rewriter: Rewriter, reviser: Reviser, done: list[tuple[Revision, BulkOutcome]]
) -> list[tuple[Revision, BulkOutcome]]:
    settled, marks = [], []
    for revision, outcome in done:
        if outcome.error_type is None or outcome.status in OVERTAKEN:
            settled.append((revision, outcome))
            continue
        mark = reviser.failed(f"the engine rejects its rubric: {outcome.error}", (revision.after or {})["fingerprint"])
        if reviser.differs(revision.before, mark):
            marks.append(replace(revision, after=mark))
        else:
            settled.append((replace(revision, after=mark), BulkOutcome(200)))
    return settled + _write(rewriter, marks)
