"""Dates as legal English writes them."""

import datetime
import re

MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
DATE = rf"\d{{1,2}}(?:st|nd|rd|th)?\s{{0,3}}(?i:{'|'.join(MONTHS)})\s{{0,3}}\d{{4}}"
_PARTS = re.compile(rf"(\d+).*?({'|'.join(MONTHS)})\s*(\d+)", re.IGNORECASE | re.DOTALL | re.ASCII)


def read_date(written: str) -> datetime.date | None:
    """The day that a match of `DATE` names, if there is such a day."""
    if not (parts := _PARTS.match(" ".join(written.split()))):
        return None
    try:
        return datetime.date(int(parts[3]), MONTHS.index(parts[2].lower()) + 1, int(parts[1]))
    except ValueError:
        return None
