"""A loopback proxy in front of the real engine, which makes the faults that a healthy server will not."""

import http.client
import json
import threading
import time
from collections.abc import Callable
from contextlib import closing, contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

_OWN_HEADERS = {"host", "content-length", "transfer-encoding", "connection", "accept-encoding"}
_REJECTION = {"type": "es_rejected_execution_exception", "reason": "rejected execution: the queue is full"}


@dataclass(frozen=True)
class Request:
    method: str
    path: str
    headers: dict
    body: bytes


@dataclass(frozen=True)
class Reply:
    status: int
    headers: dict
    body: bytes


@dataclass
class _Fault:
    answer: Callable
    times: int | None
    path: str


class Proxy:
    """Each fault meets the next `times` requests (None: all) whose path holds `path`, in the order they were set."""

    def __init__(self, engine_url):
        self.requests = []
        self._engine = urlsplit(engine_url)
        self._faults = []
        self._lock = threading.Lock()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.answer = self._answer
        self._server.handle_error = lambda *_: None  # A client that timed out has hung up.
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def intercept(self, answer, times=1, path=""):
        """`answer(request)` returns a `Reply`, perhaps from `forward`, or None to hang up."""
        fault = _Fault(answer, times, path)
        with self._lock:
            self._faults.append(fault)
        return fault

    def refuse(self, status=429, times=1, path="", error=_REJECTION):
        body = json.dumps({"error": error, "status": status}).encode()
        headers = {"content-type": "application/json", "x-elastic-product": "Elasticsearch"}
        self.intercept(lambda _: Reply(status, headers, body), times, path)

    def throttle_items(self, every=2, times=1, path="_bulk"):
        """Rejects the first item of a bulk request, and each `every`-th after it, with 429. The rest go in."""
        self.intercept(lambda request: self._throttled(request, every), times, path)

    def before(self, action, times=1, path=""):
        """Calls `action()` just before the request reaches the engine."""

        def answer(request):
            action()
            return self.forward(request)

        self.intercept(answer, times, path)

    def delay(self, seconds, times=1, path=""):
        self.before(lambda: time.sleep(seconds), times, path)

    def drop(self, times=1, path="", after=False):
        """Hangs up without a reply; with `after`, once the engine has carried the request out."""

        def answer(request):
            if after:
                self.forward(request)

        self.intercept(answer, times, path)

    @contextmanager
    def outage(self):
        fault = _Fault(lambda _: None, None, "")
        with self._lock:
            self._faults.insert(0, fault)
        try:
            yield
        finally:
            fault.times = 0

    def heal(self):
        with self._lock:
            self._faults.clear()

    def forward(self, request):
        kind = http.client.HTTPSConnection if self._engine.scheme == "https" else http.client.HTTPConnection
        with closing(kind(self._engine.hostname, self._engine.port, timeout=120)) as engine:
            engine.request(request.method, self._engine.path.rstrip("/") + request.path, request.body, request.headers)
            reply = engine.getresponse()
            return Reply(reply.status, _passed_on(reply.headers), reply.read())

    def _answer(self, request):
        with self._lock:
            self.requests.append(request)
            fault = next((fault for fault in self._faults if fault.times != 0 and fault.path in request.path), None)
            if fault and fault.times:
                fault.times -= 1
        return fault.answer(request) if fault else self.forward(request)

    def _throttled(self, request, every):
        lines = iter(request.body.splitlines(keepends=True))
        items, passed = [], []
        for number, line in enumerate(lines):
            ((action, target),) = json.loads(line).items()
            source = b"" if action == "delete" else next(lines)
            if number % every:
                items.append(None)
                passed.append(line + source)
            else:
                index = target.get("_index", request.path.split("/")[1])
                items.append({action: {"_index": index, "_id": target.get("_id"), "status": 429, "error": _REJECTION}})
        done = iter(())
        if passed:
            # A filter could leave out the items that the rejected ones are placed among.
            path = request.path.replace("filter_path=", "filter_path=items,")
            reply = self.forward(Request(request.method, path, request.headers, b"".join(passed)))
            if reply.status != 200:
                return reply
            done = iter(json.loads(reply.body)["items"])
        body = {"took": 1, "errors": True, "items": [item or next(done) for item in items]}
        headers = {"content-type": "application/json", "x-elastic-product": "Elasticsearch"}
        return Reply(200, headers, json.dumps(body).encode())


def _passed_on(headers):
    return {name.lower(): value for name, value in headers.items() if name.lower() not in _OWN_HEADERS}


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def relay(self):
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        reply = self.server.answer(Request(self.command, self.path, _passed_on(self.headers), body))
        if reply is None:
            self.close_connection = True
            return
        self.send_response_only(reply.status)
        for name, value in {**reply.headers, "content-length": len(reply.body)}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(reply.body)

    do_GET = do_HEAD = do_POST = do_PUT = do_DELETE = relay  # noqa: N815

    def log_message(self, *_):
        pass
