"""The ways in which EU acts are cited, each read as a CELEX number."""

import re
from collections.abc import Iterator

import re2

from rubricator.core.links.dates import DATE
from rubricator.core.links.link import ACT_LETTERS, CELEX, CITATION_HINT, Citation

_FIRST_YEAR, _LAST_YEAR = 1952, 2099
_YEAR_FIRST_SINCE = 2015
# A later "year" is more likely a number, as in "Regulation 2073/2005". The clock would make links change by themselves.
_LAST_LIKELY_YEAR = 2030
_ERAS = {"EEC": range(_FIRST_YEAR, 1995), "EC": range(1993, 2011), "EU": range(2009, _LAST_YEAR + 1)}

KIND = "|".join(kind.replace(" ", r"\s") for kind in ACT_LETTERS)
TREATY = "(?:EEC|EC|EU|Euratom|ECSC|JHA|CFSP)"
ISSUER = (
    r"(?:(?:European\sParliament\sand|Council|Commission|Delegated|Implementing|First|Second|Third|[a-z]{3,9}th)\s)"
)
AUTHORS = r"(?:\s{1,3}of\sthe\s(?:European\sParliament\sand\s(?:of\s)?(?:the\s)?)?(?:Council|Commission))"

_NUMBER = (
    rf"(?:\(\s?(?P<treaty>{TREATY})(?:,\s?{TREATY}){{0,2}}\s?\)\s{{0,3}})?(?P<no>N[o°º]s?\.?\s{{0,3}})?"
    rf"(?P<first>[0-9]{{1,4}})\s?/\s?(?P<second>[0-9]{{1,4}})(?![0-9]|/[0-9])"
    rf"(?:\s?/\s?(?P<suffix>{TREATY})(?:,\s?{TREATY}\b){{0,2}})?"
)
_OPENING = re.compile(
    rf"\b(?:(?P<kind>{KIND})s?\s{{0,3}}(?:{_NUMBER}|No\s(?P<bare>[0-9]{{1,3}})\sof\s(?P<date>{DATE}))"
    rf"|(?-i:(?P<celex>{CELEX}))(?!\w))",
    re.IGNORECASE,
)
_NEXT_IN_LIST = re.compile(
    rf"{AUTHORS}?(?:\s?\([0-9*]{{1,3}}\))?(?P<joint>\s?,\s{{0,3}}(?:and\s|or\s)?|\s{{1,3}}(?:and|or)\s{{1,3}}){_NUMBER}",
    re.IGNORECASE,
)
_ANY_CITATION = re2.compile(CITATION_HINT.encode())


def may_cite_eu_acts(text: str) -> bool:
    """A quick first look: RE2 reads many times faster than `re`, and most documents cite nothing."""
    return _ANY_CITATION.search(text.encode(errors="replace")) is not None


def eu_citations(text: str) -> Iterator[Citation]:
    for opening in _OPENING.finditer(text):
        if celex := opening["celex"]:
            # Sector 0 holds the consolidated versions of the acts in sector 3.
            yield Citation(*opening.span(), "3" + celex[1:] if celex[0] == "0" else celex)
        elif opening["bare"]:
            yield from _before_years_were_cited(opening)
        else:
            yield from _listed(text, opening)


def celex_number(kind: str, year: int, number: int) -> str:
    return f"3{year}{_letter(kind)}{number:04}"


def full_year(digits: str) -> int | None:
    year = int(digits) + 1900 if len(digits) == 2 else int(digits)
    return year if _FIRST_YEAR <= year <= _LAST_YEAR else None


def _letter(kind: str) -> str:
    return next(letter for name, letter in ACT_LETTERS.items() if re.fullmatch(name, " ".join(kind.split()), re.I))


def _before_years_were_cited(match: re.Match[str]) -> Iterator[Citation]:
    """Such as "Regulation No 17 of 6 February 1962"."""
    if _FIRST_YEAR <= (year := int(match["date"][-4:])) < 1963:
        yield Citation(match.start(), match.end("bare"), celex_number(match["kind"], year, int(match["bare"])))


def _listed(text: str, opening: re.Match[str]) -> Iterator[Citation]:
    """In "Regulations (EC) No 1/2005 and 2/2006", later acts take their kind and treaty from the first."""
    letter, treaty = _letter(opening["kind"]), ""
    match: re.Match[str] | None = opening
    while match:
        treaty = (match["treaty"] or match["suffix"] or treaty).upper()
        if not (target := _read_number(letter, treaty, match)):
            return
        yield Citation(match.start() if match is opening else match.end("joint"), match.end(), target)
        match = _NEXT_IN_LIST.match(text, match.end())


def _read_number(letter: str, treaty: str, match: re.Match[str]) -> str | None:
    """Until 2015 regulations, and decisions with "No", had the number first; all else has the year first.

    Writers often add or drop the "No", so the usual order gives way when its year is the less likely.
    """
    if not treaty and letter not in "RL":
        return None  # Every committee and court numbers its own decisions.
    first, second = match["first"], match["second"]
    readings = []
    if (year := full_year(first)) and (letter != "R" or year >= _YEAR_FIRST_SINCE or match["suffix"]):
        readings.append((year, int(second)))
    if (year := full_year(second)) and year < _YEAR_FIRST_SINCE and letter != "L":
        readings.insert(0 if match["no"] else len(readings), (year, int(first)))
    readings.sort(key=lambda reading: _doubts(reading[0], treaty))
    letter = "E" if letter == "F" and treaty == "CFSP" else letter
    return next((f"3{year}{letter}{number:04}" for year, number in readings if number), None)


def _doubts(year: int, treaty: str) -> int:
    return (treaty in _ERAS and year not in _ERAS[treaty]) + (year > _LAST_LIKELY_YEAR)
