"""Health and readiness of the admin UI and the worker. The proxy's are tested with it."""

import pytest
import urllib3

from rubricator.project import Project
from rubricator.store.connection import Connection, connect
from rubricator.workflows.health import HEALTH, READY, nothing_else, serving_aside
from rubricator.workflows.worker import running
from support.sites import Site, serving
from support.waiting import eventually


@pytest.fixture
def faulty(trained, proxy):
    return Project(connect(Connection(proxy.url)), trained.name)


def get(port, path, **options):
    return urllib3.request("GET", f"http://127.0.0.1:{port}{path}", retries=False, timeout=60, **options)


def test_the_server_answers_strangers_under_any_name_and_says_nothing_of_the_project(trained):
    with serving(trained, public_url="https://rubricator.example.org/filing") as server:
        pod = {"Host": "pod-7:8420"}
        assert get(server.port, "/sign-in", headers=pod).status == 421
        assert get(server.port, HEALTH, headers=pod).json() == {"status": "ok"}
        eventually(lambda: get(server.port, READY).status == 200)
        reply = get(server.port, f"/filing{READY}", headers=pod)
    assert reply.json() == {"status": "ready", "cluster": True}
    assert "Set-Cookie" not in reply.headers


def test_in_an_outage_the_server_is_alive_but_not_ready(faulty, proxy):
    stranger = Site(faulty).stranger()
    eventually(lambda: stranger.get(READY).status_code == 200)
    with proxy.outage():
        eventually(lambda: stranger.get(READY).status_code == 503)
        assert stranger.get(READY).json == {"status": "not ready", "cluster": False}
        assert stranger.get(HEALTH).status_code == 200
    eventually(lambda: stranger.get(READY).status_code == 200)


def test_a_worker_is_ready_only_while_it_follows_its_index(faulty, articles, proxy):
    worker = faulty.worker(articles)
    with serving_aside(worker.probes.before(nothing_else), "127.0.0.1", 0) as port:
        assert (get(port, HEALTH).status, get(port, READY).status, get(port, "/ready").status) == (200, 503, 404)
        with running(worker):
            eventually(lambda: get(port, READY).json() == {"status": "ready", "cluster": True, "following": True})
            with proxy.outage():
                eventually(lambda: get(port, READY).status == 503)
