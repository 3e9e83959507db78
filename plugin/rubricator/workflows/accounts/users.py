"""Who may use the admin UI and the HTTP API, in which role and in which teams."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import chain, count

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError

from rubricator.core.roles import ROLES, Role, require_admin
from rubricator.core.taxonomy.concepts import clean_label, fold_label
from rubricator.errors import ConflictError, Hint, InputError, NotFoundError
from rubricator.store.collection import Kind
from rubricator.store.locks import locked
from rubricator.store.queries import field_is
from rubricator.workflows.accounts.credentials import Credentials
from rubricator.workflows.accounts.provider import Identity
from rubricator.workflows.journal import revision
from rubricator.workflows.workspace import Workspace

MIN_PASSWORD_LENGTH = 12
MAX_PASSWORD_LENGTH = 1000

_EXTERNAL = "sso."
"""Begins the name of each user from a provider, where people may choose theirs: so none can pass for another."""

_HASHER = PasswordHasher()


@dataclass(frozen=True, slots=True)
class Account:
    """A user, without any secret. One who is no longer `active` keeps the name, so nobody inherits their notes.

    An `external` one comes from an identity provider, which alone lets them in and gives them their role.
    """

    name: str
    role: Role
    teams: tuple[str, ...] = ()
    active: bool = True
    has_password: bool = False
    external: bool = False

    def can(self, role: Role) -> bool:
        return ROLES.index(self.role) >= ROLES.index(role)


@dataclass(frozen=True, slots=True)
class _User:
    name: str
    role: Role
    teams: tuple[str, ...] = ()
    active: bool = True
    password_hash: str | None = None
    identity: str | None = None

    @property
    def account(self) -> Account:
        return Account(self.name, self.role, self.teams, self.active, bool(self.password_hash), bool(self.identity))


_USERS = Kind("users", _User, lambda user: user.name)


class Accounts:
    def __init__(self, workspace: Workspace) -> None:
        self._indices = workspace.indices
        self._role = workspace.role
        self._users = workspace.collection(_USERS)
        self._credentials = Credentials(workspace)

    def all(self) -> list[Account]:
        return sorted((user.account for user in self._users.scan()), key=lambda account: account.name)

    def find(self, name: str) -> Account | None:
        user = self._find(name)
        return user.account if user else None

    def get(self, name: str) -> Account:
        return self._get(name).account

    def teams(self) -> list[str]:
        """A team exists for as long as someone is in it."""
        return sorted(self._users.tally("teams"), key=str.casefold)

    def has_admin(self) -> bool:
        """Whether any admin can sign in with a password."""
        return any(each.active and each.role == "admin" and each.has_password for each in self.all())

    def add(self, name: str, role: str, teams: Iterable[str] = ()) -> Account:
        """A user without a password, who gets in by a link or a token."""
        require_admin(self._role, "add a user")
        user = _User(check_name(name), check_role(role), self._team_names(teams))
        try:
            self._users.put_if(user, None)
        except ConflictError:
            raise ConflictError(f'there is already a user "{user.name}": choose another name') from None
        return user.account

    def recognise(self, identity: Identity) -> Account | None:
        """The account of someone whom a provider vouches for, made if need be, with the role that it gives now.

        Without a role there is none, and the sessions that they still have end.
        """
        user = self._with_identity(identity.key)
        if identity.role is None:
            if user:
                self._credentials.revoke_all(user.name)
            return None
        if user is None or user.role != identity.role:
            with locked(self._indices, "users"):
                user = self._with_identity(identity.key)
                user = user or _User(self._free_name(identity.name), identity.role, identity=identity.key)
                self._users.put(user := replace(user, role=identity.role))
        return user.account

    def edit(
        self,
        name: str,
        *,
        role: str | None = None,
        teams: Iterable[str] | None = None,
        active: bool | None = None,
        seen: str | None = None,
    ) -> Account:
        """The change holds from the user's next request. `seen` is the `journal.revision` of their account."""
        require_admin(self._role, "change a user")
        with locked(self._indices, "users"):
            old = self._get(name)
            if seen is not None and seen != revision(old.account):
                raise ConflictError(f'someone else changed "{old.name}" meanwhile: look again, then repeat')
            if old.identity and role not in (None, old.role):
                raise InputError(f'"{old.name}" has their role from their groups: change those at the provider')
            new = replace(
                old,
                role=old.role if role is None else check_role(role),
                teams=old.teams if teams is None else self._team_names(teams),
                active=old.active if active is None else active,
            )
            admins = [each.name for each in self.all() if each.active and each.role == "admin" and not each.external]
            if admins == [old.name] and not (new.active and new.role == "admin"):
                raise InputError(f'"{old.name}" is the only admin: make someone else an admin first')
            self._users.put(new)
        if not new.active:
            self._credentials.revoke_all(new.name)
        return new.account

    def set_password(self, name: str, password: str) -> None:
        """Ends the user's sessions and unused links. Their tokens stay."""
        check_password(password, name)
        hashed = _HASHER.hash(_normal(password))
        with locked(self._indices, "users"):
            user = self._get(name)
            check_local(user.account)
            self._users.put(replace(user, password_hash=hashed))
        self._credentials.revoke_all(user.name, keep="token")

    def verify(self, name: str, password: str) -> Account | None:
        """The active user with this name and password. It takes as long whether or not the name exists."""
        user = self._find(name)
        if user is None or user.password_hash is None or not user.active:
            _HASHER.hash(_normal(password))
            return None
        try:
            _HASHER.verify(user.password_hash, _normal(password))
        except VerificationError:
            return None
        return user.account

    def _find(self, name: str) -> _User | None:
        return self._users.get(key) if _is_name(key := fold_name(name)) else None

    def _with_identity(self, key: str) -> _User | None:
        return next(iter(self._users.page(field_is("identity", key), size=1).items), None)

    def _free_name(self, proposal: str) -> str:
        stem = _EXTERNAL + re.sub(r"[^\w.@+-]+", "-", fold_name(fold_name(proposal)))[:50]
        return next(name for name in chain([stem], (f"{stem}-{n}" for n in count(2))) if self._find(name) is None)

    def _get(self, name: str) -> _User:
        if user := self._find(name):
            return user
        raise NotFoundError(f'there is no user "{name}"', Hint("look the name up", command="users list"))

    def _team_names(self, teams: Iterable[str]) -> tuple[str, ...]:
        """Each team once, spelt as it already is."""
        spellings = {fold_label(team): team for team in self.teams()}
        names = (clean_label(team) for team in teams if team.strip())
        return tuple(dict.fromkeys(spellings.setdefault(fold_label(name), name) for name in names))


