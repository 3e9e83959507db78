"""The rubrics of a batch of documents: the model's filing, editors' corrections, and links."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import replace

from msgspec import structs

from rubricator.core.documents import Document
from rubricator.core.editing.judgements import Judgement, in_force
from rubricator.core.links.annotator import LinkAnnotator
from rubricator.core.links.stored import LinkEdit
from rubricator.core.model import Explanation, Model
from rubricator.core.rubric import Filing, Rubric, RubricWriter
from rubricator.core.taxonomy.reshaping import union
from rubricator.parallel import usable_cores
from rubricator.store.kinds import JUDGEMENTS
from rubricator.store.links import link_edits
from rubricator.store.queries import (
    MAX_WINDOW,
    field_is,
)
from rubricator.store.retrying import PATIENCE_SECONDS, patiently
from rubricator.store.targets import IndexNames
from rubricator.workflows.editing.renames import AttributeNames
from rubricator.workflows.workspace import Workspace

_MOST_THREADS = 4
"""More would only wait for the interpreter's lock."""


class ModelAnnotator:
    """What a model says by itself, with no engine."""

    def __init__(self, model: Model, *, strategy: str | None = None, error_rate: float | None = None) -> None:
        self.model = model
        self._write = RubricWriter(model.taxonomy, model.id)
        self._links = LinkAnnotator(model.settings.links)
        self._strategy = strategy
        self._error_rate = error_rate

    @property
    def threads(self) -> int:
        """How many batches to annotate at once. An encoder spreads each batch over the cores by itself."""
        return 1 if self.model.may_encode else min(usable_cores(), _MOST_THREADS)

    def rubrics(self, documents: Sequence[Document], index: str | None = None) -> list[Rubric]:
        return self._written(documents, self._filings(documents), {}, ())

    def explanations(self, documents: Sequence[Document]) -> list[Explanation]:
        return self.model.explain(documents, strategy=self._strategy, error_rate=self._error_rate)

    def _filings(self, documents: Sequence[Document]) -> list[Filing]:
        return self.model.classify(documents, strategy=self._strategy, error_rate=self._error_rate)

    def _written(
        self,
        documents: Sequence[Document],
        filings: Sequence[Filing],
        edits: Mapping[str, Sequence[LinkEdit]],
        names: Container[str],
    ) -> list[Rubric]:
        rubrics = [self._write(filing, each.fingerprint) for each, filing in zip(documents, filings, strict=True)]
        for position, links in self._links.annotate(documents, edits, names):
            rubrics[position] |= links
        return rubrics


class Annotator(ModelAnnotator):
    """Keeps to one model, so that a run is not split by a publication. A busy engine gets `patience` seconds."""

    def __init__(
        self,
        workspace: Workspace,
        model: Model | None = None,
        *,
        strategy: str | None = None,
        error_rate: float | None = None,
        patience: float = PATIENCE_SECONDS,
    ) -> None:
        super().__init__(model or workspace.model(), strategy=strategy, error_rate=error_rate)
        self._patience = patience
        self._workspace = workspace
        self.field = workspace.rubric_field()

    def rubrics(
        self, documents: Sequence[Document], index: str | None = None, *, concrete: str | None = None
    ) -> list[Rubric]:
        """Corrections apply to documents that are bound for an `index`, or lie in a `concrete` one behind that name."""
        if not index:
            return super().rubrics(documents)
        names = IndexNames(self._workspace.client, index, concrete)
        filings = self.judged(documents, self._filings(documents), names)
        edits = link_edits(self._workspace.indices, [document.id for document in documents], self._patience)
        return self._written(documents, filings, edits, names)

    def judged(self, documents: Sequence[Document], filings: Sequence[Filing], index: Container[str]) -> list[Filing]:
        """The filings with editors' judgements over them, whose attributes are named as the model names them."""
        judgements = self._judgements(documents, index)
        if attributes := {each.attribute for each in judgements if each and each.attribute}:
            names = patiently(
                self._workspace.client, lambda: AttributeNames.of(self._workspace, self.model), self._patience
            )
            named = {attribute: names.in_model(attribute) for attribute in attributes}
            judgements = [each and replace(each, attribute=named.get(each.attribute or "")) for each in judgements]
        return list(map(self.corrected, documents, filings, judgements) if any(judgements) else filings)

    def _judgements(self, documents: Sequence[Document], names: Container[str]) -> list[Judgement | None]:
        stored, query = self._workspace.collection(JUDGEMENTS), field_is("id", [each.id for each in documents])
        found = patiently(self._workspace.client, lambda: stored.page(query, size=MAX_WINDOW).items, self._patience)
        return in_force(found, documents, names)

    def corrected(self, document: Document, filing: Filing, judgement: Judgement | None) -> Filing:
        """The model's filing as an editor has overruled it. A concept that the model lacks has to wait."""
        if judgement is None:
            return filing
        filing = structs.replace(filing, attribute=judgement.filed_as or filing.attribute)
        concepts = union(filter(None, map(self.model.taxonomy.current, judgement.filed_under or ())))
        if not concepts and judgement.filed_under != ():
            return filing
        attribute = judgement.filed_as or self._attribute_under(concepts, document, filing.attribute)
        return structs.replace(filing, status="editor", concepts=concepts, attribute=attribute, confidence=None)

    def _attribute_under(self, concepts: Sequence[str], document: Document, chosen: str | None) -> str | None:
        """The model chose under its own guess, so it chooses again if the editor's concepts lack that attribute."""
        attributes = self.model.attributes
        if chosen is None or not concepts or any(chosen in attributes.attributes_of(each) for each in concepts):
            return chosen
        _, error_rate = self.model.choices(self._strategy, self._error_rate)
        return attributes.classify([document], self.model.analyzer.documents([document]), concepts[:1], error_rate)[0]
