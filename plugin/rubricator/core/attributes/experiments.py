"""The attribute paper's tables 3 and 4, on any labelled documents."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rubricator.core.arrays import Floats
from rubricator.core.attributes.measures import Score, score
from rubricator.core.attributes.model import AttributeModel
from rubricator.core.attributes.training import choose
from rubricator.core.documents import Document, Example
from rubricator.core.rules import RuleSet
from rubricator.core.text import Tokens


@dataclass(frozen=True, slots=True)
class PaperTables:
    """`hybrids` is table 3, and has only the learner if there is no rule. `attribute_sets` is table 4."""

    documents: int
    hybrids: tuple[Score, ...]
    attribute_sets: tuple[Score, ...]


def paper_tables(model: AttributeModel, examples: Sequence[Example], tokens: Tokens) -> PaperTables | None:
    """As in the paper, each document's concept is taken as known, and the best attribute is always given."""
    rows = [row for row, example in enumerate(examples) if example.attribute]
    if not rows or not model.attributes:
        return None
    examples = [examples[row] for row in rows]
    concepts = [next(iter(example.concepts), None) for example in examples]
    numbers = {attribute: number for number, attribute in enumerate(model.attributes)}
    truth = np.array([numbers.setdefault(example.attribute or "", len(numbers)) for example in examples])
    documents, tokens = [example.document for example in examples], tokens.take(np.array(rows))
    prediction = model.predict(documents, tokens, concepts)
    signals, inside = model.scopes.signals(concepts), model.scopes.inside(concepts)
    learned = model.facts.calibration.probabilities(prediction.scores, signals)
    ungrouped = model.hybrid.combine_dense(
        model.facts.calibration.probabilities(prediction.scores, signals * 0), prediction.fired
    )
    allowed, votes = model.scopes.allowed(concepts), _votes(model, documents, tokens)

    hybrids = {
        "rules only": choose(votes, allowed)[0],
        "learner only": choose(learned, allowed)[0],
        "hybrid 1:1": choose(learned + votes, allowed)[0],
        "hybrid 2:5": choose(2 * learned + 5 * votes, allowed)[0],
        "hybrid, fitted": prediction.best,
    }
    sets = {
        "all attributes": choose(ungrouped, np.ones_like(inside))[0],
        "the group's": choose(ungrouped, inside)[0],
        "the group's, then the remaining": prediction.best,
    }
    methods = list(hybrids) if model.facts.rules else ["learner only"]
    return PaperTables(
        len(examples),
        tuple(score(method, hybrids[method], truth) for method in methods),
        tuple(score(method, given, truth) for method, given in sets.items()),
    )


def _votes(model: AttributeModel, documents: Sequence[Document], tokens: Tokens) -> Floats:
    """The paper's rule-based classifier: each attribute's share of the rules that fired, unweighted."""
    signs = np.zeros((len(model.facts.rules), len(model.attributes) + 1))
    for number, weight in enumerate(model.facts.rules):
        signs[number, model.attributes.index(weight.rule.target)] = 1 if weight.rule.supports else -1
    fired = RuleSet([weight.rule for weight in model.facts.rules], model.analyzer).match(documents, tokens)
    return np.asarray(fired @ signs / np.maximum(np.diff(fired.indptr), 1)[:, None])
