"""Amazon OpenSearch Service as it is documented: the real engine behind a front that checks signatures."""

import hashlib
import hmac
import json
import os
import re
import traceback
from dataclasses import replace
from functools import reduce
from urllib.parse import parse_qsl, quote

import pytest
import urllib3

from rubricator import Project, sample
from rubricator.errors import EngineError, InputError
from rubricator.store.connection import Connection, connect, engine_errors, is_opensearch
from support.proxy import Reply
from support.proxying import proxying

REGION, KEY, SECRET, TOKEN = "eu-west-1", "MADEUPKEY", "made/up+secret", "made-up-session-token"
SIGNED = re.compile(r"AWS4-HMAC-SHA256 Credential=(\w+)/(\d{8})/\S+, SignedHeaders=(\S+), Signature=(\w+)")


@pytest.fixture(autouse=True)
def made_up_keys(monkeypatch, tmp_path):
    """No other source of credentials is ever asked, least of all the instance's metadata service."""
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    for name in ("AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE", "AWS_CREDENTIAL_FILE", "BOTO_CONFIG"):
        (tmp_path / name).touch()
        monkeypatch.setenv(name, str(tmp_path / name))
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", KEY)
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", SECRET)
    monkeypatch.setenv("AWS_SESSION_TOKEN", TOKEN)


def denial(**body):
    return Reply(403, {"content-type": "application/json"}, json.dumps(body).encode())


def why_denied(request, host):
    """Works the signature out by AWS's published steps, without its library."""
    if not (signed := SIGNED.fullmatch(request.headers.get("authorization", ""))):
        return denial(Message="User: anonymous is not authorized to perform: es:ESHttpGet")
    key, day, names, signature = signed.groups()
    path, _, query = request.path.partition("?")
    headers = request.headers | {"host": host}
    pairs = sorted((quote(name, safe=""), quote(value, safe="")) for name, value in parse_qsl(query, True))
    listed = "".join(f"{name}:{headers[name]}\n" for name in names.split(";"))
    parts = [request.method, quote(path), "&".join(map("=".join, pairs)), listed, names, sha256(request.body)]
    canonical, scope = "\n".join(parts), [day, REGION, "es", "aws4_request"]
    text = "\n".join(["AWS4-HMAC-SHA256", headers["x-amz-date"], "/".join(scope), sha256(canonical.encode())])
    right = reduce(
        lambda key, step: hmac.digest(key, step.encode(), "sha256"), [*scope, text], f"AWS4{SECRET}".encode()
    )
    if (key, signature, headers["x-amz-security-token"]) != (KEY, right.hex(), TOKEN):
        return denial(message=f"The request signature we calculated does not match.\n\n{canonical}")
    return None


def sha256(data):
    return hashlib.sha256(data).hexdigest()


@pytest.fixture
def domain(proxy):
    def answer(request):
        unsigned = {name: value for name, value in request.headers.items() if name != "authorization"}
        return why_denied(request, proxy.url.partition("//")[2]) or proxy.forward(replace(request, headers=unsigned))

    proxy.intercept(answer, times=None)
    return Connection(proxy.url, aws_region=REGION)


def test_every_request_is_signed_and_the_proxy_lends_no_signature(domain, proxy, unique):
    project, index, odd = Project(connect(domain), unique()), unique(), "a b/ü+%*,="
    project.train(sample.EXAMPLES)
    project.client.index(index=index, id=odd, routing=odd, document={"text": "The dishwasher does not drain"})
    project.indices.attach(f"{index}*", "internal")
    assert project.worker(f"{index}*").catch_up().counts.written == 1
    assert [hit.id for hit in project.search(f"{index}*", "drain").hits] == [odd]

    with proxying(project, f"{index}*") as url:
        replies = [
            urllib3.request("POST", f"{url}/{name}/_doc", json={"text": "oven"}, timeout=120)
            for name in (index, f"{index}2")
        ]
        replies.append(urllib3.request("GET", f"{url}/{index}/_search", timeout=120))
    assert [(each.status, "anonymous" in each.json()["Message"]) for each in replies] == [(403, True)] * 3
    assert not project.client.indices.exists(index=f"{index}2")


def test_an_unsigned_request_is_told_to_name_the_region(domain):
    with pytest.raises(EngineError, match=r"takes only signed requests.*--aws-region"):
        connect(Connection(domain.url))


def test_a_wrong_signature_is_one_line_without_the_session_token(domain, monkeypatch):
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "another")
    with pytest.raises(EngineError, match=r"region and policy: The request signature .* match\.$") as caught:
        connect(domain)
    assert TOKEN not in "".join(traceback.format_exception(caught.value))


def test_a_policy_that_opens_only_some_indices_is_enough_to_connect(proxy):
    refusal = denial(Message="User: arn:aws:iam::000000000000:user/ann is not authorized to perform: es:ESHttpGet")
    proxy.intercept(lambda _: refusal, times=2)
    client = connect(Connection(proxy.url, aws_region=REGION))
    assert is_opensearch(client)
    with pytest.raises(EngineError, match="user/ann is not authorized"), engine_errors(client):
        client.indices.get(index="other")


def test_without_credentials_nothing_is_sent(domain, proxy, monkeypatch):
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    with pytest.raises(EngineError, match="No AWS credentials"):
        connect(domain)
    assert proxy.requests == []


@pytest.mark.parametrize(
    ("settings", "message"),
    [({"aws_region": "Ireland"}, "form eu-west-1"), ({"user": "ann", "password": "x"}, "one or the other")],
)
def test_settings_that_cannot_work_are_refused(domain, settings, message):
    with pytest.raises(InputError, match=message):
        connect(replace(domain, **settings))


def test_a_region_given_as_an_option_replaces_a_key_in_the_environment():
    assert Connection.from_environment({"RUBRICATOR_API_KEY": "x"}, aws_region=REGION) == Connection(aws_region=REGION)
    assert Connection.from_environment({"RUBRICATOR_AWS_REGION": REGION}).aws_region == REGION
