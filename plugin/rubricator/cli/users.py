from collections.abc import Callable
from typing import Any

import click

from rubricator.cli.options import json_option, open_project
from rubricator.cli.output import show, show_json, show_table, tell
from rubricator.core.roles import ROLES
from rubricator.workflows.accounts.access import LINK_LIFETIME
from rubricator_admin.server import DEFAULT_PORT, check_public_url, link_url

_team_option = click.option("--team", "teams", multiple=True, metavar="NAME", help="A team that the user is in.")
_site_option: Callable[..., Any] = click.option(
    "--public-url",
    metavar="URL",
    envvar="RUBRICATOR_PUBLIC_URL",
    show_envvar=True,
    default=f"http://127.0.0.1:{DEFAULT_PORT}",
    show_default=True,
    callback=lambda context, option, url: check_public_url(url),
    help="The address at which browsers reach the admin UI.",
)


@click.group()
def users() -> None:
    """Manage who may use the admin UI and the HTTP API.

    \b
    Examples:
      rubricator users add shop --role reader
      rubricator users token shop --label "Site search"
      rubricator users link admin
    """


@users.command("list")
@json_option
def list_users(as_json: bool) -> None:
    """List the users."""
    accounts = open_project().accounts.all()
    if as_json:
        show_json(accounts)
        return
    rows = [(each.name, each.role, ", ".join(each.teams), "yes" if each.active else "no") for each in accounts]
    show_table(("name", "role", "teams", "active"), rows, left=4)


@users.command()
@click.argument("name")
@click.option("--role", type=click.Choice(ROLES), default="reader", show_default=True, help="What the user may do.")
@_team_option
def add(name: str, role: str, teams: tuple[str, ...]) -> None:
    """Add a user, who then needs a link or a token."""
    account = open_project().accounts.add(name, role, teams)
    show(f'Added "{account.name}"; `rubricator users link` or `rubricator users token` lets them in.')


@users.command()
@click.argument("name")
@click.option("--role", type=click.Choice(ROLES), help="What the user may do.")
@_team_option
@click.option("--activate/--deactivate", "active", default=None, help="Deactivating ends all sessions and tokens.")
def edit(name: str, role: str | None, teams: tuple[str, ...], active: bool | None) -> None:
    """Change a user's role or teams, or shut them out. --team "" takes them out of all teams."""
    account = open_project().accounts.edit(name, role=role, teams=teams or None, active=active)
    show(f'"{account.name}" has the role {account.role}, and is {"active" if account.active else "deactivated"}.')


@users.command()
@click.argument("name")
@_site_option
def link(name: str, public_url: str) -> None:
    """Print a one-time link by which a user chooses a new password."""
    show(link_url(public_url, open_project().access.invitation(name)))
    tell(f"The link works once, within {LINK_LIFETIME.days} days.")


@users.command()
@click.argument("name")
@click.option("--label", default="Made on the command line", metavar="TEXT", help="What the token is for.")
@click.option("--role", type=click.Choice(ROLES), help="A lower role than the user's.")
@click.option("--days", type=int, help="How long it lasts; without this, until it is revoked.")
def token(name: str, label: str, role: str | None, days: int | None) -> None:
    """Print a new bearer token for the HTTP API. It cannot be shown again."""
    show(open_project().access.make_token(name, label, role=role, days=days))


@users.command()
@click.argument("name")
@json_option
def tokens(name: str, as_json: bool) -> None:
    """List a user's tokens."""
    found = open_project().access.tokens(name)
    if as_json:
        show_json(found)
        return
    rows = [(t.id[:8], t.label, t.role or "the user's", t.expires.date() if t.expires else "never") for t in found]
    show_table(("id", "label", "role", "expires"), rows, left=4)


@users.command()
@click.argument("name")
@click.argument("token_id")
def revoke(name: str, token_id: str) -> None:
    """Revoke one of a user's tokens, by the id that `tokens` shows."""
    open_project().access.revoke_token(name, token_id)
    show("Revoked.")
