"""A reader's keywords and scores for a document, and who may see them."""

from dataclasses import dataclass
from typing import Literal

from rubricator.core.taxonomy.concepts import clean_label
from rubricator.errors import InputError

Sharing = Literal["private", "team", "everyone"]

MAX_SCORE = 5
MAX_KEYWORDS = 100


@dataclass(frozen=True, slots=True)
class Reader:
    name: str
    teams: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Keyword:
    """`score` says how well the keyword describes the document's interest, up to `MAX_SCORE`."""

    text: str
    score: float = 3

    def __post_init__(self) -> None:
        clean_label(self.text)
        if not 0 < self.score <= MAX_SCORE:
            raise InputError(f'the score of "{self.text}" must be above 0 and at most {MAX_SCORE}, not {self.score:g}')


@dataclass(frozen=True, slots=True)
class Note:
    """`team` is the team for which the note was written. It has no effect while the note is private."""

    reader: str
    document: str
    keywords: tuple[Keyword, ...] = ()
    comment: str = ""
    sharing: Sharing = "private"
    team: str | None = None

    def __post_init__(self) -> None:
        if self.sharing == "team" and not self.team:
            raise InputError("a note that is shared with a team must name the team")
        if len(self.keywords) > MAX_KEYWORDS:
            raise InputError(f"a note may have {MAX_KEYWORDS} keywords, not {len(self.keywords)}")

    def is_by(self, reader: Reader | None) -> bool:
        return reader is not None and self.reader == reader.name

    def is_for_team_of(self, reader: Reader | None) -> bool:
        return reader is not None and self.sharing in ("team", "everyone") and self.team in reader.teams

    def is_visible_to(self, reader: Reader | None) -> bool:
        return self.sharing == "everyone" or self.is_by(reader) or self.is_for_team_of(reader)
