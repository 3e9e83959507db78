"""Suffix tree clustering (Zamir and Etzioni, 1998)."""

import numpy as np
import scipy
from scipy.sparse import csr_array

from rubricator.core.arrays import Floats, Ints
from rubricator.core.clustering.results import AnalyzedResults, Draft
from rubricator.core.text.stop_words import Role

_BASE_CLUSTERS = 60
_WORTH_BY_LENGTH = ((0, 1, 6), (0, 1, 3.5))
_MERGING_OVERLAP = 0.5
_ABOVE_CHANCE = 2
_NEW_SHARE = 0.5
_CLUSTERS = 20
_CANDIDATES = 8


def stc(results: AnalyzedResults) -> list[Draft]:
    phrases, scores = _base_clusters(results)
    if not len(phrases):
        return []
    members = results.tree.members[phrases]
    components = _merge(members)
    drafts: list[Draft] = []
    covered = np.zeros(len(results), dtype=bool)
    for component in np.argsort(-np.bincount(components, scores), kind="stable").tolist():
        bases = np.flatnonzero(components == component)
        held = np.unique(members[bases].indices)
        # A cluster that mostly repeats better ones would only lengthen the list.
        if np.mean(~covered[held]) >= _NEW_SHARE and (draft := _draft(results, phrases[bases], held)).labels:
            covered[held] = True
            drafts.append(draft)
            if len(drafts) == _CLUSTERS:
                break
    return drafts


def _base_clusters(results: AnalyzedResults) -> tuple[Ints, Floats]:
    """The best nodes of the tree by s(B) = |B| · f(|P|), where only words that say something count in |P|."""
    tree, words = results.tree, results.words
    lengths = tree.sum_over_words((words.roles == Role.TELLING) * words.distinction[words.ids] ** 2)
    scores = np.round(tree.sizes * np.interp(lengths, *_WORTH_BY_LENGTH) * tree.branches, 6)
    best = np.argsort(-scores, kind="stable")[:_BASE_CLUSTERS]
    best = best[scores[best] > 0]
    return best, scores[best]


def _merge(members: csr_array) -> Ints:
    """Base clusters are joined when what they share is most of each, and more than such large ones share by chance."""
    shared = (members @ members.T).toarray()
    sizes = np.diag(shared)
    by_chance = np.outer(sizes, sizes) / members.shape[1]
    alike = (shared > _MERGING_OVERLAP * np.maximum.outer(sizes, sizes)) & (shared >= _ABOVE_CHANCE * by_chance)
    components: Ints = scipy.sparse.csgraph.connected_components(csr_array(alike))[1]
    return components


def _draft(results: AnalyzedResults, phrases: Ints, members: Ints) -> Draft:
    fit = (results.labels.worth * results.labels.prominence * results.tree.sizes)[phrases]
    best = np.argsort(-fit, kind="stable")[:_CANDIDATES]
    return Draft(members, [results.labels.of_phrase(phrase) for phrase in phrases[best[fit[best] > 0]].tolist()])
