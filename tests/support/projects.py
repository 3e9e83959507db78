"""Fixtures for tests of whole projects. Import the ones you need."""

import json

import pytest
from click.testing import CliRunner

from rubricator import sample
from rubricator.cli import main
from rubricator.project import Project


@pytest.fixture
def project(client, unique):
    """An empty project."""
    return Project(client, unique("project"))


@pytest.fixture(scope="module")
def trained(client, module_unique):
    """The sample, trained. A module shares it, so leave it as you found it."""
    project = Project(client, module_unique("trained"))
    project.concepts.import_file(sample.CONCEPTS)
    project.train(sample.EXAMPLES)
    return project


@pytest.fixture(scope="module")
def articles(trained, module_unique):
    """The name of an index with all of the sample's articles."""
    index = module_unique("articles")
    trained.ingest([sample.EXAMPLES, sample.ARTICLES], index)
    return index


@pytest.fixture(scope="module")
def purposes(client, module_unique):
    """A second taxonomy for the sample, whose rubrics lie in the field "purpose". A module shares it."""
    project = Project(client, module_unique("purposes"))
    project.train(purpose_examples(), rubric_field="purpose", error_rate=0.3)
    return project


def purpose_examples():
    """The sample's examples, filed by what they are for."""
    records = (each for each in json_lines(sample.EXAMPLES.read_text()) if each.get("attribute"))
    return [{**each, "categories": [["Purposes", each["attribute"].title()]], "attribute": None} for each in records]


@pytest.fixture
def cli(engine_url, engine_login):
    """`cli(project, "search", ...)` runs the command line on a project; an uncaught exception fails the test."""

    def run(project, *arguments, input=None):
        environment = {"RUBRICATOR_URL": engine_url, "RUBRICATOR_PROJECT": project.name, **engine_login}
        return CliRunner().invoke(main, list(map(str, arguments)), input=input, env=environment, catch_exceptions=False)

    return run


def json_lines(text):
    return [json.loads(line) for line in text.splitlines()]


def write_lines(path, records):
    """Write JSON Lines; a string goes in as it is."""
    path.write_text("".join((each if isinstance(each, str) else json.dumps(each)) + "\n" for each in records))
    return path
