"""A model: all that classifying needs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import msgspec

from rubricator.core.attributes import AttributeExplanation, AttributeModel
from rubricator.core.attributes.model import Reading
from rubricator.core.documents import Document
from rubricator.core.filing.explanation import Reasons, give_reasons
from rubricator.core.filing.filer import Filer
from rubricator.core.filing.placement import Verdicts
from rubricator.core.filing.quality import Quality
from rubricator.core.filing.storage import pack_filer, unpack_filer
from rubricator.core.filing.strategies import STRATEGIES, strategy_named
from rubricator.core.learning.learners import LEARNERS, learner_named
from rubricator.core.learning.packing import PackedModel
from rubricator.core.rubric import Filing
from rubricator.core.rules import RuleWeight
from rubricator.core.settings import Settings, check_error_rate
from rubricator.core.taxonomy import Taxonomy
from rubricator.core.taxonomy.concepts import Concept
from rubricator.core.text import Analyzer
from rubricator.errors import InputError

__all__ = ["LEARNERS", "STRATEGIES", "Explanation", "Model", "Quality", "Scoring"]

_DOCUMENTS_AT_ONCE = 4096
_CHARACTERS_AT_ONCE = 7_500_000
_SCORES_AT_ONCE = 2_000_000


@dataclass(frozen=True, slots=True)
class Explanation:
    filing: Filing
    concept: Reasons
    attribute: AttributeExplanation | None = None


class Model:
    """Immutable, so threads may share one. A document gets the same filing alone as in any batch."""

    def __init__(self, settings: Settings, filer: Filer, attributes: AttributeModel) -> None:
        self.settings = settings
        self.filer = filer
        self.attributes = attributes

    @cached_property
    def id(self) -> str:
        return self.pack().digest()

    @property
    def taxonomy(self) -> Taxonomy:
        return self.filer.tree.taxonomy

    @property
    def analyzer(self) -> Analyzer:
        return self.filer.analyzer

    @cached_property
    def quality(self) -> Quality:
        rate, filer = self.settings.error_rate, self.filer
        return Quality.of(
            filer.record, filer.calibration.curve, rate, self.attributes.quality(rate), filer.hybrid.worst
        )

    def classify(
        self, documents: Sequence[Document], *, strategy: str | None = None, error_rate: float | None = None
    ) -> list[Filing]:
        strategy, error_rate = self.choices(strategy, error_rate)
        return [filing for scoring in self.score(documents) for filing in scoring.file(strategy, error_rate)]

    def explain(
        self, documents: Sequence[Document], *, strategy: str | None = None, error_rate: float | None = None
    ) -> list[Explanation]:
        strategy, error_rate = self.choices(strategy, error_rate)
        return [self._explain(document, strategy, error_rate) for document in documents]

    def score(self, documents: Sequence[Document]) -> Iterator["Scoring"]:
        """The documents in order, in batches small enough for memory."""
        most = max(min(_DOCUMENTS_AT_ONCE, _SCORES_AT_ONCE // len(self.filer.tree)), 1)
        start = size = 0
        for end, document in enumerate(documents, start=1):
            size += len(document.text) + len(document.title)
            if end - start == most or size >= _CHARACTERS_AT_ONCE or end == len(documents):
                yield Scoring(self, documents[start:end])
                start, size = end, 0

    def choices(self, strategy: str | None, error_rate: float | None) -> tuple[str, float]:
        """A strategy and an error rate, checked, with the model's own in place of None."""
        strategy = self.settings.strategy if strategy is None else strategy
        error_rate = self.settings.error_rate if error_rate is None else error_rate
        strategy_named(strategy)
        check_error_rate(error_rate)
        return strategy, error_rate

    def needs_fitting_for(self, settings: Settings) -> bool:
        """Whether other settings change what is learned, and not only how it is used."""
        return any(
            getattr(settings, name) != getattr(self.settings, name)
            for name in ("language", "learner", "attribute_learner")
        )

    def with_settings(self, settings: Settings) -> "Model":
        """The same centroids under another error rate, strategy, number of concepts or fields."""
        if self.needs_fitting_for(settings):
            raise InputError("another language or learner needs the model to be trained again")
        strategy_named(settings.strategy)
        return Model(settings, self.filer, self.attributes)

    def with_rule(self, weight: RuleWeight) -> "Model":
        """A copy with one more rule, or with a rule changed, to try it. Nothing is fitted or calibrated again."""
        if weight.rule.kind == "attribute":
            return Model(self.settings, self.filer, self.attributes.with_rule(weight))
        return Model(self.settings, self.filer.with_rule(weight), self.attributes)

    def pack(self) -> PackedModel:
        filer, attributes = pack_filer(self.filer), self.attributes.pack()
        parts = {"settings": msgspec.json.encode(self.settings), "taxonomy": msgspec.json.encode(list(self.taxonomy))}
        packed = PackedModel({**parts, **filer.parts, **attributes.parts}, [*filer.centroids, *attributes.centroids])
        self.id = packed.digest()
        return packed

    @classmethod
    def unpack(cls, packed: PackedModel) -> "Model":
        settings = msgspec.json.decode(packed.parts["settings"], type=Settings)
        taxonomy, analyzer = unpack_taxonomy(packed.parts["taxonomy"]), Analyzer(settings.language)
        filer = unpack_filer(packed, taxonomy, analyzer, learner_named(settings.learner))
        model = cls(settings, filer, AttributeModel.unpack(packed, taxonomy, analyzer))
        model.id = packed.digest()
        return model

    def _explain(self, document: Document, strategy: str, error_rate: float) -> Explanation:
        scoring = Scoring(self, [document])
        (filing,) = scoring.file(strategy, error_rate)
        reasons = give_reasons(scoring.verdicts, document, scoring.tokens, strategy, error_rate)
        if not self.attributes.attributes:
            return Explanation(filing, reasons)
        rate = _rate_for_attributes(strategy, error_rate)
        attribute = self.attributes.explain(document, filing.guess, rate, scoring.verdicts.strange)
        return Explanation(filing, reasons, attribute)


