"""The link annotator: the rubric's `links` and `celex`, beside its filing."""

from collections.abc import Collection, Container, Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from rubricator.core.documents import Document
from rubricator.core.links.hints import naming_eu_acts
from rubricator.core.links.settings import LinkSettings
from rubricator.core.links.stored import LinkEdit, edited, link_fields
from rubricator.core.rubric import Rubric

if TYPE_CHECKING:
    from rubricator.core.links.finder import LinkFinder


class LinkAnnotator:
    def __init__(self, settings: LinkSettings) -> None:
        self._settings = settings

    def annotate(
        self, documents: Sequence[Document], edits: Mapping[str, Sequence[LinkEdit]], names: Container[str]
    ) -> Iterator[tuple[int, Rubric]]:
        """The position and the link fields of each document that can have any. `edits` are by document id."""
        edited_ones = (position for position, document in enumerate(documents) if document.id in edits)
        for position in sorted({*self._candidates(documents), *edited_ones}):
            document = documents[position]
            own = [edit for edit in edits.get(document.id, ()) if edit.applies_to(names, document.fingerprint)]
            links = edited(self._finder.find(document), own)
            yield position, link_fields(links, self._finder.alias(document))

    def _candidates(self, documents: Sequence[Document]) -> Collection[int]:
        if self._settings.patterns or self._settings.fields:
            return range(len(documents))
        return naming_eu_acts(documents) if self._settings.eu_citations else ()

    @cached_property
    def _finder(self) -> "LinkFinder":
        """Loaded for the first document that can have links, which most projects never meet."""
        from rubricator.core.links.finder import LinkFinder

        return LinkFinder(self._settings)
