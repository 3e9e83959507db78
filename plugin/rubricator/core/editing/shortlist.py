"""The few concepts that an editor is offered for a document."""

from dataclasses import dataclass

import numpy as np

from rubricator.core.documents import Document
from rubricator.core.model import Model

_CHILDREN = 6
_OTHERS = 3
_WORTH_OFFERING = 0.005


@dataclass(frozen=True, slots=True)
class Option:
    """A child's `probability` counts its descendants too. It is None if the model has nothing to go by."""

    concept: str
    labels: tuple[str, ...]
    probability: float | None
    has_children: bool


@dataclass(frozen=True, slots=True)
class Shortlist:
    """The likeliest children of a concept, or of the top, with `more` left out; and likely concepts elsewhere."""

    under: str | None
    children: tuple[Option, ...]
    more: int
    others: tuple[Option, ...]


def shortlist(model: Model, document: Document, under: str | None) -> Shortlist:
    taxonomy, tree = model.taxonomy, model.filer.tree
    evidence = model.predict([document]).concepts.evidence
    masses, chances, silent = evidence.masses[0], evidence.probabilities[0], bool(evidence.silent[0])

    def option(concept: str, probability: float) -> Option:
        told = None if silent else round(float(probability), 4)
        return Option(concept, taxonomy.labels(concept), told, bool(taxonomy.children(concept)))

    children = list(taxonomy.children(under and taxonomy[under].id))
    if not silent:
        children.sort(key=lambda child: -masses[tree.numbers[child]])
    shown = children[:_CHILDREN]
    least = _WORTH_OFFERING if children else 0
    likeliest = [] if silent else np.argsort(-chances, kind="stable")[: _CHILDREN + _OTHERS + 1].tolist()
    others = [
        column for column in likeliest if chances[column] > least and tree.class_ids[column] not in (under, *shown)
    ]
    return Shortlist(
        under,
        tuple(option(child, masses[tree.numbers[child]]) for child in shown),
        len(children) - len(shown),
        tuple(option(tree.class_ids[column], chances[column]) for column in others[:_OTHERS]),
    )
