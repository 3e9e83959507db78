"""The learners, by name."""

from collections.abc import Mapping
from typing import TypeVar

from rubricator.core.learning.learners.base import FlatLearner, Learner
from rubricator.core.learning.learners.naive_bayes import NaiveBayes
from rubricator.core.learning.learners.one_vs_rest import OneVsRest
from rubricator.core.learning.learners.probabilistic import Probabilistic
from rubricator.core.learning.learners.ridge import RidgeClassifier
from rubricator.core.learning.learners.rocchio import Rocchio
from rubricator.core.learning.learners.softmax_regression import SoftmaxRegression
from rubricator.core.learning.learners.tfidf import Tfidf
from rubricator.errors import InputError

T = TypeVar("T")

LEARNERS: Mapping[str, Learner] = {
    "discriminative": SoftmaxRegression(),
    "rocchio": Rocchio(),
    "tfidf": Tfidf(),
    "probabilistic": Probabilistic(),
}
ONE_VS_REST: Learner = OneVsRest()
"""What "discriminative" means where most examples have several concepts, and documents may get several."""
ATTRIBUTE_LEARNERS: Mapping[str, FlatLearner] = {"discriminative": RidgeClassifier(), "naive-bayes": NaiveBayes()}


def learner_named(name: str, learners: Mapping[str, T], kind: str = "learner") -> T:
    if name not in learners:
        raise InputError(f'there is no {kind} "{name}": choose one of {", ".join(learners)}')
    return learners[name]
