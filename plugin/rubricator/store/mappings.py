"""The JSON files that every index is made from."""

from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from typing import Any

import msgspec

from rubricator.core.rubric import RubricField
from rubricator.errors import Hint, InputError

FORMAT = 2
"""The version of what we store. Every index of ours records it in its mapping's `_meta`."""

ANOTHER_FIELD = Hint("give the project's rubrics another field", command="train --rubric-field NAME")

_FOLDER = files("rubricator.mappings")


def load(name: str) -> dict[str, Any]:
    return msgspec.json.decode(_FOLDER.joinpath(f"{name}.json").read_bytes(), type=dict[str, Any])


def for_users_index(field: RubricField) -> dict[str, Any]:
    """All that an index of documents needs of ours."""
    return {"properties": {field.name: load("rubric")}}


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
    ours = dict(fields_in(for_users_index(rubric)))
    if any(
        path not in ours or field.get("type", "object") != ours[path].get("type", "object")
        for path, field in (*fields_in(mapping), *mapping.get("runtime", {}).items())
        if rubric.holds(path)
    ):
        raise InputError(f'the index "{index}" already has a field "{rubric.name}" with another mapping', ANOTHER_FIELD)
