"""The attribute classifier's parameters, and their serialisation."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import msgspec
import numpy as np
from scipy.sparse import csr_array

from rubricator.core.arrays.sparse import checked
from rubricator.core.attributes.calibration import AttributeCalibration
from rubricator.core.attributes.groups import Seeds
from rubricator.core.attributes.markers import Markers
from rubricator.core.attributes.measures import Score
from rubricator.core.learning.features.masked_ngrams import PLACEHOLDERS, MaskedVectorizer
from rubricator.core.learning.learners.base import LinearModel
from rubricator.core.learning.packing import Centroid, PackedModel, WeightedTerm, pack_arrays, unpack_arrays
from rubricator.core.learning.risk_coverage import RiskCoverage
from rubricator.core.rules import RuleWeight
from rubricator.core.taxonomy.attributes import Group

_TOP_TERMS = 25


@dataclass(frozen=True, slots=True)
class Facts:
    """The part that is JSON. `spellings` has the commonest word of each term, where that differs."""

    attributes: tuple[str, ...]
    seeds: Seeds
    groups: tuple[Group, ...]
    markers: Markers
    calibration: AttributeCalibration
    rules: tuple[RuleWeight, ...]
    least_familiarity: float
    examples: int
    by_concept: bool
    curve: RiskCoverage
    held_out: Score | None
    word_order: bool
    spellings: dict[str, str]
    unmeasured: int = 0


@dataclass(frozen=True, slots=True, eq=False)
class AttributeState:
    facts: Facts
    features: MaskedVectorizer
    centroids: LinearModel

    def pack(self) -> PackedModel:
        parts = {
            "attributes": msgspec.json.encode(self.facts),
            "attribute-terms": msgspec.json.encode(self.features.terms),
            "attribute-features": pack_arrays(self.features.keys, self.features.idf, self.centroids.offsets),
        }
        return PackedModel(parts, [self.centroid(column) for column in range(len(self.facts.attributes))])

    @classmethod
    def unpack(cls, packed: PackedModel) -> Self:
        facts = msgspec.json.decode(packed.parts["attributes"], type=Facts)
        terms = msgspec.json.decode(packed.parts["attribute-terms"], type=list[str])
        keys, idf, offsets = unpack_arrays(packed.parts["attribute-features"])
        stored = {each.target: each.weights for each in packed.centroids if each.kind == "attribute"}
        columns = [
            [np.zeros(0, np.int32), np.zeros(0, np.float32)],
            *(unpack_arrays(stored[a]) for a in facts.attributes),
        ]
        rows, values = map(np.concatenate, zip(*columns, strict=True))
        ends = np.cumsum([len(column[0]) for column in columns])
        weights = checked(values, rows, ends, (len(facts.attributes), len(keys))).T.tocsr()
        return cls(facts, MaskedVectorizer(terms, keys, idf, facts.word_order), LinearModel(weights, offsets))

    def with_attribute(self, name: str) -> Self:
        """A copy with one more attribute, which has no examples."""
        calibration = replace(self.facts.calibration, taught=(*self.facts.calibration.taught, False))
        facts = replace(self.facts, attributes=(*self.facts.attributes, name), calibration=calibration)
        old = self.centroids.weights
        weights = csr_array((old.data, old.indices, old.indptr), shape=(len(self.features), len(facts.attributes)))
        return replace(self, facts=facts, centroids=LinearModel(weights, np.append(self.centroids.offsets, 0)))

    def centroid(self, column: int) -> Centroid:
        weights, name = self.centroids.weights[:, [column]].tocsc(), self.facts.attributes[column]
        top: dict[str, float] = {}
        for at in np.argsort(-weights.data, kind="stable")[: 4 * _TOP_TERMS]:
            if weights.data[at] > 0 and (words := " ".join(self._words(weights.indices[at]))):
                top.setdefault(words, round(float(weights.data[at]), 4))
        terms = tuple(WeightedTerm(*each) for each in top.items())[:_TOP_TERMS]
        return Centroid("attribute", name, name, terms, pack_arrays(weights.indices.astype(np.int32), weights.data))

    def _words(self, feature: int) -> Iterator[str]:
        terms = self.features.spell(feature)
        if not set(terms) <= set(PLACEHOLDERS):
            yield from (self.facts.spellings.get(term, term) for term in terms if term != PLACEHOLDERS[0])
