"""Passwords, API keys, privileges, the worker's role and TLS, against an Elasticsearch with security switched on."""

import json
import re
import shutil
from dataclasses import replace
from pathlib import Path

import elasticsearch
import pytest
import trustme
import urllib3

from rubricator import sample
from rubricator.errors import EngineError
from rubricator.project import Project
from rubricator.store.connection import Connection, connect, engine_errors, is_opensearch
from support.elastic import elasticsearch_server
from support.needs import missing
from support.owner import Owner
from support.proxying import proxying

MANUAL = Path(__file__).parents[2] / "docs" / "production.md"
PASSWORD = "p@ss:w/örd#1"
INDEX_ONLY = {"indices": [{"names": ["allowed"], "privileges": ["all"]}]}


@pytest.fixture(scope="module")
def admin():
    if not shutil.which("mvn"):
        missing("Maven, to fetch Elasticsearch")
    with elasticsearch_server(elasticsearch.VERSION[0], secured=True) as connection:
        yield connection


@pytest.fixture(scope="module")
def editor(admin):
    """A user with rights on one index and none on the cluster."""
    with connect(admin) as client:
        client.security.put_role(name="one-index", **INDEX_ONLY)
        client.security.put_user(username="editor", password=PASSWORD, roles=["one-index"])
        client.index(index="allowed", document={"n": 1}, refresh=True)
    return replace(admin, user="editor", password=PASSWORD)


def test_a_user_without_cluster_privileges_can_connect_and_work(editor):
    client = connect(editor)
    assert not is_opensearch(client)
    assert client.count(index="allowed")["count"] == 1


def test_credentials_inside_the_url_sign_in(editor):
    url = editor.url.replace("//", f"//editor:{PASSWORD}@")
    assert connect(Connection(url, ca_file=editor.ca_file)).security.authenticate()["username"] == "editor"


def test_an_api_key_signs_in_encoded_or_as_id_and_key(admin, editor):
    key = connect(admin).security.create_api_key(name="test", role_descriptors={"editor": INDEX_ONLY})
    for form in (key["encoded"], f"{key['encoded']}\n", f"{key['id']}:{key['api_key']}"):
        client = connect(Connection(admin.url, api_key=form, ca_file=admin.ca_file))
        assert client.count(index="allowed")["count"] == 1


@pytest.mark.parametrize("credentials", [{}, {"user": "admin", "password": "hunter22"}, {"api_key": "hunter22"}])
def test_wrong_credentials_give_one_line_without_them(admin, credentials):
    with pytest.raises(EngineError, match=r"^[^\n]*needs valid credentials[^\n]*$") as caught:
        connect(Connection(admin.url, ca_file=admin.ca_file, **credentials))
    assert "hunter22" not in str(caught.value)


def test_a_missing_privilege_is_named(editor):
    client = connect(editor)
    with pytest.raises(EngineError, match=r"privilege is missing.*\[other\].*create_index"), engine_errors(client):
        client.indices.create(index="other")


def test_an_untrusted_certificate_names_the_ca_option(admin, tmp_path):
    trustme.CA().cert_pem.write_to_path(tmp_path / "other.pem")
    for ca_file in (None, tmp_path / "other.pem"):
        with pytest.raises(EngineError, match=r"not trusted.*--ca-file"):
            connect(replace(admin, ca_file=ca_file))


def test_a_certificate_for_another_host_name_is_not_trusted(admin):
    with pytest.raises(EngineError, match=r"not trusted.*host name"):
        connect(replace(admin, url=admin.url.replace("127.0.0.1", "localhost")))


def test_plain_http_to_an_encrypted_port_suggests_https(admin):
    with pytest.raises(EngineError, match="https://"):
        connect(Connection(admin.url.replace("https", "http")))


@pytest.fixture(scope="module")
def default_project(admin):
    with connect(admin) as client:
        # Field-level security needs it.
        client.license.post_start_trial(acknowledge=True)
        project = Project(client)
        project.train(sample.EXAMPLES)
        yield project


@pytest.fixture
def articles(default_project):
    yield Owner(default_project, "articles").create(refresh_interval=-1).fill(3)
    default_project.client.indices.delete(index="articles")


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


def test_through_the_proxy_a_caller_has_its_own_privileges_and_needs_no_more(admin, default_project):
    client = default_project.client

    def write(url, privileges):
        role = {"indices": [{"names": ["new"], "privileges": privileges}, {"names": ["other"], "privileges": ["all"]}]}
        headers = {"content-type": "application/json"}
        if privileges:
            key = client.security.create_api_key(name="writer", role_descriptors={"writer": role})
            headers["authorization"] = f"ApiKey {key['encoded']}"
        body = '{"create": {"_id": "1"}}\n{"text": "The dishwasher does not drain"}\n'
        reply = urllib3.request("POST", f"{url}/new/_bulk?refresh", body=body, headers=headers, timeout=120)
        return reply.json()["items"][0]["create"]["status"] if reply.status == 200 else reply.status

    with proxying(Project(connect(user(admin, names=["new"]))), "new") as url:
        assert (write(url, None), write(url, ["read"])) == (401, 403)
        assert not client.indices.exists(index="new")
        client.indices.create(index="new")
        assert write(url, ["read", "manage"]) == 403
        assert client.indices.get_mapping(index="new")["new"]["mappings"] == {}
        client.indices.delete(index="new")
        assert write(url, ["create_doc", "auto_configure"]) == 201
    assert default_project.search("new", concepts=["Dishwashers"]).total == 1
    default_project.indices.forget("new")
