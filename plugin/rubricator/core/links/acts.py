"""What an EU act says about itself in its title or its first lines."""

import datetime
import re
from dataclasses import dataclass

from rubricator.core.documents import Document
from rubricator.core.links.dates import DATE, read_date
from rubricator.core.links.eu import AUTHORS, ISSUER, KIND, TREATY, celex_number, eu_citations, full_year
from rubricator.core.links.link import CELEX
from rubricator.core.text import plain_text

HEAD_LENGTH = 4000
ENACTING_FORMULA = re.compile(r"HA(?:S|VE)\s(?:ADOPTED|DECIDED|AGREED)")

_NAME = rf"{ISSUER}{{0,4}}(?P<kind>{KIND})\b(?P<number>[^\n]{{0,40}}?){AUTHORS}?\s{{0,3}}of\s{{1,3}}(?P<date>{DATE})"
_OLD_NUMBER = rf"(?P<year>[0-9]{{2,4}})/(?P<serial>[0-9]{{1,4}})/{TREATY}(?:,\s?{TREATY}){{0,2}}"
_HEADING = re.compile(
    rf"^[^\w\n]{{0,6}}(?:B\s{{1,9}})?(?P<title>(?:{_OLD_NUMBER}:\s)?(?P<corrigendum>Corrigendum\sto\s)?{_NAME})",
    re.IGNORECASE | re.MULTILINE,
)
_NUMBER_AFTER_TITLE = re.compile(rf"\({_OLD_NUMBER}\)", re.IGNORECASE)
_PREAMBLE = re.compile(
    r"THE\s(?:EUROPEAN|COUNCIL|COMMISSION|GOVERNING)[A-Z\s]{0,90},|Having\sregard|Official\sJournal|\(OJ\s|\n\s?Article\s1\b"
)
_CELEX = re.compile(CELEX)
_CELEX_LINE = re.compile(rf"^(?:EUR-Lex - )?({CELEX})(?: - EN)?\s?$", re.MULTILINE)


@dataclass(frozen=True, slots=True)
class Act:
    """`date` is the day of adoption. A corrigendum's heading gives neither a number nor a date of its own."""

    title: str
    celex: str | None = None
    date: datetime.date | None = None


def read_act(document: Document) -> Act | None:
    """The act that a document is, whatever its id; None for any other document, such as an article about an act."""
    title, head = plain_text(document.title)[:HEAD_LENGTH], plain_text(document.text)[:HEAD_LENGTH]
    stated = _CELEX_LINE.search(f"{title}\n{head[:200]}")
    celex = document.id if _CELEX.fullmatch(document.id) else stated and stated[1]
    if heading := _HEADING.match(title):
        full_title = title
    elif (heading := _HEADING.search(head)) and _is_followed_by_an_act(heading):
        end = _PREAMBLE.search(head, heading.end())
        full_title = head[heading.start("title") : end.start() if end else None]
    else:
        return Act(title, celex) if celex else None
    full_title = " ".join(full_title.split())
    if heading["corrigendum"]:
        return Act(full_title, celex)
    return Act(full_title, celex or _own_number(heading, full_title), read_date(heading["date"]))


def _is_followed_by_an_act(heading: re.Match[str]) -> bool:
    """A report may also begin a line with an act's name, but its preamble, if it has one, comes first."""
    head = heading.string
    in_capitals = heading["kind"].isupper() or heading["corrigendum"]
    return "Having regard" not in head[: heading.start()] and bool(in_capitals or "Having regard" in head)


def _own_number(heading: re.Match[str], title: str) -> str | None:
    if citation := next(eu_citations(heading["kind"] + heading["number"]), None):
        return citation.target
    number = heading if heading["year"] else _NUMBER_AFTER_TITLE.search(title)
    if number and (year := full_year(number["year"])):
        return celex_number(heading["kind"], year, int(number["serial"]))
    return None
