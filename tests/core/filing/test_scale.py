import random
import tracemalloc
from io import BytesIO

import numpy as np
import pytest
from scipy.sparse import csr_array, random_array

from rubricator.core.arrays.sparse import copy_transposed, transposed
from rubricator.core.documents import Document, Example
from rubricator.core.filing.cross_validation import CrossValidation
from rubricator.core.languages import analyzer_for
from rubricator.core.learning.learners.softmax_regression import SoftmaxRegression
from rubricator.core.learning.packing import pack_arrays, unpack_arrays
from rubricator.core.learning.training_set import TrainingSet
from support.topics import TOPICS, examples, fit, tree


@pytest.fixture
def data():
    material = TrainingSet(TOPICS, examples(1800))
    analyzer = analyzer_for(material.settings, TOPICS)
    return CrossValidation(material, analyzer, analyzer.documents(each.document for each in material.examples))


def test_a_fold_goes_on_from_a_shared_fit_that_no_held_out_label_has_reached(data, monkeypatch):
    resumed, starts = SoftmaxRegression.resumed, []

    def noting(self, matrix, start):
        starts.append(start.centroids)
        return resumed(self, matrix, start)

    monkeypatch.setattr(SoftmaxRegression, "resumed", noting)
    first, second, third = data.folds[:3]
    data.fit(first)
    learned = data.fit(second)
    assert starts[0] is starts[1]
    assert (
        data.truth[second.tested].indices.tolist()
        == data.score(learned, second.tested).centroids.classes.best().tolist()
    )

    data.fit(third)
    data.truth.indices[second.withheld] = 0
    assert (data.fit(second).centroids != learned.centroids).nnz == 0


def test_a_shared_fit_that_has_seen_a_held_out_example_is_not_used(data):
    fold = data.folds[0]
    alone = data.fitter.fit(~fold.withheld, fold.tested)
    seen = ~fold.withheld
    seen[fold.tested[0]] = True
    data.fitter.share(seen)
    assert (data.fitter.fit(~fold.withheld, fold.tested).centroids != alone.centroids).nnz == 0


def many(leaves, taught, each):
    """A model in which a leaf is told by two words together, each of which some other leaves have too."""
    chance = random.Random(0)

    def text(leaf):
        return " ".join([f"row{leaf // 20}", f"seat{leaf % 20}", *(f"w{chance.randrange(200)}" for _ in range(3))])

    taxonomy = tree(*(f"p{leaf // 20}/c{leaf}" for leaf in range(leaves)))
    given = [Example(f"{leaf}-{n}", "", text(leaf), (f"c{leaf}",)) for leaf in range(taught) for n in range(each)]
    return fit(taxonomy, given, language="none"), [Document(str(leaf), "", text(leaf)) for leaf in range(taught)]


def share_right(filings):
    return np.mean([filing.concepts == (f"c{leaf}",) for leaf, filing in enumerate(filings)])


def test_many_classes_are_learned_against_their_closest_rivals():
    model, documents = many(300, 300, 7)
    assert share_right(model.classify(documents, strategy="flat")) > 0.9


def test_a_large_tree_is_learned_and_filed_without_an_array_of_documents_by_concepts():
    model, documents = many(10_000, 300, 7)
    assert share_right(model.classify(documents, strategy="flat")) > 0.9
    tracemalloc.start()
    try:
        model.decide(model.predict(documents * 2), *model.choices(None, None))
        assert tracemalloc.get_traced_memory()[1] < 600 * 10_000 * 4 / 2
    finally:
        tracemalloc.stop()


def test_weights_are_turned_round_and_copied_only_into_the_room_that_there_is():
    source = csr_array(random_array((7, 9), density=0.6, dtype=np.float32, rng=0))
    dense, room = source.toarray().T, np.random.default_rng(0).random((9, 7)) < 0.5
    room[0], room[1] = True, False
    assert np.array_equal(transposed(source, 0.5).toarray(), dense * (dense >= 0.5))
    target = csr_array(room.astype(np.float32))
    target.data[:] = 0
    copy_transposed(source, target)
    assert np.array_equal(target.toarray(), dense * room)


def test_arrays_are_packed_as_numpy_saves_them_and_no_pickle_is_read():
    arrays = [np.arange(6).reshape(2, 3), np.ones(2, [("feature", "<i4"), ("weight", "<f2")]), np.zeros(0)]
    saved = BytesIO()
    for array in arrays:
        np.save(saved, array)
    assert pack_arrays(*arrays) == saved.getvalue()
    np.save(saved, arrays[0].T)
    assert [each.tolist() for each in unpack_arrays(saved.getvalue())] == [a.tolist() for a in (*arrays, arrays[0].T)]
    np.save(saved, np.array([{}]))
    with pytest.raises(ValueError, match="OBJECT"):
        unpack_arrays(saved.getvalue())
