"""Passing other programs' requests on to the engine, with their credentials and none of ours."""

import asyncio
import ssl
from collections.abc import AsyncIterable, AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from typing import Self
from urllib.parse import unquote

import aiohttp
import certifi
from elasticsearch import Elasticsearch
from multidict import CIMultiDict
from yarl import URL

from rubricator.errors import InputError, UnavailableError
from rubricator.store.connection import GREETING_SECONDS
from rubricator.store.write_requests import Rehearsal, reached_index

LONGEST_HEADER = 2**16

_REHEARSAL_SECONDS = 60
_HOP_BY_HOP = {
    "connection", "expect", "host", "keep-alive", "proxy-authenticate", "proxy-authorization", "proxy-connection", "te",
    "trailer", "transfer-encoding", "upgrade",
}  # fmt: skip
_OF_THE_BODY = ("content-length", "content-encoding", "accept-encoding")


def end_to_end(headers: Mapping[str, str]) -> CIMultiDict[str]:
    """The headers that a proxy passes on (RFC 9110, section 7.6.1)."""
    dropped = _HOP_BY_HOP | {name.strip() for name in headers.get("connection", "").lower().split(",")}
    return CIMultiDict((name, value) for name, value in headers.items() if name.lower() not in dropped)


class Forwarder:
    """Of the client, it takes only the address and the CA. It keeps no cookies, and follows no redirect."""

    def __init__(self, client: Elasticsearch) -> None:
        (node,) = client.transport.node_pool.all()
        self.url: str = node.base_url
        self._has_prefix = bool(node.config.path_prefix)
        self._tls = ssl.create_default_context(cafile=node.config.ca_certs or certifi.where())

    async def __aenter__(self) -> Self:
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0, ssl=self._tls),
            # How long a reply may take is for the caller to say, by hanging up.
            timeout=aiohttp.ClientTimeout(total=None, sock_connect=GREETING_SECONDS),
            cookie_jar=aiohttp.DummyCookieJar(),
            skip_auto_headers=("accept", "accept-encoding", "content-type", "user-agent"),
            auto_decompress=False,
            max_field_size=LONGEST_HEADER,
            middlewares=[_only_once],
        )
        return self

    async def __aexit__(self, *error: object) -> None:
        await self._session.close()

    @asynccontextmanager
    async def send(
        self, method: str, target: str, headers: Mapping[str, str], body: AsyncIterable[bytes] | bytes | None
    ) -> AsyncIterator[aiohttp.ClientResponse]:
        """`target` is a path with its query, as it came."""
        climbs = self._has_prefix and ".." in unquote(target.partition("?")[0]).split("/")
        if climbs or not target.startswith("/"):
            raise InputError("a request must name a path within the cluster")
        url = URL(self.url + target, encoded=True)
        async with self._session.request(method, url, headers=headers, data=body, allow_redirects=False) as reply:
            yield reply

    async def rehearse(self, rehearsal: Rehearsal, headers: Mapping[str, str]) -> bool:
        """Whether the cluster shows that the sender of these headers may make the write."""
        own = CIMultiDict((name, value) for name, value in headers.items() if name.lower() not in _OF_THE_BODY)
        own["accept"] = own["content-type"] = "application/json"
        with suppress(TimeoutError, aiohttp.ClientError):
            async with (
                asyncio.timeout(_REHEARSAL_SECONDS),
                self.send(rehearsal.method, rehearsal.target, own, rehearsal.body) as reply,
            ):
                return reached_index(reply.status, await reply.read())
        return False


async def _only_once(request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType) -> aiohttp.ClientResponse:
    """The library would repeat a PUT or DELETE after one of its own errors, though it may have been carried out."""
    try:
        return await send(request)
    except (aiohttp.ClientError, TimeoutError) as error:
        raise UnavailableError(f"the cluster did not answer the proxy ({type(error).__name__})") from error
