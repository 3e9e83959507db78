"""The concepts and the attribute that a record is labelled with."""

import math
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import msgspec

from rubricator.core.documents import Fields, Source, values_at
from rubricator.core.limits import MAX_DEPTH
from rubricator.core.taxonomy import Taxonomy
from rubricator.core.taxonomy.concepts import Path, clean_label, format_path, parse_path
from rubricator.errors import InputError


@dataclass(frozen=True, slots=True)
class Labels:
    paths: tuple[Path, ...] = ()
    attribute: str | None = None


def read_labels(source: Source, fields: Fields, taxonomy: Taxonomy | None = None) -> Labels:
    """`["A", "B"]` may be one path or two concepts. It is refused unless the taxonomy shows which."""
    try:
        paths = _paths(_value_at(source, fields.categories), taxonomy)
        if any(len(path) > MAX_DEPTH for path in paths):
            raise InputError(f"a path is deeper than the limit of {MAX_DEPTH} levels")
    except InputError as error:
        raise error.at(f'"{fields.categories}"') from None
    return Labels(tuple(dict.fromkeys(paths)), _attribute(source, fields.attribute))


def split_paths(text: str) -> list[Path]:
    """The paths in one cell, parted by line breaks, bars or semicolons."""
    paths: list[Path] = []
    for piece in re.split(r"[\n\r|]", text):
        parts: list[str] = []
        for part in piece.split(";"):
            if parts and _runs_on(parts[-1], part):
                parts[-1] += f";{part}"
            else:
                parts.append(part)
        paths += [parse_path(path) for part in parts for path in _split_at_repeated_top(part) if path.strip()]
    return paths


def _runs_on(before: str, after: str) -> bool:
    """The semicolons in `Water supply; sewerage` and `R&amp;D` belong to the label."""
    in_entity = re.search(r"&(amp|gt|lt|quot|apos|nbsp|#\w+)$", before[-12:]) is not None
    return in_entity or (before.lstrip()[:1].isupper() and after.lstrip()[:1].islower())


def _split_at_repeated_top(text: str) -> list[str]:
    """Commas belong to labels, except in `Clothing > Hats, Clothing > Shirts`, as web shops export it."""
    if "," not in text or ">" not in text:
        return [text]
    top = text.partition(">")[0].strip()
    return re.split(rf",\s*(?={re.escape(top)}\s*>)", text)


def _value_at(value: Any, path: str) -> Any:
    """Unlike `values_at`, this keeps lists as they are: their nesting tells paths from labels."""
    if not path:
        return value
    if isinstance(value, list):
        return [found for item in value if (found := _value_at(item, path)) is not None]
    steps = path.split(".")
    for cut in range(len(steps), 0, -1):
        if isinstance(value, Mapping) and (key := ".".join(steps[:cut])) in value:
            return _value_at(value[key], ".".join(steps[cut:]))
    return None


def _paths(value: Any, taxonomy: Taxonomy | None) -> list[Path]:
    if isinstance(value, str):
        if value.startswith("["):
            with suppress(msgspec.DecodeError, RecursionError):
                # A data frame saved as CSV writes lists with Python's quotation marks.
                return _paths(msgspec.json.decode(value if '"' in value else value.replace("'", '"')), taxonomy)
        return [_placed(path, taxonomy) for path in split_paths(value)]
    if isinstance(value, Mapping) and value and all(re.fullmatch(r"lvl\d+", key) for key in value):
        paths = [parse_path(_label(text)) for key in value for text in values_at(value, key) if text]
        return [path for path in paths if not any(path == other[: len(path)] != other for other in paths)]
    items = [item for item in (value if isinstance(value, list) else [value]) if not _is_blank(item)]
    paths = [tuple(map(_label, item)) if isinstance(item, list) else parse_path(_label(item)) for item in items]
    if len(set(paths)) > 1 and all(len(path) == 1 for path in paths) and list not in map(type, items):
        return _path_or_concepts(tuple(path[0] for path in paths), taxonomy)
    return [
        path if isinstance(item, list) else _placed(path, taxonomy) for item, path in zip(items, paths, strict=True)
    ]


def _is_blank(value: Any) -> bool:
    return value in (None, "", []) or (isinstance(value, float) and math.isnan(value))


def _placed(path: Path, taxonomy: Taxonomy | None) -> Path:
    """A lone label or id means the concept that has it, at whatever depth, and not a new one at the top."""
    if not taxonomy or len(path) > 1 or taxonomy.at(path) or not (meant := taxonomy.meant_by(path[0])):
        return path
    return taxonomy.labels(meant)


def _path_or_concepts(labels: Path, taxonomy: Taxonomy | None) -> list[Path]:
    if taxonomy and taxonomy.at(labels):
        return [labels]
    if taxonomy and all(taxonomy.at((label,)) or taxonomy.meant_by(label) for label in labels):
        return [_placed((label,), taxonomy) for label in labels]
    first, second = labels[:2]
    raise InputError(
        f'a flat list may be the path "{format_path(labels)}" or {len(labels)} concepts: write [["{first}", '
        f'"{second}"]] for a path or [["{first}"], ["{second}"]] for several, or import the taxonomy first'
    )


def _label(value: Any) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int | float | Decimal):
        kind = msgspec.json.encode(value).decode()[:40]
        raise InputError(f'a label must be text, not {kind}: write [["Top", "Leaf"]] or "Top > Leaf"')
    return clean_label(str(value))


def _attribute(source: Source, path: str) -> str | None:
    values = [value for value in values_at(source, path) if str(value).strip()]
    if len(values) > 1 or any(isinstance(value, bool | Mapping) for value in values):
        raise InputError(f'"{path}" must be one name, such as "troubleshooting"')
    return clean_label(str(values[0])) if values else None
