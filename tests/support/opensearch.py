"""A real OpenSearch 2 from conda-forge, in compatibility mode, and its security plugin from Maven."""

import json
import os
import secrets
import shutil
import subprocess
from contextlib import contextmanager

import trustme
from cryptography.hazmat.primitives import serialization

from rubricator.engine import programs
from rubricator.store.connection import Connection
from support.elastic import COMMON_SETTINGS, running, unpack
from support.homes import QUICK_JAVA, data_folder, temporary_home

VERSION = "2.19.1"

_SETTINGS = COMMON_SETTINGS | {"compatibility.override_main_response_version": True}
_TLS = {"pemcert_filepath": "server.crt", "pemkey_filepath": "server.key", "pemtrustedcas_filepath": "ca.pem"}
_SECURITY = {
    "plugins.security.allow_default_init_securityindex": True,
    "plugins.security.restapi.roles_enabled": ["all_access"],
    "plugins.security.ssl.http.enabled": True,
    **{f"plugins.security.ssl.{side}.{name}": file for side in ("http", "transport") for name, file in _TLS.items()},
}
_BY_PASSWORD = {
    "http_enabled": True,
    "order": 0,
    "http_authenticator": {"type": "basic", "challenge": True},
    "authentication_backend": {"type": "intern"},
}
_JAVA_OPTIONS = " ".join(["-Xms768m", "-Xmx768m", "-XX:-AlwaysPreTouch", *QUICK_JAVA])


@contextmanager
def opensearch_server(*, secured=False):
    """Gives a `Connection`. A secured server has TLS from a CA of its own, and the connection is a superuser's."""
    with data_folder() as data, temporary_home("rubricator-opensearch-") as folder:
        programs.install(folder / "programs", f"opensearch =={VERSION}")
        # Later ones have no security manager, without which this release does not start.
        programs.install(folder / "java", "openjdk 21.*")
        home = folder / "opensearch"
        # A copy, since the installed files are links into the package cache.
        shutil.copytree(folder / "programs" / "libexec" / "opensearch", home)
        for lacking in ("logs", "plugins", "tmp", "config/jvm.options.d"):
            (home / lacking).mkdir(exist_ok=True)
        environment = {
            "PATH": os.defpath,
            "OPENSEARCH_JAVA_HOME": str(programs.java_home(folder / "java")),
            "OPENSEARCH_JAVA_OPTS": _JAVA_OPTIONS,
            "OPENSEARCH_TMPDIR": str(home / "tmp"),
        }
        settings = _SETTINGS | {"path.data": str(data)} | (_SECURITY if secured else {})
        (home / "config" / "opensearch.yml").write_text(json.dumps(settings))
        connection = _secure(home, environment) if secured else Connection()
        with running("bin/opensearch", home, environment, connection) as ready:
            yield ready


def _secure(home, environment):
    plugin, config = home / "plugins" / "opensearch-security", home / "config"
    unpack(f"org.opensearch.plugin:opensearch-security:{VERSION}.0:zip", home.parent, plugin)
    authority = trustme.CA()
    certificate = authority.issue_cert("127.0.0.1")
    key = serialization.load_pem_private_key(certificate.private_key_pem.bytes(), None)
    as_pkcs8 = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    (config / "server.key").write_bytes(key.private_bytes(*as_pkcs8))
    certificate.cert_chain_pems[0].write_to_path(config / "server.crt")
    authority.cert_pem.write_to_path(config / "ca.pem")

    password = secrets.token_hex(12)
    hashing = ["bash", plugin / "tools" / "hash.sh", "-p", password]
    hashed = subprocess.run(hashing, env=environment, check=True, capture_output=True, text=True).stdout.split()[-1]
    files = (plugin / "config").rename(config / "opensearch-security")
    for name, kind, entries in [
        ("config", "config", {"config": {"dynamic": {"authc": {"by_password": _BY_PASSWORD}}}}),
        ("internal_users", "internalusers", {"admin": {"hash": hashed, "backend_roles": ["admin"]}}),
        # The sample mapping gives every user cluster permissions.
        ("roles_mapping", "rolesmapping", {"all_access": {"backend_roles": ["admin"]}}),
    ]:
        (files / f"{name}.yml").write_text(json.dumps({"_meta": {"type": kind, "config_version": 2}, **entries}))
    return Connection(user="admin", password=password, ca_file=config / "ca.pem")
