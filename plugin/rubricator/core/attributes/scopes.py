"""Scopes: the attributes that come first for a concept, and how usual each is there (the paper's section 3.2)."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from rubricator.core.arrays import Flags, Floats, Ints
from rubricator.core.attributes.groups import AlphaGroup, Seeds, declared_groups, propose_groups
from rubricator.core.taxonomy import Taxonomy
from rubricator.core.taxonomy.attributes import Group

ScopeKind = Literal["seed", "group", "proposed group", "all"]
SIGNALS = {
    "usual in group": (0.7, 0.2),
    "usual in proposed group": (0.3, 0.2),
    "usual in seed": (0.3, 0.2),
    "not in set": (-1.0, 0.3),
    "not in editor's list": (-5.0, 0.1),
}
"""With the priors on their weights. An editor's list hardly gives way to the examples."""

_BORROWED_EXAMPLES = 5
_WELL_SAMPLED = 10


@dataclass(frozen=True, slots=True)
class Scope:
    """The attributes that are tried first. Under a `closed` scope the remaining ones are not tried at all."""

    kind: ScopeKind
    group: str | None
    attributes: tuple[str, ...]
    closed: bool = False


class Scopes:
    """The scope of every concept, with its signals for each attribute."""

    def __init__(self, taxonomy: Taxonomy, seeds: Seeds, groups: Sequence[Group], attributes: Sequence[str]) -> None:
        self._seeds = seeds
        self._attributes = attributes
        self._columns = {attribute: number for number, attribute in enumerate(attributes)}
        overall = self._count(seeds) + 1
        self._overall = overall / overall.sum()
        self._scopes = [Scope("all", None, tuple(attributes))]
        self._signals: list[Floats] = [np.zeros((len(attributes), len(SIGNALS)))]
        self._numbers: dict[str | None, int] = {}

        declared = {group.name: group for group in declared_groups(taxonomy, seeds, groups)}
        for group in declared.values():
            self._add_group("group", group, group.seeds)
        for group in propose_groups(taxonomy, seeds, groups):
            borrowed = declared[group.name].seeds if group.name in declared else ()
            self._add_group("proposed group", group, group.seeds + borrowed)
        for seed in seeds:
            self._add_seed(seed)
        self._table = np.array(self._signals, dtype=np.float32)
        self._inside = np.array([self._flags(scope.attributes) for scope in self._scopes])
        self._closed = np.array([scope.closed for scope in self._scopes])

    def of(self, concept: str | None) -> Scope:
        return self._scopes[self._numbers.get(concept, 0)]

    def signals(self, concepts: Sequence[str | None]) -> Floats:
        """Documents by attributes by SIGNALS."""
        return self._table[self._rows(concepts)]

    def inside(self, concepts: Sequence[str | None]) -> Flags:
        """Documents by attributes: those that are tried first."""
        return np.asarray(self._inside[self._rows(concepts)], dtype=bool)

    def allowed(self, concepts: Sequence[str | None]) -> Flags:
        return np.asarray(self.inside(concepts) | ~self._closed[self._rows(concepts), None])

    def _add_group(self, kind: ScopeKind, group: AlphaGroup, seeds: Sequence[str]) -> None:
        if not group.attributes:
            return
        inside = self._flags(group.attributes)
        signals = np.zeros_like(self._signals[0])
        counts = self._count(seeds) * inside
        # An attribute that an editor listed is usual enough, although no seed has it yet.
        counts[inside] = np.maximum(counts[inside], 1)
        signals[:, 0 if kind == "group" else 1] = _lift(counts, self._overall)
        signals[:, 4 if group.listed and kind == "group" else 3] = ~inside
        self._add(Scope(kind, group.name, group.attributes), signals, group.concepts)

    def _add_seed(self, seed: str) -> None:
        group, counts = self.of(seed), self._seeds[seed]
        signals = self._signals[self._numbers.get(seed, 0)].copy()
        signals[:, 2] = _lift(self._count([seed]), self._overall * np.exp(signals[:, 0] + signals[:, 1]))
        signals[self._flags(counts), 3:] = 0
        # An attribute seen only once suggests others not seen yet (Good and Turing), and one label is no survey.
        closed = sum(counts.values()) >= _WELL_SAMPLED and len(counts) > 1 and min(counts.values()) > 1
        listed = group.attributes if signals[:, 4].any() or (group.kind != "all" and not closed) else ()
        self._add(Scope("seed", group.group, tuple(sorted({*counts, *listed})), closed), signals, [seed])

    def _add(self, scope: Scope, signals: Floats, concepts: Iterable[str]) -> None:
        self._numbers.update(dict.fromkeys(concepts, len(self._scopes)))
        self._scopes.append(scope)
        self._signals.append(signals)

    def _rows(self, concepts: Sequence[str | None]) -> Ints:
        return np.array([self._numbers.get(concept, 0) for concept in concepts], dtype=np.int64)

    def _flags(self, attributes: Iterable[str]) -> Flags:
        flags = np.zeros(len(self._attributes), dtype=bool)
        flags[[self._columns[attribute] for attribute in attributes]] = True
        return flags

    def _count(self, seeds: Iterable[str]) -> Floats:
        counts = np.zeros(len(self._attributes))
        for seed in seeds:
            for attribute, count in self._seeds[seed].items():
                counts[self._columns[attribute]] += count
        return counts


def _lift(counts: Floats, wider: Floats) -> Floats:
    """How much more usual each attribute is here than in a wider scope, which lends a few examples; as a logarithm."""
    return np.asarray(np.log((counts + _BORROWED_EXAMPLES * wider) / (counts.sum() + _BORROWED_EXAMPLES) / wider))
