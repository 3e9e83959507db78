"""Figures as the command line and the admin UI both write them."""


def percent(share: float | None, digits: int = 1) -> str:
    """Rounding never turns a few into none, or nearly all into all."""
    if share is None:
        return "–"
    step = 10 ** -(digits + 2)
    sign, share = ("<", step) if 0 < share < step / 2 else (">", 1 - step) if 1 - step / 2 <= share < 1 else ("", share)
    return f"{sign}{share:.{digits}%}".replace(".0%", "%")


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"