def fold_name(name: str) -> str:
    return _normal(name).strip().casefold()


def check_name(name: str) -> str:
    if not _is_name(folded := fold_name(name)):
        raise InputError("a user's name has up to 64 letters, digits and . _ - + @, and begins with a letter or digit")
    return folded


def check_local(account: Account) -> Account:
    """A password, a link or a token would outlast what the provider says of the user."""
    if account.external:
        raise InputError(f'"{account.name}" gets in only by single sign-on: add another user for a password or token')
    return account


def check_role(role: str) -> Role:
    if role not in ROLES:
        raise InputError(f'there is no role "{role}": choose from {", ".join(ROLES)}')
    return role


def check_password(password: str, name: str) -> None:
    if not MIN_PASSWORD_LENGTH <= len(password) <= MAX_PASSWORD_LENGTH:
        raise InputError(f"a password needs from {MIN_PASSWORD_LENGTH} to {MAX_PASSWORD_LENGTH:,} characters")
    if len(set(password)) < 4 or fold_name(password) == fold_name(name):
        raise InputError("that password is too easy to guess: a few unrelated words make a good one")


def _is_name(folded: str) -> bool:
    return re.fullmatch(r"[^\W_][\w.@+-]{0,63}", folded) is not None


def _normal(text: str) -> str:
    """The same keys give the same text on every system."""
    return unicodedata.normalize("NFKC", text)
