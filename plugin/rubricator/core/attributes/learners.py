"""The attribute learners, by name."""

from rubricator.core.attributes.bayes import NaiveBayes
from rubricator.core.attributes.discriminative import Discriminative
from rubricator.core.attributes.learner import Learner
from rubricator.errors import InputError

LEARNERS: dict[str, Learner] = {"discriminative": Discriminative(), "naive-bayes": NaiveBayes()}


def learner_named(name: str) -> Learner:
    if name not in LEARNERS:
        raise InputError(f'there is no attribute learner "{name}": choose one of {", ".join(LEARNERS)}')
    return LEARNERS[name]
