"""A route is a typed function. Its annotations check the request, and describe it in the OpenAPI document.

The argument `query` comes from the query string, `body` from the JSON body, and any other from the path.
"""

import inspect
from codecs import BOM_UTF8
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, get_type_hints

import msgspec
from flask import Blueprint, abort, request
from werkzeug import Response

from rubricator.core.limits import MAX_NESTING
from rubricator.core.roles import Role
from rubricator.errors import InputError
from rubricator_admin.access import MAX_REQUEST_BYTES, View, allow, attached_index
from rubricator_admin.pages.api.shapes import Given, Name
from rubricator_admin.replies import json_reply


@dataclass(frozen=True)
class Route:
    """A view that returns None answers 204. One that returns a file lists its `media` types."""

    method: str
    rule: str
    role: Role
    view: Callable[..., Any]
    status: int = 200
    max_bytes: int = MAX_REQUEST_BYTES
    media: Iterable[str] = ()

    @cached_property
    def types(self) -> dict[str, Any]:
        return get_type_hints(self.view, include_extras=True)

    @property
    def path(self) -> str:
        return "/api" + self.rule.replace("<", "{").replace(">", "}")

    @property
    def summary(self) -> str:
        return (inspect.getdoc(self.view) or "").partition("\n\n")[0]

    @property
    def details(self) -> str:
        return " ".join((inspect.getdoc(self.view) or "").partition("\n\n")[2].split())

    def answer(self, **path: str) -> Response:
        arguments = {name: _converted(value, Name, f"the {name} in the path") for name, value in path.items()}
        query = _query(self.types.get("query", Given))
        if "query" in self.types:
            arguments["query"] = query
        if "body" in self.types:
            arguments["body"] = body = _body(self.types["body"])
            if isinstance(body, Given) and (index := getattr(body, "index", None)):
                attached_index(index)
        elif request.content_length and _body(Any) != {}:
            raise InputError("this route takes no body: send its arguments in the query string")
        reply = self.view(**arguments)
        if reply is None:
            return Response(status=204)
        return reply if isinstance(reply, Response) else json_reply(reply, self.status)


class Resource:
    def __init__(self, name: str, description: str) -> None:
        self.name = name
        self.description = description
        self.routes: list[Route] = []
        self.get, self.post, self.put, self.patch, self.delete = (
            partial(self._route, method) for method in ("GET", "POST", "PUT", "PATCH", "DELETE")
        )

    def _route(self, method: str, rule: str, role: Role, **options: Any) -> Callable[[View], View]:
        def declare(view: View) -> View:
            self.routes.append(Route(method, rule, role, view, **options))
            return view

        return declare

    def register(self, blueprint: Blueprint) -> None:
        for route in self.routes:
            view = allow(route.role, max_bytes=route.max_bytes)(partial(route.answer))
            blueprint.add_url_rule(route.rule, route.view.__name__, view, methods=[route.method])


def _query(kind: type[Given]) -> Given:
    """A list, which is empty by default, is given by repeating its name."""
    lists = {field.name for field in msgspec.structs.fields(kind) if field.default == ()}
    given = {name: values if name in lists or len(values) > 1 else values[0] for name, values in request.args.lists()}
    query: Given = _converted(given, kind, "the query string")
    return query


def _converted(value: object, kind: Any, where: str) -> Any:
    try:
        return msgspec.convert(value, kind, strict=False)
    except msgspec.ValidationError as error:
        raise InputError(f"{where} is wrong: {error}") from None


def _body(kind: Any) -> Any:
    if not request.is_json and (request.mimetype or request.content_length):
        abort(415, "send the body as JSON, with `Content-Type: application/json`")
    try:
        return msgspec.json.decode(request.get_data().removeprefix(BOM_UTF8) or b"{}", type=kind)
    except UnicodeDecodeError:
        raise InputError("the body is not UTF-8") from None
    except RecursionError:
        raise InputError(f"the body is nested more than {MAX_NESTING} deep") from None
    except msgspec.DecodeError as error:
        raise InputError(f"the body is wrong: {error}") from None
