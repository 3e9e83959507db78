"""A model: all that classifying needs. `Model.predict` and `Model.decide` are the pipeline, step by step."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby, repeat

import msgspec
import numpy as np

from rubricator.core.attributes import AttributeExplanation, AttributeModel
from rubricator.core.attributes.model import AttributePrediction
from rubricator.core.documents import Document
from rubricator.core.encoder import Encoder, Vectors, text_of
from rubricator.core.filing.evidence import gather_evidence
from rubricator.core.filing.explanation import Reasons, give_reasons, nearest_in_meaning
from rubricator.core.filing.filer import Filer
from rubricator.core.filing.placement import ConceptPrediction, place, ranked_concepts
from rubricator.core.filing.several import find_sections, frontier
from rubricator.core.filing.storage import pack_filer, unpack_filer
from rubricator.core.filing.strategies import STRATEGIES, strategy_named
from rubricator.core.filing.strays import Strays
from rubricator.core.languages import analyzer_for
from rubricator.core.learning.learners import LEARNERS, learner_named
from rubricator.core.learning.packing import PackedModel
from rubricator.core.quality import Quality
from rubricator.core.rubric import Filing
from rubricator.core.rules import RuleWeight
from rubricator.core.rules.syntax import fields_named
from rubricator.core.settings import Settings, check_error_rate
from rubricator.core.taxonomy import Taxonomy
from rubricator.core.taxonomy.concepts import Concept
from rubricator.core.text import Analyzer, Tokens
from rubricator.core.text.analysis import Analysis
from rubricator.errors import DamagedModelError, Hint, InputError

__all__ = ["LEARNERS", "STRATEGIES", "Explanation", "Model", "Prediction", "Quality"]

_DOCUMENTS_AT_ONCE = 4096
_CHARACTERS_AT_ONCE = 7_500_000
_SCORES_AT_ONCE = 2_000_000


@dataclass(frozen=True, slots=True)
class Explanation:
    filing: Filing
    concept: Reasons
    attribute: AttributeExplanation | None = None


@dataclass(frozen=True, slots=True, eq=False)
class Prediction:
    """A batch before any threshold. A model without attributes predicts none."""

    tokens: Tokens
    guesses: Sequence[str | None]
    concepts: ConceptPrediction
    attributes: AttributePrediction | None
    filer: Filer
    """That of the batch's language."""

    def ranked(self, count: int) -> list[dict[str, float]]:
        """Each document's likeliest concepts in order, with their chances."""
        return ranked_concepts(self.filer, self.concepts, count)


