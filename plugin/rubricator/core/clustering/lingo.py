"""Lingo (Osiński, 2003): find the labels first, then the results that each describes."""

from collections.abc import Iterator

import numpy as np
import scipy
from scipy.sparse import csr_array

from rubricator.core.arrays import Floats, Ints, ranges
from rubricator.core.arrays.sparse import unit_rows
from rubricator.core.clustering.results import AnalyzedResults, Draft

_CANDIDATE_LABEL_THRESHOLD = 0.95
_ABSTRACT_CONCEPTS = 20
_LABEL_SIMILARITY_THRESHOLD = 0.4
_STAND_INS = 5
_NEARLY_AS_CLOSE = 0.9
_SNIPPET_ASSIGNMENT_THRESHOLD = 0.1


def lingo(results: AnalyzedResults) -> list[Draft]:
    phrases = np.flatnonzero((results.labels.worth > 0) & (results.tree.complete | (results.tree.lengths == 1)))
    if not len(phrases):
        return []
    frequent = results.words.holders > 1
    snippets = unit_rows(csr_array(results.vectors * frequent), np.float64)
    candidates = _as_vectors(results, phrases)

    # Of phrases that are about as close to a concept, the one that reads better wins.
    closeness = np.abs(candidates @ _abstract_concepts(snippets)) * results.labels.worth[phrases, None] ** 0.25
    scored = []
    for candidate, score, matches in _distinct_labels(np.round(closeness, 9), candidates, snippets):
        members = np.flatnonzero(matches > _SNIPPET_ASSIGNMENT_THRESHOLD)
        if len(members) > 1:
            scored.append((score * len(members), Draft(members, [results.labels.of_phrase(int(phrases[candidate]))])))
    return [draft for _, draft in sorted(scored, key=lambda pair: -pair[0])]


def _as_vectors(results: AnalyzedResults, phrases: Ints) -> csr_array:
    """Each phrase as a small document."""
    lengths = results.tree.lengths[phrases]
    terms = results.words.ids[ranges(results.tree.firsts[phrases], lengths)]
    rows = np.repeat(np.arange(len(phrases)), lengths)
    shape = (len(phrases), len(results.words.terms))
    return unit_rows(csr_array((results.term_weights[terms], (rows, terms)), shape=shape), np.float64)


def _abstract_concepts(snippets: csr_array) -> Floats:
    """Terms by concepts: the first singular vectors, as many as keep the threshold's share of the Frobenius norm."""
    products = (snippets @ snippets.T).toarray()
    size = len(products)
    squares, directions = scipy.linalg.eigh(products, subset_by_index=(max(0, size - _ABSTRACT_CONCEPTS), size - 1))
    squares, directions = squares[::-1], directions[:, ::-1]
    count = int(np.searchsorted(np.cumsum(squares), _CANDIDATE_LABEL_THRESHOLD**2 * np.trace(products))) + 1
    concepts: Floats = snippets.T @ (directions[:, :count] / np.sqrt(np.maximum(squares[:count], 1e-12)))
    return concepts


def _distinct_labels(
    closeness: Floats, candidates: csr_array, snippets: csr_array
) -> Iterator[tuple[int, float, Floats]]:
    """Each concept's label, with its score and its cosine to every result, unless a better one describes the same.

    A concept may blend two subjects of one size, so a phrase that is nearly as close as the first may stand in.
    """
    taken = np.zeros((0, snippets.shape[0]))
    for scores in closeness.T[np.argsort(-closeness.max(axis=0), kind="stable")]:
        closest = np.argsort(-scores, kind="stable")[:_STAND_INS]
        closest = closest[scores[closest] >= _NEARLY_AS_CLOSE * scores[closest[0]]]
        for candidate, matches in zip(closest, (candidates[closest] @ snippets.T).toarray(), strict=True):
            direction = matches / max(float(np.linalg.norm(matches)), 1e-9)
            if np.all(taken @ direction <= _LABEL_SIMILARITY_THRESHOLD):
                taken = np.vstack([taken, direction])
                yield int(candidate), float(scores[candidate]), matches
                break
