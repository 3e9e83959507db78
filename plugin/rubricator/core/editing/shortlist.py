"""The few concepts that an editor is offered for a document."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import islice

from rubricator.core.taxonomy import Taxonomy

_LIKELIEST = 9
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
    """The `likeliest` concepts of the whole tree, which an editor sees first.

    For browsing, the likeliest `children` of a concept or of the top, with `more` left out, and some `others`.
    """

    likeliest: tuple[Option, ...]
    under: str | None
    children: tuple[Option, ...]
    more: int
    others: tuple[Option, ...]


def shortlist(taxonomy: Taxonomy, chances: Mapping[str, float], under: str | None) -> Shortlist:
    """`chances` are by concept, the likeliest first."""
    masses: dict[str, float] = defaultdict(float)
    for concept, chance in chances.items():
        for step in taxonomy.lineage(concept):
            masses[step] += chance

    def option(concept: str, probability: float) -> Option:
        told = round(probability, 4) if chances else None
        return Option(concept, taxonomy.labels(concept), told, bool(taxonomy.children(concept)))

    children = sorted(taxonomy.children(under and taxonomy[under].id), key=lambda child: -masses[child])
    shown = children[:_CHILDREN]
    least = _WORTH_OFFERING if children else 0
    others = (concept for concept, chance in chances.items() if chance > least and concept not in (under, *shown))
    return Shortlist(
        tuple(option(concept, chances[concept]) for concept in islice(chances, _LIKELIEST)),
        under,
        tuple(option(child, masses[child]) for child in shown),
        len(children) - len(shown),
        tuple(option(concept, chances[concept]) for concept in islice(others, _OTHERS)),
    )
