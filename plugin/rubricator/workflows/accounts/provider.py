"""An OpenID Connect provider, as a server is told of it, and what its claims say of a user."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import timedelta
from hashlib import sha256
from ipaddress import ip_address
from urllib.parse import urlsplit

from rubricator.core.roles import ROLES, Role
from rubricator.errors import Hint, InputError

Claims = Mapping[str, object]


@dataclass(frozen=True, slots=True)
class Identity:
    """`key` stands for the issuer and the subject, which alone tell users apart. `name` is only a proposal."""

    key: str
    name: str
    role: Role | None


@dataclass(frozen=True, slots=True)
class IdentityProvider:
    """`groups` has the provider's groups that get each role. Its word on a user holds for a session's `lifetime`."""

    issuer: str
    client_id: str
    client_secret: str | None = field(default=None, repr=False)
    groups: Mapping[Role, Sequence[str]] = field(default_factory=dict)
    groups_claim: str = "groups"
    scope: str = "openid profile email"
    lifetime: timedelta = timedelta(hours=1)

    def __post_init__(self) -> None:
        if not _is_private(self.issuer):
            raise InputError(f'"{self.issuer}" is no issuer: write it as in https://login.example.org/realms/staff')
        if not self.client_id:
            raise InputError("the provider needs a client", Hint("name it", options=("oidc-client-id",)))
        if not all(role in ROLES and not isinstance(names, str) for role, names in self.groups.items()):
            raise InputError(f"groups are given as a list for each of the roles {', '.join(ROLES)}")
        if not any(self.groups.values()):
            options = ("oidc-readers", "oidc-editors", "oidc-admins")
            raise InputError("no group has a role, so nobody could sign in", Hint("name some", options=options))

    def for_project(self, name: str) -> "IdentityProvider":
        """With its name in place of `{project}`, by which the projects of one server get groups of their own."""
        groups = {role: [group.replace("{project}", name) for group in named] for role, named in self.groups.items()}
        return replace(self, groups=groups)

    def groups_in(self, claims: Claims) -> list[str] | None:
        """None if the claim is missing. Its name may be a dotted path, or have dots of its own, as a URL does."""
        found: object = claims
        for step in [self.groups_claim] if self.groups_claim in claims else self.groups_claim.split("."):
            found = found.get(step) if isinstance(found, Mapping) else None
        if found is None:
            return None
        return [each for each in (found if isinstance(found, list | dict) else [found]) if isinstance(each, str)]

    def identity(self, claims: Claims) -> Identity:
        """The role is the highest that any of the user's groups has."""
        own = set(self.groups_in(claims) or ())
        role = next((role for role in reversed(ROLES) if own.intersection(self.groups.get(role, ()))), None)
        key = sha256(f"{claims['iss']}\0{claims['sub']}".encode(errors="backslashreplace")).hexdigest()
        return Identity(key, str(claims.get("preferred_username") or claims.get("email") or claims["sub"]), role)


def _is_private(url: str) -> bool:
    """Whether nobody on the way could read or forge what this address answers."""
    with suppress(ValueError):
        parts = urlsplit(url)
        if parts.hostname and not (parts.query or parts.fragment or parts.username):
            if parts.scheme == "http":
                return parts.hostname == "localhost" or ip_address(parts.hostname).is_loopback
            return parts.scheme == "https"
    return False
