"""The follower: a model's probabilities, corrected by the answers given since, in a moment and without training.

It is kernel ridge regression on the model's residuals. It orders the queue and the shortlists, and files nothing.
"""

from collections.abc import Sequence

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.sparse import csr_array

from rubricator.core.arrays.shortlists import Shortlists
from rubricator.core.arrays.sparse import divide_rows, marks
from rubricator.core.documents import Document
from rubricator.core.editing.pool import DocumentPool
from rubricator.core.taxonomy.reshaping import union

Answered = tuple[Document, Sequence[str]]
"""A document and its concepts, of which it has none if it belongs nowhere."""

_RIDGE = 0.3
_WORTH_CORRECTING = 0.005
_TRUST_AS_ANSWERS = 3.0
_LEAST_TRUST = 0.2
_SHORTLIST, _ROWS_AT_ONCE = 130, 200


class Follower:
    """Its probabilities have a column for each of `concepts`: the model's classes, others that were named, and None."""

    def __init__(self, pool: DocumentPool, answers: Sequence[Answered]) -> None:
        self.pool = pool
        tree = pool.model.filer.tree
        known: list[tuple[Document, Sequence[str | None]]] = []
        for document, named in answers:
            if (current := union(filter(None, map(tree.taxonomy.current, named)))) or not named:
                known.append((document, current or [None]))
        self.concepts = list(dict.fromkeys([*tree.class_ids, *(c for _, each in known for c in each), None]))
        columns = {concept: column for column, concept in enumerate(self.concepts)}
        documents = [document for document, _ in known]
        said = marks([{columns[concept] for concept in concepts} for _, concepts in known], len(columns))
        said = divide_rows(said, said.sum(axis=1))
        self.taught = np.bincount(said.indices, minlength=len(columns)) > 0
        self.taught[[columns[concept] for concept in tree.taught]] = True
        self.vectors, listed = pool.vectors_of(documents), self._priors(documents)
        # Answers correct only the concepts that they name, or that the model had in mind for them.
        self._corrected = np.union1d(said.indices, listed.indices[listed.data >= _WORTH_CORRECTING])
        truth, priors = said[:, self._corrected].toarray(), listed[:, self._corrected].toarray()
        self._trust, self._weights = 1.0, truth
        if known:
            kernel = pool.likeness(self.vectors @ self.vectors.T) + _RIDGE * np.eye(len(known), dtype=np.float32)
            factors = cho_factor(kernel)
            solved = cho_solve(factors, priors)
            # Generalised least squares: how much of the model's opinion the answers bear out.
            trust = ((solved * truth).sum() + _TRUST_AS_ANSWERS) / ((solved * priors).sum() + _TRUST_AS_ANSWERS)
            self._trust = float(np.clip(trust, _LEAST_TRUST, 1))
            self._weights = cho_solve(factors, truth) - self._trust * solved

    def scores(self, documents: Sequence[Document]) -> Shortlists:
        """Documents by `concepts`. A row sums to about 1, or to less where little is known of the document."""
        starts = range(0, len(documents), _ROWS_AT_ONCE)
        return Shortlists.stacked(self._scores(documents[start : start + _ROWS_AT_ONCE]) for start in starts)

    def chances(self, document: Document) -> dict[str, float]:
        """The shortlisted concepts that have any chance, the likeliest first."""
        scores = self.scores([document])
        total = max(float(scores.values.sum()), 1)
        ranked = ((self.concepts[column], score / total) for column, score in scores.row(0))
        return {concept: chance for concept, chance in ranked if concept and chance > 0}

    def _scores(self, documents: Sequence[Document]) -> Shortlists:
        priors = self._priors(documents)
        columns = np.union1d(np.append(self._corrected, len(self.concepts) - 1), priors.indices)
        scores = np.float32(self._trust) * priors[:, columns].toarray()
        likeness = self.pool.likeness(self.pool.vectors_of(documents) @ self.vectors.T)
        scores[:, np.searchsorted(columns, self._corrected)] += likeness @ self._weights
        best = Shortlists.of_best(np.clip(scores, 0, 1), _SHORTLIST, 1)
        return Shortlists(best.starts, columns[best.columns], best.values, np.zeros_like(best.rest), len(self.concepts))

    def _priors(self, documents: Sequence[Document]) -> csr_array:
        readings = self.pool.read(documents)
        chances = np.concatenate([np.zeros(0, np.float32), *(each.probabilities for each in readings)])
        classes = np.concatenate([np.zeros(0, np.int32), *(each.classes for each in readings)])
        starts = np.cumsum([0, *(len(each.classes) for each in readings)])
        return csr_array((chances, classes, starts), shape=(len(documents), len(self.concepts)))
