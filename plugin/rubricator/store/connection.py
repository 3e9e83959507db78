"""Where the engine is, how to sign in to it, and what its refusals mean."""

import os
import re
import ssl
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self, cast
from urllib.parse import unquote, urlsplit

import elasticsearch
from elastic_transport import ApiResponseMeta
from elastic_transport.client_utils import basic_auth_to_header, url_to_node_config
from elasticsearch import Elasticsearch
from elasticsearch.helpers import BulkIndexError, ScanError

from rubricator.errors import InputError, RubricatorError
from rubricator.store import refusals
from rubricator.store.opensearch import OpenSearchNode, names_itself_opensearch
from rubricator.store.plain_node import PlainNode
from rubricator.store.signing import Signer
from rubricator.store.transport import WaitingTransport

REQUEST_SECONDS = 120
GREETING_SECONDS = 30
_WAYS_IN = ("api_key",), ("user", "password"), ("aws_region",)

# Up to the last "@": people paste passwords with "@", "/" and "#" unescaped.
_CREDENTIALS = re.compile(r"(?P<scheme>[a-z]+://)?(?P<credentials>.*)@(?P<rest>.*)", re.IGNORECASE | re.DOTALL)


@dataclass(frozen=True)
class Connection:
    """Credentials given inside `url` move to `user` and `password`, so `url` is always safe to show.

    With `aws_region`, requests are signed for Amazon OpenSearch Service.
    """

    url: str | None = None
    api_key: str | None = field(default=None, repr=False)
    user: str | None = None
    password: str | None = field(default=None, repr=False)
    ca_file: str | Path | None = None
    aws_region: str | None = None

    def __post_init__(self) -> None:
        url = (self.url or "").strip()
        if found := _CREDENTIALS.fullmatch(url):
            user, _, password = found["credentials"].partition(":")
            url = (found["scheme"] or "") + found["rest"]
            if not password and not self.password:
                raise InputError("The URL has a user but no password: add --password, or give a key as --api-key.")
            object.__setattr__(self, "user", self.user or unquote(user))
            object.__setattr__(self, "password", self.password or unquote(password))
        if url and not _is_address(url):
            raise InputError("The engine's URL is not valid: give --url in the form https://host:9200.")
        object.__setattr__(self, "url", url.rstrip("/") or None)

    @classmethod
    def from_environment(cls, environment: Mapping[str, str] = os.environ, **given: str | Path | None) -> Self:
        """Reads RUBRICATOR_URL, _API_KEY, _USER, _PASSWORD, _CA_FILE and _AWS_REGION. Arguments with a value win."""
        names = ("url", "api_key", "user", "password", "ca_file", "aws_region")
        values: dict[str, Any] = {name: environment.get(f"RUBRICATOR_{name.upper()}") or None for name in names}
        if any(given.get(way[0]) for way in _WAYS_IN):
            values.update((name, None) for way in _WAYS_IN if not given.get(way[0]) for name in way)
        values.update((name, value) for name, value in given.items() if value)
        return cls(**values)


def connect(connection: Connection) -> Elasticsearch:
    """A client for a server that has answered and accepted the credentials.

    It does not repeat a throttled request: the transport would do so without a pause, so callers back off themselves.
    """
    signer = _signer(connection)
    client = _client(connection, PlainNode, signer)
    try:
        with engine_errors(client):
            meta, body = client.transport.perform_request(
                "GET",
                "/",
                headers={"accept": "application/json", **_authorization(connection)},
                request_timeout=GREETING_SECONDS,
            )
        if not names_itself_opensearch(meta, body):
            _check_elasticsearch(_address(client), meta, body)
            return client
    except RubricatorError:
        client.close()
        raise
    client.close()
    return _client(connection, OpenSearchNode, signer)


def is_opensearch(client: Elasticsearch) -> bool:
    return any(isinstance(node, OpenSearchNode) for node in client.transport.node_pool.all())


