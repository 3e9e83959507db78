"""Signing in by OpenID Connect, against a provider on loopback."""

import re
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

from rubricator.errors import InputError
from rubricator.project import Project
from rubricator.workflows.accounts.credentials import Credentials
from rubricator_admin import IdentityProvider
from support.openid import GROUPS, local_provider, new_key
from support.sites import Site, serving, text

(EDITORS,) = GROUPS["editor"]


@pytest.fixture(scope="module")
def provider():
    with local_provider() as running:
        yield running


@pytest.fixture(scope="module")
def site(client, module_unique, provider):
    return Site(Project(client, module_unique("oidc")), provider=provider.settings())


@pytest.fixture(scope="module")
def sign_in(site, provider):
    def enter(subject, *, on_the_way=lambda url: url, start="/sign-in/oidc", **claims):
        provider.users[subject] = claims
        visitor = site.stranger()
        visitor.reply = visitor.get(provider.approve(on_the_way(visitor.get(start).location), subject))
        return visitor

    return enter


def me(visitor):
    found = visitor.get("/api/me").json
    return found.get("name"), found.get("role")


def test_a_user_gets_the_highest_role_of_their_groups_and_the_page_they_asked_for(sign_in):
    ann = sign_in("1", start="/sign-in/oidc?next=/rules/", preferred_username="Ann Lee", groups=["staff", EDITORS, "x"])
    assert (ann.reply.location, me(ann)) == ("/rules/", ("sso.ann-lee", "editor"))
    assert sign_in("1", start="/sign-in/oidc?next=//elsewhere.test", groups="staff").reply.location == "/"


@pytest.mark.parametrize("claims", [{}, {"groups": []}, {"groups": ["Staff", "admin"]}, {"groups": "staff and more"}])
def test_without_a_mapped_group_there_is_no_access_and_no_account(site, sign_in, claims):
    visitor = sign_in("2", preferred_username="outsider", **claims)
    assert (visitor.reply.status_code, me(visitor)) == (403, (None, None))
    assert "None of your groups" in text(visitor.reply) and site.accounts.find("sso.outsider") is None


def test_a_group_can_be_of_one_project_alone(site, provider):
    own = Site(site.project, provider=replace(provider.settings(), groups={"editor": ["{project}-editors"]}))
    for group, role in ((site.project.name, "editor"), ("another", None), ("{project}", None)):
        provider.users["9"], visitor = {"groups": [f"{group}-editors"]}, own.stranger()
        visitor.get(provider.approve(visitor.get("/sign-in/oidc").location, "9"))
        assert me(visitor)[1] == role


def test_a_name_or_an_address_never_opens_another_account(site, sign_in):
    for name in ("boss@example.org", "sso.boss@example.org"):
        site.accounts.add(name, "admin")
    first, second = (sign_in(subject, email="boss@example.org", groups=["staff"]) for subject in "34")
    assert [me(first), me(second)] == [("sso.boss@example.org-2", "reader"), ("sso.boss@example.org-3", "reader")]
    assert me(sign_in("3", email="renamed@example.org", groups=["staff"])) == me(first)
    assert site.accounts.get("boss@example.org").role == "admin"


def test_what_the_provider_says_at_a_sign_in_holds_for_all_sessions_and_none_outlasts_an_hour(site, sign_in):
    laptop = sign_in("5", groups=["search-team"])
    assert me(laptop) == ("sso.5", "admin")
    (session,) = Credentials(site.project.workspace).of("sso.5")
    assert session.expires <= datetime.now(UTC) + timedelta(hours=1)
    sign_in("5", groups=["staff"])
    assert me(laptop) == ("sso.5", "reader")
    sign_in("5", groups=[])
    assert me(laptop) == (None, None)


def test_a_user_from_the_provider_gets_no_other_way_in_and_can_be_shut_out(site, sign_in):
    visitor, access, password = sign_in("6", groups=["staff"]), site.access, "four unrelated words here"
    assert visitor.submit("/account/password", {"password": password, "again": password}).status_code == 400
    assert visitor.submit("/account/", {"label": "for ever"}).status_code == 400
    link = access.setup_link()
    for attempt in (access.invitation, access.sign_in_link, lambda name: access.follow(link, name, password)):
        with pytest.raises(InputError, match="only by single sign-on"):
            attempt("sso.6")
    with pytest.raises(InputError, match="at the provider"):
        site.accounts.edit("sso.6", role="admin")
    site.accounts.edit("sso.6", active=False)
    assert "deactivated" in text(sign_in("6", groups=["staff"]).reply)


