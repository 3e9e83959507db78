"""Placement: a strategy and an error rate turn a prediction into the concepts at which each document stops."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rubricator.core.arrays import Flags, Floats, Ints
from rubricator.core.documents import Status
from rubricator.core.filing.calibration import stops
from rubricator.core.filing.evidence import Evidence
from rubricator.core.filing.filer import Filer
from rubricator.core.filing.strategies import UNFILED, Ranking, strategy_named

_STATUSES: tuple[Status, ...] = ("unfiled", "backed-off", "filed")


@dataclass(frozen=True, eq=False)
class ConceptPrediction:
    """A batch before any threshold. `confidence` is by step of each path; `runners_up` are for multi-label filing."""

    evidence: Evidence
    confidence: Floats
    novel: Flags
    runners_up: tuple[Ints, Floats] | None

    @cached_property
    def ranking(self) -> Ranking:
        evidence = self.evidence
        return Ranking(
            evidence.tree, evidence.node_scores, evidence.paths, stops(evidence, self.confidence, self.novel)
        )

    def nodes(self, strategy: str, threshold: float) -> Ints:
        return np.where(self.evidence.silent, UNFILED, strategy_named(strategy)(self.ranking, threshold))

    def best_by_level(self) -> list[tuple[str, ...]]:
        """For each document the best concept of every level, from the top down; a short branch repeats its last."""
        tree = self.evidence.tree
        nodes = np.concatenate([part.best for part in self.ranking.parts()])
        best = zip(tree.concepts[nodes].tolist(), self.evidence.silent.tolist(), strict=True)
        return [() if silent else tuple(tree.ids[concept] for concept in row) for row, silent in best]


def place(
    filer: Filer, prediction: ConceptPrediction, strategy: str, error_rate: float, max_concepts: int
) -> tuple[Sequence[Status], Sequence[tuple[str, ...]], Sequence[float | None]]:
    """Each document's status, concepts and confidence."""
    evidence, tree = prediction.evidence, filer.tree
    nodes = prediction.nodes(strategy, filer.threshold(error_rate))
    filed, concepts = nodes != UNFILED, tree.concepts[nodes]
    at_a_class = tree.is_leaf[nodes] | (concepts == evidence.paths[:, 0])

    on_path = evidence.paths == concepts[:, None]
    chances = prediction.confidence[evidence.rows, on_path.argmax(axis=1)]
    chances = np.where(on_path.any(axis=1), chances, evidence.masses[evidence.rows, concepts])
    told = filed & filer.has_examples

    chosen: list[tuple[str, ...]] = [(concept,) if concept else () for concept in tree.ids_of(concepts, filed)]
    for row, concept in _further_concepts(filer, prediction, error_rate if strategy == "climb" else None):
        # A concept above or below one that the document has already would add nothing, or undo its backing off.
        given, lineage = chosen[row], tree.taxonomy.lineage
        related = any(concept in lineage(other) or other in lineage(concept) for other in given)
        if 0 < len(given) < max_concepts and not related:
            chosen[row] += (concept,)
    return (
        [_STATUSES[number] for number in (filed * (1 + at_a_class)).tolist()],
        chosen,
        [chance if tell else None for chance, tell in zip(chances.tolist(), told.tolist(), strict=True)],
    )


def _further_concepts(filer: Filer, prediction: ConceptPrediction, error_rate: float | None) -> list[tuple[int, str]]:
    """Documents with a concept: those that `always` rules demand, and then the likely runners-up."""
    if prediction.runners_up is None:
        return []
    concepts, chances = prediction.runners_up
    likely = np.argwhere(chances >= filer.calibration.multilabel.threshold(error_rate, filer.calibration.curve))
    runners_up = [(row, filer.tree.ids[concepts[row, rank]]) for row, rank in likely.tolist()]
    return filer.hybrid.demanded(prediction.evidence.scores.rules) + runners_up
