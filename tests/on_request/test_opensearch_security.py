"""The manual's role under OpenSearch's security plugin. It starts a server of its own, so it runs only when named."""

import json
import re
import secrets
from dataclasses import replace
from pathlib import Path

import pytest
import urllib3

from rubricator import Project, sample
from rubricator.errors import EngineError
from rubricator.store.connection import connect, is_opensearch
from support.opensearch import opensearch_server
from support.owner import Owner
from support.proxying import proxying

MANUAL = Path(__file__).parents[2] / "docs" / "production.md"


@pytest.fixture(scope="module")
def admin():
    with opensearch_server(secured=True) as connection:
        yield connection


def manuals_role(without=(), **limits):
    role = json.loads(re.search(r'```json\s*({\s*"cluster_permissions".*?)```', MANUAL.read_text(), re.DOTALL)[1])
    documents = role["index_permissions"][0]
    documents.update(limits)
    for actions in (role["cluster_permissions"], documents["allowed_actions"]):
        actions[:] = [each for each in actions if each not in without]
    return role


def user(admin, role):
    name, password = f"user-{secrets.token_hex(4)}", f"{secrets.token_hex(12)}Aa!"
    account = {"password": password, "opendistro_security_roles": [name]}
    with connect(admin) as client:
        for kind, body in (("roles", role), ("internalusers", account)):
            headers = {"content-type": "application/json"}
            client.perform_request("PUT", f"/_plugins/_security/api/{kind}/{name}", headers=headers, body=body)
    return replace(admin, user=name, password=password)


@pytest.fixture(scope="module")
def project(admin):
    """Made and trained under the manual's role."""
    project = Project(connect(user(admin, manuals_role())))
    project.train(sample.EXAMPLES)
    return project


@pytest.fixture
def owner(admin, project):
    owner = Owner(Project(connect(admin)), "articles")
    yield owner
    owner.client.indices.delete(index="articles", ignore_unavailable=True)
    if owner.indices.list():
        owner.indices.forget("articles")


def test_the_role_is_enough_to_ingest_with_stemming_to_search_and_to_back_up(project, owner, tmp_path):
    project.ingest(sample.ARTICLES, "articles")
    assert is_opensearch(project.client)
    assert project.search("articles", "dishwashers").total == project.search("articles", "dishwasher").total > 0
    assert project.backup(tmp_path / "backup")["examples"]


@pytest.mark.parametrize("versioning", ["internal", "external"])
def test_the_role_is_enough_for_the_worker(project, owner, versioning):
    owner.create(refresh_interval=-1).fill(3)
    project.indices.attach("articles", versioning)
    assert project.worker("articles").catch_up().counts.written == 3
    assert project.indices.status().indices[0].problems == ()
    assert project.indices.detach("articles").written == 3


def test_the_cluster_permissions_open_no_other_index(project, owner):
    owner.client.index(index="other", id="1", document={"n": 1})
    (item,) = project.client.bulk(operations=[{"delete": {"_index": "other", "_id": "1"}}])["items"]
    (document,) = project.client.mget(docs=[{"_index": "other", "_id": "1"}])["docs"]
    assert item["delete"]["error"]["type"] == document["error"]["type"] == "security_exception"


def test_without_the_cluster_permission_for_bulk_the_message_names_it(admin, owner):
    owner.create().fill(1)
    with pytest.raises(EngineError, match=r"privilege is missing.*\[indices:data/write/bulk\]"):
        owner.catch_up(via=user(admin, manuals_role(without=["indices:data/write/bulk"])))


@pytest.mark.parametrize("limit", [{"fls": ["text", "rubric*"]}, {"masked_fields": ["title"]}])
def test_a_user_who_does_not_see_whole_documents_is_refused(admin, owner, limit):
    owner.create().fill(3)
    with pytest.raises(EngineError, match="sees whole documents"):
        owner.catch_up("external", via=user(admin, manuals_role(**limit)))
    assert owner.get("0")["_source"] == owner.article(0)


def test_through_the_proxy_a_caller_has_its_own_permissions(admin, project, owner):
    def write(url, actions):
        documents = {"index_patterns": ["articles"], "allowed_actions": actions}
        caller = user(admin, {"cluster_permissions": ["indices:data/write/bulk"], "index_permissions": [documents]})
        headers = urllib3.make_headers(basic_auth=f"{caller.user}:{caller.password}")
        body = '{"index": {}}\n{"text": "The dishwasher does not drain"}\n'
        headers["content-type"] = "application/json"
        reply = urllib3.request("POST", f"{url}/articles/_bulk?refresh", body=body, headers=headers, timeout=120)
        return reply.json()["items"][0]["index"]["status"] if reply.status == 200 else reply.status

    owner.create()
    with proxying(project, "articles") as url:
        owner.client.indices.delete(index="articles")
        owner.create()
        assert write(url, ["read"]) == 403
        assert owner.client.indices.get_mapping(index="articles")["articles"]["mappings"] == {}
        assert write(url, ["write"]) == 201
    assert project.search("articles", concepts=["Dishwashers"]).total == 1
