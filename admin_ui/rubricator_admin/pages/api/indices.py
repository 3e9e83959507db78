from dataclasses import dataclass, replace
from typing import Annotated

from flask import current_app
from msgspec import Meta, field

from rubricator.core.paging import Page
from rubricator.store.attachments import Attachment, Versioning
from rubricator.workflows.editing.configuring import attach_index
from rubricator.workflows.journal import revision
from rubricator.workflows.worker import VERSIONING_HELP
from rubricator_admin.access import attached_index, project, workspace
from rubricator_admin.pages.api.routing import Resource
from rubricator_admin.pages.api.shapes import Given, Name, Revision, shown, whole

routes = Resource("Indices", "The indices whose documents the project files.")


class FieldNames(Given, kw_only=True):
    """Dotted paths. Those left out are as remembered, or else where the index's documents seem to have them."""

    id: Name | None = None
    title: Name | None = None
    text: Annotated[tuple[Name, ...], Meta(min_length=1, max_length=100)] | None = None
    date: Name | None = None


class Attaching(Given, kw_only=True):
    name: Annotated[Name, Meta(description="An index, an alias, a pattern or a data stream.")]
    versioning: Annotated[Versioning, Meta(description=VERSIONING_HELP)]
    fields: FieldNames = field(default_factory=FieldNames)
    revision: Revision | None = None


class Forgetting(Given, kw_only=True):
    index: Name


@dataclass(frozen=True, slots=True, kw_only=True)
class AttachedIndex(Attachment):
    revision: str


@routes.get("/indices", "admin")
def list_indices() -> Page[AttachedIndex]:
    """The attached indices, with their fields and versioning."""
    return whole([_shown(each) for each in project().indices.list()])


@routes.post("/indices", "admin")
def attach(body: Attaching) -> AttachedIndex:
    """Attach an index: map its rubric, let workers file it, and open it to every reader.

    It is checked as the worker checks it. To change one that is attached, send its `revision`.
    """
    fields = replace(project().indices.suggest_fields(body.name), **body.fields.values())
    wanted = Attachment(body.name, fields, body.versioning)
    # Asking for what is there already is no conflict, so that a deployment can be run again.
    same = [each for each in project().indices.list() if replace(each, proxied=False) == wanted]
    seen = body.revision or revision(next(iter(same), None))
    return _shown(attach_index(workspace(), body.name, body.versioning, fields, seen=seen))


@routes.delete("/indices", "admin")
def forget_index(query: Forgetting) -> None:
    """Let go of an index. Its documents, their rubrics and editors' corrections stay."""
    with current_app.config["SUPERVISOR"].paused(name := attached_index(query.index)):
        project().indices.forget(name)


def _shown(attachment: Attachment) -> AttachedIndex:
    return shown(AttachedIndex, attachment, revision=revision(attachment))
