"""Where documents would go under another model."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from rubricator.core.documents import Document
from rubricator.core.model import Model
from rubricator.core.rubric import Filing
from rubricator.core.taxonomy import Taxonomy
from rubricator.core.taxonomy.concepts import Path

Direction = Literal["elsewhere", "deeper", "shallower", "filed", "unfiled", "attribute"]
_LONGEST_TITLE = 160


@dataclass(frozen=True, slots=True)
class Whereabouts:
    """The labels along the path of each concept."""

    paths: tuple[Path, ...]
    attribute: str | None


@dataclass(frozen=True, slots=True)
class DocumentMove:
    """The direction is `attribute` only if the concepts stay."""

    id: str
    title: str
    direction: Direction
    before: Whereabouts
    after: Whereabouts


def moves(old: Model, new: Model, documents: Sequence[Document]) -> Iterator[DocumentMove]:
    """A document that only follows its concept, as that is renamed, moved or merged, makes no move."""
    for document, before, after in zip(documents, old.classify(documents), new.classify(documents), strict=True):
        if direction := _direction(new.taxonomy, before, after):
            title = " ".join((document.title or document.text)[:_LONGEST_TITLE].split())
            yield DocumentMove(document.id, title, direction, _place(old.taxonomy, before), _place(new.taxonomy, after))


def _direction(taxonomy: Taxonomy, before: Filing, after: Filing) -> Direction | None:
    was = [taxonomy.current(concept) for concept in before.concepts]
    if set(was) == set(after.concepts):
        return None if before.attribute == after.attribute else "attribute"
    if not (was and after.concepts):
        return "unfiled" if was else "filed"
    if None in was:
        return "elsewhere"
    old, new = ({step for each in own if each for step in taxonomy.lineage(each)} for own in (was, after.concepts))
    return "deeper" if old < new else "shallower" if new < old else "elsewhere"


def _place(taxonomy: Taxonomy, filing: Filing) -> Whereabouts:
    return Whereabouts(tuple(map(taxonomy.labels, filing.concepts)), filing.attribute)
