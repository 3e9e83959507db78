from dataclasses import dataclass
from typing import Annotated

from msgspec import Meta

from rubricator.core import attributes
from rubricator.core.model import LEARNERS, STRATEGIES
from rubricator.core.roles import Role
from rubricator.core.settings import Settings
from rubricator.workflows.editing.overview import Spread, spread
from rubricator.workflows.journal import revision
from rubricator.workflows.unlabelled import KEYWORDS
from rubricator.workflows.worker.status import Status
from rubricator_admin.access import account, attached_indices, project, workspace
from rubricator_admin.pages.api.routing import Resource
from rubricator_admin.pages.api.shapes import Given, InIndex, Name, Names, Rate, Revision, Words, one_of, shown

routes = Resource("Project", "Who you are, how the project stands, and its settings.")


class StatusOptions(Given, kw_only=True):
    index: Name | None = None


class SettingChanges(Given, kw_only=True):
    language: Name | None = None
    other_languages: Names | None = None
    language_field: Words | None = None
    rubric_field: Name | None = None
    learner: Annotated[str, one_of(LEARNERS)] | None = None
    attribute_learner: Annotated[str, one_of(attributes.LEARNERS)] | None = None
    strategy: Annotated[Name, Meta(examples=list(STRATEGIES))] | None = None
    error_rate: Rate | None = None
    max_concepts: Annotated[int, Meta(ge=1, le=100)] | None = None
    encoder: Annotated[Name, Meta(examples=["auto", "none", "intfloat/e5-small-v2"])] | None = None
    unlabelled: Annotated[str, one_of(KEYWORDS)] | None = None
    revision: Revision


@dataclass(frozen=True, slots=True)
class Caller:
    """`indices` are those attached to the project."""

    name: str
    role: Role
    teams: tuple[str, ...]
    project: str
    indices: list[str]


@dataclass(frozen=True, slots=True, kw_only=True)
class ShownSettings(Settings):
    revision: str


@routes.get("/me", "reader")
def get_caller() -> Caller:
    """The token's account, and the indices that it can reach."""
    return shown(Caller, account(), project=project().name, indices=attached_indices())


@routes.get("/status", "editor")
def get_status(query: StatusOptions) -> Status:
    """The published model, and each index's backlog, workers, failures and drift."""
    return project().indices.status(query.index)


@routes.get("/status/documents", "editor")
def count_documents(query: InIndex) -> Spread:
    """An index's documents by status, branch and attribute."""
    return spread(workspace(), query.attached())


@routes.get("/settings", "admin")
def get_settings() -> ShownSettings:
    """The options that the project remembers."""
    return shown(ShownSettings, settings := project().settings, revision=revision(settings))


@routes.patch("/settings", "admin")
def edit_settings(body: SettingChanges) -> ShownSettings:
    """Change the settings, which go live with the next model."""
    project().change_settings(seen=body.revision, **body.values("revision"))
    return get_settings()
