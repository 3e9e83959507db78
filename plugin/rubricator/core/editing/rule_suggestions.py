"""Rule suggestions for concepts and attributes, where the learners with today's rules still go wrong."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from rubricator.core.arrays.masses import Masses
from rubricator.core.arrays.sparse import incidence
from rubricator.core.attributes.cross_validation import AttributeFolds
from rubricator.core.attributes.training import fit_weights
from rubricator.core.filing.training import fit_filer
from rubricator.core.learning.folds import assign_folds, repeat_groups
from rubricator.core.learning.training_set import TrainingSet, silent, subsample
from rubricator.core.rules import concept_reach
from rubricator.core.rules.rule import Rule, TargetKind
from rubricator.core.rules.suggestions import Mine, Suggestion, suggest
from rubricator.core.text import Analyzer

_FEWEST_EXAMPLES = 10
_MOST_HELD_OUT = 24_000


def suggest_rules(
    training_set: TrainingSet, analyzer: Analyzer, kind: TargetKind, targets: Collection[str] = (), limit: int = 20
) -> list[Suggestion]:
    """For some targets, or for all of a kind. It takes about as long as training."""
    examples = [each for each in training_set.examples if (each.concepts if kind == "concept" else each.attribute)]
    if len(examples) < _FEWEST_EXAMPLES:
        return []
    training_set = replace(training_set, examples=subsample(examples))
    mine = (_concept_mine if kind == "concept" else _attribute_mine)(training_set, analyzer, sorted(targets))
    return suggest(mine, training_set.rules, limit)


def _attribute_mine(training_set: TrainingSet, analyzer: Analyzer, targets: Sequence[str]) -> Mine:
    folds = AttributeFolds(training_set, analyzer, analyzer.documents(each.document for each in training_set.examples))
    fitting, count = fit_weights(folds, analyzer), len(folds.examples)
    columns = np.flatnonzero([not targets or name in targets for name in folds.attributes])
    belongs = incidence(np.arange(count), folds.truth, (count, len(folds.attributes)))[:, columns]
    names = [folds.attributes[column] for column in columns.tolist()]
    probabilities = fitting.probabilities[:, columns]
    return Mine("attribute", names, folds.tokens, folds.masked, belongs, folds.halves(), fitting.rows, probabilities)


def _concept_mine(training_set: TrainingSet, analyzer: Analyzer, targets: Sequence[str]) -> Mine:
    examples = training_set.examples
    tokens = analyzer.documents(each.document for each in examples)
    parts = assign_folds(
        repeat_groups(tokens), np.unique([each.concepts[0] for each in examples], return_inverse=True)[1], 6
    )
    withheld = (parts >= 4) & np.array([each.origin not in ("editor", "model") for each in examples])
    fitted = np.flatnonzero(~withheld)
    filer, _ = fit_filer(
        replace(training_set, examples=[examples[row] for row in fitted.tolist()]),
        analyzer,
        tokens.take(fitted),
        silent,
    )
    rows = np.flatnonzero(withheld)[:_MOST_HELD_OUT]
    scores = filer.sources.score([examples[row].document for row in rows.tolist()], tokens.take(rows))
    chances = filer.hybrid.combine(filer.calibration.stacker.probabilities(scores), scores.rules)

    labels = sorted({concept for each in examples for concept in each.concepts})
    numbers = {concept: number for number, concept in enumerate(labels)}
    pairs = np.array([(row, numbers[concept]) for row, each in enumerate(examples) for concept in each.concepts])
    rules = [Rule("concept", target, "") for target in targets or labels]
    truth = incidence(pairs[:, 0], pairs[:, 1], (len(examples), len(labels)))
    belongs = csr_array(truth @ concept_reach(rules, training_set.taxonomy, labels).T)
    reach = concept_reach(rules, training_set.taxonomy, filer.tree.class_ids)
    probabilities = Masses(csr_array(chances.excess() @ reach.T), chances.rest, reach.sum(axis=1))
    unmasked = np.zeros(len(tokens.ids), dtype=bool)
    return Mine("concept", targets or labels, tokens, unmasked, belongs, parts % 2 > 0, rows, probabilities)
