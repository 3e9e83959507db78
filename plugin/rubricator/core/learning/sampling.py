"""Keeps training within memory, however many examples there are."""

from collections.abc import Sequence

import numpy as np

from rubricator.core.documents import Example

MOST_EXAMPLES = 200_000
MOST_CHARACTERS = 120_000_000


def within_reach(examples: Sequence[Example]) -> Sequence[Example]:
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
