"""From material to a model."""

from dataclasses import replace

from rubricator.core import attributes
from rubricator.core.filing.strategies import strategy_named
from rubricator.core.filing.training import teach
from rubricator.core.learning.learners import learner_named
from rubricator.core.learning.sampling import within_reach
from rubricator.core.learning.training_set import Progress, TrainingSet, silent
from rubricator.core.model import Model
from rubricator.core.settings import Settings
from rubricator.core.text import Analyzer, language_code
from rubricator.errors import InputError


def check_settings(settings: Settings) -> None:
    """Refuse a language, learner or strategy that does not exist."""
    language_code(settings.language)
    learner_named(settings.learner)
    attributes.learner_named(settings.attribute_learner)
    strategy_named(settings.strategy)


def fit_model(material: TrainingSet, progress: Progress = silent) -> Model:
    """The same material always gives the same model."""
    check_settings(material.settings)
    if not len(material.taxonomy):
        raise InputError("there are no concepts to file under: import some, or train on labelled documents")
    progress("Reading the examples")
    taken = replace(material, examples=within_reach(material.examples))
    analyzer = Analyzer(material.settings.language)
    tokens = analyzer.documents(example.document for example in taken.examples)
    filer = teach(taken, analyzer, tokens, progress)
    left_out = filer.record.left_out + len(material.examples) - len(taken.examples)
    filer = replace(filer, record=replace(filer.record, left_out=left_out))
    return Model(material.settings, filer, attributes.AttributeModel.fit(taken, analyzer, tokens, progress))
