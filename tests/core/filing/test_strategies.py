"""The cases are worked out from section 3 of Wibowo and Williams (2002)."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rubricator.core.filing.strategies import STRATEGIES, Ranking, strategy_named
from rubricator.core.learning.hierarchy import Tree
from rubricator.errors import InputError
from support.topics import tree

EVEN = tree(*(f"{top}/{top}{mid}/{top}{mid}{leaf}" for top in "ab" for mid in "12" for leaf in "xyz"))
RAGGED = tree("a/a1/a1x", "a/a1/a1y", "a/short", "b/b1/b1x", "b/b1/both", "a/a1/both", "b/only/child", "lone")
PAPERS = [name for name in STRATEGIES if name not in ("climb", "flat")]


def leaves(taxonomy):
    return [concept.id for concept in taxonomy if not taxonomy.children(concept.id)]


def choose(strategy, taxonomy, inner=(), **scores):
    """`a_here` is the score of the leaf that stands for the inner concept `a` itself."""
    nodes = Tree(taxonomy, [*leaves(taxonomy), *inner])
    names = [nodes.ids[concept] + "_here" * (node >= len(nodes.ids)) for node, concept in enumerate(nodes.concepts)]
    ranked = np.array([[scores.get(name, 0.01) for name in names]])
    ranking = Ranking(nodes, lambda rows: ranked, np.zeros((1, 1), int), np.zeros((1, 1)))
    return names[strategy_named(strategy)(ranking, 0.5)[0]]


def test_per_level_takes_the_best_leaf_whatever_its_parents_score():
    assert choose("per-level", EVEN, a=0.9, a1=0.9, a1x=0.4, b2z=0.5) == "b2z"


def test_top_down_cannot_leave_the_branch_that_it_entered():
    assert choose("top-down", EVEN, a=0.5, b=0.4, a2=0.1, b1=0.9, a2y=0.1, b1x=0.9) == "a2y"


def test_a_sum_forgives_one_weak_level_and_a_product_does_not():
    scores = {"a": 0.9, "a1": 0.9, "a1x": 0.02, "b": 0.5, "b1": 0.5, "b1x": 0.5}
    assert (choose("sum", EVEN, **scores), choose("multiplication", EVEN, **scores)) == ("a1x", "b1x")


@pytest.mark.parametrize(
    ("best", "preferred", "supported"),
    [
        ("a a1 a1x", "a1x", "a1x"),
        ("a a1 a2x", "a1", "a1"),
        ("a b1 b1x", "a", "b1x"),
        ("a b1 a1x", "a", "a"),
        ("a a2 b1x", "a2", "a2"),
    ],
)
def test_the_best_of_each_level_decide_for_parent_preference_and_parent_support(best, preferred, supported):
    scores = dict.fromkeys(best.split(), 0.9)
    assert choose("parent-preference", EVEN, **scores) == preferred
    assert choose("parent-support", EVEN, **scores) == supported


@pytest.mark.parametrize(
    ("strategy", "scores", "expected"),
    [
        ("bottom-up-2", {"a1x": 0.9, "a1y": 0.8}, "a1x"),
        ("bottom-up-2", {"a1x": 0.9, "b1x": 0.8, "a1y": 0.7, "a1": 0.9, "a2": 0.8}, "a1"),
        ("bottom-up-3", {"a1x": 0.9, "b1x": 0.8, "a1y": 0.7}, "a1x"),
        ("bottom-up-2", {"a1x": 0.9, "b1x": 0.8, "a1": 0.9, "b1": 0.8}, "a"),
        # With two siblings, n falls from 3 to 2, so the third place does not count.
        ("bottom-up-3", {"a1x": 0.9, "b1x": 0.8, "b1y": 0.7, "a1": 0.9, "b1": 0.8, "a2": 0.7}, "a"),
    ],
)
def test_bottom_up_stays_where_a_sibling_is_among_the_best(strategy, scores, expected):
    assert choose(strategy, EVEN, **scores) == expected


def test_an_only_child_has_no_sibling_to_wait_for():
    assert choose("bottom-up-2", RAGGED, child=0.9, a1x=0.8) == "child"


@pytest.mark.parametrize("strategy", ["per-level", "top-down", "sum", "multiplication", "parent-preference"])
def test_a_short_branch_competes_on_equal_terms(strategy):
    assert choose(strategy, RAGGED, lone=0.6, a=0.5, a1=0.5, a1x=0.5) == "lone"


@pytest.mark.parametrize("strategy", ["top-down", "sum", "parent-preference", "parent-support"])
@pytest.mark.parametrize("way", [("a", "a1"), ("b", "b1")])
def test_either_parent_leads_to_a_concept_with_two(strategy, way):
    assert choose(strategy, RAGGED, both=0.9, **dict.fromkeys(way, 0.9)) == "both"


def test_an_inner_concept_with_examples_competes_with_its_children():
    assert choose("top-down", RAGGED, inner=["a1"], a=0.9, a1=0.9, a1_here=0.5, a1x=0.4) == "a1_here"


@settings(derandomize=True, max_examples=25, deadline=None)
@given(st.sampled_from(leaves(RAGGED)), st.lists(st.floats(0, 1), min_size=len(RAGGED), max_size=len(RAGGED)))
def test_no_strategy_chooses_what_is_ruled_out(allowed, values):
    open_to = RAGGED.lineage(allowed)
    scores = {each.id: value if each.id in open_to else -np.inf for each, value in zip(RAGGED, values, strict=True)}
    assert {choose(strategy, RAGGED, **scores) for strategy in PAPERS} <= set(open_to)


def test_any_threshold_can_be_named_and_other_names_are_refused():
    assert choose("bottom-up-7", EVEN, a1x=0.9, a1z=0.8) == "a1x"
    with pytest.raises(InputError, match="choose one of climb, flat"):
        strategy_named("bottom-up-1")
