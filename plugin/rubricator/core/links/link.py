"""A reference from one document to another."""

import datetime
from dataclasses import dataclass
from typing import Literal

Relation = Literal["repeals", "amends", "corrects", "cites"]

ACT_LETTERS = {
    "regulation": "R",
    "directive": "L",
    "framework decision": "F",
    "decision": "D",
    "recommendation": "H",
    "guideline": "O",
    "joint action": "F",
    "common position": "E",
}
"""The kinds of EU act, each with its letter in a CELEX number."""
LAST_WORDS = "|".join(kind.split()[-1] for kind in ACT_LETTERS)
CELEX = r"[0-6](?:19[5-9]|20[0-9])[0-9][A-Z]{1,2}[0-9]{4}(?:R?\([0-9]{2}\))?"
CITATION_HINT = rf"(?i:{LAST_WORDS})(?:[^0-9]|&#[0-9]+;){{0,48}}[0-9]+[^0-9]?(?:/|of)|{CELEX}"
"""For RE2. Every citation of an EU act has this in it, and little other text has."""

MAX_LINKS = 1000
MAX_CITATIONS = 20_000
MAX_SENTENCE_LENGTH = 400


@dataclass(frozen=True, slots=True)
class Link:
    """What a document does to `target`, and the sentence that says so.

    A `partial` repeal leaves some of the target in force. A `deferred` change waits for a day that the text
    describes but does not name, such as "two years after its entry into force".
    """

    relation: Relation
    target: str
    sentence: str = ""
    partial: bool = False
    effective: datetime.date | None = None
    deferred: bool = False

    @property
    def overall_relation(self) -> Relation:
        """What becomes of the target as a whole: to repeal some of its articles is to amend it."""
        return "amends" if self.partial and self.relation == "repeals" else self.relation

    def has_repealed(self, today: datetime.date) -> bool:
        """Whether the whole target is known to be out of force by this day."""
        return self.overall_relation == "repeals" and not self.deferred and (self.effective or today) <= today


@dataclass(frozen=True, slots=True)
class Citation:
    """The stretch of a text that names a document."""

    start: int
    end: int
    target: str
    relation: Relation | None = None
