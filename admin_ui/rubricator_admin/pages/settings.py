"""The options that the project remembers."""

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from rubricator.core import attributes
from rubricator.core.model import LEARNERS, STRATEGIES
from rubricator.core.settings import named_paths
from rubricator_admin.access import allow, project
from rubricator_admin.pages.fields import RELATIONS, error_rate, link_settings, named_fields
from rubricator_admin.replies import done, number

blueprint = Blueprint("settings", __name__, url_prefix="/settings")


@blueprint.get("/")
@allow("admin")
def index() -> ResponseReturnValue:
    settings = project().settings
    return render_template(
        "settings/project.html",
        settings=settings,
        learners=list(LEARNERS),
        attribute_learners=list(attributes.LEARNERS),
        relations=RELATIONS,
        strategies=list(dict.fromkeys([*STRATEGIES, settings.strategy])),
    )


@blueprint.post("/save")
@allow("admin")
def save() -> ResponseReturnValue:
    form = request.form
    project().change_settings(
        seen=form["seen"],
        fields=named_fields(project().settings.fields),
        links=link_settings(),
        evidence_fields=named_paths(form.get("evidence_fields", "")),
        error_rate=error_rate(),
        max_concepts=int(number("max_concepts", "the number of concepts")),
        **{name: form[name] for name in ("language", "learner", "attribute_learner", "strategy")},
        **{name: form[name] for name in ("encoder", "unlabelled", "other_languages") if name in form},
        **{name: form[name].strip() for name in ("language_field", "rubric_field") if name in form},
    )
    return done("Saved. The settings go live when the next model is published")
