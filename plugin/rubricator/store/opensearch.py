"""Lets the Elasticsearch client talk to OpenSearch, whose core REST API is the same."""

import re
from typing import Any

from elastic_transport import ApiResponseMeta, HttpHeaders, Urllib3HttpNode
from elastic_transport.client_utils import DEFAULT, DefaultType

# application/vnd.elasticsearch+x-ndjson; compatible-with=9 -> application/x-ndjson
_VENDOR_TYPE = re.compile(r"vnd\.elasticsearch\+|;\s*compatible-with=\d+")


class OpenSearchNode(Urllib3HttpNode):
    """Sends plain media types, and marks each reply as the client's product check expects."""

    def perform_request(
        self,
        method: str,
        target: str,
        body: bytes | None = None,
        headers: HttpHeaders | None = None,
        request_timeout: DefaultType | float | None = DEFAULT,
    ) -> Any:
        plain = HttpHeaders(headers)
        for name in ("accept", "content-type"):
            if name in plain:
                plain[name] = _VENDOR_TYPE.sub("", plain[name])
        reply = super().perform_request(method, target, body, plain, request_timeout)
        reply.meta.headers["x-elastic-product"] = "Elasticsearch"
        return reply


def names_itself_opensearch(meta: ApiResponseMeta, body: Any) -> bool:
    """Reads the reply to `GET /`, which is a 403 for a user without cluster privileges."""
    if meta.status in (200, 403) and "x-opensearch-version" in meta.headers:
        return True
    match body:
        case {"version": {"distribution": "opensearch"}}:
            return True
        case {"error": {"reason": str(reason)}}:
            return reason.startswith("no permissions for [cluster:monitor/main]")
    return False
