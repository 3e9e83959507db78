"""Fixtures for the admin UI. `site` and its clients show the trained sample, which a module shares."""

from contextlib import ExitStack

import pytest
from argon2 import PasswordHasher, profiles
from playwright.sync_api import expect, sync_playwright

from rubricator.workflows.accounts import users as accounts
from rubricator.workflows.accounts.access import Access
from rubricator_admin.server import link_url
from support.sites import Site, serving

_QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--process-per-site",
]
_PATIENCE_MS = 60_000

expect.set_options(timeout=_PATIENCE_MS)


@pytest.fixture(autouse=True)
def cheap_hashing(monkeypatch):
    monkeypatch.setattr(accounts, "_HASHER", PasswordHasher.from_parameters(profiles.CHEAPEST))


@pytest.fixture(scope="module")
def site(trained, articles):
    return Site(trained)


@pytest.fixture
def empty_site(project):
    return Site(project)


@pytest.fixture(scope="module")
def reader(site):
    return site.signed_in("reader")


@pytest.fixture(scope="module")
def editor(site):
    return site.signed_in("editor")


@pytest.fixture(scope="module")
def admin(site):
    return site.signed_in("admin")


@pytest.fixture(scope="session")
def browser(chromium):
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=chromium, args=_QUIET) as launched:
        yield launched


@pytest.fixture
def browse(browser):
    """`browse(project, role)` gives a blank, signed-in page of a live server. Script and CSP errors fail the test."""
    faults = []

    def on_console(message):
        if message.type == "error" and "status of 4" not in message.text:
            faults.append(message.text)

    with ExitStack() as stack:

        def open_page(shown, role="editor", name=None, **options):
            server = stack.enter_context(serving(shown))
            context = stack.enter_context(browser.new_context(base_url=server.url, reduced_motion="reduce", **options))
            page = context.new_page()
            page.set_default_timeout(_PATIENCE_MS)
            page.on("pageerror", faults.append)
            page.on("console", on_console)
            if role:
                link = link_url(server.url, Access(shown.workspace).sign_in_link(name or role, role))
                context.request.get(link, max_redirects=0)
            return page

        yield open_page
    assert not faults
