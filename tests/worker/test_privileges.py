"""The role that the manual gives, and roles that must be refused, against a server with security switched on."""

import json
import re
import shutil
from dataclasses import replace
from pathlib import Path

import elasticsearch
import pytest

from rubricator import sample
from rubricator.errors import EngineError
from rubricator.project import Project
from rubricator.store.connection import connect
from support.elastic import elasticsearch_server
from support.needs import missing

MANUAL = Path(__file__).parents[2] / "docs" / "production.md"


@pytest.fixture(scope="module")
def admin():
    if not shutil.which("mvn"):
        missing("Maven, to fetch Elasticsearch")
    with elasticsearch_server(elasticsearch.VERSION[0], secured=True) as connection:
        with connect(connection) as client:
            client.license.post_start_trial(acknowledge=True)
            Project(client).train(sample.EXAMPLES)
        yield connection


@pytest.fixture
def articles(admin, owner_of):
    with connect(admin) as client:
        yield owner_of(Project(client), "articles").create(refresh_interval=-1).fill(3)
        client.indices.delete(index="articles")


def user(admin, without=(), **limits):
    """One with the manual's role, less some of its privileges on the documents."""
    role = json.loads(re.search(r"## Privileges.*?```json(.*?)```", MANUAL.read_text(), re.DOTALL)[1])
    documents = role["indices"][0]
    documents.update(limits, privileges=[each for each in documents["privileges"] if each not in without])
    with connect(admin) as client:
        key = client.security.create_api_key(name="worker", role_descriptors={"worker": role})
    return replace(admin, user=None, password=None, api_key=key["encoded"])


@pytest.mark.parametrize("versioning", ["internal", "external"])
def test_the_role_in_the_manual_is_enough(admin, articles, versioning):
    project = Project(connect(user(admin)))
    project.indices.attach("articles", versioning)
    assert articles.catch_up(versioning, via=user(admin, without=["manage"])).counts.written == 3
    assert project.indices.status().indices[0].problems == ()
    assert project.indices.detach("articles").written == 3


@pytest.mark.parametrize("lacking", [["monitor"], ["maintenance"], ["monitor", "maintenance"]])
def test_without_checkpoints_or_refreshes_it_follows_what_is_searchable(admin, articles, lacking):
    articles.hits()
    assert articles.catch_up(via=user(admin, without=["manage", *lacking])).counts.written == 3


def test_a_user_who_sees_only_some_fields_is_refused(admin, articles):
    limited = user(admin, field_security={"grant": ["text", "rubric.*"]})
    with pytest.raises(EngineError, match="sees whole documents"):
        articles.catch_up("external", via=limited)
    assert articles.get("0")["_source"] == articles.article(0)
