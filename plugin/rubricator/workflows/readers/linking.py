"""The links of documents that are already in hand. It needs no engine and no model."""

from collections.abc import Iterator
from dataclasses import dataclass

from rubricator.core.documents import Document, Fields
from rubricator.core.links.acts import read_act
from rubricator.core.links.finder import LinkFinder
from rubricator.core.links.link import Link
from rubricator.core.links.settings import LinkSettings
from rubricator.workflows.reading import Input, Tally, read


@dataclass(frozen=True, slots=True)
class LinkedSource:
    """`source` is the document's id; for an act that is named only by its file, it is the act's CELEX number."""

    source: str
    links: tuple[Link, ...]


def find_links(
    inputs: Input, settings: LinkSettings | None = None, *, fields: Fields | None = None, tally: Tally | None = None
) -> Iterator[LinkedSource]:
    finder = LinkFinder(settings)
    documents = (found.document for found in read(inputs, fields or Fields(), tally or Tally.strict()))
    return (LinkedSource(_source(document), finder.find(document)) for document in documents)


def _source(document: Document) -> str:
    act = read_act(document) if "file" in document.source and "outline" in document.source else None
    return (act and act.celex) or document.id
