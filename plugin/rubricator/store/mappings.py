"""The JSON files that every index is made from."""

import dataclasses
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from typing import Any

import msgspec

from rubricator.core.links.link import Link
from rubricator.core.rubric import INGESTED, RubricField
from rubricator.errors import Hint, InputError

FORMAT = 2
"""The version of what we store. Every index of ours records it in its mapping's `_meta`."""

ANOTHER_FIELD = Hint("give the project's rubrics another field", command="train --rubric-field NAME")

_FOLDER = files("rubricator.mappings")
_UNSEARCHED = {"type": "keyword", "index": False, "doc_values": False}


def load(name: str) -> dict[str, Any]:
    return msgspec.json.decode(_FOLDER.joinpath(f"{name}.json").read_bytes(), type=dict[str, Any])


def for_users_index(field: RubricField, parts: dict[str, Any] | None = None, *, flat: bool = False) -> dict[str, Any]:
    """All that an index of documents needs of ours, or only these `parts` of the rubric.

    A `flat` index has no object in which dynamic mapping could be turned off, so every part is spelt out for it.
    """
    rubric = load("rubric") | ({} if parts is None else {"properties": parts})
    if not flat:
        return {"properties": {field.name: rubric}}
    mapped = dict(fields_in(load("rubric")))
    carried = (INGESTED, *(f"links.{each.name}" for each in dataclasses.fields(Link)))
    leaves = {path: _UNSEARCHED for path in carried if path not in mapped} | dict(fields_in(rubric))
    return {"properties": {field.part(path): each for path, each in leaves.items() if "type" in each}}


def is_flat(mapping: dict[str, Any]) -> bool:
    """Whether it has `subobjects: false`, and so maps each field by its dotted path."""
    return str(mapping.get("subobjects")).lower() == "false"


def lacking_parts(mapping: dict[str, Any], field: RubricField) -> dict[str, Any]:
    """The parts of the rubric that an index does not map yet."""
    present = {path.split(".")[1] for path, _ in fields_in(mapping) if path.startswith(field.part(""))}
    return {name: part for name, part in load("rubric")["properties"].items() if name not in present}


@cache
def homes() -> dict[str, str]:
    """The index that each kind of item lives in.

    A cluster has room for only so many shards, so small kinds share an index, whose `_meta` lists them.
    """
    names = {entry.name.removesuffix(".json") for entry in _FOLDER.iterdir() if entry.name.endswith(".json")}
    ours = sorted(names - {"documents", "rubric", "turns"})
    return {kind: name for name in ours for kind in load(name).get("_meta", {}).get("kinds", [name])}


def is_shared(kind: str) -> bool:
    return list(homes().values()).count(homes()[kind]) > 1


def fields_in(mapping: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, dict[str, Any]]]:
    """Every field of a mapping, objects too, with its dotted path."""
    for name, field in mapping.get("properties", {}).items():
        yield prefix + name, field
        yield from fields_in(field, f"{prefix}{name}.")


def check_mappable(index: str, mapping: dict[str, Any], rubric: RubricField) -> None:
    """Refuse an index where the rubric's field holds anything but fields of ours, with our types."""
    flat = is_flat(mapping)
    # There a strict mapping rejects an object even if all its parts are mapped, and `false` skips lists of objects.
    if flat and str(mapping.get("dynamic", True)).lower() != "true":
        raise InputError(
            f'the index "{index}" has "subobjects": false without dynamic mapping, so it would not index all of '
            f'"{rubric.name}": set "dynamic": true in its mapping, or copy it to an index with subobjects'
        )
    if str(mapping.get("disable_objects")).lower() == "true":
        raise InputError(
            f'the index "{index}" has "disable_objects", so the object "{rubric.name}" cannot be mapped in it: '
            "copy it to an index without that"
        )
    ours = dict(fields_in(for_users_index(rubric, flat=flat)))
    if any(
        path not in ours or field.get("type", "object") != ours[path].get("type", "object")
        for path, field in (*fields_in(mapping), *mapping.get("runtime", {}).items())
        if rubric.holds(path)
    ):
        raise InputError(f'the index "{index}" already has a field "{rubric.name}" with another mapping', ANOTHER_FIELD)
