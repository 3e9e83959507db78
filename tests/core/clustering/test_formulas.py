"""The figures and equations of Belaïd and Alusse (2006)."""

from math import sqrt

import numpy as np
import pytest
from scipy.sparse import csr_array

from rubricator.core.clustering.agglomeration import agglomerate, cosines
from rubricator.core.clustering.combined import cross_matrix
from rubricator.core.clustering.measures import measure

FIGURE_3 = {
    "slaughter": [0, 1, 1, 0, 0, 1],
    "animal killing": [0, 3, 0, 0, 0, 1],
    "butchery": [0, 1, 0, 0, 0, 0],
    "agricultural activity": [1, 1, 1, 0, 0, 1],
    "agribusiness": [2, 1, 2, 1, 1, 3],
    "farm-produce": [1, 1, 1, 1, 1, 0],
    "aid": [3, 0, 0, 0, 0, 0],
}
# Three classifications, by their weights, that add up to the figure. Documents count from 1.
CLASSIFICATIONS = [
    (1, {"slaughter": "236", "animal killing": "26", "butchery": "2", "agricultural activity": "1236"}),
    (1, {"agribusiness": "2456", "farm-produce": "12345", "aid": "1"}),
    (2, {"animal killing": "2", "agribusiness": "136", "aid": "1"}),
]


@pytest.fixture
def figure_3():
    classes = [
        (label, np.array([int(digit) - 1 for digit in documents]), weight)
        for weight, classification in CLASSIFICATIONS
        for label, documents in classification.items()
    ]
    return cross_matrix(classes, 6)


def test_the_matrix_sums_the_weights_of_the_classifications_that_give_a_label(figure_3):
    labels, matrix = figure_3
    assert dict(zip(labels, matrix.toarray().tolist(), strict=True)) == FIGURE_3


def test_documents_are_compared_by_the_cosine_of_their_columns(figure_3):
    similarities = cosines(csr_array(figure_3[1].T))
    assert similarities[0] == pytest.approx(
        [1, 4 / sqrt(210), 6 / sqrt(105), 3 / sqrt(30), 3 / sqrt(30), 7 / sqrt(180)]
    )
    assert similarities[2, 5] == pytest.approx(8 / sqrt(84))
    assert [members.tolist() for members in agglomerate(similarities, 0.85)] == [[2, 5], [3, 4]]


def test_precision_and_recall_follow_equations_2_to_7():
    # The first two classes of figure 5; a word counts once however often a document has it.
    words = csr_array(np.array([[0, 1, 0, 1], [1, 9, 0, 1], [0, 0, 1, 0], [1, 1, 1, 0]]))
    measures = measure([np.array([0, 1]), np.array([2, 3])], words)
    assert measures.precision == pytest.approx(((1 / 2 + 1 + 1) / 3 + (1 / 2 + 1 / 2 + 1) / 3) / 2, abs=1e-4)
    assert measures.recall == pytest.approx(((1 / 2 + 2 / 3 + 1) / 3 + (1 / 2 + 1 / 3 + 1) / 3) / 2, abs=1e-4)


def test_coverage_and_overlap_are_those_of_figure_7():
    # Lingo on "transport": 28 results, 7 classes, 34 memberships, 10 results left over.
    classes = [np.arange(start, start + 5) for start in (0, 2, 4, 6, 8, 10)] + [np.arange(14, 18)]
    measures = measure(classes, csr_array(np.ones((28, 1))))
    assert (measures.coverage, measures.overlap, measures.dispersion) == pytest.approx((0.64, 0.21, 0.25), abs=0.005)
