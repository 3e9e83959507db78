"""Telling drift from chance, and finding the topics among documents without a place."""

import random
from dataclasses import replace

import pytest

from rubricator.core.discovery.proposals import Sampled, propose
from rubricator.core.documents import Document
from rubricator.core.evaluation.data_drift import Coverage
from rubricator.core.filing.length import Length
from rubricator.core.rubric import Filing
from rubricator.core.taxonomy import Taxonomy
from support.topics import LEAVES, TOPICS, lengthy, tree, words

EXPECTED = Coverage(2000, 0.04, 0.93)


def about(topic, count, filing=None, seed=0):
    chance = random.Random(seed)
    return [Sampled(Document(f"{topic}-{seed}-{n}", "", words(topic, 20, chance)), filing) for n in range(count)]


def topics_of(proposal):
    return {each.partition("-")[0] for each in proposal.documents}


def test_chance_alone_is_no_drift():
    chance = random.Random(0)
    for size in (100, 300, 3000):
        for _ in range(100):
            live = Coverage(size, sum(chance.random() < EXPECTED.unfiled for _ in range(size)) / size, 0.93)
            assert not live.has_more_unfiled_than(EXPECTED)


@pytest.mark.parametrize(
    ("documents", "unfiled", "drifted"), [(1000, 0.1, True), (10**7, 0.06, False), (20, 0.5, False), (1000, 0, False)]
)
def test_drift_takes_a_rise_that_matters_in_enough_documents(documents, unfiled, drifted):
    assert Coverage(documents, unfiled, 0.93).has_more_unfiled_than(EXPECTED) is drifted


def test_documents_that_stop_higher_have_drifted_though_all_are_filed():
    live = Coverage(1000, 0.0, 0.7)
    assert live.is_shallower_than(EXPECTED)
    assert not live.has_more_unfiled_than(EXPECTED)


@pytest.mark.parametrize(
    ("sizes", "shorter"), [([60] * 200, True), ([250] * 200, False), ([400, 0] * 100, False), ([10, 2000], False)]
)
def test_documents_are_far_shorter_below_half_the_length_and_beyond_chance(sizes, shorter):
    assert Length.of(Document("", "", "x" * size) for size in sizes).is_far_below(Length(500, 400, 0.3)) is shorter


def test_a_topic_goes_under_the_concept_at_which_its_documents_stopped():
    sample = about("apples", 60, Filing("filed")) + about("figs", 20, Filing("backed-off", ("fruit",)))
    found = propose(sample + about("boats", 30, Filing("unfiled")), TOPICS, "en", None)
    places = {(*topics_of(each), each.parent, each.path[:-1]) for each in found}
    assert places == {("boats", None, ()), ("figs", "fruit", ("fruit",))}


def test_a_new_topic_stays_under_a_top_that_holds_everything():
    sample = about("apples", 60, Filing("filed")) + about("boats", 30, Filing("unfiled"))
    sample += about("cars", 30, Filing("unfiled"))
    assert {each.parent for each in propose(sample, tree("shop/apples", "shop/pears"), "en", None)} == {"shop"}


def test_the_unsure_fringe_of_a_known_concept_is_no_new_topic():
    filed = [replace(each, weight=5) for leaf in LEAVES for each in about(leaf, 40, Filing("filed"))]
    unsure = about("apples", 15, Filing("unfiled"), seed=1) + about("boats", 15, Filing("unfiled"))
    assert [topics_of(each) for each in propose(filed + unsure, TOPICS, "en", None)] == [{"boats"}]


def test_a_draft_has_two_levels_and_the_same_in_any_order():
    sample = [Sampled(each) for each in lengthy(240)]
    found = propose(sample, Taxonomy(), "en", None)
    assert sorted(leaf for each in found for leaf in topics_of(each)) == sorted(LEAVES)
    assert len({(each.path[0], LEAVES[topics_of(each).pop()]) for each in found}) == 2
    assert {len(each.path) for each in found} == {2}
    assert found == propose(sample[::-1], Taxonomy(), "en", None)


@pytest.mark.parametrize("texts", [[], [""] * 9, ["the"] * 9, ["one", "two"], ["?!"] * 9, list("abcdefghi")])
def test_documents_that_say_nothing_give_no_proposal(texts):
    sample = [Sampled(Document(str(number), "", text)) for number, text in enumerate(texts)]
    assert propose(sample, Taxonomy(), "en", None) == []


def test_meaning_joins_documents_that_share_no_word(encoder):
    topics = {
        "pets": ["my dog barks", "the dog needs a walk", "a puppy chewed it", "a playful puppy", "hounds and terriers"],
        "rain": ["heavy rain today", "rain is forecast", "a wet and stormy night", "showers and drizzle", "a downpour"],
    }
    sample = [Sampled(Document(f"{t}-{n}", "", text)) for t, texts in topics.items() for n, text in enumerate(texts)]
    found = {each.name: each for each in propose(sample, Taxonomy(), "en", encoder)}
    assert topics_of(found["Rain"]) == {"rain"}
    assert len(found["Rain"].documents) > 2
