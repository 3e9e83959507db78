"""What every reader of documents yields."""

from dataclasses import dataclass

from rubricator.core.documents import Source


@dataclass(frozen=True, slots=True)
class Location:
    """A file or an index, and the line or row in it, if it has lines."""

    name: str
    line: int | None = None

    def __str__(self) -> str:
        return self.name if self.line is None else f"{self.name}:{self.line}"


@dataclass(frozen=True, slots=True)
class Record:
    source: Source
    location: Location


@dataclass(frozen=True, slots=True)
class Rejection:
    """A record that cannot be used. The records around it are not affected."""

    location: Location
    reason: str

    def __str__(self) -> str:
        return f"{self.location}: {self.reason}"
