"""Fixtures for every test. The engine is the server at RUBRICATOR_TEST_URL, or else one started for this run."""

import os
import shutil
import signal
import uuid
from contextlib import ExitStack
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from rubricator.engine import PrivateEngine
from rubricator.store.connection import Connection, connect
from support.cleanup import delete_named
from support.homes import QUICK_JAVA, quick_home, temporary_home
from support.needs import missing
from support.proxy import Proxy

collect_ignore = ["on_request"]
pytest_plugins = ["support.encoders", "support.projects"]

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=50,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")

_MARKERS = {"engine_url": "engine", "chromium": "browser", "corpora": "corpora", "bundle": "encoder"}


def pytest_configure(config):
    # A shell's background job ignores Ctrl-C, and would pass that on to the commands that tests interrupt.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    # The controlling process owns the run's engine. pytest-xdist's workers inherit its home, and any may start it.
    if not hasattr(config, "workerinput"):
        stack = ExitStack()
        config.add_cleanup(stack.close)
        os.environ["RUBRICATOR_TEST_HOME"] = str(stack.enter_context(quick_home()))


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        for fixture, marker in _MARKERS.items():
            if fixture in item.fixturenames:
                item.add_marker(marker)


@pytest.fixture(scope="session", autouse=True)
def clean_environment():
    """Keeps the developer's own settings and private engine out of the tests. New projects get no encoder."""
    with pytest.MonkeyPatch.context() as patch, temporary_home() as home:
        for name in list(os.environ):
            if name.startswith("RUBRICATOR_") and not name.startswith(("RUBRICATOR_TEST_", "RUBRICATOR_CORPORA")):
                patch.delenv(name)
        patch.setenv("RUBRICATOR_HOME", str(home))
        patch.setenv("RUBRICATOR_ENCODER", "none")
        yield


@pytest.fixture(scope="session")
def engine_url():
    if url := os.environ.get("RUBRICATOR_TEST_URL"):
        return url
    return PrivateEngine(os.environ["RUBRICATOR_TEST_HOME"], java_options=QUICK_JAVA).start()


@pytest.fixture(scope="session")
def engine_login():
    """The variables that let a command into a secured engine. Only `client` and `cli` use them."""
    names = ("USER", "PASSWORD", "CA_FILE")
    return {f"RUBRICATOR_{name}": value for name in names if (value := os.environ.get(f"RUBRICATOR_TEST_{name}"))}


@pytest.fixture(scope="session")
def client(engine_url, engine_login):
    with connect(Connection.from_environment(engine_login, url=engine_url)) as connected:
        yield connected


@pytest.fixture
def proxy(engine_url):
    """The engine behind `proxy.url`, with faults to order."""
    with Proxy(engine_url) as running:
        yield running


def _unique(client):
    tokens = []

    def name(prefix="t"):
        tokens.append(uuid.uuid4().hex[:12])
        return f"{prefix.lower()}-{tokens[-1]}"

    yield name
    if tokens:
        delete_named(client, tokens)


@pytest.fixture
def unique(client):
    """Makes names for projects and indices. Whatever has one in its name is deleted after the test."""
    yield from _unique(client)


@pytest.fixture(scope="module")
def module_unique(client):
    """`unique` for fixtures that a whole module shares."""
    yield from _unique(client)


@pytest.fixture(scope="session")
def corpora():
    folder = os.environ.get("RUBRICATOR_CORPORA")
    if not folder or not Path(folder).is_dir():
        missing("the public corpora: set RUBRICATOR_CORPORA to their folder")
    return Path(folder)


@pytest.fixture(scope="session")
def chromium():
    """The browser's full path, for Playwright's `executable_path`."""
    found = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    return found or missing("Chromium on the PATH")
