"""The attribute learners, by name."""

from rubricator.core.learning.learners.flat import Learner
from rubricator.core.learning.learners.naive_bayes import NaiveBayes
from rubricator.core.learning.learners.ridge import Discriminative
from rubricator.errors import InputError

LEARNERS: dict[str, Learner] = {"discriminative": Discriminative(), "naive-bayes": NaiveBayes()}


def learner_named(name: str) -> Learner:
    if name not in LEARNERS:
        raise InputError(f'there is no attribute learner "{name}": choose one of {", ".join(LEARNERS)}')
    return LEARNERS[name]
