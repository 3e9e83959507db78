"""The rubrics of a batch of documents: the model's filing, editors' corrections, and links."""

from collections.abc import Container, Sequence
from dataclasses import replace

from rubricator.core.documents import Document
from rubricator.core.links.annotator import LinkAnnotator
from rubricator.core.model import Explanation, Model
from rubricator.core.rubric import Filing, Rubric, RubricWriter
from rubricator.core.taxonomy.reshaping import union
from rubricator.store.attachments import CORRECTIONS, Correction
from rubricator.store.links import link_edits
from rubricator.store.queries import (
    field_is,
)
from rubricator.store.retrying import patiently
from rubricator.store.targets import IndexNames
from rubricator.workflows.workspace import Workspace


class Annotator:
    """Keeps to one model, so that a run is not split by a publication."""

    def __init__(
        self,
        workspace: Workspace,
        model: Model | None = None,
        *,
        strategy: str | None = None,
        error_rate: float | None = None,
    ) -> None:
        self._workspace = workspace
        self.model = model or workspace.model()
        self._write = RubricWriter(self.model.taxonomy, self.model.id)
        self._links = LinkAnnotator(self.model.settings.links)
        self._strategy = strategy
        self._error_rate = error_rate

    def rubrics(
        self, documents: Sequence[Document], index: str | None = None, *, concrete: str | None = None
    ) -> list[Rubric]:
        """Corrections apply to documents that are bound for an `index`, or lie in a `concrete` one behind that name."""
        names = IndexNames(self._workspace.client, index, concrete) if index else ()
        filings = self.model.classify(documents, strategy=self._strategy, error_rate=self._error_rate)
        corrections = self._corrections(documents, names) if index else {}
        rubrics = [
            self._write(self._corrected(document, filing, corrections.get(document.id)), document.fingerprint)
            for document, filing in zip(documents, filings, strict=True)
        ]
        edits = link_edits(self._workspace.indices, [document.id for document in documents]) if index else {}
        for position, links in self._links.annotate(documents, edits, names):
            rubrics[position] |= links
        return rubrics

    def explanations(self, documents: Sequence[Document]) -> list[Explanation]:
        return self.model.explain(documents, strategy=self._strategy, error_rate=self._error_rate)

    def _corrections(self, documents: Sequence[Document], names: Container[str]) -> dict[str, Correction]:
        """Those made under any name of this index, or elsewhere for the same id and text; the latest wins."""
        stored = self._workspace.collection(CORRECTIONS)
        by_id = {document.id: document for document in documents}
        query = field_is("id", list(by_id))
        found = patiently(self._workspace.client, lambda: stored.page(query, size=10_000).items)
        return {
            correction.id: correction
            for correction in sorted(found, key=lambda correction: correction.at)
            if correction.fingerprint == by_id[correction.id].fingerprint or correction.index in names
        }

    def _corrected(self, document: Document, filing: Filing, correction: Correction | None) -> Filing:
        if correction is None:
            return filing
        filing = replace(filing, attribute=correction.attribute or filing.attribute)
        concepts = union(filter(None, map(self.model.taxonomy.current, correction.concepts)))
        if correction.concepts and not concepts:
            return filing
        attribute = correction.attribute or self._attribute_under(concepts, document, filing.attribute)
        return replace(filing, status="editor", concepts=concepts, attribute=attribute, confidence=None)

    def _attribute_under(self, concepts: Sequence[str], document: Document, chosen: str | None) -> str | None:
        """The model chose under its own guess, so it chooses again if the editor's concepts lack that attribute."""
        attributes = self.model.attributes
        if chosen is None or not concepts or any(chosen in attributes.attributes_of(each) for each in concepts):
            return chosen
        _, error_rate = self.model.choices(self._strategy, self._error_rate)
        return attributes.classify([document], self.model.analyzer.documents([document]), concepts[:1], error_rate)[0]
