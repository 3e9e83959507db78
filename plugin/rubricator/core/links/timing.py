"""When a change takes effect."""

import datetime
import re
from functools import cached_property

from rubricator.core.links.dates import DATE, read_date

FROM = r"(?:with (?:the )?effect (?:from|on|as of)|as from|as of)"

_FROM = rf"(?:{FROM}|(?:repealed|amended|deleted) (?:from|on))"
_ON_A_DAY = re.compile(rf"(?:\b{_FROM}|^(?:\w{{1,3}}\. )?(?:from|on)) ({DATE})", re.IGNORECASE)
_ON_AN_EVENT = re.compile(
    rf"\b{_FROM}\b(?P<event>.{{0,80}})|\b(?:days?|months?|years?) (?:after|from)\b", re.IGNORECASE
)
_AT_ONCE = re.compile(
    r" (?:the (?:date|day) (?:of|on which) )?(?:the |its )?(?:entry|this \w+ enters) into force(?! of (?!this))"
)
_ON_APPLICATION = re.compile(r" the date of (?:the )?application of this")
_THIS_ACT_SHALL = r"(?:It|This\s\w{1,12})\sshall\s"
_APPLIES_FROM = re.compile(rf"{_THIS_ACT_SHALL}apply\s(?:as\s|with\seffect\s)?from\s({DATE})")
_APPLIES_SOME_DAY = re.compile(rf"{_THIS_ACT_SHALL}apply\s(?:as\s|with\seffect\s)?from\sthe\s(?![^.]*entry|same)")
_IN_FORCE_ON = re.compile(rf"{_THIS_ACT_SHALL}enter\sinto\sforce\son\s({DATE})")


class Timing:
    """Reads the sentences of one text, which may leave the day to that text's final article."""

    def __init__(self, text: str) -> None:
        self._text = text

    def __call__(self, sentence: str) -> tuple[datetime.date | None, bool]:
        """The day that the sentence or else the act names, and whether it waits for a day that is not named."""
        if day := _ON_A_DAY.search(sentence):
            date = read_date(day[1])
            return date, date is None
        wait = _ON_AN_EVENT.search(sentence)
        if not wait:
            return self._start
        if _AT_ONCE.match(wait["event"] or ""):
            return None, False
        if _ON_APPLICATION.match(wait["event"] or "") and self._applies_from:
            return self._applies_from, False
        return None, True

    @cached_property
    def _start(self) -> tuple[datetime.date | None, bool]:
        if self._applies_from or _APPLIES_SOME_DAY.search(self._text):
            return self._applies_from, not self._applies_from
        return self._latest(_IN_FORCE_ON), False

    @cached_property
    def _applies_from(self) -> datetime.date | None:
        return self._latest(_APPLIES_FROM)

    def _latest(self, pattern: re.Pattern[str]) -> datetime.date | None:
        return max(filter(None, map(read_date, pattern.findall(self._text))), default=None)
