"""What readers are told, and what they yield. What is made for every record is a Struct, which is quick to make."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from msgspec import Struct

from rubricator.core.documents import Fields, Source
from rubricator.core.taxonomy import Taxonomy
from rubricator.core.taxonomy.concepts import ConceptRecord
from rubricator.errors import InputError
from rubricator.formats.understanding import Understanding

NONE = "none"
"""As a separator or a column, says that there is none."""


@dataclass(frozen=True, slots=True)
class ReadingOptions:
    """What the user says of a file, to overrule what it suggests.

    `separator` parts the levels of a path, and `list_separator` the paths of one cell.
    """

    encoding: str | None = None
    separator: str | None = None
    list_separator: str | None = None


class Location(Struct, frozen=True, gc=False):
    """A file or an index, and the line or row in it, if it has lines."""

    name: str
    line: int | None = None

    def __str__(self) -> str:
        return self.name if self.line is None else f"{self.name}:{self.line}"


class Record(Struct, frozen=True):
    """`id` and `fields` are given where the file keeps a part elsewhere than the reader was told."""

    source: Source
    location: Location
    id: str | None = None
    fields: Fields | None = None


class Values(list[str]):
    """The cells of a repeated column: several values, and never the steps of one path."""


@dataclass(frozen=True, slots=True)
class Rejection:
    """A record that cannot be used. The records around it are not affected."""

    location: Location
    reason: str

    def __str__(self) -> str:
        return f"{self.location}: {self.reason}"


@dataclass(frozen=True, slots=True)
class ConceptFields:
    """The columns of a taxonomy that the user names, by heading or by number. Several labels are one for each level."""

    id: str | None = None
    label: tuple[str, ...] = ()
    parent: str | None = None


@dataclass(frozen=True, slots=True)
class ConceptReading:
    """What the reader of a taxonomy goes by, and where it says what it understood. `taxonomy` is the project's."""

    understood: Understanding
    language: str
    fields: ConceptFields
    options: ReadingOptions
    taxonomy: Taxonomy
    other_languages: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class ConceptFile:
    records: tuple[ConceptRecord, ...]
    understood: Understanding

    @property
    def notices(self) -> tuple[str, ...]:
        """What was decided for the user, such as the language of the labels."""
        return tuple(self.understood.notices)


@contextmanager
def located(location: Location) -> Iterator[None]:
    """Put the place before the message of any InputError."""
    try:
        yield
    except InputError as error:
        raise error.at(location) from None
