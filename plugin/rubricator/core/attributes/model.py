"""The fitted attribute classifier: it gives documents their attribute, and says why."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from rubricator.core.arrays import Flags, Floats, Ints
from rubricator.core.attributes.calibration import NONE
from rubricator.core.attributes.cross_validation import AttributeFolds
from rubricator.core.attributes.markers import Masker
from rubricator.core.attributes.measures import AttributeQuality
from rubricator.core.attributes.scopes import ScopeKind, Scopes
from rubricator.core.attributes.storage import AttributeState
from rubricator.core.attributes.training import choose, train
from rubricator.core.documents import Document
from rubricator.core.learning.packing import PackedModel, WeightedTerm
from rubricator.core.learning.training_set import Guesses, Progress, TrainingSet, silent
from rubricator.core.rules import Hybrid, RuleWeight, attribute_reach
from rubricator.core.taxonomy import Taxonomy
from rubricator.core.text import Analyzer, Tokens

_CANDIDATES = 3
_WORDS = 8


@dataclass(frozen=True, slots=True)
class AttributeCandidate:
    attribute: str
    probability: float


@dataclass(frozen=True, slots=True)
class AttributeExplanation:
    """`scope` and `group` say whose attributes were tried first; `words` speak for the best candidate."""

    attribute: str | None
    reason: str
    scope: ScopeKind
    group: str | None
    candidates: tuple[AttributeCandidate, ...]
    words: tuple[WeightedTerm, ...]
    rules: tuple[RuleWeight, ...]


@dataclass(frozen=True, slots=True, eq=False)
class AttributePrediction:
    """A batch, as far as it is read before an error rate decides.

    No error rate holds for a `novel` document. One that is not even `familiar` cannot be read at all.
    """

    masked: Flags
    scores: Floats
    fired: csr_array
    probabilities: Floats
    familiar: Flags
    novel: Flags
    best: Ints
    confidence: Floats


class AttributeModel:
    """Immutable; threads may share one. A document's `concept` is the filer's guess, or an editor's choice."""

    def __init__(self, state: AttributeState, taxonomy: Taxonomy, analyzer: Analyzer) -> None:
        self.facts = facts = state.facts
        self.attributes = facts.attributes
        self.scopes = Scopes(taxonomy, facts.seeds, facts.groups, facts.attributes)
        self._state, self._taxonomy, self.analyzer = state, taxonomy, analyzer
        self._masker = Masker(facts.markers, taxonomy, analyzer)
        rules = [weight.rule for weight in facts.rules]
        self.hybrid = Hybrid(facts.rules, attribute_reach(rules, (*self.attributes, NONE)))
        self._rules = self.hybrid.rule_set(analyzer)

    @classmethod
    def fit(
        cls,
        training_set: TrainingSet,
        analyzer: Analyzer,
        tokens: Tokens,
        guesses: Guesses | None = None,
        progress: Progress = silent,
    ) -> Self:
        """`tokens` are those of all the training_set's examples."""
        if any(example.attribute for example in training_set.examples):
            progress("Learning the attributes")
        return cls(
            train(AttributeFolds(training_set, analyzer, tokens, guesses), analyzer), training_set.taxonomy, analyzer
        )

    @classmethod
    def unpack(cls, packed: PackedModel, taxonomy: Taxonomy, analyzer: Analyzer) -> Self:
        return cls(AttributeState.unpack(packed), taxonomy, analyzer)

    def pack(self) -> PackedModel:
        return self._state.pack()

    def with_rule(self, weight: RuleWeight) -> Self:
        """A copy with one more rule, or with a rule changed, and nothing fitted again."""
        state = self._state if weight.rule.target in self.attributes else self._state.with_attribute(weight.rule.target)
        rules = (*(each for each in self.facts.rules if each.rule.id != weight.rule.id), weight)
        return type(self)(replace(state, facts=replace(state.facts, rules=rules)), self._taxonomy, self.analyzer)

    def attributes_of(self, concept: str | None) -> tuple[str, ...]:
        return self.scopes.of(concept).attributes

    def classify(
        self, documents: Sequence[Document], tokens: Tokens, concepts: Sequence[str | None], error_rate: float | None
    ) -> list[str | None]:
        """Without an error rate, every document that can be read gets an attribute."""
        if not self.attributes or not documents:
            return [None] * len(documents)
        return self.decide(self.predict(documents, tokens, concepts), error_rate)

    def predict(
        self,
        documents: Sequence[Document],
        tokens: Tokens,
        concepts: Sequence[str | None],
        novel: Flags | bool = False,
    ) -> AttributePrediction:
        """`novel` are the documents that are unlike the examples of every concept."""
        masked, features = self._masker(tokens, concepts), self._state.features
        scores = self._state.centroids.scores(features.matrix(tokens, masked))
        fired = self._rules.match(documents, tokens)
        probabilities = self.facts.calibration.probabilities(scores, self.scopes.signals(concepts))
        known = features.familiarity(tokens, masked)
        familiar = known > self.facts.least_familiarity
        probabilities[known == 0] = np.arange(len(self.attributes) + 1) == len(self.attributes)
        probabilities, backed = self.hybrid.combine_dense(probabilities, fired), self.hybrid.backed(fired)
        best, confidence = choose(probabilities, self.scopes.allowed(concepts) | backed[:, :-1])
        vouched = backed[np.arange(len(best)), best]
        return AttributePrediction(
            masked, scores, fired, probabilities, familiar | vouched, novel & ~vouched, best, confidence
        )

    def explain(
        self, document: Document, concept: str | None, error_rate: float | None, novel: Flags | bool = False
    ) -> AttributeExplanation:
        scope = self.scopes.of(concept)
        tokens = self.analyzer.documents([document])
        prediction = self.predict([document], tokens, [concept], novel)
        (attribute,) = self.decide(prediction, error_rate)
        chances = prediction.probabilities[0, :-1].round(3)
        ranked = [at for at in np.argsort(-chances, kind="stable")[:_CANDIDATES] if chances[at] > 0]
        return AttributeExplanation(
            attribute,
            self._reason(prediction, attribute, concept, error_rate),
            scope.kind,
            scope.group,
            tuple(AttributeCandidate(self.attributes[at], float(chances[at])) for at in ranked),
            self._words(tokens, prediction) if prediction.best[0] >= 0 else (),
            self.hybrid.fired_on(document, self.analyzer),
        )

    def quality(self, error_rate: float) -> AttributeQuality | None:
        if not self.attributes:
            return None
        curve, held = self.facts.curve, self.facts.held_out
        worst, others = self.hybrid.worst, curve.unruled
        point = curve.at(curve.threshold(error_rate))
        given, wrong = curve.shares(point)
        return AttributeQuality(
            attributes=len(self.attributes),
            examples=self.facts.examples,
            held_out=curve.held_out,
            by_concept=self.facts.by_concept,
            unmeasured=self.facts.unmeasured,
            accuracy=held.accuracy if held else None,
            macro_f1=held.f_score if held else None,
            given=given,
            wrong=wrong,
            at_most=point.at_most,
            supported=curve.supports(error_rate),
            broken_by=worst.rule.pattern
            if worst and others and others.supports(error_rate) and not curve.supports(error_rate)
            else None,
        )

    def decide(self, prediction: AttributePrediction, error_rate: float | None) -> list[str | None]:
        best, taught = prediction.best, self.facts.calibration.taught
        if error_rate is not None:
            sure = (prediction.confidence >= self.facts.curve.threshold(error_rate)) & ~prediction.novel
            best = np.where(sure | self.hybrid.forced(prediction.fired), best, -1)
        elif sum(taught) == 1:
            lone, rules = taught.index(True), (each.rule for each in self.facts.rules)
            vetoes = np.array([rule.effect == "never" and rule.target == self.attributes[lone] for rule in rules], bool)
            best = np.where((best < 0) & ~(prediction.fired @ vetoes), lone, best)
        names = (*self.attributes, None)
        return [names[column] for column in np.where(prediction.familiar, best, -1).tolist()]

    def _reason(
        self, prediction: AttributePrediction, attribute: str | None, concept: str | None, error_rate: float | None
    ) -> str:
        if attribute is not None and self.hybrid.forced(prediction.fired)[0]:
            return "an always rule fired"
        if attribute is not None:
            usual = attribute in self.attributes_of(concept)
            return "it fits best" if usual else "none of the concept's usual attributes fits, and this one does"
        if sum(self.facts.calibration.taught) < 2 and not prediction.fired.nnz:
            return "no rule fired, and fewer than two attributes have examples"
        if not prediction.familiar[0] or (prediction.novel[0] and error_rate is not None):
            return "the text is empty, or unlike the examples"
        if error_rate is None or prediction.best[0] < 0:
            return "rules leave no attribute to give"
        return (
            f"the best has {prediction.confidence[0]:.0%}, and {self.facts.curve.threshold(error_rate):.0%} is needed"
        )

    def _words(self, tokens: Tokens, prediction: AttributePrediction) -> tuple[WeightedTerm, ...]:
        features, words = self._state.features, tokens.unstemmed.of(0)
        weights = self._state.centroids.weights[:, [prediction.best[0]]].toarray()[:, 0]
        shares = features.matrix(tokens, prediction.masked).toarray()[0] * weights
        found = features.occurrences(tokens, prediction.masked)
        totals: Counter[str] = Counter()
        for at in np.unique(found.features, return_index=True)[1]:
            if not prediction.masked[found.firsts[at] : found.lasts[at] + 1].all():
                totals[" ".join(words[found.firsts[at] : found.lasts[at] + 1])] += shares[found.features[at]]
        return tuple(
            WeightedTerm(text, round(float(total), 3)) for text, total in totals.most_common(_WORDS) if total > 0
        )
