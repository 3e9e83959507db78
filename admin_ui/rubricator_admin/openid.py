"""The OpenID Connect client: the authorization code flow with state, nonce and PKCE, as Authlib runs it."""

from collections.abc import Iterator
from contextlib import contextmanager

from flask import Flask, abort, current_app
from werkzeug import Response

from rubricator.errors import InputError, NotAllowedError
from rubricator.workflows.accounts.provider import Identity, IdentityProvider

_TIMEOUT_SECONDS = 10


class OpenIdClient:
    """The provider is first asked when someone signs in, so a server starts, and takes passwords, without it."""

    def __init__(self, app: Flask, provider: IdentityProvider) -> None:
        try:
            from authlib.integrations.flask_client import OAuth
        except ImportError:
            problem = 'OpenID Connect needs an extra: run pip install ".[oidc]" in the Rubricator folder'
            raise InputError(problem) from None
        self.provider = provider
        self._client = OAuth(app).register(
            "provider",
            client_id=provider.client_id,
            client_secret=provider.client_secret,
            server_metadata_url=f"{provider.issuer.rstrip('/')}/.well-known/openid-configuration",
            client_kwargs={
                "scope": " ".join(dict.fromkeys(["openid", *provider.scope.split()])),
                "code_challenge_method": "S256",
                "default_timeout": _TIMEOUT_SECONDS,
            },
        )

    def begin(self, callback: str) -> Response:
        """Sends the browser to the provider."""
        with _worded():
            response: Response = self._client.authorize_redirect(callback)
        return response

    def finish(self) -> Identity:
        """Who has come back. None of the provider's tokens is kept."""
        required = {"sub": {"essential": True}, "aud": {"essential": True, "values": [self.provider.client_id]}}
        with _worded():
            token = self._client.authorize_access_token(claims_options=required)
            if "id_token" not in token:
                raise ValueError("the reply has no ID token")
            claims = token["userinfo"]
            if self.provider.groups_in(claims) is None and "userinfo_endpoint" in self._client.server_metadata:
                claims = {**self._client.userinfo(token=token), **claims}
        identity = self.provider.identity(claims)
        if identity.role is None:
            found = self.provider.groups_in(claims)
            reason = f"the claims are only {sorted(claims)}" if found is None else f"the groups are {found}"
            current_app.logger.warning("%r gets no role: %s", identity.name, reason)
        return identity


@contextmanager
def _worded() -> Iterator[None]:
    """The cause goes to the log alone: anyone can put text into the address that a provider sends back."""
    from authlib.common.errors import AuthlibBaseError
    from joserfc.errors import JoseError

    try:
        yield
    except (AuthlibBaseError, JoseError, OSError, ValueError) as error:
        current_app.logger.warning("single sign-on failed: %r", str(error)[:500])
        if isinstance(error, OSError):
            abort(424, "the sign-in provider cannot be reached just now: try again in a moment")
        raise NotAllowedError("the provider did not confirm this sign-in, or it took too long: start again") from None
