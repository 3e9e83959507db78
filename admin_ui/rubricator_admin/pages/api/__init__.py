"""The JSON API. Each module declares the `routes` of one resource, and the OpenAPI document is made from them."""

from functools import cache

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from rubricator.core.roles import ROLES
from rubricator_admin.access import account, allow
from rubricator_admin.pages.api import (
    answers,
    classify,
    clusters,
    concepts,
    dossier_contents,
    dossiers,
    drift,
    examples,
    groups,
    history,
    indices,
    models,
    notes,
    references,
    review,
    rules,
    search,
    seeds,
    status,
)
from rubricator_admin.pages.api.openapi import Json, describe
from rubricator_admin.pages.api.routing import Resource

blueprint = Blueprint("api", __name__, url_prefix="/api")
_description = Resource("Description", "The API itself.")


@blueprint.get("/")
@allow("reader")
def index() -> ResponseReturnValue:
    return render_template("api/index.html", resources=RESOURCES, roles=list(filter(account().can, ROLES)))


@_description.get("/openapi.json", "reader")
def get_openapi() -> Json:
    """The OpenAPI document."""
    return _document() | {"servers": [{"url": request.root_url.rstrip("/")}]}


@cache
def _document() -> Json:
    return describe(RESOURCES)


_READING = (classify, search, clusters, notes, references, dossiers, dossier_contents)
_CURATING = (concepts, examples, rules, groups, seeds, answers, review, drift, models, history, indices, status)
RESOURCES = (*(module.routes for module in (*_READING, *_CURATING)), _description)

for _resource in RESOURCES:
    _resource.register(blueprint)
