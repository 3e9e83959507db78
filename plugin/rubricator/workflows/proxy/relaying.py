"""One request's way through the proxy. Only the cluster's own reply acknowledges a write."""

import asyncio
import gzip
import re
import zlib
from collections.abc import AsyncIterator, Mapping, Sequence
from concurrent.futures import Executor
from contextlib import ExitStack, suppress
from tempfile import SpooledTemporaryFile
from typing import IO, cast

from aiohttp import ClientError, ClientResponse, web

from rubricator.core.limits import MAX_UNPACKED_BYTES
from rubricator.errors import RubricatorError
from rubricator.store.forwarding import Forwarder, end_to_end
from rubricator.store.write_requests import WriteAction, WriteRequest, reached_index
from rubricator.workflows.proxy.counts import ProxyCounts
from rubricator.workflows.proxy.following import ProjectWatcher
from rubricator.workflows.proxy.splicing import Splices, splice_rubrics

_IN_MEMORY = 2 * 2**20
"""A larger body waits in a temporary file without a name."""
_CHUNK = 2**18
_SNIFFING = re.compile(r"/_nodes/(?:_all/)?http\b")


class Relay:
    """Bodies are read and classified on the `threads`, whose number bounds the memory that this takes."""

    def __init__(self, forwarder: Forwarder, projects: Sequence[ProjectWatcher], threads: Executor) -> None:
        self._forwarder = forwarder
        self._projects = projects
        self._threads = threads
        self.counts = ProxyCounts()

    async def relay(self, request: web.Request) -> web.StreamResponse:
        headers = end_to_end(request.headers)
        write = WriteRequest.of(request.method, request.raw_path) if request.body_exists else None
        if write and (write.is_bulk or any(each.attachment_for(write.index) for each in self._projects)):
            if not (why := _why_unreadable(request)):
                return await self._relay_write(request, write)
            self.counts.add_unread(why)
        elif _SNIFFING.match(request.raw_path):
            self.counts.warn("sniffing", reason="a client that sniffs will write past the proxy: turn that off")
        body = request.content.iter_any() if request.body_exists else None
        async with self._forwarder.send(request.method, request.raw_path, headers, body) as reply:
            return await _pass_back(request, reply)

    async def _relay_write(self, request: web.Request, write: WriteRequest) -> web.StreamResponse:
        headers, outcome = end_to_end(request.headers), Splices()
        with SpooledTemporaryFile(_IN_MEMORY) as received, SpooledTemporaryFile(_IN_MEMORY) as spliced:
            while received.tell() <= MAX_UNPACKED_BYTES and (chunk := await request.content.readany()):
                received.write(chunk)
            if request.content.at_eof():
                outcome = await self._splice(write, headers, received, spliced)
            else:
                self.counts.add_unread(f"the body is larger than {MAX_UNPACKED_BYTES >> 20} MB")
            if outcome.with_rubric:
                headers["Content-Length"] = str(spliced.tell())
            self.counts.add(outcome)
            body = _chunks(spliced if outcome.with_rubric else received, request)
            async with self._forwarder.send(request.method, request.raw_path, headers, body) as reply:
                start = await self._admit_late(outcome, reply) if outcome.unproven else b""
                return await _pass_back(request, reply, start)

    async def _splice(
        self, write: WriteRequest, headers: Mapping[str, str], received: IO[bytes], spliced: IO[bytes]
    ) -> Splices:
        loop = asyncio.get_running_loop()

        def may_write(action: WriteAction) -> bool:
            rehearsing = self._forwarder.rehearse(write.rehearsal(action), headers)
            return asyncio.run_coroutine_threadsafe(rehearsing, loop).result()

        def splice() -> Splices:
            received.seek(0)
            source, out = received, spliced
            with ExitStack() as stack:
                if _is_gzip(headers):
                    source = cast(IO[bytes], stack.enter_context(gzip.open(received)))
                    out = cast(IO[bytes], stack.enter_context(gzip.open(spliced, "wb", compresslevel=1)))
                return splice_rubrics(self._projects, may_write, write.parts(source), out)

        try:
            return await loop.run_in_executor(self._threads, splice)
        except Exception as error:
            self.counts.add_unread(str(error) if isinstance(error, RubricatorError) else type(error).__name__)
            return Splices()

    async def _admit_late(self, outcome: Splices, reply: ClientResponse) -> bytes:
        """A final pipeline fails a rehearsal too early to prove anything, so there the real write has to.

        Gives as much of the reply as this has read.
        """
        start = bytearray()
        with suppress(ClientError, zlib.error):
            while len(start) < 8 * _IN_MEMORY and (chunk := await reply.content.readany()):
                start += chunk
            unpack = zlib.decompressobj(zlib.MAX_WBITS | 32).decompress
            plain = unpack(start, 8 * _IN_MEMORY) if "content-encoding" in reply.headers else bytes(start)
            await asyncio.get_running_loop().run_in_executor(self._threads, self._admit, outcome, reply.status, plain)
        return bytes(start)

    def _admit(self, outcome: Splices, status: int, reply: bytes) -> None:
        for (admission, _), (action, named) in outcome.unproven.items():
            # What fails here fails again for the next write, and is logged then.
            with suppress(RubricatorError):
                if reached_index(status, reply, action.position):
                    admission.admit(action.name, named, external=action.external)


def _is_gzip(headers: Mapping[str, str]) -> bool:
    return headers.get("content-encoding", "").lower() in ("gzip", "x-gzip")


def _why_unreadable(request: web.Request) -> str | None:
    if not request.content_type.endswith("json"):
        return "the body is not JSON"
    if request.headers.get("content-encoding", "identity").lower() != "identity" and not _is_gzip(request.headers):
        return "the body is compressed, but not by gzip"
    return None


async def _chunks(body: IO[bytes], request: web.Request) -> AsyncIterator[bytes]:
    """All of a file, and then whatever of the request has not been read."""
    body.seek(0)
    while chunk := body.read(_CHUNK) or await request.content.readany():
        yield chunk


async def _pass_back(request: web.Request, reply: ClientResponse, start: bytes = b"") -> web.StreamResponse:
    response = web.StreamResponse(status=reply.status, reason=reply.reason, headers=end_to_end(reply.headers))
    try:
        await response.prepare(request)
        await response.write(start)
        async for chunk in reply.content.iter_any():
            await response.write(chunk)
    except (ClientError, ConnectionError):
        # A reply that was cut short must not look whole.
        if request.transport:
            request.transport.abort()
    return response
