"""Lets either release of the Elasticsearch client talk to either release of the server."""

import re
from typing import Any

from elastic_transport import HttpHeaders, Urllib3HttpNode
from elastic_transport.client_utils import DEFAULT, DefaultType

from rubricator.store.signing import Signer

# application/vnd.elasticsearch+x-ndjson; compatible-with=9 -> application/x-ndjson
_VENDOR_TYPE = re.compile(r"vnd\.elasticsearch\+|;\s*compatible-with=\d+")


class PlainNode(Urllib3HttpNode):
    """Sends plain media types. The client's own name its release, and a server of an earlier one refuses those."""

    signer: Signer | None = None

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
        if self.signer:
            plain.update(self.signer.headers(method, self.base_url + target, body))
        return super().perform_request(method, target, body, plain, request_timeout)
