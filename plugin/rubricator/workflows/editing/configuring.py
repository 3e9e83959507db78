"""Changing a project's settings, and giving it examples and documents, apart from training."""

from dataclasses import replace
from typing import Any, cast, get_args

from rubricator.core.documents import Fields
from rubricator.core.settings import language_options
from rubricator.core.taxonomy.concepts import listed
from rubricator.encoders import setting_for
from rubricator.errors import ConflictError, InputError
from rubricator.store.attachments import ATTACHMENTS, Attachment, Versioning
from rubricator.store.kinds import SETTINGS
from rubricator.store.locks import locked
from rubricator.workflows.journal import Journal, revision
from rubricator.workflows.reading import Input, Tally
from rubricator.workflows.training import checked
from rubricator.workflows.uploads import ExampleCounts, store_examples
from rubricator.workflows.worker import Indices
from rubricator.workflows.workspace import Workspace


def change_settings(workspace: Workspace, *, seen: str | None = None, **values: Any) -> None:
    """`seen` is the `journal.revision` of the settings that were edited."""
    if "encoder" in values:
        values["encoder"] = setting_for(values["encoder"])
    with Journal(workspace).change("Changed the settings") as change:
        old = workspace.settings()
        if seen is not None and seen != revision(old):
            raise ConflictError("someone else changed the settings while you were editing: look again, then repeat")
        if {"language", "other_languages"} & values.keys():
            others = listed(
                values.get("other_languages", () if "," in values.get("language", "") else old.other_languages)
            )
            values |= language_options(",".join([values.get("language", old.language), *others]))
        if (new := checked(replace(old, **values))) != old:
            change.put(SETTINGS, new)


def attached_names(workspace: Workspace) -> list[str]:
    return sorted(each.index for each in workspace.collection(ATTACHMENTS).page(size=1000).items)


def attach_index(workspace: Workspace, index: str, versioning: str | None, fields: Fields, *, seen: str) -> Attachment:
    """`seen` is the `journal.revision` of the attachment that was edited, or of None for a new one."""
    if versioning not in (None, *get_args(Versioning)):
        raise InputError("the versioning is either internal or external")
    with locked(workspace.indices, "attachments"):
        if seen != revision(workspace.collection(ATTACHMENTS).get(index)):
            if seen == revision(None):
                raise ConflictError(f'"{index}" is attached already: edit it under Settings')
            raise ConflictError(f'someone else changed "{index}" meanwhile: look again, then repeat')
        return Indices(workspace).attach(index, cast(Versioning | None, versioning), fields)


def add_examples(
    workspace: Workspace,
    fields: Fields,
    tally: Tally,
    *,
    inputs: Input = (),
    index: str | None = None,
    replace_all: bool = False,
) -> ExampleCounts:
    """Store the labelled documents of some input or an index. An admin's field names become the project's."""
    counts = store_examples(workspace, fields, tally, inputs, index, replace_all=replace_all)
    if workspace.role == "admin":
        change_settings(workspace, fields=fields)
    return counts
