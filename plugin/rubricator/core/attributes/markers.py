"""Masking of the words that mark a concept, and so say nothing of the attribute (the paper's section 3.1 b)."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from rubricator.core.arrays import Flags, Ints, places
from rubricator.core.taxonomy import Taxonomy
from rubricator.core.text import Analyzer, Tokens

_COMMON_SHARE = 0.15
_FREQUENT_SHARE = 0.6
_TIMES_AS_FREQUENT = 10
_LEAST_DOCUMENTS = 4


@dataclass(frozen=True, slots=True)
class Markers:
    """`learned` has the markers of seeds. `common` terms, such as "of", stay although names hold them."""

    learned: Mapping[str, tuple[str, ...]]
    common: tuple[str, ...]


class Masker:
    """Tells the tokens that are a word of their own concept's names, or one of its learned markers."""

    def __init__(self, markers: Markers, taxonomy: Taxonomy, analyzer: Analyzer) -> None:
        self.markers = markers
        self._taxonomy = taxonomy
        self._analyzer = analyzer
        self._terms_of = lru_cache(maxsize=50_000)(self._collect)

    def __call__(self, tokens: Tokens, concepts: Sequence[str | None]) -> Flags:
        size = len(tokens.terms)
        numbers = dict(zip(tokens.terms, range(size), strict=True))
        pairs = [
            row * size + numbers[term]
            for row, concept in enumerate(concepts)
            for term in self._terms_of(concept)
            if term in numbers
        ]
        keys = np.sort(np.array(pairs, dtype=np.int64))
        masked = np.isin(np.arange(size), keys % max(size, 1))[tokens.ids]
        at = np.flatnonzero(masked)
        masked[at] = places(keys, tokens.documents[at].astype(np.int64) * size + tokens.ids[at]) >= 0
        return masked

    def _collect(self, concept_id: str | None) -> set[str]:
        if concept_id is None or concept_id not in self._taxonomy:
            return set()
        concept = self._taxonomy[concept_id]
        names = self._analyzer.terms(" ".join([concept.label, *concept.synonyms]))
        return set(names).difference(self.markers.common).union(self.markers.learned.get(concept_id, ()))


def find_markers(tokens: Tokens, concepts: Sequence[str | None], truth: Ints, named: Flags) -> Markers:
    """A term marks a seed if it is frequent under most of the seed's attributes, and far rarer elsewhere.

    `named` tells the tokens that are a word of their own concept's names.
    """
    present = (tokens.counts() > 0).astype(np.int32)
    frequencies = present.sum(axis=0)
    as_name = (tokens.counts(named.astype(np.float32)) > 0).sum(axis=0)
    common = frequencies - as_name > _COMMON_SHARE * (len(tokens) - as_name)

    rows_of = defaultdict(list)
    for row, concept in enumerate(concepts):
        if concept is not None:
            rows_of[concept].append(row)
    learned = {}
    for seed, rows in rows_of.items():
        if not _LEAST_DOCUMENTS <= len(rows) <= len(tokens) - _LEAST_DOCUMENTS:
            continue
        own = present[rows]
        terms, inside = np.unique(own.indices, return_counts=True)
        outside = (frequencies[terms] - inside) / (len(tokens) - len(rows))
        terms = terms[(inside >= _LEAST_DOCUMENTS) & (inside / len(rows) > _TIMES_AS_FREQUENT * outside)]
        under = truth[rows] == np.unique(truth[rows])[:, None]
        frequent = under @ own[:, terms] >= _FREQUENT_SHARE * under.sum(axis=1, keepdims=True)
        if found := terms[frequent.sum(axis=0) > max(len(under) / 2, 1)].tolist():
            learned[seed] = tuple(sorted(tokens.terms[term] for term in found))
    return Markers(learned, tuple(sorted(tokens.terms[term] for term in np.flatnonzero(common).tolist())))
