"""EU acts as readers know them."""

import re

from rubricator.core.links import eu

_ACT = re.compile(r"3([0-9]{4})([RLDHO])([0-9]{4})")
_KINDS = {"R": "Regulation", "L": "Directive", "D": "Decision", "H": "Recommendation", "O": "Guideline"}


def act_name(target: str) -> str:
    """A CELEX number as lawyers cite it, such as "Regulation 1/2005"; any other id as it is."""
    if not (parts := _ACT.fullmatch(target)):
        return target
    year, letter, number = int(parts[1]), parts[2], int(parts[3])
    written = year % 100 if year < 1999 else year
    if letter != "R" or year >= 2015:
        return f"{_KINDS[letter]} {written}/{number}"
    # Without its "No", Regulation No 2023/2006 would be an act of 2023.
    name = f"Regulation {number}/{written}"
    is_clear = any(citation.target == target for citation in eu.eu_citations(name))
    return name if is_clear else f"Regulation No {number}/{written}"


def official_page(target: str) -> str | None:
    return f"https://eur-lex.europa.eu/legal-content/EN/TXT/?uri=CELEX:{target}" if _ACT.fullmatch(target) else None
