"""Lingo (Osiński, 2003): find the labels first, then the results that each describes."""

import numpy as np
from scipy.linalg import eigh
from scipy.sparse import csr_array

from rubricator.core.arrays import Floats, Ints, ranges
from rubricator.core.clustering.results import Draft, Results, unit_rows

_CANDIDATE_LABEL_THRESHOLD = 0.8
_ABSTRACT_CONCEPTS = 20
_LABEL_SIMILARITY_THRESHOLD = 0.4
_SNIPPET_ASSIGNMENT_THRESHOLD = 0.1


def lingo(results: Results) -> list[Draft]:
    phrases = np.flatnonzero((results.labels.worth > 0) & (results.tree.complete | (results.tree.lengths == 1)))
    if not len(phrases):
        return []
    frequent = results.words.holders > 1
    snippets = unit_rows(csr_array(results.vectors * frequent))
    candidates = _as_vectors(results, phrases)

    # Of phrases that are about as close to a concept, the one that reads better wins.
    closeness = np.abs(candidates @ _abstract_concepts(snippets)) * results.labels.worth[phrases, None] ** 0.25
    chosen = closeness.argmax(axis=0)
    label_scores = closeness.max(axis=0)
    order = np.argsort(-np.round(label_scores, 9), kind="stable")
    chosen, label_scores = chosen[order], label_scores[order]

    matches = (candidates[chosen] @ snippets.T).toarray()
    scored = []
    for label in _distinct(matches):
        members = np.flatnonzero(matches[label] > _SNIPPET_ASSIGNMENT_THRESHOLD)
        if len(members) > 1:
            draft = Draft(members, [results.labels.of_phrase(int(phrases[chosen[label]]))])
            scored.append((label_scores[label] * len(members), draft))
    return [draft for _, draft in sorted(scored, key=lambda pair: -pair[0])]


def _as_vectors(results: Results, phrases: Ints) -> csr_array:
    """Each phrase as a small document."""
    lengths = results.tree.lengths[phrases]
    terms = results.words.ids[ranges(results.tree.firsts[phrases], lengths)]
    rows = np.repeat(np.arange(len(phrases)), lengths)
    shape = (len(phrases), len(results.words.terms))
    return unit_rows(csr_array((results.term_weights[terms], (rows, terms)), shape=shape))


def _abstract_concepts(snippets: csr_array) -> Floats:
    """Terms by concepts: the first singular vectors, as many as keep the threshold's share of the Frobenius norm."""
    products = (snippets @ snippets.T).toarray()
    size = len(products)
    squares, directions = eigh(products, subset_by_index=(max(0, size - _ABSTRACT_CONCEPTS), size - 1))
    squares, directions = squares[::-1], directions[:, ::-1]
    count = int(np.searchsorted(np.cumsum(squares), _CANDIDATE_LABEL_THRESHOLD**2 * np.trace(products))) + 1
    concepts: Floats = snippets.T @ (directions[:, :count] / np.sqrt(np.maximum(squares[:count], 1e-12)))
    return concepts


def _distinct(matches: Floats) -> list[int]:
    """Of labels that describe much the same results, the first."""
    unit = matches / np.maximum(np.linalg.norm(matches, axis=1, keepdims=True), 1e-9)
    alike = unit @ unit.T > _LABEL_SIMILARITY_THRESHOLD
    kept: list[int] = []
    for label in range(len(matches)):
        if not alike[label, kept].any():
            kept.append(label)
    return kept
