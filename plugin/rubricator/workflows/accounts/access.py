"""The ways in: a password, a one-time link, a token, or an identity provider's word."""

from dataclasses import replace
from datetime import timedelta

from rubricator.core.roles import require_admin
from rubricator.core.taxonomy.concepts import clean_label
from rubricator.errors import InputError, NotAllowedError, NotFoundError
from rubricator.workflows.accounts.credentials import Credential, Credentials, Purpose
from rubricator.workflows.accounts.provider import Identity
from rubricator.workflows.accounts.throttle import LoginThrottle
from rubricator.workflows.accounts.users import (
    Account,
    Accounts,
    check_local,
    check_name,
    check_password,
    check_role,
    fold_name,
)
from rubricator.workflows.workspace import Workspace

SESSION_LIFETIME = timedelta(days=7)
LINK_LIFETIME = timedelta(days=2)
MAX_TOKEN_DAYS = 3650

_SPENT = "this link has been used or has expired: ask an admin for a new one"


class Access:
    """Methods that let someone in return the secret of a new session."""

    def __init__(self, workspace: Workspace) -> None:
        self._role = workspace.role
        # A setup link makes an admin, whoever follows it.
        self._accounts = Accounts(workspace.acting_as(workspace.author, "admin"))
        self._credentials = Credentials(workspace)
        self._throttle = LoginThrottle(workspace)

    def cookie_key(self) -> str:
        return self._credentials.cookie_key()

    def account(self, secret: str, purpose: Purpose) -> Account | None:
        """The user behind a session or a token, as they are now."""
        credential = self._credentials.find(secret, purpose)
        account = self._accounts.find(credential.user) if credential else None
        if credential is None or account is None or not account.active:
            return None
        cap = check_role(credential.role or account.role)
        return replace(account, role=cap) if account.can(cap) else account

    def sign_in(self, name: str, password: str, address: str) -> str:
        return self._session(self._verified(name, password, address, "the name or the password is wrong"))

    def sign_in_as(self, identity: Identity, lifetime: timedelta) -> str:
        """For someone whose ID token has been verified."""
        account = self._accounts.recognise(identity)
        if account is None:
            raise NotAllowedError("none of your groups has a role here: ask to be added to one that has")
        if not account.active:
            raise NotAllowedError(f'the user "{account.name}" is deactivated: ask an admin')
        return self._credentials.issue("session", account.name, lifetime)

    def sign_out(self, session: str) -> None:
        if credential := self._credentials.find(session, "session"):
            self._credentials.revoke(credential)

    def change_password(self, name: str, current: str, new: str, address: str) -> str:
        check_password(new, name)
        if self._accounts.get(name).has_password:
            self._verified(name, current, address, "the current password is wrong")
        self._accounts.set_password(name, new)
        return self._session(name)

    def setup_link(self) -> str | None:
        """The secret of a link that makes the first admin, as long as there is none."""
        return None if self._accounts.has_admin() else self._link("setup", "")

    def invitation(self, name: str) -> str:
        """The secret of a link by which a user chooses a password. It replaces any earlier one."""
        require_admin(self._role, "make a link for a user")
        return self._link("invitation", self._active(name).name)

    def sign_in_link(self, name: str, role: str = "admin") -> str:
        """The secret of a link that signs a user in at once. A missing user is made, with this role."""
        require_admin(self._role, "make a link for a user")
        if self._accounts.find(name) is None:
            self._accounts.add(name, role)
        return self._link("sign-in", self._active(name).name)

    def link(self, secret: str) -> Credential:
        found = self._credentials.find(secret, "setup", "invitation", "sign-in")
        if found is None or (found.purpose == "setup" and self._accounts.has_admin()):
            raise NotFoundError(_SPENT)
        return found

    def follow(self, secret: str, name: str = "", password: str = "") -> str:
        """Use a link up. Only a setup link reads `name`; a name or password that is refused leaves the link good."""
        link = self.link(secret)
        name = link.user or check_name(name)
        if link.purpose != "sign-in":
            check_password(password, name)
        if known := self._accounts.find(name):
            check_local(known)
        if not self._credentials.use_up(link):
            raise NotFoundError(_SPENT)
        if link.purpose == "setup" and known:
            self._accounts.edit(name, role="admin", active=True)
        elif link.purpose == "setup":
            self._accounts.add(name, "admin")
        if link.purpose != "sign-in":
            self._accounts.set_password(name, password)
            self._throttle.forget(name)
        return self._session(name)

    def make_token(self, name: str, label: str, *, role: str | None = None, days: int | None = None) -> str:
        """A bearer token for the HTTP API. It acts as the user, in `role` if that is lower."""
        account = self._active(name)
        if role and not account.can(check_role(role)):
            raise InputError(f'a token cannot do more than its user, and "{account.name}" has the role {account.role}')
        if days is not None and not 1 <= days <= MAX_TOKEN_DAYS:
            raise InputError(f"a token lasts from 1 to {MAX_TOKEN_DAYS:,} days, or until it is revoked")
        lifetime = timedelta(days=days) if days else None
        return self._credentials.issue("token", account.name, lifetime, label=clean_label(label), role=role)

    def tokens(self, name: str) -> list[Credential]:
        return [each for each in self._credentials.of(self._accounts.get(name).name) if each.purpose == "token"]

    def revoke_token(self, name: str, token_id: str) -> None:
        """`token_id` may be cut to its first eight characters."""
        found = [each for each in self.tokens(name) if token_id in (each.id, each.id[:8])]
        if not found:
            raise NotFoundError(f'"{name}" has no token "{token_id}": it may have been revoked already')
        self._credentials.revoke(*found)

    def _verified(self, name: str, password: str, address: str, refusal: str) -> str:
        self._throttle.attempt(fold_name(name), address)
        if (account := self._accounts.verify(name, password)) is None:
            raise InputError(refusal)
        self._throttle.succeeded(account.name, address)
        return account.name

    def _active(self, name: str) -> Account:
        if not (account := check_local(self._accounts.get(name))).active:
            raise InputError(f'the user "{account.name}" is deactivated: activate them first')
        return account

    def _link(self, purpose: Purpose, user: str) -> str:
        self._credentials.revoke(*(each for each in self._credentials.of(user) if each.purpose == purpose))
        return self._credentials.issue(purpose, user, LINK_LIFETIME)

    def _session(self, name: str) -> str:
        return self._credentials.issue("session", name, SESSION_LIFETIME)
