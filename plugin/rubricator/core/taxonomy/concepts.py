"""A concept, as the project keeps it and as a file describes it."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass

from rubricator.core.limits import MAX_DEFINITION_LENGTH, MAX_LABEL_LENGTH
from rubricator.errors import InputError

Path = tuple[str, ...]
SEPARATOR = " > "
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1b\x7f\u00ad\u200b\u200e\u200f\u2060\ufeff]")


@dataclass(frozen=True, slots=True)
class Annotation:
    """A name or definition in another language (see `translations`), or a note or notation that is kept for export."""

    property: str
    value: str
    language: str | None = None


@dataclass(frozen=True, slots=True)
class Place:
    """A label under a parent, or at the top."""

    parent: str | None
    label: str


@dataclass(frozen=True, slots=True)
class Concept:
    """A node of the taxonomy.

    Its `definition` says in plain sentences what belongs here, for people and for the encoder.
    `replaces` and `former_places` keep old ids and old paths pointing here after a merge, rename or move.
    """

    id: str
    label: str
    parents: tuple[str, ...] = ()
    synonyms: tuple[str, ...] = ()
    related: tuple[str, ...] = ()
    group: str | None = None
    replaces: tuple[str, ...] = ()
    former_places: tuple[Place, ...] = ()
    annotations: tuple[Annotation, ...] = ()
    definition: str = ""

    @property
    def places(self) -> tuple[Place, ...]:
        return tuple(Place(parent, self.label) for parent in self.parents or (None,))

    def explained_in(self, language: str) -> str:
        """Its definition, or else one that was imported as an annotation, or else its scope note."""
        notes = (
            note.value
            for kind in ("definition", "scopeNote")
            for note in self.annotations
            if note.property == kind and (note.language or language).partition("-")[0] == language
        )
        return self.definition or next(notes, "")


@dataclass(frozen=True, slots=True)
class ConceptRecord:
    """A concept in a file: its labels from the top down, or its own label alone with the ids of its `parents`."""

    path: Path
    id: str | None = None
    parents: tuple[str, ...] = ()
    synonyms: tuple[str, ...] = ()
    related: tuple[str, ...] = ()
    group: str | None = None
    replaces: tuple[str, ...] = ()
    annotations: tuple[Annotation, ...] = ()
    definition: str = ""


def listed(names: Iterable[str]) -> tuple[str, ...]:
    """A string is one name, not as many as it has letters."""
    return (names,) if isinstance(names, str) else tuple(names)


def clean_label(label: str) -> str:
    cleaned = " ".join(_INVISIBLE.sub("", unicodedata.normalize("NFC", label)).split())
    if not cleaned:
        raise InputError("a label is empty")
    if len(cleaned) > MAX_LABEL_LENGTH:
        raise InputError(f'the label "{cleaned[:40]}…" is longer than {MAX_LABEL_LENGTH} characters')
    return cleaned


def clean_definition(definition: str) -> str:
    lines = _INVISIBLE.sub("", unicodedata.normalize("NFC", definition)).splitlines()
    cleaned = "\n".join(" ".join(line.split()) for line in lines).strip()
    if len(cleaned) > MAX_DEFINITION_LENGTH:
        raise InputError(f'the definition "{cleaned[:40]}…" is longer than {MAX_DEFINITION_LENGTH:,} characters')
    return cleaned


def fold_label(label: str) -> str:
    """What is left of a label when case, width, spacing, invisible characters and the form of `>` do not count."""
    return " ".join(unicodedata.normalize("NFKC", _INVISIBLE.sub("", label)).replace(">", "›").split()).casefold()


def format_path(labels: Path) -> str:
    return SEPARATOR.join(label.replace(">", "›") for label in labels)


def parse_path(text: str) -> Path:
    """`Top > Mid` and `Top>Mid` are both paths; where the spaced form is used, a bare `>` belongs to a label."""
    text = " ".join(text.split())
    return tuple(clean_label(label) for label in text.split(SEPARATOR if SEPARATOR in text else ">"))
