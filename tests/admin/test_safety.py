import re
import signal
import subprocess
import sys
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from flask import request

import rubricator_admin
from rubricator.errors import InputError
from rubricator.project import Project
from rubricator.store.connection import Connection, connect
from rubricator_admin.access import MAX_UPLOAD_BYTES
from rubricator_admin.server import Server
from support.sites import Site, serving, text

PACKAGE = Path(rubricator_admin.__file__).parent


@pytest.fixture(scope="module")
def site(client, module_unique):
    return Site(Project(client, module_unique("safety")))


def ask(port, path, method="GET", **headers):
    connection = HTTPConnection("127.0.0.1", port, timeout=30)
    connection.request(method, path, headers={name.replace("_", "-"): value for name, value in headers.items()})
    with connection.getresponse() as response:
        connection.close()
        return response


@pytest.mark.parametrize("url", ["/sign-in", "/nowhere", "/api/nowhere", "/static/base.css"])
def test_every_reply_has_the_strict_policy(site, url):
    with site.stranger().get(url) as response:
        policy = response.headers["Content-Security-Policy"]
        assert "default-src 'none'" in policy
        assert "unsafe" not in policy
        assert response.headers["X-Content-Type-Options"] == "nosniff"


def test_no_template_has_inline_code_or_switches_escaping_off():
    # Only a literal may be marked safe.
    forbidden = re.compile(
        r"""\sstyle=["']|<style|<script(?![^>]*\ssrc=)|\son[a-z]+=["']|(?<!" )\|\s*safe\b|autoescape"""
    )
    assert not [path.name for path in PACKAGE.rglob("*.html") if forbidden.search(path.read_text(encoding="utf-8"))]


@pytest.mark.parametrize(
    ("host", "status"),
    [("localhost:8420", 200), ("127.0.0.1", 200), ("[::1]:1", 200), ("other.test", 421), ("localhost.test:80", 421)],
)
def test_on_loopback_only_loopback_names_are_answered(site, host, status):
    assert site.stranger().get("/sign-in", headers={"Host": host}).status_code == status


@pytest.mark.parametrize("target", ["//other.test", "https://other.test/", "/\\other.test", "/\t/other.test", "x"])
def test_no_redirect_leaves_the_site(admin, target):
    assert admin.get("/sign-in", query_string={"next": target}).location == "/"
    assert admin.submit("/jobs/dismiss", page=target, follow_redirects=False).location == "/"


def test_a_refused_form_cannot_draw_a_page_above_its_role(reader):
    response = reader.submit("/account/", {"label": ""}, page="/settings/users/")
    assert response.status_code == 400
    assert "Add a user" not in response.text


def test_an_engine_out_of_reach_gets_a_page_that_hides_its_address(site, proxy):
    visitor = Site(Project(connect(Connection(proxy.url)), site.project.name)).signed_in("reader")
    with proxy.outage():
        response = visitor.get("/account/")
    assert response.status_code == 503
    assert "try again in a moment" in text(response)
    assert proxy.url not in response.text


def test_too_large_an_upload_is_refused_before_it_is_sent(site):
    with serving(site.project) as server:
        assert ask(server.port, "/start/examples", "POST", Content_Length=MAX_UPLOAD_BYTES + 1).status == 413


def test_behind_a_proxy_links_and_cookies_follow_the_public_url(site):
    with serving(site.project, public_url="https://Docs.test:443/filing/") as server:
        entrance = ask(server.port, "/filing/concepts/", Host="docs.test").getheader("Location")
        assert entrance == "/filing/sign-in?next=/filing/concepts/"
        cookie = ask(server.port, entrance, Host="docs.test").getheader("Set-Cookie")
        assert "Secure" in cookie
        assert "Path=/filing;" in cookie
        assert ask(server.port, entrance, Host="other.test").status == 421


@pytest.mark.parametrize(("trusted", "seen"), [(None, "127.0.0.1"), ("127.0.0.1", "192.0.2.7")])
def test_a_forwarded_address_is_believed_only_from_the_named_proxy(site, trusted, seen):
    addresses = []
    with serving(site.project, proxy=trusted) as server:
        server.app.before_request(lambda: addresses.append(request.remote_addr))
        ask(server.port, "/sign-in", X_Forwarded_For="198.51.100.1, 192.0.2.7")
    assert addresses == [seen]


def test_a_port_in_use_and_a_wrong_address_are_named(site):
    with serving(site.project) as server, pytest.raises(InputError, match=f"port {server.port} .*--port"):
        Server(site.project, port=server.port)
    with pytest.raises(InputError, match="no address of a site"):
        Server(site.project, port=0, public_url="docs.test")


def test_serve_prints_the_first_link_and_ends_quietly_on_ctrl_c(site, engine_url):
    options = ["serve", "--port", "0", "--url", engine_url, "--project", site.project.name]
    command = [sys.executable, "-c", "from rubricator.cli import main; main()", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            link = urlsplit(next(line for line in process.stdout if "/welcome/" in line).strip())
            assert link.hostname == "127.0.0.1"
            assert ask(link.port, link.path).status == 200
        finally:
            process.send_signal(signal.SIGINT)
        assert (process.communicate(timeout=30)[1], process.returncode) == ("", 0)
