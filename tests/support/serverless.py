"""Elastic Cloud Serverless as its documentation describes it: the real engine behind a front that refuses and hides.

The sources are Elastic's pages "Compare Elastic Cloud Hosted and Serverless" and "Serverless index settings".
"""

import json
import re
from dataclasses import replace
from urllib.parse import parse_qs

from support.proxy import Reply

_LACKING = re.compile(r"/_(nodes|cluster|snapshot|close|open|stats|recovery|forcemerge)\b|/_cat/(?!indices|aliases)")
_AVAILABLE = re.compile(
    r"index\.(codec|default_pipeline|final_pipeline|hidden|mode|query\.default_field|refresh_interval"
    r"|blocks\.(read_only|read|write|metadata)|(sort|mapping|similarity|analysis|time_series)\..*)"
)
_INDEX = "/[^/_][^/]*"
_HEADERS = {"content-type": "application/json", "x-elastic-product": "Elasticsearch"}
_UNAVAILABLE = "not available when running in serverless mode"


def make_serverless(proxy):
    """Gives the list of the reasons for which it has refused requests so far."""
    refused = []

    def answer(request):
        path, _, query = request.path.partition("?")
        if refusal := _refusal(request, path, parse_qs(query)):
            status, kind, reason = refusal
            refused.append(reason)
            body = {"error": {"root_cause": [], "type": kind, "reason": reason}, "status": status}
            return Reply(status, _HEADERS, json.dumps(body).encode())
        reply = proxy.forward(request)
        if request.method == "GET" and re.fullmatch(_INDEX, path) and reply.status == 200:
            indices = json.loads(reply.body)
            for about in indices.values():
                flat = _flat(about.get("settings", {}))
                about["settings"] = {name: value for name, value in flat if _AVAILABLE.fullmatch(name)}
            return replace(reply, body=json.dumps(indices).encode())
        return reply

    proxy.intercept(answer, times=None)
    return refused


def _refusal(request, path, parameters):
    if _LACKING.search(path):
        return 410, "api_not_available_exception", f"Request for uri [{path}] exists but is {_UNAVAILABLE}"
    if "routing" in parameters or (path.endswith(("_bulk", "_mget")) and b'"routing":' in request.body):
        return 400, "illegal_argument_exception", f"Custom routing is {_UNAVAILABLE}"
    if request.method == "PUT" and re.fullmatch(_INDEX, path) and request.body:
        names = (
            f"index.{name.removeprefix('index.')}" for name, _ in _flat(json.loads(request.body).get("settings", {}))
        )
        if managed := [name for name in names if not _AVAILABLE.fullmatch(name)]:
            return 400, "illegal_argument_exception", f"Settings [{','.join(managed)}] are {_UNAVAILABLE}"
    return None


def _flat(settings, prefix=""):
    for name, value in settings.items():
        yield from _flat(value, f"{prefix}{name}.") if isinstance(value, dict) else [(prefix + name, value)]
