"""Documents that are added through the pages, and the indices that take them."""

from rubricator.core.documents import Fields
from rubricator.core.rubric import ingest_mark
from rubricator.errors import InputError
from rubricator.store.attachments import ATTACHMENTS, Attachment
from rubricator.store.contents import Contents
from rubricator.store.queries import MAX_WINDOW
from rubricator.workflows.figures import counted
from rubricator.workflows.ingest import ingest
from rubricator.workflows.reading import Input, Tally
from rubricator.workflows.workspace import Workspace


def upload_indices(workspace: Workspace) -> list[str]:
    """The attached indices that take uploads."""
    attachments = workspace.collection(ATTACHMENTS).page(size=MAX_WINDOW).items
    return sorted(each.index for each in attachments if _takes_uploads(workspace, each.index, each))


def check_upload_index(workspace: Workspace, index: str) -> None:
    attached = workspace.collection(ATTACHMENTS).get(index)
    if (attached or workspace.index(index).exists()) and not _takes_uploads(workspace, index, attached):
        raise InputError(f'the index "{index}" holds another program\'s documents: upload into a new one')


def upload_documents(workspace: Workspace, inputs: Input, index: str, fields: Fields, tally: Tally) -> str:
    """Add the records that have a title or a text, and say what came of it."""
    report = ingest(workspace, inputs, index, fields, tally, need_text=True)
    replaced = f", replacing {report.replaced:,} with the same ids" if report.replaced else ""
    return f'Added {counted(report.indexed, "document")} to "{index}"{replaced}'


def _takes_uploads(workspace: Workspace, index: str, attached: Attachment | None) -> bool:
    """Those do that we made or filled, and any that was attached by ingesting into it."""
    if workspace.index(index).is_pattern or (attached and attached.versioning == "external"):
        return False
    if attached and attached.versioning is None and not attached.proxied:
        return True
    contents = Contents(workspace.client, index)
    if contents.targets and all(target.made_by_us for target in contents.targets):
        return True
    return bool(contents.sample) and all(map(ingest_mark, contents.sample))
