"""The parts of a pattern that compare a field's whole value: ranges, numbers, dates and codes."""

import math
from dataclasses import dataclass

from rubricator.core.rules.expressions import Between, RuleError
from rubricator.core.values import as_code, as_date, as_number, is_day

_LAST = "\U0010ffff"
_SECONDS_A_DAY = 86_400


@dataclass(frozen=True, slots=True)
class Bound:
    text: str
    included: bool = True


def code(text: str) -> Between:
    return Between("code", as_code(text), as_code(text) + "\0")


def code_prefix(text: str) -> Between:
    """With no text, any value at all."""
    return Between("code", as_code(text), as_code(text) + _LAST)


def equal_to(text: str) -> Between:
    """A number, a day or a code, whichever the text is."""
    return code(text) if as_number(text) is None and as_date(text) is None else between(Bound(text), Bound(text), 0)


def between(low: Bound | None, high: Bound | None, position: int) -> Between:
    """A range of numbers or dates if its ends are such, and otherwise of codes in the order of their characters."""
    ends = [each.text for each in (low, high) if each]
    if not ends:
        return code_prefix("")
    if any(each.lower().startswith(("now+", "now-", "now/")) or each == "now" for each in ends):
        raise RuleError(position, "a filing must not depend on the day: write a date, as in 2026-01-31")
    numbers, dates = ([read(each) is not None for each in ends] for read in (as_number, as_date))
    if all(numbers) or all(dates):
        first = _edge(low.text, after=not low.included) if low else -math.inf
        last = _edge(high.text, after=high.included) if high else math.inf
        found, empty = Between("number" if all(numbers) else "date", first, last), first >= last
    elif any(numbers) or any(dates):
        raise RuleError(position, "both ends of a range must be numbers, or dates such as 2026-01-31, or neither")
    else:
        start = as_code(low.text) + "\0" * (not low.included) if low else ""
        end = as_code(high.text) + "\0" * high.included if high else _LAST
        found, empty = Between("code", start, end), start >= end
    if empty:
        raise RuleError(position, "nothing lies in this range: put the lower end first")
    return found


def _edge(text: str, *, after: bool) -> float:
    """Where a number or a date begins, or what comes right after it. A day lasts until the next."""
    number = as_number(text)
    place = (as_date(text) or 0.0) if number is None else number
    if not after:
        return place
    return place + _SECONDS_A_DAY if is_day(text) else math.nextafter(place, math.inf)
