from dataclasses import replace

from rubricator.core.attributes.discovery import discover
from rubricator.core.attributes.groups import declared_groups, propose_groups
from rubricator.core.attributes.overview import grid, rank_seeds
from rubricator.core.documents import Document
from rubricator.core.taxonomy import Taxonomy
from rubricator.core.taxonomy.attributes import Group
from rubricator.core.taxonomy.concepts import Concept
from rubricator.core.text import Analyzer
from support.manuals import articles, products

CHILDREN = {"wages": ["hourly", "incentives", "salary"], "funds": ["angel", "bonds"], "taxes": ["duty"]}
SEEDS = {
    "incentives": {"definition": 2, "types": 1, "law": 1},
    "duty": {"definition": 1, "law": 3},
    "angel": {"risks": 1, "prospects": 1},
}


def economy(**groups):
    concepts = [Concept(parent, parent) for parent in CHILDREN]
    concepts += [Concept(child, child, (parent,)) for parent in CHILDREN for child in CHILDREN[parent]]
    return Taxonomy(replace(concept, group=groups.get(concept.id)) for concept in concepts)


def members(groups):
    return {group.name: group.concepts for group in groups}


def test_seeds_that_overlap_go_together_and_their_siblings_follow():
    proposals = propose_groups(economy(), SEEDS, [])
    assert members(proposals) == {
        "like incentives": ("duty", "hourly", "incentives", "salary"),
        "like angel": ("angel", "bonds"),
    }
    assert (proposals[0].attributes, proposals[0].overlap) == (("definition", "law", "types"), 0.833)


def test_siblings_that_disagree_propose_nothing_for_the_rest():
    seeds = {"hourly": {"a": 1}, "incentives": {"b": 1}}
    assert propose_groups(economy(), seeds, []) == []


def test_an_editor_s_word_stands_and_reaches_descendants():
    taxonomy, groups = economy(wages="pay", salary="own"), [Group("own", ("negotiation",))]
    declared = declared_groups(taxonomy, SEEDS, groups)
    assert members(declared) == {"own": ("salary",), "pay": ("hourly", "incentives", "wages")}
    assert [group.attributes for group in declared] == [("negotiation",), ("definition", "law", "types")]
    assert members(propose_groups(taxonomy, SEEDS, groups)) == {"like angel": ("angel", "bonds"), "pay": ("duty",)}


def test_of_groups_that_overlap_alike_a_seed_is_offered_that_of_its_siblings():
    seeds = {concept: {"law": 1} for concept in ("angel", "hourly", "salary")}
    assert "salary" in members(propose_groups(economy(angel="capital", hourly="pay"), seeds, []))["pay"]


def test_the_grid_counts_examples_by_concept_and_attribute():
    found = grid(economy(), SEEDS, [], ["hourly", "duty"])
    assert found.attributes == ("law", "definition")
    assert [(row.concept, row.counts) for row in found.rows] == [("duty", (3, 1)), ("hourly", (0, 0))]


def test_seeds_are_ranked_by_the_concepts_that_nothing_covers_yet():
    def ranked(taxonomy, seeds):
        return [(each.concept, each.covers) for each in rank_seeds(taxonomy, seeds, [], {"salary": 9}, 5)]

    assert ranked(economy(), {}) == [("salary", 2), ("angel", 1), ("duty", 0)]
    assert ranked(economy(), {"hourly": {"law": 1}}) == [("angel", 1), ("duty", 0)]
    assert ranked(economy(funds="money", duty="money"), {}) == [("salary", 2), ("angel", 3)]


def test_discovery_finds_attributes_rather_than_subjects():
    examples = articles(range(5), 4)
    documents, concepts = [each.document for each in examples], [each.concepts[0] for each in examples]
    found = discover(documents, concepts, products(5), Analyzer(), 3)
    assert sorted(tuple({examples[at].attribute for at in each.members}) for each in found) == [
        ("cleaning",),
        ("prices",),
        ("repair",),
    ]
    ends = {phrase.split()[end] for each in found for phrase in each.phrases for end in (0, -1)}
    assert not {"the", "it", "is", "to", "with", "of", "a"} & ends
    assert all(each.phrases and "gadget" not in " ".join(each.phrases) for each in found)


def test_discovery_copes_with_repeats_and_empty_documents():
    documents = [Document("1", text="same"), Document("2", text="same"), Document("3")]
    found = discover(documents, [None] * 3, products(1), Analyzer())
    assert sorted(at for each in found for at in each.members) == [0, 1, 2]
