"""Training in the background, and the progress of any job."""

from functools import partial

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from rubricator.workflows.figures import counted
from rubricator.workflows.jobs import Outcome
from rubricator.workflows.training import TrainingReport
from rubricator_admin.access import allow, project
from rubricator_admin.replies import done

blueprint = Blueprint("jobs", __name__, url_prefix="/jobs")


@blueprint.post("/train")
@allow("editor")
def train() -> ResponseReturnValue:
    start_training(publish="publish" in request.form)
    return done()


@blueprint.get("/progress")
@allow("editor")
def progress() -> ResponseReturnValue:
    job = project().jobs.latest()
    return render_template("job_progress.html", job=job) if job and job.running else ("", 204)


@blueprint.post("/dismiss")
@allow("editor")
def dismiss() -> ResponseReturnValue:
    project().jobs.dismiss()
    return done()


def start_training(*, publish: bool, force: bool = False) -> None:
    current = project()
    train = partial(current.train, publish=publish, force=force)
    current.jobs.start("Training", lambda tally: trained(train(tally=tally)))


def trained(report: TrainingReport) -> Outcome:
    what = f"a model of {counted(report.concepts, 'concept')} from {counted(report.examples, 'example')}"
    if (meaning := report.quality.meaning) and meaning.unlabelled:
        what += f" and {counted(meaning.unlabelled, 'unlabelled document')}"
    summary = f"Trained and published {what}" if report.published else f"Trained {what}"
    return Outcome(". ".join([summary, *(each.rstrip(".") for each in report.teaching.notices)]), report.model)
