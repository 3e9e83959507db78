import math
from collections import Counter

import pytest

from rubricator.core.evaluation.measures import AttributeScorecard, Level, RankingScorecard, Scorecard, Truth
from rubricator.core.evaluation.mistakes import Confusion, Mistakes
from rubricator.core.taxonomy import Taxonomy
from rubricator.core.taxonomy.concepts import Concept

PARENTS = {"all": (), "a": ("all",), "a1": ("a",), "a2": ("a",), "b": ("all",), "c": ("all",)}
TAXONOMY = Taxonomy(Concept(name, name.upper(), parents) for name, parents in PARENTS.items())
LABELS = ("a1", "a2", "b", "c")
# Exact, backed off, wrong, at the top that holds everything, and unfiled.
FILINGS = [("a1",), ("a",), ("b",), ("all",), ()]
TRUTH = Truth(("a1",), frozenset(TAXONOMY.lineage("a1")))


def test_the_measures_of_five_filings_of_one_document():
    card = Scorecard(TAXONOMY)
    for filed in FILINGS:
        card.add(filed, TRUTH)
    measures = card.measures(Counter(step for label in LABELS for step in TAXONOMY.lineage(label)), len(LABELS))
    assert (measures.exact, measures.filed, measures.wrong) == (1 / 5, 3 / 5, 1 / 3)
    assert measures.specificity == pytest.approx((1 + 1 - math.log(2, 4) + 1) / 5)
    assert (measures.hierarchical.precision, measures.hierarchical.recall) == (7 / 8, 7 / 15)
    assert measures.levels == (Level(1, 0.2, 0.2), Level(2, 0.2, 0.4), Level(3, 0.2, 0.2))


def test_only_a_wrong_branch_is_a_confusion():
    mistakes = Mistakes(TAXONOMY)
    for filed in FILINGS:
        mistakes.add(filed, TRUTH)
    assert mistakes.confusions(TAXONOMY) == (Confusion("ALL > A > A1", "ALL > B", 1),)
    assert [(each.path, each.agreement.recall) for each in mistakes.weakest(TAXONOMY)] == [("ALL > A > A1", 0.2)]


def test_an_attribute_that_is_left_out_is_missed_but_not_wrong():
    card = AttributeScorecard()
    for given, true in [("X", "x"), ("x", "y"), (None, "y"), ("y", "y")]:
        card.add(given, true)
    found = card.measures()
    assert (found.accuracy, found.given, found.wrong) == (0.5, 0.75, 1 / 3)
    assert found.macro_f1 == pytest.approx((2 / 3 + 1 / 2) / 2)


def test_every_concept_given_is_right_or_in_a_wrong_branch():
    card = Scorecard(TAXONOMY)
    for filed in [("a1", "b"), ("a", "b", "c"), ()]:
        card.add(filed, TRUTH)
    measures = card.measures(Counter(step for label in LABELS for step in TAXONOMY.lineage(label)), len(LABELS))
    assert (measures.wrong, measures.given, measures.given_wrong) == (0, 5 / 3, 3 / 5)


def test_the_measures_of_a_ranking():
    card = RankingScorecard()
    card.add("axbyzc", {"a", "b", "c"})
    card.add("", {"a"})
    found, ideal = card.measures(), 1 + 1 / math.log2(3) + 1 / 2
    assert (found.precision_at_5, found.recall_at_5, found.f1_at_5) == pytest.approx((0.2, 1 / 3, 0.25))
    assert (found.ndcg_at_5, found.ndcg) == pytest.approx((1.5 / ideal / 2, (1.5 + 1 / math.log2(7)) / ideal / 2))