@dataclass(eq=False, repr=False)
class Model:
    """Immutable, so threads may share one. A document gets the same filing alone as in any batch."""

    settings: Settings
    filer: Filer
    attributes: AttributeModel
    analysis: Analysis
    encoder: Encoder | None = None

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
    def value_paths(self) -> frozenset[str]:
        """The fields that it reads beside the text."""
        weights = (*self.filer.hybrid.weights, *self.attributes.hybrid.weights)
        return self.settings.value_paths | fields_named(weight.rule for weight in weights)

    @property
    def may_encode(self) -> bool:
        """Whether classifying runs the encoder on any document."""
        cascades = (each.cascade for each in (self.filer.calibration, *self.filer.calibrations.values()))
        return bool(self.filer.meaning) and any(each and each.sure_from > 0 for each in cascades)

    @cached_property
    def quality(self) -> Quality:
        rate, filer = self.settings.error_rate, self.filer
        quality = Quality.of(
            filer.record, filer.calibration.curve, rate, self.attributes.quality(rate), filer.hybrid.worst
        )
        return quality.by_language(filer, rate) if filer.calibrations else quality

    def classify(
        self, documents: Sequence[Document], *, strategy: str | None = None, error_rate: float | None = None
    ) -> list[Filing]:
        choices = self.choices(strategy, error_rate)
        order = self.in_order_of_language(documents)
        batches = self.batches([documents[row] for row in order])
        filings = [filing for batch in batches for filing in self.decide(self.predict(batch), *choices)]
        return [filings[place] for place in np.argsort(order).tolist()]

    def predict(self, documents: Sequence[Document], *, thorough: bool = False) -> Prediction:
        """All the work on one of the `batches` that no strategy or rate changes. `thorough` encodes every document."""
        filer = self.filer.for_batch(documents)  # by language
        calibration, rules = filer.calibration, filer.hybrid
        tokens = filer.analyzer.documents(documents)
        scores = filer.sources.score(documents, tokens)  # centroids, names, rules
        probabilities = calibration.stacker.probabilities(scores)
        if filer.meaning and (cascade := calibration.cascade):
            unsure = cascade.unsure(scores, probabilities) | thorough
            if unsure.any():
                vectors = self.vectors([documents[row] for row in unsure.nonzero()[0].tolist()])
                scores = replace(scores, meaning=filer.meaning.score(vectors, unsure))
                probabilities = cascade.probabilities(scores, probabilities)
        evidence = gather_evidence(scores, probabilities, rules)
        confidence = calibration.confidence.of(evidence)
        novel = calibration.novelty.detect(evidence) | calibration.nowhere.detect(evidence, tokens)
        concepts = ConceptPrediction(evidence, confidence, novel)
        if self.settings.max_concepts > 1:
            sections = find_sections(filer, documents)
            chances = frontier(calibration, rules, evidence, confidence, novel, sections)
            concepts = replace(concepts, sections=sections, frontier=chances)
        elif not calibration.transferred:
            concepts = replace(concepts, strays=Strays.of(evidence, tokens))
        guesses = evidence.guess_ids()
        # Novelty holds attributes back only where there were examples enough to measure it. They are told by words.
        held_back = (novel & bool(calibration.novelty.limits)) | calibration.transferred
        attributes = (
            self.attributes.predict(documents, tokens, guesses, held_back) if self.attributes.attributes else None
        )
        return Prediction(tokens, guesses, concepts, attributes, filer)

    def decide(self, prediction: Prediction, strategy: str, error_rate: float) -> list[Filing]:
        """Stop where sure. It costs little, so one prediction can be decided in many ways."""
        placed = place(prediction.filer, prediction.concepts, strategy, error_rate, self.settings.max_concepts)
        rate = _rate_for_attributes(strategy, error_rate)
        attributes = self.attributes.decide(prediction.attributes, rate) if prediction.attributes else repeat(None)
        parts = placed.statuses, placed.concepts, attributes, placed.confidences, prediction.guesses, repeat(None)
        return list(map(Filing, *parts, placed.sections))

    def explain(
        self, documents: Sequence[Document], *, strategy: str | None = None, error_rate: float | None = None
    ) -> list[Explanation]:
        strategy, error_rate = self.choices(strategy, error_rate)
        return [self._explain(document, strategy, error_rate) for document in documents]

    def vectors(self, documents: Sequence[Document]) -> Vectors:
        """The encoder's, of unit length."""
        if self.encoder is None:
            raise InputError("this model has no encoder")
        return self.encoder.encode([text_of(document) for document in documents])

    def in_order_of_language(self, documents: Sequence[Document]) -> list[int]:
        """The order that makes the fewest `batches`."""
        return [row for rows in self.analyzer.by_language(documents).values() for row in rows.tolist()]

    def batches(self, documents: Sequence[Document]) -> Iterator[Sequence[Document]]:
        """The documents in order, in batches of one language that are small enough for memory."""
        if not self.filer.calibrations:
            return self._cut(documents)
        return (batch for _, run in groupby(documents, self.analyzer.language_of) for batch in self._cut(list(run)))

    def _cut(self, documents: Sequence[Document]) -> Iterator[Sequence[Document]]:
        most = max(min(_DOCUMENTS_AT_ONCE, _SCORES_AT_ONCE // (self.filer.hybrid.widest + 1)), 1)
        start = size = 0
        for end, document in enumerate(documents, start=1):
            size += len(document.text) + len(document.title)
            if end - start == most or size >= _CHARACTERS_AT_ONCE or end == len(documents):
                yield documents[start:end]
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
            for name in (
                "languages",
                "language_field",
                "learner",
                "attribute_learner",
                "evidence_fields",
                "max_concepts",
            )
        )

    def with_settings(self, settings: Settings) -> "Model":
        """The same centroids under another error rate, strategy or fields."""
        if self.needs_fitting_for(settings):
            raise InputError("another language, learner or number of concepts needs the model to be trained again")
        strategy_named(settings.strategy)
        return replace(self, settings=settings)

    def with_rule(self, weight: RuleWeight) -> "Model":
        """A copy with one more rule, or with a rule changed, to try it. Nothing is fitted or calibrated again."""
        if weight.rule.kind == "attribute":
            return replace(self, attributes=self.attributes.with_rule(weight))
        return replace(self, filer=self.filer.with_rule(weight))

    def pack(self) -> PackedModel:
        filer, attributes = pack_filer(self.filer), self.attributes.pack()
        parts = {"settings": msgspec.json.encode(self.settings), "taxonomy": msgspec.json.encode(list(self.taxonomy))}
        if self.analysis != Analysis():
            parts["analysis"] = msgspec.json.encode(self.analysis)
        if self.encoder:
            parts["encoder"] = msgspec.json.encode(self.encoder.info)
        packed = PackedModel({**parts, **filer.parts, **attributes.parts}, [*filer.centroids, *attributes.centroids])
        self.id = packed.digest()
        return packed

    @classmethod
    def unpack(cls, packed: PackedModel, encoder: Encoder | None = None) -> "Model":
        """`encoder` is the one that `packed.encoder` names."""
        if packed.encoder != (encoder.info if encoder else None):
            raise ValueError("a model runs only with the encoder that it was trained with")
        try:
            return cls._unpack(packed, encoder)
        except (ValueError, LookupError, TypeError, EOFError, StopIteration, msgspec.DecodeError) as error:
            problem = f'the model "{packed.digest()}" is damaged: its parts do not fit together'
            raise DamagedModelError(problem, Hint("train it again", command="train")) from error

    @classmethod
    def _unpack(cls, packed: PackedModel, encoder: Encoder | None) -> "Model":
        settings = msgspec.json.decode(packed.parts["settings"], type=Settings)
        taxonomy = unpack_taxonomy(packed.parts["taxonomy"])
        analyzer = analyzer_for(settings, taxonomy)
        analysis = msgspec.json.decode(packed.parts.get("analysis", b"{}"), type=Analysis)
        if not analysis.holds_for(analyzer):
            problem = f'the model "{packed.digest()}" was trained with a stemmer or tokenizer that gives other terms'
            raise DamagedModelError(problem, Hint("train it again", command="train"))
        filer = unpack_filer(packed, taxonomy, analyzer, learner_named(settings.learner, LEARNERS))
        model = cls(settings, filer, AttributeModel.unpack(packed, taxonomy, analyzer), analysis, encoder)
        model.id = packed.digest()
        return model

    def _explain(self, document: Document, strategy: str, error_rate: float) -> Explanation:
        prediction = self.predict([document])
        (filing,) = self.decide(prediction, strategy, error_rate)
        reasons = give_reasons(prediction.filer, prediction.concepts, document, prediction.tokens, strategy, error_rate)
        if self.filer.calibrations:
            reasons = replace(reasons, language=self.analyzer.language_of(document))
        if (source := self.filer.meaning) and text_of(document):
            consulted = bool(prediction.concepts.evidence.consulted[0])
            meaning = nearest_in_meaning(self.filer, source, self.vectors([document])[0], consulted)
            reasons = replace(reasons, meaning=meaning)
        if prediction.attributes is None:
            return Explanation(filing, reasons)
        rate = _rate_for_attributes(strategy, error_rate)
        return Explanation(
            filing, reasons, self.attributes.explain(document, filing.guess, rate, prediction.attributes.novel)
        )


def _rate_for_attributes(strategy: str, error_rate: float) -> float | None:
    return None if strategy == "flat" else error_rate


def unpack_taxonomy(part: bytes) -> Taxonomy:
    """The taxonomy from the part of that name, for those who need no more of a model."""
    return Taxonomy(msgspec.json.decode(part, type=list[Concept]))
