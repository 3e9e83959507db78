"""How far the workers are, read from the project's own indices and the user's. It works with no worker running."""

from dataclasses import dataclass, replace
from datetime import datetime

from rubricator.core.rubric import RubricField
from rubricator.errors import RubricatorError, UnavailableError
from rubricator.store.attachments import Attachment, Versioning
from rubricator.store.progress import CURSORS, Cursor, Heartbeat, cursor_key
from rubricator.store.queries import Query, all_of, everything, field_is, none_of, rubric_is
from rubricator.store.shards import Shard
from rubricator.store.targets import Target, find_targets, page_of_open, retired
from rubricator.workflows.drift import IndexDrift, measure_drift
from rubricator.workflows.index_fields import check_has_text
from rubricator.workflows.worker import admission
from rubricator.workflows.worker.crew import live_workers
from rubricator.workflows.worker.revising import basis
from rubricator.workflows.workspace import Workspace

_SAMPLE = 10
_Cursors = list[tuple[Shard, Cursor | None]]


@dataclass(frozen=True, slots=True)
class Failure:
    id: str
    reason: str


@dataclass(frozen=True, slots=True)
class IndexStatus:
    """`backlog` counts the documents that wait to be looked at, of which many may need no write.

    `failures` is a sample of the `failed` documents. Those `left_alone` could not even be marked.
    `drift` is None without a model or an index; its problems are among the `problems`.
    The indices that are `read_only`, or closed, keep the rubrics that they have, and are no part of the backlog.
    """

    index: str
    versioning: Versioning | None
    documents: int = 0
    backlog: int = 0
    rate: float = 0.0
    failed: int = 0
    failures: tuple[Failure, ...] = ()
    left_alone: tuple[Failure, ...] = ()
    workers: tuple[Heartbeat, ...] = ()
    problems: tuple[str, ...] = ()
    drift: IndexDrift | None = None
    read_only: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Status:
    project: str
    model: str | None
    published: datetime | None
    indices: tuple[IndexStatus, ...]
    lacks_encoder: bool = False


def index_status(workspace: Workspace, attachment: Attachment, model: str) -> IndexStatus:
    workers = live_workers(workspace, attachment.index)
    status = IndexStatus(attachment.index, attachment.versioning, rate=sum(w.rate for w in workers), workers=workers)
    problems = [problem for worker in workers for problem in worker.problems]
    try:
        targets = find_targets(workspace.client, attachment.index)
        resting = tuple(target.name for target in retired(targets))
        targets = [target for target in targets if target.name not in resting]
        status, problems = replace(status, read_only=resting), problems + _problems(workspace, attachment, targets)
        if readable := [target for target in targets if not target.is_closed]:
            cursors = _cursors(workspace, attachment, readable)
            status = _with_documents(workspace, attachment, model, cursors, status)
            check_has_text(workspace, attachment.index, attachment.fields)
            if model:
                current = _current(cursors, model, attachment, workspace.rubric_field())
                if current and resting:
                    current = all_of(current, none_of(field_is("_index", resting)))
                drift = measure_drift(workspace, attachment, current)
                status, problems = replace(status, drift=drift), [*problems, *drift.problems]
    except RubricatorError as error:
        problems.append(error.plain)
    return replace(status, problems=tuple(dict.fromkeys(problems)))


def _problems(workspace: Workspace, attachment: Attachment, targets: list[Target]) -> list[str]:
    problems = [] if targets else [f'there is no index "{attachment.index}" at present']
    for target in targets:
        try:
            admission.check_usable(workspace, attachment, target)
        except UnavailableError:
            raise
        except RubricatorError as error:
            problems.append(error.plain)
    return problems


def _cursors(workspace: Workspace, attachment: Attachment, targets: list[Target]) -> _Cursors:
    shards = {
        cursor_key(attachment.index, target.uuid, number): Shard(workspace.client, target, number)
        for target in targets
        for number in range(target.shards)
    }
    cursors = workspace.collection(CURSORS).get_many(list(shards))
    return [(shard, cursors.get(key)) for key, shard in shards.items()]


def _with_documents(
    workspace: Workspace, attachment: Attachment, model: str, cursors: _Cursors, status: IndexStatus
) -> IndexStatus:
    field = workspace.rubric_field()
    failed = page_of_open(
        workspace.client, attachment.index, rubric_is(field, "status", "failed"), [field.part("error")], size=_SAMPLE
    )
    return replace(
        status,
        documents=page_of_open(workspace.client, attachment.index, everything(), size=0).total,
        backlog=sum(_backlog(shard, cursor, model, attachment, field) for shard, cursor in cursors),
        failed=failed.total,
        failures=tuple(
            Failure(hit["_id"], hit["_source"].get(field.name, {}).get("error", "")) for hit in failed.items
        ),
        left_alone=tuple(Failure(*entry) for _, cursor in cursors if cursor for entry in cursor.left_alone.items()),
    )


def _current(cursors: _Cursors, model: str, attachment: Attachment, field: RubricField) -> Query | None:
    """The documents that are known to be filed as the model files them, if they are a fair sample.

    A worker rewrites only the rubrics that change, so part of the way through, those that name the model are not.
    Without checkpoints it sweeps again and again, and a sweep then says nothing of the model.
    """
    begun = [each for shard, each in cursors if each and each.basis == basis(model, attachment, shard.target)]
    if not begun:
        return rubric_is(field, "model", model)
    if any(cursor.history and cursor.swept < cursor.sweep_end for cursor in begun):
        return None
    return everything()


def _backlog(shard: Shard, cursor: Cursor | None, model: str, attachment: Attachment, field: RubricField) -> int:
    if cursor is None:
        return shard.count((-1, None), unless=rubric_is(field, "model", model))
    if cursor.basis != basis(model, attachment, shard.target):
        return shard.count((-1, None))
    return shard.count((cursor.position, None), (cursor.swept, cursor.sweep_end))
