"""A project's examples: those that files gave, with editors' judgements laid over them."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import replace

from rubricator.core.documents import Document, Example
from rubricator.core.editing.judgements import Overlay
from rubricator.core.paging import Page
from rubricator.core.taxonomy import Taxonomy
from rubricator.core.taxonomy.reshaping import union
from rubricator.store.kinds import CONCEPTS, EXAMPLES, JUDGEMENTS
from rubricator.workflows.workspace import Workspace


class Examples:
    """What is read stays in memory until it changes, and is shared: do not change it."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def all(self) -> list[Example]:
        """Every example that still has a label, under today's concepts, in a fixed order."""

        def load() -> list[Example]:
            taxonomy, examples = self._workspace.taxonomy(), dict(self.overlay().examples())
            current = (_following(taxonomy, examples[key]) for key in sorted(examples))
            return [each for each in current if each.concepts or each.attribute or each.nowhere]

        return self._workspace.cached("examples", self.stamp(), load)

    def stamp(self) -> Hashable:
        """It changes whenever the examples may have."""
        stored = self._workspace.collection
        return stored(EXAMPLES).stamp(), stored(JUDGEMENTS).stamp(), stored(CONCEPTS).stamp()

    def of(self, concept: str, *, size: int = 20, offset: int = 0) -> Page[Example]:
        """The examples at one concept."""
        found = self._workspace.taxonomy().find(concept).id
        own = sorted((each for each in self.all() if found in each.concepts), key=lambda each: each.id)
        return Page(len(own), tuple(own[offset : offset + size]))

    def by_concept(self) -> Counter[str]:
        return Counter(concept for example in self.all() for concept in example.concepts)

    def by_attribute(self, concept: str | None = None) -> Counter[str]:
        """Of all examples, or of those at the concept with this id."""
        return Counter(e.attribute for e in self.all() if e.attribute and (concept is None or concept in e.concepts))

    def given(self) -> dict[str, Example]:
        """The examples as files gave them, by key."""
        stored = self._workspace.collection(EXAMPLES)
        return self._workspace.cached("given examples", stored.stamp(), lambda: dict(stored.items()))

    def given_for(self, documents: Sequence[Document]) -> list[Example | None]:
        """The example that a file gave for each document's text, under whichever id."""
        stamp = self._workspace.collection(EXAMPLES).stamp()
        by_text = self._workspace.cached(
            "given texts", stamp, lambda: {each.document.fingerprint: each for each in self.given().values()}
        )
        return [by_text.get(document.fingerprint) for document in documents]

    def overlay(self) -> Overlay:
        return Overlay(self.given(), self._workspace.collection(JUDGEMENTS).scan())


def _following(taxonomy: Taxonomy, example: Example) -> Example:
    if all(concept in taxonomy for concept in example.concepts):
        return example
    return replace(example, concepts=union(filter(None, map(taxonomy.current, example.concepts))))
