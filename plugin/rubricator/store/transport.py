"""A transport whose reads wait for an index that another thread or process has only just made."""

from typing import Any

from elastic_transport import Transport, TransportApiResponse
from elasticsearch import Elasticsearch
from tenacity import Retrying, retry_if_result, stop_after_delay, wait_exponential

_OPENING_SECONDS = 3.0
_READS = ("/_search", "/_mget")
"""Not the later pages of a scroll, which cannot be asked for twice."""
_WITHOUT_SHARDS = ("no_shard_available_action_exception", "illegal_index_shard_state_exception")


class WaitingTransport(Transport):
    """A request with `max_retries=0` is sent once."""

    def perform_request(self, method: str, target: str, **options: Any) -> TransportApiResponse:
        send = super().perform_request
        reply = send(method, target, **options)
        if options.get("max_retries") == 0 or not target.partition("?")[0].endswith(_READS) or _had_shards(reply):
            return reply
        retrying = Retrying(
            retry=retry_if_result(lambda each: not _had_shards(each)),
            wait=wait_exponential(multiplier=0.05, max=1),
            stop=stop_after_delay(_OPENING_SECONDS),
            retry_error_callback=lambda state: state.outcome and state.outcome.result(),
        )
        return retrying(send, method, target, **options)


def waiting(client: Elasticsearch) -> Elasticsearch:
    """A user's own client with that transport, over the same connections. The one given stays as it is."""
    if type(client.transport) is not Transport:
        return client
    transport = WaitingTransport.__new__(WaitingTransport)
    vars(transport).update(vars(client.transport))
    return with_transport(client, transport)


def with_transport(client: Elasticsearch, transport: Transport) -> Elasticsearch:
    """`options` cannot change the transport, and a new client would lack this one's credentials."""
    other = client.options()
    other._transport = transport
    return other


def _had_shards(reply: TransportApiResponse) -> bool:
    match reply.body:
        case {"status": 503, "error": {"type": kind}}:
            return kind not in (*_WITHOUT_SHARDS, "search_phase_execution_exception")
        case {"docs": documents}:
            return not any(each["error"].get("type") in _WITHOUT_SHARDS for each in documents if "error" in each)
    return True
