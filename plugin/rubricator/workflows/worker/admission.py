"""Deciding whether an index may be written to, before anything in it is touched."""

from rubricator.core.rubric import has_foreign_rubric
from rubricator.errors import ConflictError, EngineError, Hint, InputError
from rubricator.store import claims
from rubricator.store.attachments import Attachment, Versioning
from rubricator.store.claims import Claim
from rubricator.store.hits import HitReader, window
from rubricator.store.rewriting import Rewriter
from rubricator.store.targets import Target
from rubricator.workflows.workspace import Workspace

VERSIONING_HELP = (
    'Choose "external" if any program writes to the index with version_type=external or external_gte, as connectors '
    'and change-data-capture tools often do; otherwise "internal".'
)
_SAMPLE = 200


class VersioningNeededError(InputError):
    """The index does not reveal how it is versioned, and a wrong guess would get its owner's writes rejected."""


def versioning_of(attachment: Attachment, target: Target) -> Versioning:
    if attachment.versioning is None and not target.made_by_us:
        raise VersioningNeededError(
            f'{VERSIONING_HELP} The index "{target.name}" does not tell which it has',
            Hint("say whether it is internal or external", options=("versioning",)),
        )
    return attachment.versioning or "internal"


def check_safe(workspace: Workspace, attachment: Attachment, target: Target) -> None:
    """Refuse an index that rubrics would harm, or that another project files."""
    # A hazard under either versioning is named first, to spare the user a question whose answer will not help.
    if hazard := target.hazard("internal") or target.hazard(versioning_of(attachment, target)):
        raise InputError(f'the index "{target.name}" {hazard}')
    claims.check_unclaimed(workspace.indices, target)


def check_usable(workspace: Workspace, attachment: Attachment, target: Target) -> None:
    """All that can be told without a write, for an index that is attached already."""
    check_open(target)
    check_safe(workspace, attachment, target)
    claim, ours = claims.claim_on(target), Claim.of(workspace.indices.project, attachment.fields)
    if claim and claim.project == ours.project and claim != ours:
        raise ConflictError(
            f'the index "{target.name}" is now filed from other fields, under another name: give both the same fields'
        )


def check_open(target: Target) -> None:
    if why := target.closed_to_writes():
        raise EngineError(f'the index "{target.name}" {why}')


def try_out(workspace: Workspace, attachment: Attachment, target: Target) -> None:
    """Find out what only the engine or the documents can tell. Nothing changes."""
    Rewriter(workspace.client, target, versioning_of(attachment, target)).probe()
    if "rubric.status" in target.fields:
        return
    # Where fields are not mapped by themselves, our mapping would make the engine reject the owner's own `rubric`.
    sample = HitReader(workspace.client).search(target.name, [target], {"size": min(_SAMPLE, window(target))})
    if hit := next((hit for hit in sample if has_foreign_rubric(hit.body.source or {})), None):
        raise InputError(
            f'the document "{hit.id}" in "{target.name}" has a field "rubric" of its own: '
            "copy the index to one where that has another name"
        )


def stake(workspace: Workspace, attachment: Attachment, target: Target) -> None:
    claims.stake(workspace.client, target, Claim.of(workspace.indices.project, attachment.fields))


def admit(workspace: Workspace, attachment: Attachment, target: Target) -> None:
    """Make an index ready for its first rubric, or refuse it."""
    check_usable(workspace, attachment, target)
    try_out(workspace, attachment, target)
    stake(workspace, attachment, target)
