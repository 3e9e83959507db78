"""A body that will be refused is never stored."""

from contextlib import closing
from http.client import HTTPConnection

import pytest
from waitress.buffers import OverflowableBuffer

from rubricator.project import Project
from rubricator_admin.access import MAX_REQUEST_BYTES
from support.sites import Site, serving

LARGE = 3 * MAX_REQUEST_BYTES


@pytest.fixture(scope="module")
def site(client, module_unique):
    return Site(Project(client, module_unique("large")))


@pytest.fixture
def connection(site):
    with serving(site.project) as server, closing(HTTPConnection("127.0.0.1", server.port, timeout=30)) as opened:
        yield opened


def reply(connection):
    with connection.getresponse() as response:
        return response.status, response.read().decode()


def credentials(site, role):
    name = f"rubricator-{site.project.name}"
    return {"Cookie": f"{name}={site.signed_in(role).get_cookie(name).value}"} if role else {}


@pytest.mark.parametrize(
    ("role", "path", "status"),
    [
        (None, "/sign-in", 413),
        (None, "/nowhere", 404),
        (None, "/start/examples", 303),
        (None, "/api/examples", 413),
        ("reader", "/start/examples", 403),
        ("admin", "/settings/save", 413),
    ],
)
@pytest.mark.parametrize("asking", [{}, {"Expect": "100-continue"}])
def test_the_headers_alone_get_the_refusal(site, connection, role, path, status, asking):
    connection.request("POST", path, headers={"Content-Length": str(200 * 2**20), **credentials(site, role), **asking})
    assert reply(connection)[0] == status


def test_a_client_that_sends_all_first_reads_the_refusal_and_keeps_its_connection(connection, monkeypatch):
    stored, append = [], OverflowableBuffer.append
    monkeypatch.setattr(OverflowableBuffer, "append", lambda self, data: stored.append(len(data)) or append(self, data))
    connection.request("POST", "/sign-in", b"GET /nowhere HTTP/1.1\r\n\r\n" * (LARGE // 25))
    status, page = reply(connection)
    assert (status, "up to 2 MB" in page) == (413, True)
    connection.request("GET", "/sign-in")
    assert reply(connection)[0] == 200
    assert sum(stored) < 100_000


def test_a_body_of_unknown_length_is_cut_off_at_the_limit(connection):
    connection.request("POST", "/start/examples", headers={"Transfer-Encoding": "chunked"})
    start = b"%x\r\n" % LARGE
    connection.send(start.ljust(MAX_REQUEST_BYTES, b"a"))
    assert reply(connection)[0] == 413


@pytest.mark.parametrize("chunked", [False, True])
def test_an_editors_large_request_arrives_whole(site, connection, chunked):
    token = site.access.make_token(site.user("editor"), "tests")
    body = b'{"examples": [{"text": "a kettle", "categories": [["Kettles"]]}]' + b" " * LARGE + b"}"
    headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
    connection.request("POST", "/api/examples", iter([body]) if chunked else body, headers)
    assert reply(connection)[0] == 200
