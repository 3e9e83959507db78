"""One JSON object as a record that the engine will take unchanged."""

import json
import re
from collections.abc import Iterable
from decimal import Decimal, InvalidOperation
from typing import Any

import msgspec

from rubricator.core.limits import MAX_NESTING, MAX_RECORD_BYTES
from rubricator.formats.files import TOO_LARGE, Input
from rubricator.formats.records import Location, Record, Rejection

TOO_DEEP = f"the record is nested deeper than the limit of {MAX_NESTING} levels"

_SURROGATE_PAIR = re.compile(r"\\\\|\\ud[89ab]..\\ud[c-f]..", re.IGNORECASE)
_SURROGATE = re.compile(r"\\ud[89a-f][0-9a-f]{2}", re.IGNORECASE)


def _number(text: str) -> float | Decimal:
    number = float(text)
    return number if repr(number) == text else Decimal(text)


_decode = msgspec.json.Decoder(float_hook=_number).decode


def json_encoding(file: Input) -> str:
    return json.detect_encoding(file.head)


def parse_record(text: str, location: Location) -> Record | Rejection:
    """A number that a float would round or respell is kept as a Decimal."""
    if len(text) > MAX_RECORD_BYTES // 4 and len(text.encode(errors="replace")) > MAX_RECORD_BYTES:
        return Rejection(location, TOO_LARGE)
    try:
        source = _decode(text)
    except UnicodeError:
        return Rejection(location, "the record is not UTF-8, as JSON must be: save the file as UTF-8")
    except RecursionError:
        return Rejection(location, TOO_DEEP)
    except (msgspec.DecodeError, InvalidOperation) as error:
        return Rejection(location, _explain(text, error))
    if not isinstance(source, dict):
        return Rejection(location, 'a record must be a JSON object, as in {"id": "1", "text": "…"}')
    if is_too_deep(source):
        return Rejection(location, TOO_DEEP)
    return Record(source, location)


def is_too_deep(source: dict[str, Any]) -> bool:
    return _is_deeper(source.values(), MAX_NESTING)


def _is_deeper(values: Iterable[Any], levels: int) -> bool:
    for value in values:
        inner = value if type(value) is list else value.values() if type(value) is dict else None
        if inner is not None and (levels == 1 or _is_deeper(inner, levels - 1)):
            return True
    return False


def _explain(text: str, error: Exception) -> str:
    if half := _SURROGATE.search(_SURROGATE_PAIR.sub("", text)):
        return f"{half[0]} is half of a character, as when text is cut inside an emoji: remove it"
    constants: list[str] = []
    try:
        json.loads(text, parse_constant=constants.append, parse_int=str)
    except json.JSONDecodeError as fault:
        return f"not valid JSON: {describe(fault)} at column {fault.pos + 1}"
    except RecursionError:
        return TOO_DEEP
    if constants:
        return f"{constants[0]} is not JSON, and the engine refuses it: write null instead"
    return f"not valid JSON: {error}"


def describe(fault: json.JSONDecodeError) -> str:
    return fault.msg[0].lower() + fault.msg[1:].removesuffix(" at")
