"""Views for editors: the concept-by-attribute grid, and where labelling would do the most good."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from heapq import heapify, heappop, heappush

from rubricator.core.attributes.groups import Seeds, declared_groups, memberships, propose_groups
from rubricator.core.taxonomy import Taxonomy
from rubricator.core.taxonomy.attributes import Group


@dataclass(frozen=True, slots=True)
class GridRow:
    """`counts` has the concept's number of examples for each attribute of the grid."""

    concept: str
    label: str
    group: str | None
    proposed_group: str | None
    counts: tuple[int, ...]


@dataclass(frozen=True, slots=True)
class Grid:
    """The attribute paper's tables 1 and 2. The commonest attribute comes first; a group's rows stand together."""

    attributes: tuple[str, ...]
    rows: tuple[GridRow, ...]


@dataclass(frozen=True, slots=True)
class SeedCandidate:
    """`covers` counts the other concepts that would get a set of attributes from this one, and from none before it."""

    concept: str
    label: str
    group: str | None
    covers: int
    documents: int


def grid(taxonomy: Taxonomy, seeds: Seeds, groups: Sequence[Group], concepts: Sequence[str]) -> Grid:
    declared = memberships(taxonomy)
    proposed = {concept: each.name for each in propose_groups(taxonomy, seeds, groups) for concept in each.concepts}
    totals: Counter[str] = Counter()
    for concept in concepts:
        totals.update(seeds.get(concept, {}))
    attributes = tuple(sorted(totals, key=lambda attribute: (-totals[attribute], attribute)))
    rows = [
        GridRow(
            concept,
            taxonomy[concept].label,
            declared.get(concept),
            proposed.get(concept),
            tuple(seeds.get(concept, {}).get(attribute, 0) for attribute in attributes),
        )
        for concept in concepts
    ]
    rows.sort(key=lambda row: (row.group or row.proposed_group or "", not any(row.counts), row.label.casefold()))
    return Grid(attributes, tuple(rows))


def rank_seeds(
    taxonomy: Taxonomy, seeds: Seeds, groups: Sequence[Group], documents: Mapping[str, int], limit: int
) -> list[SeedCandidate]:
    """Greedy set cover. A seed serves its declared group, or else its siblings and all under them.

    Of the concepts that would serve the same ones, that with the most `documents` to label is chosen. Those with none
    come last, as there is nothing to label yet.
    """
    declared, settled = declared_groups(taxonomy, seeds, groups), memberships(taxonomy)
    taught = {group.name for group in declared if group.seeds}
    proposals = propose_groups(taxonomy, seeds, groups)
    covered = {
        *seeds,
        *(c for group in (*declared, *proposals) if group.seeds or group.name in taught for c in group.concepts),
    }
    # Each circle is the concepts that could be chosen, and those that any of them would serve.
    circles = [(group.concepts, set(group.concepts)) for group in declared]
    for concept in taxonomy:
        if children := taxonomy.children(concept.id):
            below = set(taxonomy.subtree(concept.id)[1:]).difference(settled)
            circles.append((tuple(child for child in children if child in below), below))

    queue = [(False, -len(served), number) for number, (_, served) in enumerate(circles)]
    heapify(queue)
    ranked: list[SeedCandidate] = []
    while queue and len(ranked) < limit:
        bare, promised, number = heappop(queue)
        choices, served = [each for each in circles[number][0] if each not in covered], circles[number][1] - covered
        ranking = not any(map(documents.get, choices)), -len(served)
        if choices and ranking > (bare, promised):
            heappush(queue, (*ranking, number))
        elif choices:
            best = max(choices, key=lambda choice: documents.get(choice, 0))
            label = taxonomy[best].label
            ranked.append(SeedCandidate(best, label, settled.get(best), len(served) - 1, documents.get(best, 0)))
            covered |= served
    return ranked
