"""Deciding whether an index may be written to, before anything in it is touched."""

from collections.abc import Sequence

from rubricator.errors import ConflictError, EngineError, Hint, InputError
from rubricator.store import claims
from rubricator.store.attachments import Attachment, Versioning
from rubricator.store.hits import HitReader
from rubricator.store.mappings import ANOTHER_FIELD
from rubricator.store.rewriting import Rewriter
from rubricator.store.targets import Target
from rubricator.workflows import sharing
from rubricator.workflows.index_fields import other_attachments
from rubricator.workflows.workspace import Workspace

VERSIONING_HELP = (
    'Choose "external" if any program writes to the index with version_type=external or external_gte, as connectors '
    'and change-data-capture tools often do; otherwise "internal".'
)
_SAMPLE = 200

Attached = tuple[Workspace, Attachment]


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
    """Refuse an index that rubrics would harm, or whose field another project files."""
    sharing.check_fits(workspace, target, workspace.rubric_field(), attachment.fields)
    # A hazard under either versioning is named first, to spare the user a question whose answer will not help.
    if hazard := target.hazard("internal") or target.hazard(versioning_of(attachment, target)):
        raise InputError(f'the index "{target.name}" {hazard}')
    if versioning_of(attachment, target) == "internal" and any(
        each.external for each in claims.claims_on(target).values()
    ):
        for claim in claims.other_claims(workspace.indices, target).values():
            if claim.external:
                raise ConflictError(
                    f'the project "{claim.project}" files the index "{target.name}" with external versioning',
                    Hint("give both the same versioning", options=("versioning",)),
                )


def check_writable(workspace: Workspace, attachment: Attachment, target: Target) -> None:
    """All that the index itself tells."""
    check_open(target)
    check_safe(workspace, attachment, target)


def check_usable(workspace: Workspace, attachment: Attachment, target: Target) -> None:
    """All that can be told without a write."""
    check_writable(workspace, attachment, target)
    check_agreed(workspace, attachment, target)


def check_agreed(workspace: Workspace, attachment: Attachment, target: Target) -> None:
    """Under two names that file one index differently, each worker would undo the other's writes for ever."""
    for other in other_attachments(workspace, attachment.index, target):
        also = f'the index "{target.name}" is also attached as "{other.index}"'
        if other.fields.text_paths != attachment.fields.text_paths:
            raise ConflictError(
                f"{also}, with other fields ({', '.join(other.fields.text_paths)})",
                Hint("detach one of the names, or give both the same fields", options=("title-field", "fields")),
            )
        # A name without a versioning has none to go by in another program's index, so no worker writes under it.
        unsaid = "internal" if target.made_by_us else None
        if {other.versioning or unsaid, attachment.versioning or unsaid} == {"internal", "external"}:
            raise ConflictError(
                f"{also}, with {other.versioning or unsaid} versioning",
                Hint("detach one of the names, or give both the same versioning", options=("versioning",)),
            )


def rewriter(attached: Sequence[Attached], target: Target) -> Rewriter:
    """One that puts the index through each project's `check_writable` again before each request."""

    def check(now: Target) -> None:
        for workspace, attachment in attached:
            check_writable(workspace, attachment, now)
            # Only this tells an index that was made anew in a serverless project. A write would map the rubric as text.
            if not now.maps(workspace.rubric_field()):
                raise ConflictError(f'the index "{now.name}" has lost the mapping of its rubrics: repeat')

    external = "external" in [versioning_of(attachment, target) for _, attachment in attached]
    return Rewriter(attached[0][0].client, target, "external" if external else "internal", check)


def check_open(target: Target) -> None:
    if why := target.closed_to_writes():
        raise EngineError(f'the index "{target.name}" {why}')


def try_out(workspace: Workspace, attachment: Attachment, target: Target) -> None:
    """Find out what only the engine or the documents can tell. Nothing changes."""
    rewriter([(workspace, attachment)], target).probe()
    check_no_own_rubrics(workspace, target)


def check_no_own_rubrics(workspace: Workspace, target: Target) -> None:
    """Where fields are not mapped by themselves, our mapping would make the engine reject the owner's namesake."""
    field = workspace.rubric_field()
    if target.maps(field):
        return
    sample = HitReader(workspace.client).sample(target, _SAMPLE)
    if hit := next((hit for hit in sample if field.is_taken(hit.body.source or {})), None):
        raise InputError(
            f'the document "{hit.id}" in "{target.name}" has a field "{field.name}" of its own', ANOTHER_FIELD
        )


def stake(workspace: Workspace, attachment: Attachment, target: Target) -> None:
    claim = claims.Claim(workspace.indices.project, attachment.is_external)
    claims.stake(workspace.client, target, workspace.rubric_field(), claim)
    claims.note_fields(workspace.indices, target, attachment.fields)


def admit(workspace: Workspace, attachment: Attachment, target: Target) -> None:
    """Make an index ready for its first rubric, or refuse it."""
    check_usable(workspace, attachment, target)
    try_out(workspace, attachment, target)
    stake(workspace, attachment, target)
