"""Folds for cross-validation: stratified, and grouped so that near-duplicates stay on one side."""

import numpy as np
from scipy.sparse import coo_array

from rubricator.core.arrays import Ints
from rubricator.core.text import Tokens

CROSS_VALIDATED = ("data", "seed", "checked", "spot-check")
"""The origins of the examples that are both fitted and held out."""
_BANDS, _BAND_SIZE = 8, 4
_NEAR = 0.8
_LARGEST_SERIES = 20


def repeat_groups(tokens: Tokens, also: Ints | None = None) -> Ints:
    """A number for each document, shared by repeats, near-repeats, and those alike in title or in `also`."""
    from scipy.sparse.csgraph import connected_components

    everyone = np.arange(len(tokens))
    signatures = _signatures(tokens)
    links = [_same_title(tokens), everyone if also is None else _first_alike(also)]
    for band in np.split(signatures, _BANDS, axis=1):
        first = _first_alike(band.sum(axis=1))
        links.append(np.where((signatures == signatures[first]).mean(axis=1) >= _NEAR, first, everyone))
    edges = (np.tile(everyone, len(links)), np.concatenate(links))
    graph = coo_array((np.ones(len(edges[0])), edges), shape=(len(tokens), len(tokens)))
    return np.asarray(connected_components(graph, directed=False)[1])


def assign_folds(groups: Ints, classes: Ints, folds: int) -> Ints:
    """A fold for each document. Groups stay whole, and each class is spread evenly."""
    _, firsts, group_of = np.unique(groups, return_index=True, return_inverse=True)
    order = np.lexsort((np.random.default_rng(0).random(len(firsts)), classes[firsts]))
    return np.asarray(np.argsort(order)[group_of] % folds)


def _signatures(tokens: Tokens) -> Ints:
    """MinHash (Broder 1997): two documents agree in a column as often as they share their terms."""
    hashes = np.random.default_rng(0).integers(2**31, size=(_BANDS * _BAND_SIZE, len(tokens.terms)), dtype=np.int32)
    signatures = np.zeros((len(tokens), len(hashes)), np.int64)
    filled = tokens.lengths > 0
    for column, of_terms in enumerate(hashes):
        signatures[filled, column] = np.minimum.reduceat(of_terms.take(tokens.ids), tokens.offsets[:-1][filled])
    return signatures


def _same_title(tokens: Tokens) -> Ints:
    """Replies and parts of a series share a title, but for a short "Re". A very common title links nothing."""
    telling = np.array([len(term) > 2 or not (term.isascii() and term.isalpha()) for term in tokens.terms], dtype=bool)
    hashes = np.random.default_rng(1).integers(2**40, size=len(telling)) * telling
    titles = np.zeros(len(tokens), np.int64)
    np.add.at(titles, tokens.documents[tokens.in_title], hashes[tokens.ids[tokens.in_title]])
    first = _first_alike(titles)
    linked = (titles != 0) & (np.bincount(first)[first] <= max(_LARGEST_SERIES, len(tokens) // 100))
    return np.where(linked, first, np.arange(len(tokens)))


def _first_alike(keys: Ints) -> Ints:
    _, firsts, key_of = np.unique(keys, return_index=True, return_inverse=True)
    return np.asarray(firsts[key_of])
