import random

import msgspec

from rubricator.core.documents import Example
from rubricator.core.editing.rule_suggestions import suggest_rules
from rubricator.core.learning.training_set import TrainingSet
from rubricator.core.rules import try_rule
from rubricator.core.rules.rule import Rule
from rubricator.core.settings import Settings
from rubricator.core.taxonomy import Taxonomy
from rubricator.core.taxonomy.concepts import Concept
from rubricator.core.text import Analyzer
from support.manuals import articles, products

ANALYZER = Analyzer()
EXAMPLES = [
    Example("1", "", "A long way in. " * 20 + "It is\nbroken again.", ("p0",), "repair"),
    Example("2", "", "Broken prices!", ("p1",), "prices"),
    Example("3", "", "A fault", ("p1",), "repair"),
    Example("4", "", "Broken, with no attribute", ("p1",)),
]


def tried(rule, examples=EXAMPLES):
    return try_rule(rule, examples, ANALYZER.documents(each.document for each in examples), products(2), ANALYZER)


def test_a_trial_counts_only_labelled_examples_and_shows_errors_first():
    trial = tried(Rule("attribute", "repair", 'broken OR "is broken"'))
    assert (trial.examples, trial.matched, trial.precision, trial.recall, trial.weight.beta) == (3, 2, 0.5, 0.5, 0)
    marked = [(each.right, [text for text, lit in each.excerpt.pieces() if lit]) for each in trial.sightings]
    assert marked == [(False, ["Broken"]), (True, ["is broken"])]


def test_a_trial_takes_in_descendants_and_the_direction_of_the_rule():
    assert tried(Rule("concept", "top", "broken")).precision == 1
    assert tried(Rule("concept", "p0", "fault", "never")).precision == 1
    assert tried(Rule("concept", "p0", "fault"), []).precision is None


def word_order_decides():
    """Both kinds have the same words, so only a phrase tells them apart."""
    chance = random.Random(0)
    noise = [f"word{n}" for n in range(200)]
    kinds = {"a": "bank river", "b": "river bank"}
    texts = [(k, " ".join([*chance.sample(noise, 5), kinds[k], *chance.sample(noise, 5)])) for k in "ab" * 40]
    examples = [Example(str(n), "", text, (kind,), kind) for n, (kind, text) in enumerate(texts)]
    return Taxonomy([Concept("a", "First"), Concept("b", "Second")]), examples


def test_suggestions_are_the_phrases_that_the_learner_misses():
    taxonomy, examples = word_order_decides()
    unplaced = [Example(each.id, "", each.text, (), each.attribute) for each in examples]
    for kind, material in (
        ("concept", TrainingSet(taxonomy, examples, settings=Settings(learner="rocchio"))),
        ("attribute", TrainingSet(taxonomy, unplaced, settings=Settings(attribute_learner="naive-bayes"))),
    ):
        found = suggest_rules(material, ANALYZER, kind)
        assert {each.rule for each in found[:2]} == {Rule(kind, "a", '"bank river"'), Rule(kind, "b", '"river bank"')}
        assert msgspec.json.decode(msgspec.json.encode(found))[0]["gain"] > 1
        assert (found[0].matched, found[0].precision) == (40, 1)
        assert [each.rule.target for each in suggest_rules(material, ANALYZER, kind, ["b"], limit=1)] == ["b"]


def test_nothing_is_suggested_where_the_learner_is_already_right_or_examples_are_lacking():
    assert suggest_rules(TrainingSet(products(20), articles(range(20))), ANALYZER, "attribute") == []
    assert suggest_rules(TrainingSet(products(2)), ANALYZER, "concept") == []
