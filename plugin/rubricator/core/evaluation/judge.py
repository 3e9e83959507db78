"""Judges a model on labelled documents, a batch at a time."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from rubricator.core.attributes import PaperTables, paper_tables
from rubricator.core.documents import Document, Example
from rubricator.core.evaluation.measures import (
    RANKED,
    AttributeMeasures,
    AttributeScorecard,
    FilingMeasures,
    RankingMeasures,
    RankingScorecard,
    Scorecard,
    Truth,
    share,
)
from rubricator.core.evaluation.mistakes import Confusion, Mistakes, WeakConcept
from rubricator.core.model import STRATEGIES, Model, Prediction
from rubricator.core.taxonomy.concepts import Path, fold_label
from rubricator.core.taxonomy.importing import TaxonomyBuilder
from rubricator.core.taxonomy.reshaping import union

CURVE_RATES = (0.01, 0.02, 0.03, 0.05, 0.075, 0.1, 0.15, 0.2, 0.3, 0.5)
_CHARACTERS_KEPT = 20_000_000
"""The attribute methods are compared on the documents at once, so only on the first that fit into this."""


@dataclass(frozen=True, slots=True)
class LabelledDocument:
    document: Document
    paths: tuple[Path, ...]
    attribute: str | None


@dataclass(frozen=True, slots=True)
class RateMeasures:
    error_rate: float
    measures: FilingMeasures


@dataclass(frozen=True, slots=True)
class Evaluation:
    """`documents` have a true concept; `seen` of them were among the examples, and `unknown` have none the model knows.

    `labelled` also counts those with only an attribute. Only a project of several has measures by `languages`.
    `per_level` is the share whose best concept of each level is right. `curve` is `climb` at several error rates.
    """

    model: str
    strategy: str
    error_rate: float
    labelled: int
    documents: int
    seen: int
    unknown: int
    measures: FilingMeasures
    languages: dict[str, FilingMeasures]
    attributes: AttributeMeasures | None
    attribute_methods: PaperTables | None
    per_level: tuple[float, ...]
    weakest: tuple[WeakConcept, ...]
    confusions: tuple[Confusion, ...]
    curve: tuple[RateMeasures, ...]
    strategies: dict[str, FilingMeasures]
    ranking: RankingMeasures
    max_concepts: int


class Judge:
    def __init__(
        self, model: Model, strategy: str | None = None, error_rate: float | None = None, *, compare: bool = False
    ) -> None:
        self.model = model
        self._main = model.choices(strategy, error_rate)
        self._compared = [(name, self._main[1]) for name in STRATEGIES] if compare else []
        self._curve = [("climb", rate) for rate in sorted({*CURVE_RATES, self._main[1]})]
        self._cards = {way: Scorecard(model.taxonomy) for way in (self._main, *self._compared, *self._curve)}
        self._attributes = AttributeScorecard()
        self._ranking = RankingScorecard()
        self._mistakes = Mistakes(model.taxonomy)
        self._truths = TaxonomyBuilder(model.taxonomy)
        self._labels: set[str] = set()
        self._languages = defaultdict[str, Scorecard](lambda: Scorecard(model.taxonomy))
        self._right_by_level: Counter[int] = Counter()
        self._with_attribute: list[Example] = []
        self._spellings = {fold_label(name): name for name in model.attributes.attributes}
        self._cases = self._documents = self._unknown = self._characters_kept = 0

    def add(self, cases: Sequence[LabelledDocument]) -> None:
        self._cases += len(cases)
        done, cases = 0, [cases[row] for row in self.model.in_order_of_language([case.document for case in cases])]
        for batch in self.model.batches([case.document for case in cases]):
            self._add(self.model.predict(batch), cases[done : (done := done + len(batch))])

    def evaluation(self, trained_on: Iterable[str], seen: int) -> Evaluation:
        """`trained_on` are the concepts that have examples: specificity is measured against all labels in use."""
        taxonomy = self._truths.build()
        labels = self._labels.union(filter(None, map(taxonomy.current, trained_on)))
        below = Counter(step for label in labels for step in taxonomy.lineage(label))
        measures = {way: card.measures(below, len(labels)) for way, card in self._cards.items()}
        kept = self._with_attribute
        return Evaluation(
            self.model.id,
            *self._main,
            self._cases,
            self._documents,
            seen,
            self._unknown,
            measures[self._main],
            {language: card.measures(below, len(labels)) for language, card in self._languages.items()},
            self._attributes.measures(),
            paper_tables(self.model.attributes, kept, self.model.analyzer.documents(each.document for each in kept)),
            tuple(share(right, self._documents) for _, right in sorted(self._right_by_level.items())),
            self._mistakes.weakest(taxonomy),
            self._mistakes.confusions(taxonomy),
            tuple(RateMeasures(way[1], measures[way]) for way in self._curve),
            {way[0]: measures[way] for way in self._compared},
            self._ranking.measures(),
            self.model.settings.max_concepts,
        )

    def _add(self, prediction: Prediction, cases: Sequence[LabelledDocument]) -> None:
        truths = {number: self._truth(case) for number, case in enumerate(cases) if case.paths}
        filings = {way: self.model.decide(prediction, *way) for way in self._cards}
        for number, truth in truths.items() if self.model.settings.other_languages else ():
            language = self.model.analyzer.language_of(cases[number].document)
            self._languages[language].add(filings[self._main][number].concepts, truth)
        for way, card in self._cards.items():
            for number, truth in truths.items():
                card.add(filings[way][number].concepts, truth)
        best, ranked = prediction.concepts.best_by_level(), prediction.ranked(RANKED)
        for number, truth in truths.items():
            self._ranking.add(list(ranked[number]), truth.concepts)
            self._mistakes.add(filings[self._main][number].concepts, truth)
            self._right_by_level.update({level: int(each in truth.branches) for level, each in enumerate(best[number])})
        for number, (case, filing) in enumerate(zip(cases, filings[self._main], strict=True)):
            if case.attribute:
                self._attributes.add(filing.attribute, case.attribute)
                self._keep(case.document, truths[number].concepts if case.paths else (), case.attribute)

    def _keep(self, document: Document, concepts: tuple[str, ...], attribute: str) -> None:
        self._characters_kept += len(document.text) + 100
        if self._characters_kept <= _CHARACTERS_KEPT:
            known = tuple(concept for concept in concepts if concept in self.model.taxonomy)
            spelt = self._spellings.get(fold_label(attribute), attribute)
            self._with_attribute.append(
                Example(
                    document.id,
                    document.title,
                    document.text,
                    known,
                    spelt,
                    values=document.values(self.model.value_paths),
                )
            )

    def _truth(self, case: LabelledDocument) -> Truth:
        known = self.model.taxonomy
        paths = [self._truths.add_path(path) for path in case.paths]
        concepts = union(path[-1] for path in paths)
        branches = set(concepts)
        for path in paths:
            deepest_known = [step for step in path if step in known][-1:]
            branches.update(*map(known.lineage, deepest_known), (step for step in path if step not in known))
        self._documents += 1
        self._unknown += not any(concept in known for concept in concepts)
        self._labels.update(concepts)
        return Truth(concepts, frozenset(branches))
