"""The values of structured fields as numbers, dates and codes, so that they can be compared."""

import re
import unicodedata
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from typing import Literal

from rubricator.core.documents import Value

Scale = Literal["number", "date", "code"]

_PLAIN = re.compile(r"[-+]?(\d{1,15}(\.\d*)?|\.\d+)")
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3}){1,5}(\.\d+)?")
_DECIMAL_COMMA = re.compile(r"[-+]?(\d{1,15}|[1-9]\d{0,2}(\.\d{3}){1,5}),\d+")
_DAY = re.compile(r"\d{4}-\d\d-\d\d")
QUOTES = '"“”„«»「」'
PLAIN_MARKS = str.maketrans(f"{QUOTES}–—−（）", '"' * len(QUOTES) + "---()")
"""Word processors and keyboards have their own quotes, dashes and brackets."""


def as_number(value: Value) -> float | None:
    """A table gives numbers as text: 1,299.50 and 9,99 are read too."""
    if not isinstance(value, str) or _PLAIN.fullmatch(value):
        return float(value)
    if _THOUSANDS.fullmatch(value):
        return float(value.replace(",", ""))
    return float(value.replace(".", "").replace(",", ".")) if _DECIMAL_COMMA.fullmatch(value) else None


def as_date(value: Value) -> float | None:
    """The seconds since 1970 of an ISO date or time, which is in UTC unless it says otherwise."""
    if not (isinstance(value, str) and _DAY.match(value)):
        return None
    try:
        moment = datetime.fromisoformat(value)
    except ValueError:
        return None
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def is_day(text: str) -> bool:
    return bool(_DAY.fullmatch(text))


def as_text(value: Value) -> str:
    """A spreadsheet gives whole numbers as 12.0."""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def as_code(value: Value) -> str:
    """The whole value, without letter case or extra spaces."""
    return " ".join(unicodedata.normalize("NFC", as_text(value)).translate(PLAIN_MARKS).casefold().split())


SCALES: Mapping[Scale, Callable[[Value], float | str | None]] = {"number": as_number, "date": as_date, "code": as_code}
"""Each gives a value's place on its scale, or None if it has none there."""
