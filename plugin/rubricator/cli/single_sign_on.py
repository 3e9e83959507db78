"""The options by which `serve` is told of an OpenID Connect provider."""

import os
from collections.abc import Callable
from datetime import timedelta
from functools import wraps
from typing import Any

import click

from rubricator.cli.options import Command
from rubricator.core.roles import ROLES
from rubricator.workflows.accounts.provider import IdentityProvider


class _Group(click.types.StringParamType):
    """A group's name may have spaces and commas, as one from LDAP does."""

    envvar_list_splitter = ";"


def _option(name: str, metavar: str, text: str, **more: Any) -> Callable[[Any], Any]:
    variable = f"rubricator-{name}".replace("-", "_").upper()
    return click.option(f"--{name}", metavar=metavar, help=text, envvar=variable, show_envvar=True, **more)


_OPTIONS = (
    _option("oidc-issuer", "URL", "Offer sign-in by this OpenID Connect provider."),
    _option(
        "oidc-client-id", "ID", "The client that is registered there. RUBRICATOR_OIDC_CLIENT_SECRET has its secret."
    ),
    *(
        _option(f"oidc-{role}s", "GROUP", f"A group whose members are {role}s.", multiple=True, type=_Group())
        for role in ROLES
    ),
    _option("oidc-groups-claim", "PATH", "The claim that lists a user's groups, if not `groups`."),
    _option("oidc-scope", "SCOPES", "What to ask for, if not `openid profile email`."),
    _option(
        "oidc-minutes", "N", "How long until the provider is asked again, if not 60.", type=click.IntRange(1, 10_080)
    ),
)


def provider_options(command: Command) -> Command:
    """Gives the command `provider`, which is None without an issuer."""

    @wraps(command)
    def with_provider(*args: Any, **options: Any) -> Any:
        given = {name[5:]: options.pop(name) for name in list(options) if name.startswith("oidc_")}
        if any(given.values()) and not given["issuer"]:
            raise click.UsageError("Single sign-on needs --oidc-issuer.")
        return command(*args, provider=_provider(given) if given["issuer"] else None, **options)

    for option in reversed(_OPTIONS):
        option(with_provider)
    return with_provider  # type: ignore[return-value]


def _provider(given: dict[str, Any]) -> IdentityProvider:
    given["lifetime"] = given["minutes"] and timedelta(minutes=given["minutes"])
    return IdentityProvider(
        given["issuer"].strip(),
        given["client_id"],
        os.environ.get("RUBRICATOR_OIDC_CLIENT_SECRET", "").strip() or None,
        {role: [group.strip() for group in given[f"{role}s"] if group.strip()] for role in ROLES},
        **{name: given[name] for name in ("groups_claim", "scope", "lifetime") if given[name]},
    )
