"""The sources of scores. Each is one module, with one field in `Scores`. `Sources` read every document."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Protocol

import numpy as np
from scipy.sparse import csr_array

from rubricator.core.arrays import Flags, Floats, Ints
from rubricator.core.arrays.shortlists import Shortlists
from rubricator.core.arrays.sparse import keep, rows_of
from rubricator.core.documents import Document
from rubricator.core.filing.sources.centroids import CentroidScores, CentroidSource
from rubricator.core.filing.sources.fields import FieldScores, FieldSource
from rubricator.core.filing.sources.meaning import MeaningScores
from rubricator.core.filing.sources.names import Mentions, NameSource
from rubricator.core.learning.learners import ONE_VS_REST
from rubricator.core.learning.logistic import Priors, Weights
from rubricator.core.rules import RuleSet
from rubricator.core.text import Tokens

PRIORS = {**CentroidScores.priors, **Mentions.priors}
"""Of the signals of words, in the order of the stacker's stored weights: new ones go last."""


class Stacked(Protocol):
    """One source's scores for a batch, as the stacker reads them. `examples` counts those of each class."""

    @property
    def priors(self) -> Priors:
        """The signals that it offers."""

    def signals(self, classes: Ints, examples: Ints) -> Sequence[Floats]:
        """Each signal at some classes of each document, or at the `REST` of them, to fit the weights on."""

    def add_logits(self, logits: Shortlists, weights: Weights, examples: Ints) -> None:
        """Add the weighted signals in place. The logits list every class that this source does."""


@dataclass(frozen=True, slots=True, eq=False)
class Scores:
    """What each source says of a batch. `rules` is documents by the rules that fired.

    `branches` has the inner nodes' own scores, where each concept was learned on its own.
    Of held-out examples, `far` marks those whose true class is unlisted, and in the worse half by the centroids.
    They also bring their `sections`, and those of documents that were `joined` from them, with their true classes.
    """

    centroids: CentroidScores
    names: Mentions
    rules: csr_array
    meaning: MeaningScores | None = None
    far: Flags | None = None
    fields: FieldScores | None = None
    branches: csr_array | None = None
    sections: "SectionScores | None" = None
    joined: "tuple[SectionScores | None, csr_array] | None" = None

    @property
    def stacked(self) -> Sequence[Stacked]:
        """In the order of the stacker's weights. Rules are applied afterwards."""
        return [each for each in (self.centroids, self.names, self.meaning, self.fields) if each]

    def candidates(self) -> Shortlists:
        """Zeros, at the classes that any of the stacked sources speaks for."""
        cells = [(self.names.documents, self.names.classes)]
        cells += [(self.meaning.cosines.rows, self.meaning.cosines.columns)] if self.meaning else []
        cells += self.fields.cells() if self.fields else []
        listed = self.centroids.classes.including(cells)
        return listed.with_values(np.zeros_like(listed.values), np.zeros_like(listed.rest))

    @property
    def examples(self) -> Ints:
        return self.centroids.source.examples


@dataclass(frozen=True, slots=True, eq=False)
class SectionScores:
    """The sections of a batch's documents, in order. Each runs from `starts` to `ends` in its owner's plain text."""

    owners: Ints
    starts: Ints
    ends: Ints
    tokens: Tokens
    scores: Scores


@dataclass(frozen=True, eq=False)
class Sources:
    centroids: CentroidSource
    names: NameSource
    rules: RuleSet
    fields: FieldSource | None = None

    def score(self, documents: Sequence[Document], tokens: Tokens) -> Scores:
        fields = self.fields.score(documents) if self.fields else None
        return replace(self.score_words(documents, tokens), rules=self.rules.match(documents, tokens), fields=fields)

    def score_words(self, documents: Sequence[Document], tokens: Tokens) -> Scores:
        """Without rules and fields, which speak of a whole document and not of its sections."""
        centroids, unfired = self.centroids.score(tokens), csr_array((len(tokens), len(self.rules.rules)), dtype=bool)
        branches = None if self._branches is None else csr_array(centroids.vectors @ self._branches)
        return Scores(centroids, self.names.score(documents, tokens), unfired, branches=branches)

    @cached_property
    def _branches(self) -> csr_array | None:
        """Features by nodes, with the weights of the inner ones alone."""
        if self.centroids.learner is not ONE_VS_REST:
            return None
        weights = self.centroids.centroids
        return csr_array(keep(weights, ~self.centroids.tree.is_leaf[rows_of(weights)]).T.tocsr())
