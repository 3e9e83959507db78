"""Training: from a training set to a model."""

from dataclasses import replace

from rubricator.core.attributes import AttributeModel
from rubricator.core.filing.strategies import strategy_named
from rubricator.core.filing.training import fit_filer
from rubricator.core.languages import analyzer_for
from rubricator.core.learning.learners import ATTRIBUTE_LEARNERS, LEARNERS, learner_named
from rubricator.core.learning.training_set import Progress, TrainingSet, silent, subsample
from rubricator.core.model import Model
from rubricator.core.settings import Settings
from rubricator.core.text.analysis import Analysis
from rubricator.core.text.languages import language_codes
from rubricator.errors import InputError

_SAMPLED_EXAMPLES = 2000


def check_settings(settings: Settings) -> None:
    """Refuse a language, learner or strategy that does not exist."""
    language_codes(settings.language_list)
    learner_named(settings.learner, LEARNERS)
    learner_named(settings.attribute_learner, ATTRIBUTE_LEARNERS, "attribute learner")
    strategy_named(settings.strategy)


def fit_model(training_set: TrainingSet, progress: Progress = silent) -> Model:
    """The same training_set always gives the same model."""
    check_settings(training_set.settings)
    if not len(training_set.taxonomy):
        raise InputError("there are no concepts to file under: import some, or train on labelled documents")
    progress("Reading the examples")
    taken = replace(training_set, examples=subsample(training_set.examples))
    analyzer = analyzer_for(training_set.settings, training_set.taxonomy)
    tokens = analyzer.documents(example.document for example in taken.examples)
    filer, guesses = fit_filer(taken, analyzer, tokens, progress)
    left_out = filer.record.left_out + len(training_set.examples) - len(taken.examples)
    filer = replace(filer, record=replace(filer.record, left_out=left_out))
    attributes = AttributeModel.fit(taken, analyzer, tokens, guesses, progress)
    return Model(training_set.settings, filer, attributes, Analysis.of(analyzer, _some_texts(taken)), taken.encoder)


def _some_texts(training_set: TrainingSet) -> list[str]:
    examples = training_set.examples[:: len(training_set.examples) // _SAMPLED_EXAMPLES + 1]
    names = (name for concept in training_set.taxonomy for name in (concept.label, *concept.synonyms))
    return [*(part for example in examples for part in (example.title, example.text)), *names]
