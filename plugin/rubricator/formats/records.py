"""What readers yield."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from rubricator.core.documents import Source
from rubricator.core.taxonomy.concepts import ConceptRecord
from rubricator.errors import InputError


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


@dataclass(frozen=True, slots=True)
class ConceptFile:
    """`notices` tell the user what was decided for them, such as the language of the labels."""

    records: tuple[ConceptRecord, ...]
    notices: tuple[str, ...] = ()


@contextmanager
def located(location: Location) -> Iterator[None]:
    """Put the place before the message of any InputError."""
    try:
        yield
    except InputError as error:
        raise error.at(location) from None
