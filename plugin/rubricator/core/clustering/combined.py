"""The combination of all other classifications (Belaïd and Alusse, section 3.1)."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from rubricator.core.arrays import Ints
from rubricator.core.clustering.agglomeration import agglomerate, cosines, relative_cut
from rubricator.core.clustering.labels import Label
from rubricator.core.clustering.results import AnalyzedResults, Clusterer, Draft, name_drafts

_CANDIDATES = 8


@dataclass(frozen=True, slots=True)
class Combined:
    classifications: Mapping[str, Clusterer]

    def __call__(self, results: AnalyzedResults) -> list[Draft]:
        spellings: dict[str, Label] = {}
        classes = []
        for name, classify in self.classifications.items():
            if weight := results.profile.weight(name):
                for label, members in name_drafts(classify(results)):
                    spellings.setdefault(topic := results.vocabulary.gist(label.text) or label.key, label)
                    classes.append((topic, members, weight))
        if not classes:
            return []
        topics, matrix = cross_matrix(classes, len(results))
        by_result = csr_array(matrix.T)
        similarities = cosines(by_result)
        classified = np.flatnonzero(np.diag(similarities))
        similarities = similarities[np.ix_(classified, classified)]
        totals = matrix.sum(axis=1)
        drafts = []
        for members in agglomerate(similarities, relative_cut(similarities, results.profile.cut), smallest=1):
            inside = by_result[classified[members]].sum(axis=0)
            # A lone result keeps only a label that is all its own, such as a reader's keyword.
            fit = inside**2 / totals * (len(members) > 1 or inside == totals)
            best = np.argsort(-fit, kind="stable")[:_CANDIDATES]
            drafts.append(Draft(classified[members], [spellings[topics[row]] for row in best[fit[best] > 0]]))
        return drafts


def cross_matrix(classes: Iterable[tuple[str, Ints, float]], size: int) -> tuple[list[str], csr_array]:
    """Labels by results, from each class's label, results and classifier's weight: M = Σₖ (d ∈ Cₖ(ω)) · pₖ."""
    labels, members, weights = zip(*classes, strict=True)
    rows = {label: number for number, label in enumerate(dict.fromkeys(labels))}
    sizes = [len(own) for own in members]
    places = (np.repeat([rows[label] for label in labels], sizes), np.concatenate(members))
    return list(rows), csr_array((np.repeat(np.array(weights, dtype=float), sizes), places), shape=(len(rows), size))
