"""Figures as the command line and the admin UI both write and read them."""

import re

from rubricator.core.attributes.measures import AttributeQuality
from rubricator.errors import InputError

_RATE = re.compile(r"(\d{1,9}(?:[.,]\d*)?|[.,]\d+)(e-?\d{1,2})?\s*([%％])?", re.IGNORECASE)


def percent(share: float | None, digits: int = 1) -> str:
    """Rounding never turns a few into none, or nearly all into all."""
    if share is None:
        return "–"
    step = 10 ** -(digits + 2)
    sign, share = ("<", step) if 0 < share < step / 2 else (">", 1 - step) if 1 - step / 2 <= share < 1 else ("", share)
    return f"{sign}{share:.{digits}%}".replace(".0%", "%")


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def read_error_rate(text: str, *, per_cent: bool = False) -> float:
    """A share, from "5%" or "2,5 %". A bare number is a share itself, unless its box asks for `per_cent`."""
    if found := _RATE.fullmatch(text.strip()):
        number = float(found[1].replace(",", ".") + (found[2] or ""))
        if 0 < (rate := round(number / 100 if per_cent or found[3] else number, 12)) < 1:
            return rate
    example = "5 or 2.5%" if per_cent else "5% or 0.05"
    raise InputError(f'the error rate must lie between 0 and 100%, as in {example}, not "{text[:40]}"')


def attribute_caveat(quality: AttributeQuality | None) -> str | None:
    """Why the error rate is not promised for attributes, or not for all concepts, in figures."""
    if quality is None or not quality.held_out:
        return None
    unmeasured = (
        f"The error rate for attributes is not measured for the {counted(quality.unmeasured, 'concept')} without "
        "seeds: there are too few seeds to hold some out whole."
    )
    reasons = [_unsupported(quality)] * (not quality.supported) + [unmeasured] * bool(quality.unmeasured)
    return " ".join(reasons) or None


def _unsupported(quality: AttributeQuality) -> str:
    if quality.broken_by:
        return f"The rule “{quality.broken_by}” breaks the error rate for attributes."
    given = counted(round(quality.given * quality.held_out), "held-out example")
    return (
        f"With an attribute for {given}, there is not enough to promise the error rate for attributes: "
        f"up to {percent(quality.at_most, 0)} may be wrong."
    )