@pytest.mark.parametrize("name", ["state", "nonce", "code_challenge"])
def test_a_reply_to_another_request_is_refused(sign_in, name):
    visitor = sign_in("7", on_the_way=lambda url: re.sub(f"&{name}=", f"&{name}=other", url), groups=["staff"])
    assert (visitor.reply.status_code, me(visitor)) == (403, (None, None))


def test_a_reply_works_once_and_only_in_the_browser_that_asked(site, provider):
    provider.users["8"] = {"groups": ["staff"]}
    asker = site.stranger()
    back = provider.approve(asker.get("/sign-in/oidc").location, "8")
    assert [each.get(back).status_code for each in (site.stranger(), asker, asker)] == [403, 303, 403]


@pytest.mark.parametrize(
    ("part", "fault"),
    [
        ("key", new_key()),
        ("in_token", {"iss": "https://other.test"}),
        ("in_token", {"aud": "other", "azp": "rubricator"}),
        ("in_token", {"exp": 1}),
        ("in_token", {"nonce": None}),
        ("in_token", {"sub": "other", "groups": None}),
        ("in_reply", {"id_token": "a.b.c"}),
        ("in_reply", {"id_token": None, "userinfo": {"iss": "x", "sub": "9", "groups": ["staff"]}}),
    ],
)
def test_only_the_providers_own_fresh_id_token_for_this_client_counts(sign_in, provider, monkeypatch, part, fault):
    monkeypatch.setattr(provider, part, fault)
    reply = sign_in("9", groups=["staff"]).reply
    assert reply.status_code == 403 and "did not confirm" in text(reply)


def test_groups_that_the_id_token_lacks_are_asked_for(sign_in, provider, monkeypatch):
    monkeypatch.setattr(provider, "in_token", {"groups": None})
    assert me(sign_in("9", groups=["staff"])) == ("sso.9", "reader")


def test_passwords_still_work_while_the_provider_is_down(site):
    with local_provider() as gone:
        visitor = Site(site.project, provider=gone.settings()).stranger()
    assert "cannot be reached" in text(visitor.get("/sign-in/oidc"))
    assert "Password" in text(visitor.get("/sign-in"))
    assert Site(site.project).stranger().get("/sign-in/oidc").status_code == 404


@pytest.mark.parametrize(
    ("claim", "claims"),
    [
        ("realm_access.roles", {"realm_access": {"roles": ["staff"]}}),
        ("https://a.test/g", {"https://a.test/g": "staff"}),
    ],
)
def test_the_groups_may_lie_in_another_claim(claim, claims):
    provider = IdentityProvider("https://login.test", "id", groups=GROUPS, groups_claim=claim)
    assert provider.identity({"iss": "a", "sub": "b", "groups": ["search-team"], **claims}).role == "reader"


@pytest.mark.parametrize(
    ("options", "code", "message"),
    [
        ("--oidc-admins a", 2, "needs --oidc-issuer"),
        ("--oidc-issuer http://login.test --oidc-client-id id --oidc-admins a", 1, "is no issuer"),
        ("--oidc-issuer https://login.test --oidc-admins a", 1, "--oidc-client-id"),
        ("--oidc-issuer https://login.test --oidc-client-id id", 1, "nobody could sign in"),
    ],
)
def test_a_server_does_not_start_with_half_a_provider(site, cli, options, code, message):
    result = cli(site.project, "serve", *options.split())
    assert result.exit_code == code and message in result.stderr


def test_in_a_browser_a_session_that_ran_out_goes_to_the_provider_unasked(site, provider, browser):
    provider.users["10"] = {"groups": ["staff"]}
    with serving(site.project, provider=provider.settings()) as server, browser.new_context() as context:
        page = context.new_page()

        def approve():
            page.locator("input[name=subject]").fill("10", timeout=60_000)
            page.keyboard.press("Enter")
            expect(page.locator("main")).to_contain_text("You are sso.10")

        page.goto(f"{server.url}/account/")
        page.get_by_role("link", name="single sign-on").click()
        approve()
        Credentials(site.project.workspace).revoke_all("sso.10")
        page.reload(wait_until="commit")
        approve()
