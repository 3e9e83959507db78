"""Sessions, tokens and one-time links: random secrets, of which the engine keeps only a hash."""

import secrets
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from hashlib import sha256
from typing import Literal

from rubricator.errors import ConflictError
from rubricator.store.collection import Kind
from rubricator.store.queries import (
    before,
    field_is,
)
from rubricator.workflows.workspace import Workspace

Purpose = Literal["session", "token", "setup", "invitation", "sign-in"]
"""A `setup` link makes the first admin, an `invitation` sets a password, and a `sign-in` link needs none."""


@dataclass(frozen=True, slots=True)
class Credential:
    """`id` is the secret's hash. A token's `role` caps its user's."""

    id: str
    purpose: Purpose
    user: str
    created: datetime
    expires: datetime | None
    label: str = ""
    role: str | None = None

    @property
    def expired(self) -> bool:
        return self.expires is not None and self.expires <= datetime.now(UTC)


@dataclass(frozen=True, slots=True)
class _Secret:
    name: str
    value: str


_CREDENTIALS = Kind("credentials", Credential, lambda credential: credential.id)
_SECRETS = Kind("secrets", _Secret, lambda secret: secret.name)


class Credentials:
    def __init__(self, workspace: Workspace) -> None:
        self._stored = workspace.collection(_CREDENTIALS)
        self._secrets = workspace.collection(_SECRETS)

    def issue(
        self, purpose: Purpose, user: str, lifetime: timedelta | None, *, label: str = "", role: str | None = None
    ) -> str:
        """A new secret. It cannot be shown again."""
        secret, now = f"rbr_{secrets.token_urlsafe(32)}", datetime.now(UTC)
        credential = Credential(_hash(secret), purpose, user, now, now + lifetime if lifetime else None, label, role)
        self._stored.delete(*self._stored.keys(before("expires", now)), refresh=False)
        self._stored.put(credential)
        return secret

    def find(self, secret: str, *purposes: Purpose) -> Credential | None:
        found = self._stored.get(_hash(secret))
        return found if found and found.purpose in purposes and not found.expired else None

    def use_up(self, credential: Credential) -> bool:
        """True for exactly one of those who try."""
        found, revision = self._stored.get_versioned([credential.id]).get(credential.id, (None, None))
        if found and not found.expired:
            with suppress(ConflictError):
                self._stored.put_if(replace(found, expires=found.created), revision)
                return True
        return False

    def of(self, user: str) -> list[Credential]:
        """The newest first."""
        found = (each for each in self._stored.scan(field_is("user", user)) if not each.expired)
        return sorted(found, key=lambda each: each.created, reverse=True)

    def revoke(self, *credentials: Credential) -> None:
        self._stored.delete(*(credential.id for credential in credentials))

    def revoke_all(self, user: str, *, keep: Purpose | None = None) -> None:
        self.revoke(*(each for each in self.of(user) if each.purpose != keep))

    def cookie_key(self) -> str:
        """What every server of the project signs its cookies with. It opens no session by itself."""
        while (known := self._secrets.get("cookies")) is None:
            with suppress(ConflictError):
                self._secrets.put_if(_Secret("cookies", secrets.token_urlsafe(32)), None, refresh=False)
        return known.value


def _hash(secret: str) -> str:
    """The secrets have 256 random bits, so a fast hash is enough."""
    return sha256(secret.encode(errors="replace")).hexdigest()
