"""Lets the Elasticsearch client talk to OpenSearch, whose core REST API is the same."""

import re
from typing import Any

from elastic_transport import ApiResponseMeta

from rubricator.store.plain_node import PlainNode
from rubricator.store.refusals import amazons_words


class OpenSearchNode(PlainNode):
    """Marks each reply as the client's product check expects."""

    def perform_request(self, *request: Any, **options: Any) -> Any:
        reply = super().perform_request(*request, **options)
        reply.meta.headers["x-elastic-product"] = "Elasticsearch"
        return reply


def names_itself_opensearch(meta: ApiResponseMeta, body: Any) -> bool:
    """Reads the reply to `GET /`, which is a 403 for a user without cluster privileges.

    In compatibility mode, OpenSearch 2 gives Elasticsearch's version 7.10.2 and no distribution.
    """
    if meta.status in (200, 403) and "x-opensearch-version" in meta.headers:
        return True
    match body:
        case {"version": {"distribution": "opensearch"}}:
            return True
        case {"tagline": str(tagline)}:
            return tagline.startswith("The OpenSearch Project")
        case {"error": {"reason": str(reason)}}:
            return reason.startswith("no permissions for [cluster:monitor/main]")
    # An IAM policy may open only the paths of some indices.
    return bool(re.match(r"User: arn:\S+ is not authorized to perform: es:", amazons_words(body)))
