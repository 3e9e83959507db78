"""Passwords, API keys, privileges and TLS, against an Elasticsearch with security switched on."""

import shutil
from dataclasses import replace

import elasticsearch
import pytest
import trustme

from rubricator.errors import EngineError
from rubricator.store.connection import Connection, connect, engine_errors, is_opensearch
from support.elastic import elasticsearch_server
from support.needs import missing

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
