import json
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from rubricator.errors import InputError, NotFoundError, RubricatorError
from rubricator.project import Project
from rubricator.workflows.accounts import access as accounts_access
from rubricator.workflows.accounts import throttle as accounts_throttle
from rubricator.workflows.accounts.throttle import LoginThrottle, ThrottledError
from support.sites import Site, html, text

PASSWORD = "plum kettle orbit"
CHOSEN = {"password": PASSWORD, "again": PASSWORD}


@pytest.fixture(scope="module")
def site(client, module_unique):
    return Site(Project(client, module_unique("accounts")))


def with_password(site, name, role="editor"):
    site.accounts.set_password(site.user(role, name), PASSWORD)
    return name


def sign_in(site, name, password=PASSWORD, url="/sign-in", **options):
    visitor = site.stranger()
    return visitor, visitor.submit(url, {"name": name, "password": password}, page=url, **options)


def is_in(visitor):
    return visitor.get("/account/").status_code == 200


def test_the_first_link_makes_one_admin_and_no_second(site):
    link = f"/welcome/{site.access.setup_link()}"
    visitor = site.stranger()
    assert visitor.get(link).status_code == 200

    refused = visitor.submit(link, {"name": "First", "password": "short", "again": "short"}, page=link)
    assert "from 12 to" in text(refused, "[role=alert]")
    assert html(refused).css_first("[name=name]").attributes["value"] == "First"

    assert "Get started" in text(visitor.submit(link, {"name": "First", **CHOSEN}))
    assert site.accounts.get("first").role == "admin"
    assert site.stranger().submit(link, {"name": "second", **CHOSEN}).status_code == 404
    assert site.access.setup_link() is None


def test_a_link_lets_in_only_one_of_those_who_follow_it_together(site):
    secret = site.access.sign_in_link("raced", "reader")
    with ThreadPoolExecutor(4) as pool:
        tries = [pool.submit(site.access.follow, secret) for _ in range(4)]
    assert sorted(type(each.exception()).__name__ for each in tries) == ["NoneType", *["NotFoundError"] * 3]


def test_a_used_link_still_leads_its_user_in(site):
    link, visitor = f"/welcome/{site.access.sign_in_link('twice')}", site.stranger()
    visitor.get(link)
    assert "still signed in" in text(visitor.get(link, follow_redirects=True))
    assert site.stranger().get(link).status_code == 404


def test_links_and_sessions_expire(site, monkeypatch):
    monkeypatch.setattr(accounts_access, "SESSION_LIFETIME", timedelta(microseconds=1))
    assert not is_in(site.signed_in("reader", "late"))
    monkeypatch.setattr(accounts_access, "LINK_LIFETIME", timedelta(microseconds=1))
    with pytest.raises(NotFoundError, match="expired"):
        site.access.link(site.access.invitation("late"))


def test_signing_in_returns_to_the_wanted_page_and_signing_out_ends_the_session(site):
    name = with_password(site, "returning")
    entrance = site.stranger().get("/concepts/?q=a b").location
    visitor, response = sign_in(site, f" {name.upper()} ", url=entrance, follow_redirects=False)
    assert response.location == "/concepts/?q=a+b"

    cookie = visitor.get_cookie(f"rubricator-{site.project.name}")
    assert (cookie.http_only, cookie.same_site) == (True, "Lax")
    visitor.submit("/sign-out")
    visitor.set_cookie(cookie.key, cookie.value)
    assert not is_in(visitor)


def test_a_wrong_name_and_a_wrong_password_get_the_same_answer(site):
    answers = [sign_in(site, name, "not the password")[1] for name in (with_password(site, "known"), "unknown", "")]
    assert {(each.status_code, text(each, "[role=alert]")) for each in answers} == {
        (400, "The name or the password is wrong.")
    }
    assert "not the password" not in answers[0].text


def test_guessing_is_throttled_and_a_new_link_ends_the_wait(site):
    name = with_password(site, "guessed")
    for _ in range(accounts_throttle.FREE_ATTEMPTS_FOR_A_NAME):
        LoginThrottle(site.project.workspace).attempt(name, "elsewhere")
    visitor, response = sign_in(Site(site.project), name.title())
    assert response.status_code == 429
    assert 0 < int(response.headers["Retry-After"]) <= 30
    assert not is_in(visitor)

    site.access.follow(site.access.invitation(name), password=PASSWORD)
    assert is_in(sign_in(site, name)[0])


