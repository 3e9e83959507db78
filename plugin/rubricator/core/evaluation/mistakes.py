"""Where a model goes wrong: its weakest concepts and commonest confusions."""

from collections import Counter
from dataclasses import dataclass

from rubricator.core.evaluation.measures import Agreement, Ids, Truth
from rubricator.core.taxonomy import Taxonomy
from rubricator.core.taxonomy.concepts import format_path

_FEWEST_DOCUMENTS = 3
"""With fewer, one mistake makes any concept the weakest."""


@dataclass(frozen=True, slots=True)
class WeakConcept:
    """A document counts as found when it is filed at or under the concept."""

    path: str
    documents: int
    agreement: Agreement


@dataclass(frozen=True, slots=True)
class Confusion:
    true: str
    filed: str
    documents: int


class Mistakes:
    def __init__(self, taxonomy: Taxonomy) -> None:
        self._taxonomy = taxonomy
        self._labelled: Counter[str] = Counter()
        self._true: Counter[str] = Counter()
        self._given: Counter[str] = Counter()
        self._found: Counter[str] = Counter()
        self._confused: Counter[tuple[str, str]] = Counter()

    def add(self, filed: Ids, truth: Truth) -> None:
        branches = {step for concept in filed for step in self._taxonomy.lineage(concept)}
        self._labelled.update(truth.concepts)
        self._true.update(truth.branches)
        self._given.update(branches)
        self._found.update(branches & truth.branches)
        if filed and filed[0] not in truth.branches:
            self._confused[truth.concepts[0], filed[0]] += 1

    def weakest(self, taxonomy: Taxonomy, most: int = 10) -> tuple[WeakConcept, ...]:
        """`taxonomy` also has the true concepts that the model lacks."""
        concepts = (
            WeakConcept(
                format_path(taxonomy.labels(concept)),
                self._true[concept],
                Agreement.of(self._found[concept], self._given[concept], self._true[concept]),
            )
            for concept, documents in self._labelled.items()
            if documents >= _FEWEST_DOCUMENTS
        )
        flawed = (concept for concept in concepts if concept.agreement.f1 < 1)
        return tuple(sorted(flawed, key=lambda each: (each.agreement.f1, -each.documents, each.path))[:most])

    def confusions(self, taxonomy: Taxonomy, most: int = 10) -> tuple[Confusion, ...]:
        return tuple(
            Confusion(format_path(taxonomy.labels(true)), format_path(taxonomy.labels(filed)), documents)
            for (true, filed), documents in self._confused.most_common(most)
        )
