"""The measures of a run of filings, gathered in memory that grows with the taxonomy and not with the documents."""

import math
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from statistics import fmean

from rubricator.core.taxonomy import Taxonomy
from rubricator.core.taxonomy.concepts import fold_label

Ids = tuple[str, ...]
RANKED = 10


@dataclass(frozen=True, slots=True)
class Agreement:
    precision: float
    recall: float
    f1: float

    @classmethod
    def of(cls, shared: int, given: int, true: int) -> "Agreement":
        return cls(share(shared, given), share(shared, true), share(2 * shared, given + true))


@dataclass(frozen=True, slots=True)
class Level:
    """Wibowo and Williams's pair for one level: both are shares of all documents."""

    level: int
    correct: float
    assigned: float


@dataclass(frozen=True, slots=True)
class FilingMeasures:
    """The first four judge each document's best concept; `concepts` and `hierarchical` judge all that it got.

    `given` is the mean number of concepts that a document got, and `given_wrong` the share of all those that lie in a
    wrong branch. That is what the error rate promises where documents may get several.
    """

    exact: float
    filed: float
    wrong: float
    specificity: float
    concepts: Agreement
    hierarchical: Agreement
    levels: tuple[Level, ...]
    given: float
    given_wrong: float


@dataclass(frozen=True, slots=True)
class RankingMeasures:
    """Of the likeliest concepts, however unsure, as means over the documents: the first 5, or for `ndcg` 10."""

    precision_at_5: float
    recall_at_5: float
    f1_at_5: float
    ndcg_at_5: float
    ndcg: float


@dataclass(frozen=True, slots=True)
class AttributeMeasures:
    documents: int
    accuracy: float
    given: float
    wrong: float
    macro_f1: float


def share(part: float, whole: float) -> float:
    return part / whole if whole else 0.0


@dataclass(frozen=True, slots=True)
class Truth:
    """A document's true concepts. `branches` has them with all their ancestors."""

    concepts: Ids
    branches: frozenset[str]


class Scorecard:
    def __init__(self, taxonomy: Taxonomy) -> None:
        self._taxonomy = taxonomy
        self._documents = 0
        self._exact = 0
        self._placed: Counter[str] = Counter()
        self._right: Counter[str] = Counter()
        self._sizes: Counter[str] = Counter()

    def add(self, filed: Ids, truth: Truth) -> None:
        self._documents += 1
        if filed:
            self._exact += filed[0] in truth.concepts
            self._placed[filed[0]] += 1
            self._right[filed[0]] += filed[0] in truth.branches
        # Hierarchical precision and recall compare the concepts with all their ancestors (Kiritchenko et al. 2005).
        branches = {step for concept in filed for step in self._taxonomy.lineage(concept)}
        self._sizes.update(
            shared=len(set(filed).intersection(truth.concepts)),
            given=len(filed),
            wrong=len(set(filed) - truth.branches),
            true=len(truth.concepts),
            shared_branches=len(branches & truth.branches),
            given_branches=len(branches),
            true_branches=len(truth.branches),
        )

    def measures(self, below: Counter[str], labels: int) -> FilingMeasures:
        """`labels` is the number of concepts that label any example or document, and `below` those at or under each."""
        placed, sizes = self._placed, self._sizes
        filed = sum(count for concept, count in placed.items() if below[concept] < labels or labels == 1)
        depth = {concept: len(self._taxonomy.paths(concept)[0]) for concept in placed}
        levels = (
            Level(
                level,
                share(sum(self._right[concept] for concept in placed if depth[concept] == level), self._documents),
                share(sum(placed[concept] for concept in placed if depth[concept] == level), self._documents),
            )
            for level in range(1, max(depth.values(), default=0) + 1)
        )
        specificity = sum(count * _specificity(below[concept], labels) for concept, count in placed.items())
        return FilingMeasures(
            exact=share(self._exact, self._documents),
            filed=share(filed, self._documents),
            wrong=share(placed.total() - self._right.total(), filed),
            specificity=share(specificity, self._documents),
            concepts=Agreement.of(sizes["shared"], sizes["given"], sizes["true"]),
            hierarchical=Agreement.of(sizes["shared_branches"], sizes["given_branches"], sizes["true_branches"]),
            levels=tuple(levels),
            given=share(sizes["given"], self._documents),
            given_wrong=share(sizes["wrong"], filed + sizes["given"] - placed.total()),
        )


class RankingScorecard:
    def __init__(self) -> None:
        self._documents = 0
        self._sums = [0.0] * 5

    def add(self, ranked: Sequence[str], true: Collection[str]) -> None:
        hits = [concept in true for concept in ranked[:RANKED]]
        first = Agreement.of(sum(hits[:5]), 5, len(true))
        figures = first.precision, first.recall, first.f1, _ndcg(hits, len(true), 5), _ndcg(hits, len(true), RANKED)
        self._documents += 1
        self._sums = [total + figure for total, figure in zip(self._sums, figures, strict=True)]

    def measures(self) -> RankingMeasures:
        return RankingMeasures(*(share(total, self._documents) for total in self._sums))


def _ndcg(hits: Sequence[bool], true: int, depth: int) -> float:
    """Normalized discounted cumulative gain (Järvelin and Kekäläinen 2002)."""
    gains = [1 / math.log2(rank + 2) for rank in range(depth)]
    return share(sum(gain for gain, hit in zip(gains, hits, strict=False) if hit), sum(gains[:true]))


class AttributeScorecard:
    def __init__(self) -> None:
        self._pairs: Counter[tuple[str, str]] = Counter()

    def add(self, given: str | None, true: str) -> None:
        self._pairs[fold_label(given or ""), fold_label(true)] += 1

    def measures(self) -> AttributeMeasures | None:
        if not (documents := self._pairs.total()):
            return None
        given: Counter[str] = Counter()
        true: Counter[str] = Counter()
        for (guess, truth), count in self._pairs.items():
            given[guess] += count
            true[truth] += count
        right, answered = sum(self._pairs[name, name] for name in true), documents - given[""]
        macro_f1 = fmean(Agreement.of(self._pairs[name, name], given[name], true[name]).f1 for name in true)
        return AttributeMeasures(
            documents, right / documents, answered / documents, share(answered - right, answered), macro_f1
        )


def _specificity(below: int, labels: int) -> float:
    """A concept that holds no label earns nothing."""
    return 1 - math.log(below or labels) / math.log(labels) if labels > 1 else float(below)
