"""The learners, by name."""

from collections.abc import Mapping

from rubricator.core.learning.learners.base import Learner, Lesson
from rubricator.core.learning.learners.probabilistic import Probabilistic
from rubricator.core.learning.learners.rocchio import Rocchio
from rubricator.core.learning.learners.softmax_regression import Discriminative
from rubricator.core.learning.learners.tfidf import Tfidf
from rubricator.errors import InputError

__all__ = ["LEARNERS", "Learner", "Lesson", "learner_named"]

LEARNERS: Mapping[str, Learner] = {
    "discriminative": Discriminative(),
    "rocchio": Rocchio(),
    "tfidf": Tfidf(),
    "probabilistic": Probabilistic(),
}


def learner_named(name: str) -> Learner:
    if name not in LEARNERS:
        raise InputError(f'there is no learner "{name}": choose one of {", ".join(LEARNERS)}')
    return LEARNERS[name]
