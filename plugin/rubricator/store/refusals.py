"""One line for each way in which the engine can fail a request."""

from typing import Any

import elasticsearch

from rubricator.errors import ConflictError, EngineError, Hint, NotFoundError, RubricatorError, UnavailableError

PASSING = (408, 429, 502, 503, 504)
"""The statuses after which the same request may succeed."""

_LONGEST_REASON = 500


class TooLargeError(EngineError):
    """The engine, or a gateway in front of it, takes no request of this size."""


def of_reply(address: str, status: int, body: Any) -> RubricatorError:
    """The error for a refused request, or for one refused item of a bulk request."""
    error = body.get("error") if isinstance(body, dict) else None
    details = error if isinstance(error, dict) else {}
    why = reason(error) or f"status {status}"
    if details.get("type") == "media_type_header_exception" and "version" in why:
        return newer_client(address)
    if details.get("type") == "index_not_found_exception":
        return NotFoundError(f"The index {details.get('index')!r} does not exist at {address}: check its name.")
    if details.get("type") == "cluster_block_exception" and status == 403:
        return EngineError(f"The engine at {address} blocks this request ({why}): lift the block and try again.")
    if status in PASSING:
        return UnavailableError(f"The engine at {address} is overloaded or not ready ({why}): try again later.")
    if status == 403 and (said := amazons_words(body)):
        if said.startswith("User: anonymous "):
            return EngineError(
                f"Amazon OpenSearch Service at {address} takes only signed requests",
                Hint("name its region", options=("aws-region",)),
            )
        return EngineError(f"The request was denied at {address}; check the credentials, region and policy: {said}")
    if status < 400:
        return not_an_engine(address)
    # A 401's reason is left out: a gateway may quote the credentials in it.
    return {
        401: EngineError(
            f"The engine at {address} needs valid credentials", Hint("give an API key, or a user and a password")
        ),
        403: EngineError(f"A privilege is missing at {address}; ask the cluster's administrator for it: {why}"),
        404: NotFoundError(f"Not found at {address}: {why}"),
        409: ConflictError(f"Someone else changed this at the same time; read it again and repeat the change: {why}"),
        413: TooLargeError(f"A request is too large for {address}: raise the limit on request size there."),
    }.get(status, EngineError(f"The engine at {address} refused a request: {why}"))


def of_transport(address: str, error: elasticsearch.TransportError) -> RubricatorError:
    """The error for a request that got no readable reply."""
    cause = f"{error.message} {error}"
    if isinstance(error, elasticsearch.SerializationError):
        if "deserialize" in cause or "mimetype" in cause:
            return not_an_engine(address)
        return EngineError("A value cannot be sent to the engine, because it has no JSON form.")
    if isinstance(error, elasticsearch.ConnectionTimeout):
        return UnavailableError(f"The engine at {address} did not answer in time: check its load, and try again.")
    if "CERTIFICATE_VERIFY_FAILED" in cause or "doesn't match" in cause:
        return EngineError(
            f"The certificate of {address} is not trusted",
            Hint("check its dates and host name, and name the cluster's CA", options=("ca-file",)),
        )
    # A handshake cut short is an outage like any other.
    if isinstance(error, elasticsearch.SSLError) and "EOF" not in cause:
        return EngineError(f"No TLS connection to {address}: if the server is not encrypted, use http:// in the URL.")
    hung_up = address.startswith("http://") and ("RemoteDisconnected" in cause or "BadStatusLine" in cause)
    advice = "check that it is running, and " + ("whether it needs https://" if hung_up else "that the URL is right")
    return UnavailableError(f"Cannot reach the engine at {address}: {advice}.")


def reason(error: Any) -> str:
    """The engine's own words for an `error` object, with its deepest cause, on one line."""
    reasons = []
    while isinstance(error, dict):
        reasons.append(error.get("reason") or error.get("type"))
        shards = error.get("failed_shards") or [{}]
        error = error.get("caused_by") or shards[0].get("reason")
    said = [str(text) for text in (*reasons, error) if text]
    line = ": ".join(dict.fromkeys(said[:1] + said[-1:]))
    return " ".join("".join(mark if mark.isprintable() else " " for mark in line[:_LONGEST_REASON]).split())


def amazons_words(body: Any) -> str:
    """The first line of a refusal by AWS or a gateway. The rest may quote the request, with its session token."""
    match body:
        case {"message": str(said)} | {"Message": str(said)}:
            return reason(said.partition("\n")[0])
    return ""


def partial_results(address: str) -> RubricatorError:
    return UnavailableError(f"Some shards at {address} did not answer: check the cluster's health, and try again.")


def not_an_engine(address: str) -> RubricatorError:
    return EngineError(f"{address} is not an Elasticsearch or OpenSearch server: check the URL and its port.")


def old_server(address: str, version: str) -> RubricatorError:
    return EngineError(f"The server at {address} is Elasticsearch {version}: Rubricator needs version 8 or later.")


def newer_client(address: str) -> RubricatorError:
    return EngineError(
        f"The server at {address} is older than the client that was given, version {elasticsearch.VERSION[0]}: "
        "let Project.open make the client."
    )
