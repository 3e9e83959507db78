"""The class hierarchy: the taxonomy as arrays."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from rubricator.core.arrays import Flags, Floats, Ints
from rubricator.core.arrays.masses import Masses
from rubricator.core.arrays.shortlists import Shortlists
from rubricator.core.arrays.sparse import marks
from rubricator.core.taxonomy import Taxonomy


class Tree:
    """Concepts by number, and the *classes* among them: those at which a document can be said to belong.

    The classes are the concepts with examples, and those with none anywhere below them, which their names must find.
    An inner concept that is a class gets one more *node*, a leaf under it for "here, and no deeper".
    So the nodes are the concepts and then those leaves, and every leaf node stands for one class.
    """

    def __init__(self, taxonomy: Taxonomy, taught: Iterable[str]) -> None:
        self.taxonomy = taxonomy
        self.ids = [concept.id for concept in taxonomy]
        self.numbers = {concept_id: number for number, concept_id in enumerate(self.ids)}
        self.taught = sorted(set(taught))
        only_above = {step for concept in self.taught for step in taxonomy.lineage(concept)}.difference(self.taught)
        self.class_ids = [concept_id for concept_id in self.ids if concept_id not in only_above]
        self.class_numbers = {concept_id: number for number, concept_id in enumerate(self.class_ids)}
        self.classes = np.array([self.numbers[concept_id] for concept_id in self.class_ids], dtype=np.int64)

        inner = np.array([bool(taxonomy.children(concept_id)) for concept_id in self.class_ids], dtype=bool)
        self.concepts = np.concatenate([np.arange(len(self.ids)), self.classes[inner]])
        """The concept of each node."""
        self.leaves = np.where(inner, len(self.ids) + np.cumsum(inner) - 1, self.classes)
        """The leaf node of each class."""

        parents = [[self.numbers[parent] for parent in concept.parents] for concept in taxonomy]
        parents += [[concept] for concept in self.classes[inner].tolist()]
        self.parents = np.full((len(parents), max([1, *map(len, parents)])), -1)
        """Each node's parents, padded with -1."""
        self.depths = np.zeros(len(parents), dtype=np.int64)
        """By the longest way from the top, which is 0."""
        for node, above in enumerate(parents):
            self.parents[node, : len(above)] = above
            self.depths[node] = 1 + max((self.depths[parent] for parent in above), default=-1)

        lineages = [
            {leaf, *(self.numbers[step] for step in taxonomy.lineage(concept_id))}
            for concept_id, leaf in zip(self.class_ids, self.leaves.tolist(), strict=True)
        ]
        self.lineages = marks(lineages, len(parents))
        """Classes by nodes: a class's leaf and all above it."""
        self.members = self.lineages.T.tocsr()
        """Nodes by classes: those at or under a node."""
        self.sizes = np.diff(self.members.indptr)

    def __len__(self) -> int:
        return len(self.concepts)

    @cached_property
    def is_leaf(self) -> Flags:
        return np.isin(np.arange(len(self)), self.leaves)

    @cached_property
    def specificity(self) -> Floats:
        """1 at a leaf, 0 at a concept that holds everything."""
        if len(self.classes) < 2:
            return np.ones(len(self))
        specificity: Floats = 1 - np.log(self.sizes) / np.log(len(self.classes))
        return np.where(self.sizes == len(self.classes), 0, specificity)

    @cached_property
    def levels(self) -> list[Ints]:
        """The nodes that compete at each level. Where a branch is short, its last node stands in."""
        deepest = self.depths.max(initial=0)
        last_level = np.where(self.is_leaf, deepest, 0)
        children, slots = np.nonzero(self.parents >= 0)
        np.maximum.at(last_level, self.parents[children, slots], self.depths[children] - 1)
        return [np.flatnonzero((self.depths <= level) & (level <= last_level)) for level in range(deepest + 1)]

    def ids_of(self, concepts: Ints, wanted: Flags) -> list[str | None]:
        return [self.ids[concept] if concept >= 0 else None for concept in np.where(wanted, concepts, -1).tolist()]

    def truth(self, concepts: Iterable[Iterable[str]]) -> csr_array:
        """Documents by classes."""
        return marks([{self.class_numbers[concept] for concept in each} for each in concepts], len(self.classes))

    def masses(self, probabilities: Shortlists) -> Masses:
        """From each class's probability, each node's together with all below it."""
        rest, sizes = probabilities.rest, self.sizes.astype(np.float32)
        if probabilities.is_whole:
            excess = probabilities.values.reshape(len(rest), len(self.classes)) - rest[:, None]
            return Masses((self.members @ excess.T).T, rest, sizes)
        return Masses(probabilities.excess() @ self.lineages, rest, sizes)

    def paths(self, classes: Ints, scores: Masses) -> Ints:
        """From the concept of each document's class up to the top, through the likelier of several parents."""
        steps = [self.classes[classes]]
        while ((parents := self.likeliest_parents(steps[-1], scores)) >= 0).any():
            steps.append(parents)
        return np.stack(steps, axis=1)

    def likeliest_parents(self, nodes: Ints, scores: Floats | Masses) -> Ints:
        """For each document's node, the parent with the best score, or -1."""
        parents = np.where(nodes[:, None] >= 0, self.parents[nodes], -1)
        if parents.shape[1] == 1:
            return parents[:, 0]
        rows = np.arange(len(nodes))
        best: Ints = parents[rows, np.where(parents >= 0, scores[rows[:, None], parents], -np.inf).argmax(axis=1)]
        return best

    def is_parent(self, parents: Ints, nodes: Ints) -> Flags:
        return np.asarray((self.parents[nodes] == parents[:, None]).any(axis=1))
