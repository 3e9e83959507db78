"""How good a clustering is, judged by its own words (Belaïd and Alusse, sections 3.2 and 4)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from rubricator.core.arrays import Ints


@dataclass(frozen=True, slots=True)
class Measures:
    """The leftovers are no cluster here.

    `precision` is 1 when a cluster's results all have the same words, `recall` when no two clusters share a word.
    `coverage` is the share of results in a cluster, and `dispersion` the clusters for each result. `overlap` is
    memberships for each result, less 1: leftovers can bring it below 0.
    """

    precision: float = 0
    recall: float = 0
    coverage: float = 0
    overlap: float = 0
    dispersion: float = 0


def measure(clusters: Sequence[Ints], counts: csr_array) -> Measures:
    """`counts` is results by words."""
    size = counts.shape[0]
    if not clusters:
        return Measures(overlap=-1 if size else 0)
    sizes = np.array([len(members) for members in clusters])
    members = np.concatenate(clusters)
    places = (np.repeat(np.arange(len(clusters)), sizes), members)
    has_word = counts.sign()
    holders = csr_array((np.ones(len(members)), places), shape=(len(clusters), size)) @ has_word
    distinct_words = np.maximum(np.diff(holders.indptr), 1)
    classified = np.unique(members)
    # Equations 2 to 4, then 5 to 7. Equations 3 and 6 divide by the cluster's number of distinct words.
    precision = holders.sum(axis=1) / sizes / distinct_words
    recall = holders @ (1 / np.maximum(has_word[classified].sum(axis=0), 1)) / distinct_words
    figures = (precision.mean(), recall.mean(), len(classified) / size, len(members) / size - 1, len(clusters) / size)
    return Measures(*(round(float(figure), 4) for figure in figures))
