"""The link annotator: the rubric's `links` and `celex`, beside its filing."""

from bisect import bisect_right
from collections.abc import Collection, Container, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import accumulate
from typing import TYPE_CHECKING

import re2

from rubricator.core.documents import Document
from rubricator.core.links.link import CITATION_HINT
from rubricator.core.links.settings import LinkSettings
from rubricator.core.links.stored import LinkEdit, edited, link_fields
from rubricator.core.rubric import Rubric

if TYPE_CHECKING:
    from rubricator.core.links.finder import LinkFinder

_NAMES_AN_ACT = re2.compile(rf"{CITATION_HINT}|[0-9]/[0-9]{{1,4}}/(?i:[CEJ])".encode())
"""A citation, or the number that heads an old act, as in 75/364/EEC."""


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
        return _naming_eu_acts(documents) if self._settings.eu_citations else ()

    @cached_property
    def _finder(self) -> "LinkFinder":
        """Loaded for the first document that can have links, which most projects never meet."""
        from rubricator.core.links.finder import LinkFinder

        return LinkFinder(self._settings)


def _naming_eu_acts(documents: Sequence[Document]) -> set[int]:
    """The positions of those that may cite an act or be headed as one, found in one scan of the batch."""
    texts = [f"{document.title}\n{document.text}\n".encode(errors="replace") for document in documents]
    starts, batch = [0, *accumulate(map(len, texts))], b"".join(texts)
    found, following = set(), 0
    while hint := _NAMES_AN_ACT.search(batch, starts[following]):
        following = bisect_right(starts, hint.start())
        found.add(following - 1)
    return found
