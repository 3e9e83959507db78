"""Placement: a strategy and an error rate turn a prediction into the concepts at which each document stops."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from rubricator.core.arrays import Flags, Floats, Ints
from rubricator.core.documents import Status
from rubricator.core.filing.calibration import stops
from rubricator.core.filing.chances import Chances, Frontier
from rubricator.core.filing.evidence import Evidence
from rubricator.core.filing.filer import Filer
from rubricator.core.filing.multilabel import LIKELY
from rubricator.core.filing.sections import Sections
from rubricator.core.filing.strategies import UNFILED, Ranking, strategy_named
from rubricator.core.filing.strays import Strays
from rubricator.core.rubric import Section

_STATUSES: tuple[Status, ...] = ("unfiled", "backed-off", "filed")


@dataclass(frozen=True, eq=False)
class ConceptPrediction:
    """A batch before any threshold. `confidence` is by step of each path; the last two are for several concepts."""

    evidence: Evidence
    confidence: Floats
    novel: Flags
    strays: Strays | None = None
    sections: Sections | None = None
    frontier: Frontier | None = None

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


@dataclass(frozen=True, slots=True)
class Placements:
    """By document. The status and the confidence are those of its first concept."""

    statuses: Sequence[Status]
    concepts: Sequence[tuple[str, ...]]
    confidences: Sequence[float | None]
    sections: Sequence[tuple[Section, ...]]


def place(filer: Filer, prediction: ConceptPrediction, strategy: str, error_rate: float, most: int) -> Placements:
    """A document gets no more than `most` concepts."""
    evidence, tree, threshold = prediction.evidence, filer.tree, filer.threshold(error_rate)
    if prediction.frontier and strategy == "climb" and filer.calibration.multilabel.sections:
        given = prediction.frontier.chances.take(prediction.frontier.given(threshold, most))
        firsts, chances, chosen = _by_document(filer, given, len(evidence.rows))
        at_a_class = tree.is_leaf[firsts] | (firsts == evidence.paths[:, 0])
    else:
        nodes = prediction.nodes(strategy, threshold)
        firsts = np.where(nodes == UNFILED, UNFILED, tree.concepts[nodes])
        at_a_class = tree.is_leaf[nodes] | (firsts == evidence.paths[:, 0])
        on_path = evidence.paths == firsts[:, None]
        chances = prediction.confidence[evidence.rows, on_path.argmax(axis=1)]
        chances = np.where(on_path.any(axis=1), chances, evidence.masses[evidence.rows, tree.concepts[nodes]])
        chosen = [(concept,) if concept else () for concept in tree.ids_of(firsts, firsts != UNFILED)]
        for row, concept in _further_concepts(filer, prediction, error_rate if strategy == "climb" else None):
            # A concept above or below one that the document has already would add nothing, or undo its backing off.
            own, lineage = chosen[row], tree.taxonomy.lineage
            related = any(concept in lineage(other) or other in lineage(concept) for other in own)
            if 0 < len(own) < most and not related:
                chosen[row] += (concept,)

    filed, sections = firsts != UNFILED, prediction.sections
    if prediction.strays:
        chances = chances * (1 - prediction.strays.share_outside(tree, firsts))
    told, located = filed & filer.has_examples, sections.located(chosen) if sections else {}
    return Placements(
        [_STATUSES[number] for number in (filed * (1 + at_a_class)).tolist()],
        chosen,
        [chance if tell else None for chance, tell in zip(chances.tolist(), told.tolist(), strict=True)],
        [located.get(row, ()) for row in range(len(chosen))] if located else [()] * len(chosen),
    )


def ranked_concepts(filer: Filer, prediction: ConceptPrediction, count: int) -> list[dict[str, float]]:
    """Each document's likeliest classes with their chances, however unsure. The first is the likeliest."""
    evidence, ids = prediction.evidence, filer.tree.class_ids
    subjects = filer.calibration.multilabel.subjects
    classes, chances = subjects.ranked(evidence, filer.hybrid) if subjects else evidence.probabilities.top(count)
    rows = zip(classes[:, :count].tolist(), (chances[:, :count] * ~evidence.silent[:, None]).tolist(), strict=True)
    return [{ids[column]: chance for column, chance in zip(*row, strict=True) if chance > 0} for row in rows]


def _by_document(filer: Filer, given: Chances, documents: int) -> tuple[Ints, Floats, list[tuple[str, ...]]]:
    """Each document's first concept and its chance, and all its concepts."""
    bounds = np.searchsorted(given.rows, np.arange(documents + 1))
    at = np.where(np.diff(bounds) > 0, bounds[:-1], -1)
    ids = [filer.tree.ids[concept] for concept in given.concepts.tolist()]
    chosen = [tuple(ids[start:end]) for start, end in pairwise(bounds.tolist())]
    return np.append(given.concepts, UNFILED)[at], np.append(given.values, 0)[at], chosen


def _further_concepts(filer: Filer, prediction: ConceptPrediction, error_rate: float | None) -> list[tuple[int, str]]:
    """Where a strategy chose the first concept: those that `always` rules demand, and then the likely classes."""
    if prediction.frontier is None:
        return []
    tree, multilabel, chances = filer.tree, filer.calibration.multilabel, prediction.frontier.chances
    threshold = LIKELY if error_rate is None else multilabel.threshold(error_rate, filer.calibration.curve)
    likely = chances.take((chances.values >= threshold) & np.isin(chances.concepts, tree.classes))
    found = [(row, tree.ids[each]) for row, each in zip(likely.rows.tolist(), likely.concepts.tolist(), strict=True)]
    return filer.hybrid.demanded(prediction.evidence.scores.rules) + found
