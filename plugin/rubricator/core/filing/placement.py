"""One scoring of a batch, to which any strategy and error rate can be applied."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rubricator.core.arrays import Flags, Floats, Ints
from rubricator.core.filing.evidence import Evidence
from rubricator.core.filing.filer import Filer
from rubricator.core.filing.strategies import UNFILED, Standing, strategy_named
from rubricator.core.rubric import Status

_BY_NAME_THRESHOLD = 0.6


@dataclass(frozen=True, slots=True)
class Placements:
    """For each document of a batch, the parts of its filing that concern concepts."""

    statuses: Sequence[Status]
    concepts: Sequence[tuple[str, ...]]
    confidences: Sequence[float | None]


@dataclass(frozen=True, eq=False)
class Verdicts:
    filer: Filer
    evidence: Evidence

    @cached_property
    def chances(self) -> Floats:
        """The confidence of each step of each document's path."""
        return self.filer.calibration.confidence.of(self.evidence)

    @cached_property
    def standing(self) -> Standing:
        evidence, stops = self.evidence, self.filer.calibration.stops(self.evidence, self.chances)
        return Standing(evidence.tree, lambda: evidence.rankings, evidence.paths, stops)

    @cached_property
    def guesses(self) -> list[str | None]:
        return self._ids(self.evidence.paths[:, 0], ~self.evidence.silent)

    @cached_property
    def strange(self) -> Flags:
        """Documents unlike the examples, if there were enough of those to tell."""
        gate = self.filer.calibration.gate
        return gate.shuts_out(self.evidence) & bool(gate.limits)

    def threshold(self, error_rate: float) -> float:
        return self.filer.calibration.curve.threshold(error_rate) if self.filer.has_examples else _BY_NAME_THRESHOLD

    def nodes(self, strategy: str, error_rate: float) -> Ints:
        chosen = strategy_named(strategy)(self.standing, self.threshold(error_rate))
        return np.where(self.evidence.silent, UNFILED, chosen)

    def place(self, strategy: str, error_rate: float, max_concepts: int) -> Placements:
        evidence, tree = self.evidence, self.filer.tree
        nodes = self.nodes(strategy, error_rate)
        filed, concepts = nodes != UNFILED, tree.concepts[nodes]
        at_an_end = tree.is_leaf[nodes] | (concepts == evidence.paths[:, 0])
        statuses: tuple[Status, ...] = ("unfiled", "backed-off", "filed")

        on_path = evidence.paths == concepts[:, None]
        chances = self.chances[evidence.rows, on_path.argmax(axis=1)]
        chances = np.where(on_path.any(axis=1), chances, evidence.masses[evidence.rows, concepts])
        told = filed & self.filer.has_examples

        chosen: list[tuple[str, ...]] = [(concept,) if concept else () for concept in self._ids(concepts, filed)]
        if max_concepts > 1:
            self._add_further(chosen, error_rate if strategy == "climb" else None, max_concepts)
        return Placements(
            [statuses[number] for number in (filed * (1 + at_an_end)).tolist()],
            chosen,
            [chance if tell else None for chance, tell in zip(chances.tolist(), told.tolist(), strict=True)],
        )

    def best_by_level(self) -> list[tuple[str, ...]]:
        tree = self.filer.tree
        best = zip(tree.concepts[self.standing.best].tolist(), self.evidence.silent.tolist(), strict=True)
        return [() if silent else tuple(tree.ids[concept] for concept in row) for row, silent in best]

    @cached_property
    def _candidates(self) -> tuple[Ints, Floats]:
        return self.filer.calibration.further.candidates(self.evidence)

    def _add_further(self, chosen: list[tuple[str, ...]], error_rate: float | None, max_concepts: int) -> None:
        """A concept above or below one that the document has already would add nothing, or undo its backing off."""
        tree, (concepts, chances) = self.filer.tree, self._candidates
        lineage = tree.taxonomy.lineage
        threshold = self.filer.calibration.further.threshold(error_rate, self.filer.calibration.curve)
        likely = np.argwhere(chances >= threshold).tolist()
        runners_up = [(row, tree.ids[concepts[row, rank]]) for row, rank in likely]
        for row, concept in self.evidence.hybrid.demanded(self.evidence.fired) + runners_up:
            given = chosen[row]
            related = any(concept in lineage(other) or other in lineage(concept) for other in given)
            if 0 < len(given) < max_concepts and not related:
                chosen[row] += (concept,)

    def _ids(self, concepts: Ints, wanted: Flags) -> list[str | None]:
        ids = self.filer.tree.ids
        return [ids[concept] if concept >= 0 else None for concept in np.where(wanted, concepts, -1).tolist()]
