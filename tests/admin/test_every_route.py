"""Walks the URL map, so that a new route is tested from the moment it exists."""

import pytest
from flask import Flask

from rubricator.core.roles import ROLES
from rubricator.project import Project
from rubricator_admin import access
from rubricator_admin.access import permission
from rubricator_admin.projects import mount_of
from support.sites import Site, text

OPEN = {"static", "entrance.sign_in", "entrance.to_provider", "entrance.from_provider", "entrance.welcome"}


@pytest.fixture(scope="module")
def bare(client, module_unique):
    return Site(Project(client, module_unique("routes")))


def routes(site):
    """Every method and URL that needs a login, with what it needs."""
    adapter = site.app.url_map.bind("localhost")
    for rule in site.app.url_map.iter_rules():
        for method in rule.methods - {"HEAD", "OPTIONS"} if rule.endpoint not in OPEN else ():
            url = adapter.build(rule.endpoint, dict.fromkeys(rule.arguments, 1), method=method)
            yield method, url, permission(site.app, rule.endpoint)


def test_only_the_ways_in_are_open_to_anyone(bare):
    assert {name for name in bare.app.view_functions if permission(bare.app, name).role == "anyone"} == OPEN


def test_every_route_needs_a_login(bare):
    stranger = bare.stranger()
    for method, url, _ in routes(bare):
        response = stranger.open(url, method=method)
        if url.startswith("/api/"):
            assert (response.status_code, list(response.json)) == (401, ["error"]), url
        else:
            assert (response.status_code, response.location.partition("?")[0]) == (303, "/sign-in"), url


@pytest.mark.parametrize("role", ROLES[:-1])
def test_every_route_refuses_too_low_a_role(bare, role):
    by_session, by_token = bare.signed_in(role), bare.with_token(role)
    above = [(method, url) for method, url, needed in routes(bare) if ROLES.index(needed.role) > ROLES.index(role)]
    for method, url in above:
        for visitor in (by_session, by_token) if url.startswith("/api/") else (by_session,):
            assert visitor.open(url, method=method).status_code == 403, url


def test_every_change_needs_the_csrf_token(bare):
    admin = bare.signed_in("admin")
    for method, url, _ in routes(bare):
        if method != "GET":
            response = admin.open(url, method=method)
            assert response.status_code == 400, url
            assert "came from another site" in response.text, url


def test_an_admin_of_one_project_is_a_stranger_to_every_route_of_another(bare, project):
    first, mount = Site(project).beside(Site(bare.project)), mount_of(bare.project.name)
    bare.user("admin")
    by_session, by_token = first.signed_in("admin"), first.with_token("admin")
    by_session.set_cookie(f"rubricator-{bare.project.name}", by_session.get_cookie(f"rubricator-{project.name}").value)
    for method, url, _ in routes(bare):
        if url.startswith("/api/"):
            assert {each.open(mount + url, method=method).status_code for each in (by_session, by_token)} == {401}, url
        else:
            assert by_session.open(mount + url, method=method).location.startswith(f"{mount}/sign-in"), url
    assert text(by_session.get(f"{mount}/sign-in"), "h1") == f"Sign in to {bare.project.name}"


def test_a_token_opens_no_page(bare):
    program = bare.with_token("admin")
    for method, url, _ in routes(bare):
        if not url.startswith("/api/"):
            assert program.open(url, method=method).location.startswith("/sign-in"), url


def test_every_route_refuses_an_index_that_is_not_attached(bare):
    admin = bare.signed_in("admin")
    for method, url, _ in routes(bare):
        if method in ("GET", "POST"):
            response = admin.get(f"{url}?index=other") if method == "GET" else admin.submit(url, {"index": "other"})
            assert response.status_code == 404, url
            assert "is attached to this project" in response.text, url


def test_every_route_refuses_too_large_a_request_unread(bare):
    admin = bare.signed_in("admin")
    for method, url, needed in routes(bare):
        claimed = {"CONTENT_LENGTH": str(needed.max_bytes + 1)}
        assert admin.open(url, method=method, environ_overrides=claimed).status_code == 413, url


def test_every_page_of_an_empty_project_opens(bare):
    admin = bare.signed_in("admin")
    for rule in bare.app.url_map.iter_rules():
        if rule.endpoint.endswith(".index") and not rule.arguments:
            assert admin.get(rule.rule, follow_redirects=True).status_code == 200, rule.rule


def test_a_view_without_a_role_stops_the_start():
    application = Flask(__name__)
    application.add_url_rule("/forgotten", "forgotten", lambda: "")
    with pytest.raises(RuntimeError, match="forgotten"):
        access.install(application)
