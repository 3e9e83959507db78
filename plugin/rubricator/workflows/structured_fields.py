"""The fields that rules and evidence name: finding their values for examples, and saying where there are none."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from rubricator.core.documents import Document, Example, Fields
from rubricator.errors import NotFoundError
from rubricator.store.attachments import ATTACHMENTS, Attachment
from rubricator.store.queries import has, with_ids
from rubricator.workflows.reading import hit_document
from rubricator.workflows.workspace import Workspace

_IDS_AT_ONCE = 5000


def with_values(
    workspace: Workspace, examples: Sequence[Example], paths: Collection[str], fields: Fields
) -> Sequence[Example]:
    """An example that lacks one of these fields takes it from the indexed document with its id and text.

    None keeps a field that holds its label, or a rule on that would look infallible.
    """
    if not paths:
        return examples
    wanted = {*paths} - {fields.categories, fields.attribute}
    values = [{path: found for path, found in each.values if path in wanted} for each in examples]
    lacking = defaultdict(list)
    for example, own in zip(examples, values, strict=True):
        if len(own) < len(wanted):
            lacking[example.id].append((example, own))
    for attachment in _attached(workspace):
        for document in _indexed(workspace, attachment, sorted(lacking), wanted):
            for example, own in lacking[document.id]:
                if example.document == document:
                    own |= dict(document.values(wanted - own.keys()))
    return [replace(each, values=tuple(sorted(own.items()))) for each, own in zip(examples, values, strict=True)]


def missing_fields(workspace: Workspace, paths: Collection[str], examples: Sequence[Example] = ()) -> tuple[str, ...]:
    """A notice for each field that nothing has, which may be misspelt, or that only the examples lack."""
    kept, notices = {path for each in examples for path, _ in each.values}, []
    for path in sorted({*paths} - kept):
        counts = []
        for attachment in _attached(workspace):
            with suppress(NotFoundError):
                counts.append(workspace.index(attachment.index).count(has(path)))
        if counts and not any(counts):
            notices.append(f'No indexed document was found with the field "{path}": check its spelling.')
        elif examples:
            notices.append(
                f'No example has the field "{path}", so its effect is neither learned nor measured. Examples keep only '
                "the fields that the project named when it read them: give them again."
            )
    return tuple(notices)


def _attached(workspace: Workspace) -> list[Attachment]:
    return sorted(workspace.collection(ATTACHMENTS).scan(), key=lambda each: each.index)


def _indexed(
    workspace: Workspace, attachment: Attachment, ids: Sequence[str], paths: Collection[str]
) -> Iterator[Document]:
    index, source = workspace.index(attachment.index), [*attachment.fields.text_paths, *paths]
    with suppress(NotFoundError):
        for start in range(0, len(ids), _IDS_AT_ONCE):
            for hit in index.scan(with_ids(ids[start : start + _IDS_AT_ONCE]), _source=source):
                yield hit_document(hit, attachment.fields)
