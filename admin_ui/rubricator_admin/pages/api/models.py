from typing import Annotated

from msgspec import Meta

from rubricator.core.editing.changes import Difference
from rubricator.core.paging import Page
from rubricator.errors import NotFoundError
from rubricator.workflows.editing.overview import unpublished
from rubricator.workflows.editing.releases import Comparison, KeptModels, Movement, Releases
from rubricator.workflows.jobs import Job
from rubricator_admin.access import project, workspace
from rubricator_admin.pages.api.routing import Resource
from rubricator_admin.pages.api.shapes import Given, InIndex, Name, whole
from rubricator_admin.pages.jobs import start_training

routes = Resource("Models", "Training, publishing and rolling back.")

Replaced = Annotated[Name, Meta(description="The model that you saw published. If another is by now, you get 409.")]
Force = Annotated[bool, Meta(description="Publish even a model that is much worse than the published one.")]


class Training(Given, kw_only=True):
    publish: bool = False
    force: Force = False


class Publishing(Given, kw_only=True):
    replacing: Replaced | None = None


class Forcing(Publishing, kw_only=True):
    force: Force = False


@routes.get("/changes", "editor")
def list_unpublished_changes() -> Page[Difference]:
    """What training and publishing now would change."""
    return whole(unpublished(workspace()))


@routes.post("/train", "editor", status=202)
def train(body: Training) -> Job:
    """Start training in the background.

    Follow it at `/api/job`. The model goes live only with `publish`. If a job is running, you get 409.
    """
    start_training(publish=body.publish, force=body.force)
    return get_job()


@routes.get("/job", "editor")
def get_job() -> Job:
    """The running job, or else the last one."""
    if (job := project().jobs.latest()) is None:
        raise NotFoundError("no job has been started yet")
    return job


@routes.get("/models", "editor")
def list_models() -> KeptModels:
    """The kept models, and which is published."""
    return _releases().shelf()


@routes.get("/models/<model>", "editor")
def compare_model(model: str) -> Comparison:
    """A model against the published one: quality, the error-rate curve and the changes."""
    return _releases().compare(model)


@routes.get("/models/<model>/moves", "editor")
def list_moves(model: str, query: InIndex) -> Movement:
    """The documents that a model would file differently."""
    return _releases().movement(model, query.attached())


@routes.post("/models/<model>/publish", "editor")
def publish_model(model: str, body: Forcing) -> KeptModels:
    """Make a kept model the one that files documents.

    One that is much worse than the published model gets 409, unless by `force`.
    """
    project().models.publish(model, seen=body.replacing, force=body.force)
    return list_models()


@routes.post("/roll-back", "editor")
def roll_back(body: Publishing) -> KeptModels:
    """Publish the model that was published before this one."""
    project().models.roll_back(seen=body.replacing)
    return list_models()


def _releases() -> Releases:
    return project().releases
