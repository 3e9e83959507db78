"""The fields that an index is read by. They are the index's own: no file or example changes what its documents use."""

from dataclasses import replace

from rubricator.core.documents import Fields
from rubricator.core.field_choice import guess_fields, quoted
from rubricator.errors import Hint, InputError
from rubricator.store import claims
from rubricator.store.attachments import ATTACHMENTS, Attachment
from rubricator.store.contents import Contents
from rubricator.store.queries import MAX_WINDOW
from rubricator.store.targets import Target, find_targets
from rubricator.workflows import sharing
from rubricator.workflows.workspace import Workspace

_PROSE = "some words"


def other_attachments(workspace: Workspace, index: str, target: Target) -> list[Attachment]:
    """Those under another name that take in the same index."""
    attachments = workspace.collection(ATTACHMENTS).page(size=MAX_WINDOW).items
    return [each for each in attachments if each.index != index and target.goes_by(each.index)]


def remembered(workspace: Workspace, index: str) -> Attachment | None:
    """The name's attachment; or else what is known under another name, or noted in an index that we made."""
    if known := workspace.collection(ATTACHMENTS).get(workspace.index(index).name):
        return known
    targets = find_targets(workspace.client, index)
    others = [other_attachments(workspace, index, target) for target in targets]
    if others and all(others):
        versionings = {each.versioning for of_one in others for each in of_one}
        return Attachment(index, others[0][0].fields, versionings.pop() if len(versionings) == 1 else None)
    noted = set(map(claims.noted_fields, targets))
    if len(noted) != 1 or not (fields := noted.pop()):
        return None
    is_shared = any(claims.other_claims(workspace.indices, target) for target in targets)
    return Attachment(index, sharing.with_own_labels(workspace, fields) if is_shared else fields)


def suggested(workspace: Workspace, index: str) -> Fields:
    """Those that are remembered, or else those that its documents use; without documents, its mapping decides."""
    if known := remembered(workspace, index):
        return known.fields
    contents = Contents(workspace.client, index)
    sample = contents.sample or [dict.fromkeys(contents.mapped_as_text(), _PROSE)]
    return guess_fields(sample, workspace.settings().fields)


def check_has_text(workspace: Workspace, index: str, fields: Fields) -> None:
    """Refuse fields under which no document of an index could be filed."""
    contents = Contents(workspace.client, index)
    if contents.use(fields.text_paths) or not contents.sample:
        return
    problem = f'no document of "{index}" has text in {quoted(fields.text_paths, " or ")}'
    if found := [path for path in guess_fields(contents.sample, fields).text_paths if contents.use([path])]:
        problem += f", but they have some in {quoted(found)}"
    raise InputError(problem, Hint("name its fields", options=("title-field", "fields")))


def after_adding(workspace: Workspace, index: str, named: Fields) -> Fields:
    """The index's fields once records with the `named` ones are added. One changes only if no document loses by it."""
    known = remembered(workspace, index)
    if known is None or known.fields == named:
        return named
    contents, old = Contents(workspace.client, index), known.fields
    if workspace.role != "admin" or any(other_attachments(workspace, index, each) for each in contents.targets):
        return old
    kept = {
        part: getattr(old, part)
        for part in ("id", "title", "date")
        if getattr(old, part) != getattr(named, part) and contents.use([getattr(old, part)])
    }
    dropped = [path for path in old.text if path not in named.text]
    return replace(named, text=old.text if contents.use(dropped) else named.text, **kept)
