"""The OpenAPI 3.1 document of some resources."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from http import HTTPStatus
from importlib.metadata import version
from types import NoneType
from typing import Any

import msgspec

from rubricator_admin.pages.api.routing import Resource, Route
from rubricator_admin.pages.api.shapes import Name

Json = dict[str, Any]

_ERRORS = {
    400: "The request is wrong. The message names the field.",
    401: "The token is missing, wrong or expired.",
    403: "The role is too low, or the item is someone else's.",
    404: "Something that the request names does not exist.",
    409: "The item has changed since it was read, or a job is running.",
    413: "The body is too large.",
    415: "The body is not JSON.",
    502: "The search engine refused.",
    503: "The search engine is out of reach. Try again later.",
}


@dataclass(frozen=True, slots=True)
class Error:
    """One line that says what was wrong, and what to do."""

    error: str


def describe(resources: Sequence[Resource]) -> Json:
    routes = [(resource, route) for resource in resources for route in resource.routes]
    slots = [(route, name) for _, route in routes for name in ("body", "return") if _is_json(route, name)]
    types = [Error, *(route.types[name] for route, name in slots)]
    (error, *found), components = msgspec.json.schema_components(types, ref_template="#/components/schemas/{name}")
    schemas = {(route.view, name): schema for (route, name), schema in zip(slots, found, strict=True)}
    paths: dict[str, Json] = {}
    for resource, route in routes:
        operation = _operation(route, schemas.get((route.view, "body")), schemas.get((route.view, "return")))
        paths.setdefault(route.path, {})[route.method.lower()] = {"tags": [resource.name], **operation}
    return {
        "openapi": "3.1.0",
        "info": {"title": "Rubricator", "version": version("rubricator")},
        "security": [{"token": []}],
        "tags": [{"name": resource.name, "description": resource.description} for resource in resources],
        "paths": paths,
        "components": {
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
            "responses": {str(code): {"description": text, **_content(error)} for code, text in _ERRORS.items()},
            "schemas": components,
        },
    }


def _is_json(route: Route, name: str) -> bool:
    return route.types.get(name, NoneType) is not NoneType and not (name == "return" and route.media)


def _operation(route: Route, body: Json | None, reply: Json | None) -> Json:
    status = route.status if reply or route.media else 204
    success: Json = _content(reply) if reply else {"content": {m: {} for m in route.media}} if route.media else {}
    errors = {str(code): {"$ref": f"#/components/responses/{code}"} for code in _ERRORS}
    needs = f"Needs the role {route.role}."
    operation = {
        "operationId": route.view.__name__,
        "summary": route.summary,
        "description": f"{route.details} {needs}".strip(),
        "parameters": list(_parameters(route)),
        "responses": {str(status): {"description": HTTPStatus(status).phrase, **success}, **errors},
    }
    if body:
        limit = f"Up to {route.max_bytes // 2**20} MB."
        operation["requestBody"] = {"description": limit, "required": True, **_content(body)}
    return operation


def _parameters(route: Route) -> Iterator[Json]:
    for name in re.findall(r"<(\w+)>", route.rule):
        yield {"name": name, "in": "path", "required": True, "schema": msgspec.json.schema(Name)}
    if "query" in route.types:
        (struct,) = msgspec.json.schema(route.types["query"])["$defs"].values()
        for name, schema in struct["properties"].items():
            # A query string cannot say null: it leaves the name out.
            schema = next((each for each in schema.get("anyOf", ()) if each.get("type") != "null"), schema)
            yield {"name": name, "in": "query", "required": name in struct["required"], "schema": schema}


def _content(schema: Json) -> Json:
    return {"content": {"application/json": {"schema": schema}}}
