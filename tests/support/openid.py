"""A small OpenID Connect provider on loopback. It checks the client's secret and PKCE, and has faults to order."""

import secrets
import time
from contextlib import contextmanager
from threading import Thread
from urllib.parse import urlencode

import urllib3
from authlib.oauth2.rfc7636 import create_s256_code_challenge
from flask import Flask, redirect, request
from joserfc import jwt
from joserfc.jwk import ECKey, KeySet
from werkzeug.serving import make_server

from rubricator_admin import IdentityProvider

GROUPS = {"reader": ["staff"], "editor": ["cn=Editors,ou=Help desk"], "admin": ["search-team"]}
_CLIENT = "rubricator", "secret"


class LocalProvider:
    """`users` has each subject's claims. `in_token` is laid over those of ID tokens, and `in_reply` over the reply."""

    def __init__(self):
        app = Flask(__name__)
        app.get("/.well-known/openid-configuration")(self._configuration)
        app.get("/keys", endpoint="keys")(lambda: self._keys)
        app.route("/authorize", methods=["GET", "POST"])(self._authorize)
        app.post("/token")(self._token)
        app.get("/user")(self._user)
        self.server = make_server("127.0.0.1", 0, app, threaded=True)
        self.url = f"http://127.0.0.1:{self.server.server_port}"
        self.key = new_key()
        self._keys = KeySet([self.key]).as_dict(private=False)
        self.users, self.in_token, self.in_reply, self._asked = {}, {}, {}, {}

    def settings(self):
        return IdentityProvider(self.url, *_CLIENT, groups=GROUPS)

    def approve(self, url, subject):
        """Sign in at the provider, and give the address to which it sends the browser back."""
        return urllib3.request("POST", url, fields={"subject": subject}, redirect=False).headers["Location"]

    def _configuration(self):
        paths = {"authorization": "authorize", "token": "token", "userinfo": "user"}
        return {f"{name}_endpoint": f"{self.url}/{path}" for name, path in paths.items()} | {
            "issuer": self.url,
            "jwks_uri": f"{self.url}/keys",
            "id_token_signing_alg_values_supported": ["ES256"],
        }

    def _authorize(self):
        if request.method == "GET":
            return '<form method="post"><input name="subject"></form>'
        self._asked[code := secrets.token_hex()] = request.args.to_dict() | request.form.to_dict()
        return redirect(f"{request.args['redirect_uri']}?{urlencode({'code': code, 'state': request.args['state']})}")

    def _token(self):
        asked, client = self._asked.pop(request.form["code"]), request.authorization
        proof = create_s256_code_challenge(request.form["code_verifier"])
        if (client.username, client.password) != _CLIENT or proof != asked["code_challenge"]:
            return {"error": "invalid_grant"}, 400
        subject, now = asked["subject"], int(time.time())
        claims = {"iss": self.url, "aud": _CLIENT[0], "sub": subject, "iat": now, "exp": now + 600}
        claims |= {"nonce": asked["nonce"], **self.users[subject], **self.in_token}
        token = jwt.encode({"alg": "ES256", "kid": self.key.kid}, _present(claims), self.key)
        return _present({"token_type": "Bearer", "access_token": subject, "id_token": token} | self.in_reply)

    def _user(self):
        return {"sub": request.authorization.token, **self.users[request.authorization.token]}


def new_key():
    return ECKey.generate_key(parameters={"kid": "current"})


def _present(values):
    return {name: value for name, value in values.items() if value is not None}


@contextmanager
def local_provider():
    provider = LocalProvider()
    Thread(target=provider.server.serve_forever, args=[0.05], daemon=True).start()
    try:
        yield provider
    finally:
        provider.server.shutdown()
        provider.server.server_close()
