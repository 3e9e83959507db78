from math import log, sqrt

import numpy as np
import pytest
from scipy.sparse import csr_array

from rubricator.core.documents import Example
from rubricator.core.learning.features.ngrams import WORD
from rubricator.core.learning.hierarchy import Tree
from rubricator.core.learning.learners import LEARNERS
from rubricator.core.learning.learners.base import TrainingMatrix
from support.topics import TOPICS, examples, file_one, fit, tree


def centroids(learner):
    """Three documents over three words; the first two are under `a`, and the last under `b`."""
    nodes = Tree(tree("top/a", "top/b"), "ab")
    counts = csr_array(np.array([[1, 1, 0], [1, 0, 0], [0, 1, 1]], np.float32))
    idf, kinds = 1 + np.log(3 / np.array([2, 2, 1])), np.full(3, WORD)
    vectors = LEARNERS[learner].vectors(counts, idf, kinds)
    matrix = TrainingMatrix(counts, idf, kinds, vectors, nodes.truth("aab"), nodes, 0, np.zeros(0, np.float32))
    learned = LEARNERS[learner].centroids(matrix)
    return dict(zip(nodes.ids, learned.toarray(), strict=True))


def unit(*values):
    return pytest.approx(np.array(values) / np.linalg.norm(values), abs=1e-5)


def test_rocchio_moves_towards_its_examples_and_away_from_the_rest():
    common, rare = 1 + log(3 / 2), 1 + log(3)
    other = common / sqrt(common**2 + rare**2)
    assert centroids("rocchio")["a"] == unit(16 * (sqrt(0.5) + 1) / 2, 16 * sqrt(0.5) / 2 - 4 * other, 0)


def test_tfidf_treats_a_concept_and_a_parent_each_as_one_document():
    assert centroids("tfidf")["a"] == unit(2 * log(3 / 2), log(3 / 2), 0)
    assert centroids("tfidf")["top"] == unit(2 * log(3 / 2), 2 * log(3 / 2), log(3))


def test_the_probabilistic_weights_are_the_chances_of_a_concept_given_a_word():
    learned = centroids("probabilistic")
    assert np.array([learned["a"], learned["b"]]) == pytest.approx(np.array([[1, 0.5, 0], [0, 0.5, 1]]))


@pytest.mark.parametrize("learner", LEARNERS)
def test_every_learner_tells_clear_topics_apart(learner):
    model, new = fit(TOPICS, examples(60), learner=learner), examples(30, seed=1)
    filings = model.classify([example.document for example in new], strategy="flat")
    assert [filing.concepts for filing in filings] == [example.concepts for example in new]


def teach(**texts):
    labelled = [Example(text, "", text, (concept,)) for concept, each in texts.items() for text in each]
    return fit(tree(*texts), labelled)


def test_a_new_compound_borrows_from_the_words_inside_it():
    model = teach(one=["boat harbour", "sailing boat"], two=["garden hose", "rose garden"])
    assert [file_one(model, text, strategy="flat").concepts for text in ("motorboat", "beergarden")] == [
        ("one",),
        ("two",),
    ]


def test_the_order_of_two_words_can_decide():
    model = teach(one=["chocolate milk", "cold chocolate milk"], two=["milk chocolate", "cold milk chocolate"])
    assert file_one(model, "milk chocolate bar", strategy="flat").concepts == ("two",)
    assert file_one(model, "chocolate milk bar", strategy="flat").concepts == ("one",)


def test_the_title_outweighs_the_text():
    model = teach(one=["boat harbour", "sailing boat"], two=["garden hose", "rose garden"])
    assert file_one(model, "garden", title="boat", strategy="flat").concepts == ("one",)
    assert file_one(model, "boat", title="garden", strategy="flat").concepts == ("two",)
