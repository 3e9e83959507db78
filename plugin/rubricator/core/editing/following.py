"""The follower: a model's probabilities, corrected by the answers given since, in a moment and without training.

It is kernel ridge regression on the model's residuals. It orders the queue and the shortlists, and files nothing.
"""

from collections.abc import Sequence

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from rubricator.core.arrays import Floats
from rubricator.core.documents import Document
from rubricator.core.editing.pool import DocumentPool
from rubricator.core.taxonomy.reshaping import union

Answered = tuple[Document, Sequence[str]]
"""A document and its concepts, of which it has none if it belongs nowhere."""

_RIDGE = 0.3
_TRUST_AS_ANSWERS = 3.0
_LEAST_TRUST = 0.2


class Follower:
    """Its probabilities have a column for each of `concepts`: the model's classes, others that were named, and None."""

    def __init__(self, pool: DocumentPool, answers: Sequence[Answered]) -> None:
        self.pool = pool
        tree = pool.model.filer.tree
        known: list[tuple[Document, Sequence[str | None]]] = []
        for document, said in answers:
            if (current := union(filter(None, map(tree.taxonomy.current, said)))) or not said:
                known.append((document, current or [None]))
        self.concepts = list(dict.fromkeys([*tree.class_ids, *(c for _, each in known for c in each), None]))
        columns = {concept: column for column, concept in enumerate(self.concepts)}
        documents, truth = [document for document, _ in known], np.zeros((len(known), len(columns)), np.float32)
        for row, (_, concepts) in zip(truth, known, strict=True):
            row[[columns[concept] for concept in concepts]] = 1 / len(concepts)
        self.taught = np.asarray(truth.any(axis=0))
        self.taught[[columns[concept] for concept in tree.taught]] = True
        self.vectors, priors = pool.vectors_of(documents), self._priors(documents)
        self._trust, self._weights = 1.0, truth
        if known:
            kernel = pool.likeness(self.vectors @ self.vectors.T) + _RIDGE * np.eye(len(known), dtype=np.float32)
            factors = cho_factor(kernel)
            solved = cho_solve(factors, priors)
            # Generalised least squares: how much of the model's opinion the answers bear out.
            trust = ((solved * truth).sum() + _TRUST_AS_ANSWERS) / ((solved * priors).sum() + _TRUST_AS_ANSWERS)
            self._trust = float(np.clip(trust, _LEAST_TRUST, 1))
            self._weights = cho_solve(factors, truth) - self._trust * solved

    def scores(self, documents: Sequence[Document]) -> Floats:
        """Documents by `concepts`. A row sums to about 1, or to less where little is known of the document."""
        likeness = self.pool.likeness(self.pool.vectors_of(documents) @ self.vectors.T)
        return np.asarray(np.clip(self._trust * self._priors(documents) + likeness @ self._weights, 0, 1), np.float32)

    def chances(self, document: Document) -> dict[str, float]:
        """The concepts that have any chance, the likeliest first."""
        (scores,) = self.scores([document])
        scores /= max(scores.sum(), 1)
        ranked = ((self.concepts[column], float(scores[column])) for column in np.argsort(-scores, kind="stable"))
        return {concept: chance for concept, chance in ranked if concept and chance > 0}

    def _priors(self, documents: Sequence[Document]) -> Floats:
        priors = np.zeros((len(documents), len(self.concepts)), np.float32)
        for row, reading in zip(priors, self.pool.read(documents), strict=True):
            row[: len(reading.probabilities)] = reading.probabilities
        return priors
