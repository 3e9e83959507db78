"""The OpenAPI document, against the specification and against the routes."""

import json
import re
from pathlib import Path

import pytest
from flask import Flask
from openapi_spec_validator import OpenAPIV31SpecValidator

from rubricator_admin.pages.api import RESOURCES, blueprint
from rubricator_admin.pages.api.openapi import describe


@pytest.fixture(scope="module")
def document():
    return json.loads(json.dumps(describe(RESOURCES)))


def operations(document):
    return {(method.upper(), path): each for path, item in document["paths"].items() for method, each in item.items()}


def test_the_document_is_valid_openapi(document):
    OpenAPIV31SpecValidator(document).validate()


def test_the_document_has_every_route_and_no_other(document):
    app = Flask(__name__, static_folder=None)
    app.register_blueprint(blueprint)
    served = {
        (method, re.sub(r"<(\w+)>", r"{\1}", rule.rule))
        for rule in app.url_map.iter_rules()
        for method in rule.methods - {"HEAD", "OPTIONS"}
    }
    assert served - {("GET", "/api/")} == set(operations(document))


def test_every_operation_says_what_it_does(document):
    assert [name for name, operation in operations(document).items() if not operation["summary"]] == []


def test_the_manual_names_only_routes_that_exist(document):
    manual = (Path(__file__).parents[2] / "docs" / "api.md").read_text(encoding="utf-8")
    named = set(re.findall(r"/api/[\w{}/.-]*[\w}]", manual))
    assert named and named <= set(document["paths"])
