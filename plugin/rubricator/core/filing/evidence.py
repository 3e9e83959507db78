"""All that speaks for each concept in a batch: the learner's scores, names and rules, weighed together."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from rubricator.core.arrays import Flags, Floats, Ints
from rubricator.core.filing.stacking import Blend, Clues
from rubricator.core.learning.features.ngrams import CONSTANT
from rubricator.core.learning.hierarchy import Tree
from rubricator.core.rules import Hybrid


@dataclass(frozen=True, eq=False)
class Evidence:
    """`fired` is documents by rules."""

    clues: Clues
    fired: csr_array
    blend: Blend
    hybrid: Hybrid

    @property
    def tree(self) -> Tree:
        return self.clues.scorer.tree

    @cached_property
    def rows(self) -> Ints:
        return np.arange(self.fired.shape[0])

    @cached_property
    def probabilities(self) -> Floats:
        """Documents by ends."""
        return self.hybrid.combine(self.blend.probabilities(self.clues), self.fired)

    @cached_property
    def masses(self) -> Floats:
        """Documents by nodes: the probability of each together with all below it."""
        return self.tree.masses(self.probabilities)

    @cached_property
    def guesses(self) -> Ints:
        """The likeliest end of each document."""
        return np.asarray(self.probabilities.argmax(axis=1))

    @cached_property
    def paths(self) -> Ints:
        """From the concept of each guess up to the top, through the likelier of several parents; padded with -1."""
        steps = [self.tree.ends[self.guesses]]
        while ((parents := self.tree.likeliest_parents(steps[-1], self.masses)) >= 0).any():
            steps.append(parents)
        return np.stack(steps, axis=1)

    @cached_property
    def path_masses(self) -> Floats:
        return self.masses[self.rows[:, None], self.paths]

    @cached_property
    def rankings(self) -> Floats:
        """The scores by which the paper's strategies rank the nodes of a level."""
        scorer = self.clues.scorer
        learned = self.masses if scorer.learner.inherited else self.clues.scores.nodes
        # The paper's learners know nothing of names and rules, so where those decide, the probabilities stand in.
        steered = (np.diff(self.fired.indptr) > 0) | (scorer.examples[self.guesses] == 0)
        return np.where(self.masses > 0, np.where(steered[:, None], self.masses, learned), -np.inf)

    @cached_property
    def best_scores(self) -> Floats:
        """The learner's own score for each guess, on the scale of log-odds."""
        return self.clues.scores.ends[self.rows, self.guesses] * self.clues.scorer.learner.sharpness

    @cached_property
    def likeness(self) -> Floats:
        return self.clues.scorer.likeness(self.clues.scores, self.guesses)

    @cached_property
    def named(self) -> tuple[Floats, Floats]:
        """How strongly the title, and the text, call the guess by name."""
        title, text = self.clues.mentions.at(self.guesses[:, None], len(self.tree.ends))
        return title[:, 0], text[:, 0]

    @cached_property
    def forced(self) -> Flags:
        return self.hybrid.forced(self.fired)

    @cached_property
    def vouched_for(self) -> Flags:
        """Documents that need not resemble any example, because a rule or a name speaks for them."""
        title, text = self.named
        bare = self.clues.scorer.examples[self.guesses] == 0
        return np.asarray(self.hybrid.supported(self.fired) | (title > 0) | (bare & (text > 0)))

    @cached_property
    def silent(self) -> Flags:
        """Documents with nothing to go by: no learned feature, name or rule, or every concept ruled out."""
        scorer = self.clues.scorer
        learned = self.clues.scores.vectors @ (scorer.vocabulary.kinds != CONSTANT).astype(np.float32) > 0
        return np.asarray(~(learned | self.vouched_for) | (self.probabilities[self.rows, self.guesses] == 0))

    def right(self, truth: csr_array, nodes: Ints) -> Flags:
        """For some nodes of each document, whether they are at or above one of its true ends."""
        return np.asarray((truth @ self.tree.lineages).toarray()[self.rows[:, None], nodes] > 0)
