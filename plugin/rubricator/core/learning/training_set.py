"""The training set: all that training reads, subsampled where it would not fit in memory."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from rubricator.core.documents import Document, Example
from rubricator.core.encoder import Encoder
from rubricator.core.rules.rule import Rule
from rubricator.core.settings import Settings
from rubricator.core.taxonomy import Taxonomy
from rubricator.core.taxonomy.attributes import Group

MOST_EXAMPLES = 200_000
MOST_CHARACTERS = 120_000_000

Guesses = Mapping[Example, str | None]
"""The concept that some examples got from a fit that had not seen them."""
Progress = Callable[[str], None]
"""Told the name of each step as it begins."""


def silent(step: str) -> None:
    """The progress of a caller that shows none."""


@dataclass(frozen=True, slots=True)
class TrainingSet:
    """Examples and rules name only concepts of the taxonomy, and come in a fixed order."""

    taxonomy: Taxonomy
    examples: Sequence[Example] = ()
    rules: Sequence[Rule] = ()
    groups: Sequence[Group] = ()
    settings: Settings = field(default_factory=Settings)
    encoder: Encoder | None = None
    unlabelled: Sequence[Document] = ()


def fitting_max_concepts(examples: Sequence[Example]) -> int:
    """1, unless most labelled examples have several concepts: then the number that 19 in 20 do not exceed."""
    counts = [len(set(example.concepts)) for example in examples if example.concepts] or [1]
    median, most = np.quantile(counts, [0.5, 0.95], method="lower")
    return int(most) if median > 1 else 1


def subsample(examples: Sequence[Example]) -> Sequence[Example]:
    """All the examples, or past the limits an even sample of them, with every editor's and supplied one.

    Each concept's first few come before the rest, so that the rare ones keep what they have.
    """
    sizes = np.array([len(example.title) + len(example.text) for example in examples], dtype=np.int64)
    if len(examples) <= MOST_EXAMPLES and sizes.sum() <= MOST_CHARACTERS:
        return examples
    shuffled = np.random.default_rng(0).permutation(len(examples))
    seen: dict[tuple[tuple[str, ...], str | None], int] = {}
    turns = []
    for example in map(examples.__getitem__, shuffled.tolist()):
        label = (example.concepts[:1], example.attribute)
        seen[label] = seen.get(label, 0) + 1
        turns.append(min(seen[label], 6) if example.origin == "data" else 0)
    ranked = shuffled[np.argsort(turns, kind="stable")][:MOST_EXAMPLES]
    return [examples[row] for row in np.sort(ranked[np.cumsum(sizes[ranked]) <= MOST_CHARACTERS])]
