"""The words around a repeal that keep it from being whole, or certain."""

import re
from dataclasses import dataclass

from rubricator.core.links.dates import DATE
from rubricator.core.links.timing import FROM

UNIT = (
    r"(?:annex(?:es)?|appendix|appendices"
    r"|(?:article|chapter|title|section|part|point|(?:sub)?paragraph|indent|sentence|table|provision|recital)s?)"
)
BULLET = r"(?:\(?\w{1,3}[.)] ?|[-–—] ?|Article \w{1,4} ?)"

_LIMIT = (
    r"(?:with the exception|except|excluding|save|apart from|other than|(?:in ?so|as) ?far as|to the extent|in part"
    r"|partially|partly|only|as regards|with (?:regard|respect) to|in (?:respect of|relation to))\b"
)
_LIMITED = re.compile(rf"\b{_LIMIT}", re.IGNORECASE)
_OPENS_WITH_LIMIT = re.compile(rf"{BULLET}{{0,2}}{_LIMIT}", re.IGNORECASE)
_NAMES_PART = re.compile(rf"(?:[’']s)?[, ]*(?:{UNIT} |{_LIMIT})", re.IGNORECASE)
_FOR_SOME = re.compile(r"for (?!the Members? States bound|the sake|reasons|clarity)", re.IGNORECASE)
_SOME_REMAINS = re.compile(r"\s{0,3}(?:However|Nevertheless)\b[^.]{0,200}\sremains?\sin\sforce")
_PROVISO = re.compile(r"without prejudice|subject to (?:the transitional|Article|paragraph)|references to", re.I)
_CONDITION = r"(?:if|unless|when|once|upon|provided|as soon as|on condition|in the event|subject to)\b"
_CONDITIONAL = re.compile(rf"\b{_CONDITION}", re.IGNORECASE)
_OPENS_WITH_CONDITION = re.compile(
    rf"{BULLET}{{0,2}}(?!subject to (?:Article|paragraph))"
    rf"(?:{_CONDITION}|(?:where|should|after|(?:at|on|from) the (?:date|day|end|expiry))\b(?![^,]*this \w+ enters))",
    re.IGNORECASE,
)
_DAY = re.compile(rf"^[, ]*(?:{FROM}|from|on) {DATE}", re.IGNORECASE)
_HARMLESS = re.compile(
    rf"$|[.;:(]|(?:{FROM}|from|on|and|or the date|for|accordingly|by this|in (?:its|their|accordance))\b", re.I
)


@dataclass(frozen=True, slots=True)
class Clause:
    """The words `before` the subject of a change, `between` it and the verb, and `after` both; `next` follows them."""

    before: str = ""
    between: str = ""
    after: str = ""
    next: str = ""

    @property
    def words(self) -> str:
        return f"{self.before} {self.between} repealed {self.after}".strip()

    @property
    def is_partial(self) -> bool:
        rest = self._rest
        return bool(
            _OPENS_WITH_LIMIT.match(self.before)
            or _NAMES_PART.match(self.between)
            or _LIMITED.search(rest)
            or _FOR_SOME.match(rest)
            or _SOME_REMAINS.match(self.next)
        )

    @property
    def is_uncertain(self) -> bool:
        """Conditions are worded in too many ways to list, so any words after the verb count unless they are known."""
        rest = _LIMITED.split(self._rest, maxsplit=1)[0]
        return bool(_OPENS_WITH_CONDITION.match(self.before) or _CONDITIONAL.search(rest) or not _HARMLESS.match(rest))

    @property
    def _rest(self) -> str:
        return _DAY.sub("", _PROVISO.split(self.after, maxsplit=1)[0]).lstrip(", ")
