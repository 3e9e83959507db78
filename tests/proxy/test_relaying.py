"""What the proxy leaves as it is."""

import gzip
import json
import socket
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
import trustme
import urllib3

from rubricator.engine import EngineStatus, PrivateEngine
from rubricator.project import Project
from rubricator.store.connection import Connection, connect
from rubricator.workflows.proxy import relaying
from support.accounts import STRANGER, fetch_as, need_namespaces, need_root
from support.proxy import Reply
from support.proxying import proxying
from support.waiting import eventually

WRITE = b'{"index":{}}\n{"text":"The dishwasher does not drain"}\n'


@pytest.mark.parametrize(
    ("method", "target"), [("HEAD", "/"), ("GET", "/"), ("GET", "/_license"), ("GET", "/no/_doc/1")]
)
def test_a_clients_greetings_get_the_clusters_own_replies(site, engine_url, method, target):
    through, direct = site.send(method, target), site.http.request(method, engine_url + target)
    assert (through.status, through.data) == (direct.status, direct.data)
    for header in ("x-elastic-product", "content-type", "server"):
        assert through.headers.get(header) == direct.headers.get(header)


def test_a_request_and_its_reply_keep_their_bytes_and_headers(site):
    target, packed = "/a%2Fb%0A/../_search?q=a+b%20%7e&pretty", gzip.compress(b"{}")
    headers = {"authorization": "ApiKey theirs", "content-encoding": "gzip", "x_own": "1"}
    answer = {"content-encoding": "gzip", "warning": "299 old", "set-cookie": "session=1", "location": "/elsewhere"}
    site.cluster.intercept(lambda _: Reply(307, answer, packed), path="/a%2Fb")
    # urllib3 would tidy the path.
    with closing(HTTPConnection(urlsplit(site.url).netloc)) as link:
        link.request("POST", target, packed, headers | {"x-opaque-id": "caller", "connection": "x-hop", "x-hop": "1"})
        reply = link.getresponse()
    assert (reply.status, {name: reply.headers[name] for name in answer}) == (307, answer)
    site.send("GET", "/_cluster/health")
    first, second = site.forwarded()
    assert (first.path, first.body) == (target, packed)
    assert headers.items() <= first.headers.items()
    assert {"x-hop", "content-type", "accept"}.isdisjoint(first.headers)
    assert {"cookie", "authorization"}.isdisjoint(second.headers)


@pytest.mark.parametrize("status", [413, 429])
def test_a_refusal_comes_back_as_it_was_sent_and_is_not_repeated(site, mapped, status):
    site.cluster.intercept(lambda _: Reply(status, {"retry-after": "7"}, b"not now"), path="_bulk")
    reply = site.send("POST", f"/{mapped}/_bulk", WRITE)
    assert (reply.status, reply.headers["retry-after"], reply.data) == (status, "7", b"not now")
    assert len(site.forwarded()) == 1


def test_a_write_whose_reply_is_lost_is_neither_acknowledged_nor_repeated(site, mapped):
    site.send("GET", "/_cluster/health")
    site.cluster.drop(path="/_doc/lost", after=True)
    reply = site.send("PUT", f"/{mapped}/_doc/lost", {"text": "A kettle"})
    assert (reply.status, reply.json()["error"]["type"]) == (502, "rubricator_proxy_exception")
    assert len(site.forwarded()) == 2


def test_a_body_that_breaks_off_does_not_reach_the_cluster(site, mapped):
    address = urlsplit(site.url)
    head = f"POST /{mapped}/_bulk HTTP/1.1\r\nHost: a\r\nX-Opaque-Id: caller\r\nContent-Type: application/json\r\n"
    with socket.create_connection((address.hostname, address.port)) as link:
        link.sendall(f"{head}Expect: 100-continue\r\nContent-Length: 9999\r\n\r\n".encode())
        assert link.recv(100).startswith(b"HTTP/1.1 100")
        link.sendall(WRITE)
    site.send("GET", "/_cluster/health")
    assert [each.path for each in site.forwarded()] == ["/_cluster/health"]


@pytest.mark.parametrize(
    ("body", "headers"),
    [
        (WRITE + b'{"index":{} /* mine */}\n{}\n', {}),
        (gzip.compress(WRITE, mtime=0)[:-9], {"content-encoding": "gzip"}),
        (WRITE, {"content-encoding": "deflate"}),
        (WRITE, {"content-type": "application/smile"}),
    ],
)
def test_a_body_that_cannot_be_read_goes_on_whole_and_is_counted(site, mapped, body, headers):
    before = site.health()["unread_requests"]
    site.cluster.refuse(400, path="_bulk")
    site.send("POST", f"/{mapped}/_bulk", body, headers)
    assert [each.body for each in site.forwarded()] == [body]
    assert site.health()["unread_requests"] == before + 1


def test_a_body_past_the_limit_goes_on_whole(site, mapped, monkeypatch):
    monkeypatch.setattr(relaying, "MAX_UNPACKED_BYTES", 1000)
    site.cluster.refuse(413, path="_bulk")
    assert site.send("POST", f"/{mapped}/_bulk", WRITE * 40_000).status == 413
    assert site.forwarded()[0].body == WRITE * 40_000


def test_a_request_that_names_another_server_is_refused(site, proxy):
    with closing(HTTPConnection(urlsplit(site.url).netloc)) as link:
        link.request("GET", f"{proxy.url}/_cluster/health")
        assert link.getresponse().status == 400
    assert site.send("GET", "/_cluster/health", headers={"host": urlsplit(proxy.url).netloc}).status == 200
    assert proxy.requests == []


def test_the_proxy_lends_nobody_its_own_credentials_and_serves_tls(proxy, trained, unique, tmp_path):
    authority, index = trustme.CA(), unique()
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(tmp_path / "proxy.pem")
    own = Project(connect(Connection(proxy.url, api_key="its-own")), trained.name)
    with (
        proxying(own, index, certificate=tmp_path / "proxy.pem") as url,
        urllib3.PoolManager(ca_cert_data=authority.cert_pem.bytes().decode()) as http,
    ):
        assert http.request("PUT", f"{url}/{index}/_doc/1", json={"text": "A kettle"}).status == 201
    writes = [each for each in proxy.requests if "/_doc/" in each.path]
    assert "rubric" in json.loads(writes[-1].body)
    assert [each for each in writes if "authorization" in each.headers] == []


def test_it_does_not_open_the_private_engine_to_other_users(proxy, trained, unique, monkeypatch):
    need_root()
    need_namespaces()
    monkeypatch.setattr(PrivateEngine, "status", lambda _: EngineStatus(True, proxy.url, 1, "home", "log"))
    with proxying(Project(connect(Connection(proxy.url)), trained.name), unique()) as url:
        assert urllib3.request("GET", f"{url}/_cluster/health").status == 200
        assert "belongs to another user" in fetch_as(STRANGER, urlsplit(url).port)


def test_in_an_outage_it_is_alive_but_not_ready(site):
    def ready():
        return site.send("GET", "/_rubricator/ready")

    assert ready().json() == {"status": "ready", "cluster": True, "model": True}
    with site.cluster.outage():
        eventually(lambda: ready().status == 503)
        assert site.health()["status"] == "ok"
    eventually(lambda: ready().status == 200)