def test_guesses_sent_together_are_all_counted(site):
    throttle = LoginThrottle(site.project.workspace)
    with ThreadPoolExecutor(8) as pool:
        tries = [pool.submit(throttle.attempt, "crowded", f"address {number}") for number in range(8)]
    assert sum(each.exception() is None for each in tries) == accounts_throttle.FREE_ATTEMPTS_FOR_A_NAME


def test_one_address_cannot_try_name_after_name(site, monkeypatch):
    monkeypatch.setattr(accounts_throttle, "FREE_ATTEMPTS_FOR_AN_ADDRESS", 2)
    throttle = LoginThrottle(site.project.workspace)
    throttle.attempt("one", "busy")
    throttle.attempt("two", "busy")
    with pytest.raises(ThrottledError):
        throttle.attempt("three", "busy")


def test_a_new_password_needs_the_old_one_and_ends_other_sessions(site):
    name = with_password(site, "changing")
    here, elsewhere = site.signed_in("editor", name), site.signed_in("editor", name)
    new = {"password": "another long one", "again": "another long one"}
    assert here.submit("/account/password", {"current": "wrong", **new}).status_code == 400
    assert is_in(elsewhere)
    assert "is changed" in text(here.submit("/account/password", {"current": PASSWORD, **new}))
    assert not is_in(elsewhere)


def test_a_token_is_shown_once_keeps_its_role_and_can_be_revoked(site):
    visitor = site.signed_in("editor", "integrator")
    made = visitor.submit("/account/", {"label": "Shop", "role": "reader", "days": "30"})
    token = text(made, ".secret code")
    assert site.access.account(token, "token").role == "reader"
    assert site.access.account(token, "session") is None
    assert token not in visitor.get("/account/").text
    assert visitor.submit("/account/", {"label": "More", "role": "admin"}).status_code == 400

    revoke = html(made).css_first("form[action$=revoke]").attributes["action"]
    assert site.signed_in("editor", "bystander").submit(revoke).status_code == 404
    visitor.submit(revoke)
    assert site.access.account(token, "token") is None


def test_a_lower_role_holds_at_once_and_deactivating_ends_everything(site):
    visitor, token = site.signed_in("editor", "leaving"), site.access.make_token("leaving", "Job", role="editor")
    site.accounts.edit("leaving", role="reader")
    assert visitor.get("/concepts/").status_code == 403
    assert site.access.account(token, "token").role == "reader"

    site.accounts.edit("leaving", active=False)
    site.accounts.edit("leaving", active=True)
    assert not is_in(visitor)
    assert site.access.account(token, "token") is None


def test_the_engine_holds_no_password_token_or_link(site, client):
    name = with_password(site, "hashed")
    secrets = PASSWORD, site.access.make_token(name, "Job"), site.access.invitation(name)
    stored = json.dumps(client.search(index=f"rubricator.{site.project.name}.*", size=1000).body)
    assert "$argon2id$" in stored
    assert not [secret for secret in secrets if secret in stored]


@pytest.mark.parametrize("name", ["", "two words", "../up", "_id", "x" * 65, "line\nbreak"])
def test_odd_names_are_refused(site, name):
    with pytest.raises(InputError, match="a user's name"):
        site.accounts.add(name, "reader")


def test_a_name_is_taken_in_every_letter_case(site):
    site.accounts.add("Zoë@example.org", "reader")
    with pytest.raises(RubricatorError, match="already a user"):
        site.accounts.add("ZOE\u0308@example.org", "admin")


def test_the_shell_adds_users_and_makes_their_links_and_tokens(site, cli):
    cli(site.project, "users", "add", "shell", "--role", "editor", "--team", "Docs")
    cli(site.project, "users", "edit", "shell", "--role", "reader")
    listed = {each["name"]: each for each in json.loads(cli(site.project, "users", "list", "--json").stdout)}
    assert (listed["shell"]["role"], listed["shell"]["teams"]) == ("reader", ["Docs"])

    link = cli(site.project, "users", "link", "shell").stdout.strip()
    assert "sign in as shell" in text(site.stranger().get(link))

    token = cli(site.project, "users", "token", "shell").stdout.strip()
    assert site.access.account(token, "token").name == "shell"
    shown_id = cli(site.project, "users", "tokens", "shell").stdout.splitlines()[1].split()[0]
    cli(site.project, "users", "revoke", "shell", shown_id)
    assert site.access.account(token, "token") is None
    assert cli(site.project, "users", "link", "nobody").exit_code == 1