class Scoring:
    """A batch of documents, scored once. Filing it by one more strategy or error rate costs little."""

    def __init__(self, model: Model, documents: Sequence[Document]) -> None:
        self._model = model
        self.documents = documents
        self.tokens = model.analyzer.documents(documents)
        self.verdicts = Verdicts(model.filer, model.filer.evidence(documents, self.tokens))

    def file(self, strategy: str | None = None, error_rate: float | None = None) -> list[Filing]:
        strategy, error_rate = self._model.choices(strategy, error_rate)
        placed = self.verdicts.place(strategy, error_rate, self._model.settings.max_concepts)
        attributes: Sequence[str | None] = [None] * len(self.documents)
        if self._model.attributes.attributes:
            attributes = self._model.attributes.decide(self._reading, _rate_for_attributes(strategy, error_rate))
        return list(
            map(Filing, placed.statuses, placed.concepts, attributes, placed.confidences, self.verdicts.guesses)
        )

    def best_by_level(self) -> list[tuple[str, ...]]:
        """For each document the best concept of every level, from the top down; a short branch repeats its last."""
        return self.verdicts.best_by_level()

    @cached_property
    def _reading(self) -> Reading:
        return self._model.attributes.read(self.documents, self.tokens, self.verdicts.guesses, self.verdicts.strange)


def _rate_for_attributes(strategy: str, error_rate: float) -> float | None:
    return None if strategy == "flat" else error_rate


def unpack_taxonomy(part: bytes) -> Taxonomy:
    """The taxonomy from the part of that name, for those who need no more of a model."""
    return Taxonomy(msgspec.json.decode(part, type=list[Concept]))