@contextmanager
def engine_errors(client: Elasticsearch) -> Iterator[None]:
    """Turns the client's exceptions into ours, in a `with` block or around a function.

    `UnavailableError` means that the same request may succeed later. A 404 becomes `NotFoundError`, a 409
    `ConflictError`, and any other refusal `EngineError`. The client's own exception stays as `__cause__`.
    """
    try:
        yield
    except elasticsearch.ApiError as error:
        raise refusals.of_reply(_address(client), error.meta.status, error.body) from error
    except elasticsearch.TransportError as error:
        raise refusals.of_transport(_address(client), error) from error
    except BulkIndexError as error:
        (item,) = error.errors[0].values()
        raise refusals.of_reply(_address(client), item.get("status", 500), item) from error
    except ScanError as error:
        raise refusals.partial_results(_address(client)) from error


def _is_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        url_to_node_config(url, use_default_ports_for_scheme=True)
    except ValueError:
        return False
    return parts.scheme in ("http", "https") and not (parts.query or parts.fragment or re.search(r"\s", url))


def _signer(connection: Connection) -> Signer | None:
    if (urlsplit(connection.url or "").hostname or "").endswith(".aoss.amazonaws.com"):
        raise InputError("Amazon OpenSearch Serverless can neither refresh nor scroll: use a managed domain.")
    if connection.aws_region and _authorization(connection):
        raise InputError("Both an AWS region and an API key or a user are set: give one or the other.")
    return Signer(connection.aws_region) if connection.aws_region else None


def _client(connection: Connection, node_class: type[PlainNode], signer: Signer | None) -> Elasticsearch:
    if connection.url is None:
        raise InputError("No engine is named: give --url or set RUBRICATOR_URL.")
    node = url_to_node_config(connection.url, use_default_ports_for_scheme=True)
    tls: dict[str, Any] = {}
    if connection.ca_file:
        if node.scheme != "https":
            raise InputError(f"A CA file is given, but {connection.url} is not encrypted: begin the URL with https://.")
        tls["ca_certs"] = _checked_ca_file(connection.ca_file)
    client = Elasticsearch(
        [node],
        headers=_authorization(connection),
        node_class=node_class,
        transport_class=WaitingTransport,
        request_timeout=REQUEST_SECONDS,
        retry_on_status=(),
        max_retries=1,
        **tls,
    )
    for each in client.transport.node_pool.all():
        cast(PlainNode, each).signer = signer
    return client


def _checked_ca_file(ca_file: str | Path) -> str:
    path = os.path.expanduser(ca_file)  # noqa: PTH111 (Path.expanduser raises on an unknown user)
    try:
        ssl.create_default_context(cafile=path)
    except ssl.SSLError as error:
        raise InputError(f"{path} holds no certificate: give --ca-file the cluster's CA in PEM format.") from error
    except OSError as error:
        raise InputError(f"Cannot read the CA file {path}: {error.strerror}. Check --ca-file.") from error
    return path


def _authorization(connection: Connection) -> dict[str, str]:
    key, user, password = (connection.api_key or "").strip(), connection.user, connection.password
    if key and (user or password):
        raise InputError("Both an API key and a user or password are set: give one or the other.")
    if key:
        # The HTTP library would quote a malformed header, key and all, in its own error.
        if not re.fullmatch(r"[!-~]+", key):
            raise InputError("The API key holds spaces or other stray characters: give its encoded form alone.")
        name, colon, secret = key.partition(":")
        encoded = basic_auth_to_header((name, secret)).removeprefix("Basic ") if colon else key
        return {"authorization": f"ApiKey {encoded}"}
    if user and password:
        return {"authorization": basic_auth_to_header((user, password))}
    if user or password:
        raise InputError("A user and a password go together: give both --user and --password (or RUBRICATOR_PASSWORD).")
    return {}


def _check_elasticsearch(address: str, meta: ApiResponseMeta, body: Any) -> None:
    genuine = meta.headers.get("x-elastic-product") == "Elasticsearch"
    # The version is not for everyone: it takes a cluster privilege, and a module that the minimal build lacks.
    if genuine and meta.status in (403, 405):
        return
    if meta.status in (401, 403, *refusals.PASSING):
        raise refusals.of_reply(address, meta.status, body)
    match body:
        case {"version": {"number": str(version)}, "tagline": "You Know, for Search"}:
            if int(version.partition(".")[0]) < 8:
                raise refusals.old_server(address, version)
            if genuine:
                return
    raise refusals.not_an_engine(address)


def _address(client: Elasticsearch) -> str:
    return next(iter(client.transport.node_pool.all())).base_url
