"""The compiled way from text to scores agrees with a plain one, in many scripts."""

from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_array
from scipy.special import logsumexp

from rubricator.core.documents import Document
from rubricator.core.filing.sources.centroids import CentroidSource
from rubricator.core.learning.features.ngrams import NgramOptions, NgramVectorizer
from rubricator.core.learning.hierarchy import Tree
from rubricator.core.learning.learners.softmax_regression import SoftmaxRegression
from rubricator.core.text import Analyzer
from support.plain_scoring import PlainScorer
from support.topics import tree

KNOWN = (
    "washing WASHED Ann's café Straße ﬁlter 42 x Häuser kirjastoissa İstanbul λόγος ΛΟΓΟΙ книги Книга كِتَاب الكتب "
    "שָׁלוֹם हिन्दी भाषाओं தமிழ் ภาษาไทย 東京都 カタカナ 한국어 sixteen0letters0 sixteen0letters0and0more"
)
ODD = " \n\0.-'’<b>&;\u0301\u064b\u00ad\u200d\ufe70\ud800😀aS京"
TEXTS = st.lists(st.sampled_from([*KNOWN.split(), KNOWN]) | st.text(ODD, max_size=4) | st.text(max_size=6), max_size=8)
DOCUMENTS = st.lists(st.builds(Document, st.just(""), TEXTS.map("".join), TEXTS.map(" ".join)), max_size=4)
SHAPES = {
    "few classes": (6, 3, 0.3),
    "many classes": (200, 5, 0.3),
    "few weights for each class": (900, 5, 0.002),
    "fewer weights than parents": (900, 301, 0.002),
}


@cache
def scorers(language, classes, parents, density):
    """Random weights. One class has two parents, and one is an inner concept."""
    analyzer, random = Analyzer(language), np.random.default_rng(0)
    paths = [f"top{n % 2}/middle{n % parents}-{n % 2}/leaf{n}" for n in range(classes)]
    nodes = Tree(tree(*paths, "top1/leaf0"), [*(f"leaf{n}" for n in range(classes)), "top0"])
    vectorizer = NgramVectorizer.fit(analyzer.texts([KNOWN, KNOWN]), NgramOptions(3, 12, chars=language != "en"))
    shape = len(nodes), len(vectorizer)
    weights = random.normal(0, 4, shape) * (random.random(shape) < density * random.random(shape[1]))
    idf = np.append(random.integers(6, size=len(vectorizer) - 1), 1).astype(np.float32)
    examples, centroids = np.ones(len(nodes.classes), np.int64), csr_array(weights.astype(np.float32))
    source = CentroidSource(SoftmaxRegression(), nodes, vectorizer, idf, centroids, centroids[nodes.leaves], examples)
    return analyzer, source, PlainScorer(source, language)


@pytest.mark.parametrize("shape", SHAPES)
@settings(derandomize=True, max_examples=30, deadline=None)
@given(DOCUMENTS, st.sampled_from(["en", "el", "ar", "hi", "ru", "ja"]))
def test_the_kernels_give_the_plain_scores_of_the_best_classes(shape, documents, language):
    analyzer, source, plain = scorers(language, *SHAPES[shape])
    scores = source.score(analyzer.documents(documents))
    for row, document in enumerate(documents):
        vector = scores.vectors[[row]]
        assert dict(zip(vector.indices, vector.data, strict=True)) == pytest.approx(plain.vector(document), abs=1e-5)
        own, expected = np.array(list(plain.scores(document))).T
        listed, found = map(np.array, zip(*scores.classes.row(row), strict=True))
        assert len(set(listed)) == min(len(expected), 32)
        assert found == pytest.approx(expected[listed], abs=1e-4)
        others = np.setdiff1d(np.arange(len(expected)), listed)
        # Where weights are few, a class is a candidate only by weights of its own.
        assert (expected[others[own[others] != 0]] <= found.min() + 1e-4).all()
        if shape == "many classes" and len(vector.data) > 10:
            rest = logsumexp(source.learner.sharpness * expected[others], b=1 / len(others)) / source.learner.sharpness
            assert scores.classes.rest[row] == pytest.approx(rest, abs=1e-2)
