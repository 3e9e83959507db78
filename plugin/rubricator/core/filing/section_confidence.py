"""The chance that a section's concept is one of its document's, and no mere digression."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from rubricator.core.arrays import Flags, Floats, Ints
from rubricator.core.arrays.shortlists import entries
from rubricator.core.arrays.sparse import keep, paired_dots
from rubricator.core.filing.chances import Chances
from rubricator.core.filing.sections import Sections
from rubricator.core.learning.logistic import Weights, fit_logistic, log_odds, logistic, prior_means

_OF_DOCUMENTS = {
    "constant": (-1.5, 1.5),
    "length of the other topics": (2.0, 0.5),
    "their share of the text": (0.5, 0.5),
    "their lead over the main guess": (1.5, 0.7),
    "the main section's lead over theirs": (1.5, 0.7),
    "words in common": (-1.0, 0.7),
    "rare words in common": (-0.8, 0.7),
    "their share that the main topic encloses": (-3.0, 1.0),
}
_OF_SECTIONS = {
    "constant": (0.5, 1.5),
    "log-odds": (1.0, 0.4),
    "length": (0.0, 0.5),
    "share of the text": (0.5, 0.7),
    "specificity": (0.0, 0.7),
    "sections": (0.0, 0.5),
    "rare words in common with a neighbour": (-0.2, 0.3),
    "interruption": (-1.0, 1.0),
}
_PRIOR_OF_DOCUMENTS, _PRIOR_OF_SECTIONS = prior_means(_OF_DOCUMENTS), prior_means(_OF_SECTIONS)
_RARE = 0.45
"""Of the highest IDF."""


@dataclass(frozen=True, slots=True)
class SectionConfidence:
    """Two logistic regressions: whether `documents` have several topics at all, and if so, which `sections` are right.

    A whole document tells a change of topic from a digression far better than any one of its sections does.
    """

    documents: Weights = _PRIOR_OF_DOCUMENTS
    sections: Weights = _PRIOR_OF_SECTIONS

    @classmethod
    def fit(cls, held_out: Sequence[tuple[Sections, csr_array]]) -> "SectionConfidence":
        """Each batch comes with the true classes of its documents."""
        if not held_out:
            return cls()
        columns = []
        for sections, truth in held_out:
            several, cells = np.diff(truth.indptr) > 1, sections.chances
            documents, owners = np.unique(sections.scored.owners), sections.scored.owners[cells.rows]
            right = entries(truth @ sections.evidence.tree.lineages, owners, cells.concepts) > 0
            by_document = _of_documents(sections)[documents], several[documents]
            columns.append((*by_document, _of_sections(sections)[several[owners]], right[several[owners]]))
        of_documents, several, of_sections, right = map(np.concatenate, zip(*columns, strict=True))
        return cls(fit_logistic(of_documents, several, _OF_DOCUMENTS), fit_logistic(of_sections, right, _OF_SECTIONS))

    def of(self, sections: Sections, documents: int) -> tuple[Floats, Chances]:
        """Of a batch of so many documents: each one's chance to have several topics, and the chances of those."""
        cells, owners, several = sections.chances, sections.scored.owners[sections.chances.rows], np.zeros(documents)
        several[owners] = logistic(_of_documents(sections), self.documents)[owners]
        chances = several[owners] * logistic(_of_sections(sections), self.sections)
        return several, Chances(owners, cells.concepts, chances)


def _of_documents(sections: Sections) -> Floats:
    """A document's longest section is its main one. Those with another guess are its other topics."""
    evidence, owners, lengths = sections.evidence, sections.scored.owners, sections.scored.tokens.lengths
    guesses, scores = evidence.guesses, evidence.scores.centroids
    mains: Ints = np.lexsort((-lengths, owners))[np.searchsorted(owners, owners)]
    others = lengths * (guesses != guesses[mains])

    def mean(values: Floats) -> Floats:
        return np.asarray(np.bincount(owners, others * values) / np.maximum(np.bincount(owners, others), 1))

    def lead(rows: Ints, over: Ints) -> Floats:
        return np.arcsinh(evidence.best_scores[rows] - scores.classes[rows, over] * scores.source.learner.sharpness)

    vectors, rare = scores.vectors, _rare_words(sections)
    length = np.bincount(owners, others * sections.sure)
    signals = {
        "constant": np.ones(len(length)),
        "length of the other topics": np.log1p(length) - 4.5,
        "their share of the text": np.log(length / np.maximum(np.bincount(owners, lengths), 1) + 0.01) + 1,
        "their lead over the main guess": mean(lead(evidence.rows, guesses[mains])) - 2,
        "the main section's lead over theirs": mean(lead(mains, guesses)) - 2,
        "words in common": mean(np.log(paired_dots(vectors, vectors, mains) + 0.01) + 3),
        "rare words in common": mean(np.log(paired_dots(rare, rare, mains) + 0.002) + 5),
        "their share that the main topic encloses": mean(_enclosed(owners, guesses == guesses[mains])),
    }
    return np.stack([signals[name] for name in _OF_DOCUMENTS], axis=-1)


def _of_sections(sections: Sections) -> Floats:
    tree, cells, lengths = sections.evidence.tree, sections.chances, sections.scored.tokens.lengths
    owners, whole = sections.scored.owners[cells.rows], np.bincount(sections.scored.owners, lengths)
    _, pair = np.unique(owners * len(tree) + cells.concepts, return_inverse=True)
    in_common, interrupts = _among_neighbours(sections)
    signals = {
        "constant": np.ones(len(pair)),
        "log-odds": log_odds(cells.values),
        "length": np.log(lengths[cells.rows]) - 4,
        "share of the text": np.log(np.bincount(pair, lengths[cells.rows] * cells.values)[pair] / whole[owners]) + 1,
        "specificity": tree.specificity[cells.concepts] - 1,
        "sections": np.log(np.bincount(sections.scored.owners)[owners] / 2),
        "rare words in common with a neighbour": np.log(in_common[cells.rows] + 0.002) + 5,
        "interruption": interrupts[cells.rows],
    }
    return np.stack([signals[name] for name in _OF_SECTIONS], axis=-1)


def _enclosed(owners: Ints, marked: Flags) -> Floats:
    """1 for the sections with marked ones of their document both before and after them."""
    before = np.concatenate([[0], np.cumsum(marked)])
    first, end = (before[np.searchsorted(owners, owners, side)] for side in ("left", "right"))
    return np.asarray((first < before[:-1]) & (before[1:] < end), np.float64)


def _among_neighbours(sections: Sections) -> tuple[Floats, Flags]:
    """How much each section shares with the one before or after it, and whether those two have one topic."""
    owners, rows, guesses = sections.scored.owners, sections.evidence.rows, sections.evidence.guesses
    before = np.where(np.diff(owners, prepend=-1) == 0, rows - 1, rows + 1)
    after = np.where(np.diff(owners, append=-1) == 0, rows + 1, rows - 1)
    rare = _rare_words(sections)
    in_common = np.maximum(paired_dots(rare, rare, before), paired_dots(rare, rare, after))
    return in_common, (before != after) & (guesses[before] == guesses[after]) & (guesses[before] != guesses)


def _rare_words(sections: Sections) -> csr_array:
    vectors, idf = sections.evidence.scores.centroids.vectors, sections.evidence.scores.centroids.source.idf
    return keep(vectors, idf[vectors.indices] > _RARE * idf.max())
