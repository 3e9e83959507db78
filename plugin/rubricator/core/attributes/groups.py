"""α-groups: those that editors declared, and those proposed for the other concepts."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from rubricator.core.documents import Example
from rubricator.core.taxonomy import Taxonomy
from rubricator.core.taxonomy.attributes import Group

Seeds = Mapping[str, Mapping[str, int]]
"""For each seed, its number of examples by attribute."""

LEAST_OVERLAP = 0.5
_SIBLING_BONUS = 0.15
_SIBLING_MAJORITY = 2 / 3


@dataclass(frozen=True, slots=True)
class AlphaGroup:
    """A group as it stands, or a proposal. A proposal under a declared group's name offers it more concepts.

    `listed` says that an editor chose the attributes. `overlap` is the mean Jaccard index of a seed's attributes
    with the group's.
    """

    name: str
    concepts: tuple[str, ...]
    seeds: tuple[str, ...]
    attributes: tuple[str, ...]
    listed: bool
    overlap: float | None


def count_seeds(examples: Iterable[Example]) -> Seeds:
    seeds: dict[str, Counter[str]] = defaultdict(Counter)
    for example in examples:
        for concept in example.concepts:
            if example.attribute:
                seeds[concept][example.attribute] += 1
    return {seed: dict(sorted(seeds[seed].items())) for seed in sorted(seeds)}


def memberships(taxonomy: Taxonomy) -> dict[str, str]:
    """The declared group of each concept that has one: its own, or else its nearest ancestor's."""
    found: dict[str, str] = {}
    for concept in taxonomy:
        if group := concept.group or next((found[parent] for parent in concept.parents if parent in found), None):
            found[concept.id] = group
    return found


def declared_groups(taxonomy: Taxonomy, seeds: Seeds, groups: Sequence[Group]) -> list[AlphaGroup]:
    lists = {group.name: group.attributes for group in groups}
    members = _by_group(memberships(taxonomy))
    return [_summary(name, members.get(name, ()), seeds, lists.get(name, ())) for name in sorted({*members, *lists})]


def propose_groups(taxonomy: Taxonomy, seeds: Seeds, groups: Sequence[Group]) -> list[AlphaGroup]:
    """Groups for the concepts that editors have put in none, the largest first.

    Seeds go together when their attributes overlap. Other concepts follow most of their siblings, or their parent.
    """
    declared = {group.name: group for group in declared_groups(taxonomy, seeds, groups)}
    settled = memberships(taxonomy)
    proposed = _by_overlap(taxonomy, seeds, settled, list(declared.values()))
    known = settled | proposed
    votes: dict[str, Counter[str]] = defaultdict(Counter)
    for concept_id, name in known.items():
        for parent in taxonomy[concept_id].parents:
            votes[parent][name] += 1
    majorities = {parent: _majority(names) for parent, names in votes.items()}
    for concept in taxonomy:
        offers = (majorities.get(parent) or proposed.get(parent) for parent in concept.parents)
        if concept.id not in known and (offer := next(filter(None, offers), None)):
            proposed[concept.id] = offer
    proposals = [_summary(name, ids, seeds, (), declared.get(name)) for name, ids in _by_group(proposed).items()]
    useful = [each for each in proposals if each.name in declared or len(each.concepts) > 1]
    return sorted(useful, key=lambda proposal: (-len(proposal.concepts), proposal.name))


def _by_overlap(
    taxonomy: Taxonomy, seeds: Seeds, settled: Mapping[str, str], declared: Sequence[AlphaGroup]
) -> dict[str, str]:
    """Each free seed, the richest first, joins the group whose attributes it overlaps most, or founds one."""
    free = sorted((seed for seed in seeds if seed not in settled), key=lambda seed: (-len(seeds[seed]), seed))
    attributes = sorted({a for each in (*seeds.values(), *(group.attributes for group in declared)) for a in each})
    numbers = {attribute: number for number, attribute in enumerate(attributes)}
    names = {group.name: number for number, group in enumerate(declared)}
    sets = np.zeros((len(attributes), len(declared) + len(free)), dtype=np.int16)
    for number, group in enumerate(declared):
        sets[[numbers[attribute] for attribute in group.attributes], number] = 1
    sizes, founded = sets.sum(axis=0), list(names)
    under: dict[str, set[int]] = defaultdict(set)
    for concept, name in settled.items():
        for parent in taxonomy[concept].parents:
            under[parent].add(names[name])
    joined = {}
    for seed in free:
        own, count = [numbers[attribute] for attribute in seeds[seed]], len(founded)
        shared = sets[own, :count].sum(axis=0)
        overlaps = np.append(shared / (sizes[:count] + len(own) - shared), LEAST_OVERLAP - 1e-9)
        # The groups of its own children count as those of its siblings do, and win a tie.
        overlaps[list(under[seed].union(*(under[parent] for parent in taxonomy[seed].parents)))] += _SIBLING_BONUS
        overlaps[list(under[seed])] += 1e-6
        best = int(overlaps.argmax())
        if best == count:
            name = f"like {taxonomy[seed].label}"
            founded.append(f"{name} ({seed})" if name in names else name)
            names[founded[best]], sets[own, best], sizes[best] = best, 1, len(own)
        joined[seed] = founded[best]
        for parent in taxonomy[seed].parents:
            under[parent].add(best)
    return joined


def _majority(votes: Counter[str]) -> str | None:
    name, count = votes.most_common(1)[0]
    return name if count >= _SIBLING_MAJORITY * votes.total() else None


def _by_group(names: Mapping[str, str]) -> dict[str, list[str]]:
    members = defaultdict(list)
    for concept in sorted(names):
        members[names[concept]].append(concept)
    return members


def _summary(
    name: str, concepts: Sequence[str], seeds: Seeds, listed: Sequence[str], joins: AlphaGroup | None = None
) -> AlphaGroup:
    own = tuple(concept for concept in concepts if concept in seeds)
    if joins and joins.listed:
        listed = joins.attributes
    attributes = set(listed) or {a for seed in own for a in seeds[seed]}.union(joins.attributes if joins else ())
    overlaps = [len(attributes.intersection(seeds[seed])) / len(attributes.union(seeds[seed])) for seed in own]
    return AlphaGroup(
        name, tuple(concepts), own, tuple(sorted(attributes)), bool(listed), round(fmean(overlaps), 3) if own else None
    )
