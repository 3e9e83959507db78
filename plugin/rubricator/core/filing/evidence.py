"""The evidence on a batch: its probabilities after rules, each document's best path, and what speaks for that."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from rubricator.core.arrays import Flags, Floats, Ints
from rubricator.core.arrays.masses import Masses
from rubricator.core.arrays.shortlists import Shortlists, entries
from rubricator.core.arrays.sparse import has_entry
from rubricator.core.filing.sources import Scores
from rubricator.core.learning.features.ngrams import CONSTANT
from rubricator.core.learning.hierarchy import Tree
from rubricator.core.rules import Hybrid

HeldOut = Sequence[tuple["Evidence", csr_array]]
"""Batches of held-out examples, each with its true classes."""


@dataclass(frozen=True, slots=True, eq=False)
class Evidence:
    """Every array has a row for each document."""

    tree: Tree
    scores: Scores
    rows: Ints
    stacked: Shortlists  # The probabilities before the rules.
    probabilities: Shortlists
    masses: Masses  # Of each node, together with all below it.
    guesses: Ints  # The likeliest class.
    paths: Ints  # From the concept of the guess up to the top, padded with -1.
    path_masses: Floats
    best_scores: Floats  # The learner's own, for the guess.
    similarity: Floats  # To the examples of the guess.
    consulted: Flags  # The encoder read the document.
    closeness: Floats  # In meaning, to the guess and its nearest example; 0 unless consulted.
    in_title: Floats  # How strongly the title calls the guess by name.
    in_text: Floats
    forced: Flags  # By an `always` rule.
    vouched_for: Flags  # By a rule, a name or a field, so that the text need not resemble any example.
    silent: Flags  # No learned feature, name, rule or meaning, or every candidate ruled out.

    def guess_ids(self) -> list[str | None]:
        return self.tree.ids_of(self.paths[:, 0], ~self.silent)

    def right(self, truth: csr_array, nodes: Ints) -> Flags:
        """For some nodes of each document, whether they are at or above one of its true classes."""
        return entries(truth @ self.tree.lineages, self.rows[:, None], nodes) > 0

    def node_scores(self, rows: Ints) -> Floats:
        """A few of the documents by all nodes: the scores by which the paper's strategies rank those of a level."""
        centroids, masses = self.scores.centroids, self.masses.of_rows(rows)
        learned = masses if centroids.source.learner.inherited else np.maximum(centroids.nodes(rows), 0)
        # The paper's learners know nothing of names and rules, so where those decide, the probabilities stand in.
        steered = (np.diff(self.scores.rules.indptr) > 0) | (self.scores.examples[self.guesses] == 0)
        return np.where(masses > 0, np.where(steered[rows, None], masses, learned), -np.inf)


def gather_evidence(scores: Scores, stacked: Shortlists, rules: Hybrid) -> Evidence:
    """Apply the rules to the stacker's probabilities, and follow each document's likeliest class up the tree."""
    source, vectors = scores.centroids.source, scores.centroids.vectors
    tree, rows, probabilities = source.tree, np.arange(len(stacked)), rules.combine(stacked, scores.rules)
    masses, guesses = tree.masses(probabilities), probabilities.best()
    paths = tree.paths(guesses, masses)
    title, text = (strengths[:, 0] for strengths in scores.names.at(guesses[:, None]))
    vouched_for = rules.supported(scores.rules) | (title > 0) | ((scores.examples[guesses] == 0) & (text > 0))
    vouched_for |= scores.fields.vouch_for(guesses) if scores.fields else False
    learned = has_entry(vectors, source.vectorizer.kinds != CONSTANT)
    consulted = scores.meaning.consulted if scores.meaning else np.zeros(len(rows), dtype=bool)
    return Evidence(
        tree,
        scores,
        rows,
        stacked,
        probabilities,
        masses,
        guesses,
        paths,
        path_masses=masses[rows[:, None], paths],
        best_scores=scores.centroids.at(guesses[:, None])[:, 0],
        similarity=source.similarity(vectors, guesses),
        consulted=consulted,
        closeness=scores.meaning.closeness(guesses) if scores.meaning else np.zeros(len(rows)),
        in_title=title,
        in_text=text,
        forced=rules.forced(scores.rules),
        vouched_for=vouched_for,
        silent=~(learned | vouched_for | consulted) | (probabilities[rows, guesses] == 0),
    )
