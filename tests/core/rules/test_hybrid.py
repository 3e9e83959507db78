import numpy as np
import pytest
from scipy.sparse import csr_array

from rubricator.core.arrays.shortlists import Shortlists
from rubricator.core.documents import Document, Example
from rubricator.core.learning.training_set import TrainingSet
from rubricator.core.model import STRATEGIES
from rubricator.core.rules import Hybrid, attribute_reach, concept_reach
from rubricator.core.rules.rule import Rule
from rubricator.core.settings import Settings
from rubricator.core.taxonomy import Taxonomy
from rubricator.core.taxonomy.concepts import Concept
from rubricator.core.training import fit_model

COLUMNS = ["a", "b", "c"]
TRUTH = np.arange(600) % 3


def learner():
    """Calibrated, and right about two times in three."""
    odds = np.exp(1.2 * (1.2 * np.eye(3)[TRUTH] + np.random.default_rng(0).normal(size=(600, 3))))
    return odds / odds.sum(axis=1, keepdims=True)


def fitted(effect, firing):
    rules = [Rule("attribute", "a", "x", effect)]
    fired, truth = csr_array(firing[:, None]), csr_array(np.eye(3)[TRUTH])
    hybrid = Hybrid.fit(
        rules, attribute_reach(rules, COLUMNS), fired, truth, np.arange(600), Shortlists.whole(learner())
    )
    return hybrid.weights[0], hybrid.combine_dense(learner(), fired)


def accuracy(probabilities):
    return np.mean(probabilities.argmax(axis=1) == TRUTH)


@pytest.mark.parametrize(("effect", "firing"), [("for", TRUTH == 0), ("against", TRUTH == 1)])
def test_a_good_rule_earns_weight_and_improves_the_learner(effect, firing):
    weight, combined = fitted(effect, firing)
    assert weight.beta > 2
    assert accuracy(combined) > accuracy(learner()) + 0.02


@pytest.mark.parametrize("effect", ["for", "against"])
@pytest.mark.parametrize("share", [0.02, 0.5, 1])
def test_a_rule_that_fires_at_random_changes_nothing(effect, share):
    weight, combined = fitted(effect, np.random.default_rng(1).random(600) < share)
    assert weight.beta == 0
    assert np.array_equal(combined, learner())


def test_an_imprecise_rule_counts_if_it_tells_the_learner_something():
    weight, combined = fitted("for", TRUTH < 2)
    assert (weight.matched, weight.wrong) == (400, 200)
    assert accuracy(combined) > accuracy(learner())


@pytest.mark.parametrize(("effect", "probability", "wrong"), [("always", 1, 400), ("never", 0, 200)])
def test_always_and_never_are_obeyed_and_their_errors_counted(effect, probability, wrong):
    weight, combined = fitted(effect, np.ones(600, dtype=bool))
    assert np.allclose(combined[:, 0], probability)
    assert weight.wrong == wrong


def test_without_examples_rules_decide_and_reach_down_the_tree():
    taxonomy = Taxonomy(
        [Concept("top", "Top"), Concept("a", "A", ("top",)), Concept("b", "B", ("top",)), Concept("c", "C")]
    )
    rules = [Rule("concept", "c", "x"), Rule("concept", "top", "y", "always"), Rule("concept", "a", "z", "never")]
    nothing = csr_array((0, 3))
    hybrid = Hybrid.fit(
        rules,
        concept_reach(rules, taxonomy, COLUMNS),
        nothing,
        nothing,
        np.arange(0),
        Shortlists.whole(np.zeros((0, 3))),
    )
    fired = csr_array(np.array([[1, 0, 0], [1, 1, 0], [0, 1, 1], [0, 0, 0]], dtype=bool))
    combined = hybrid.combine_dense(np.tile([0.5, 0.5, 0], (4, 1)), fired)
    assert combined == pytest.approx(np.array([[0, 0, 1], [0.5, 0.5, 0], [0, 1, 0], [0.5, 0.5, 0]]), abs=0.06)
    assert hybrid.forced(fired).tolist() == [False, True, True, False]
    assert hybrid.supported(fired).tolist() == [True, True, True, False]


def test_a_bare_taxonomy_files_by_rules_and_a_parent_s_rule_leaves_the_choice_of_child_to_the_names():
    children = [Concept(name, name, ("Kitchen",)) for name in ("Ovens", "Hobs", "Fridges")]
    taxonomy = Taxonomy([Concept("Kitchen", "Kitchen"), Concept("Garden", "Garden"), *children])
    rules = [Rule("concept", "Kitchen", "cook*"), Rule("concept", "Garden", "lawn")]
    documents = [Document("", title) for title in ("Cooking with ovens", "Cooking", "A lawn", "Other")]
    filings = fit_model(TrainingSet(taxonomy, rules=rules)).classify(documents)
    assert [filing.concepts for filing in filings] == [("Ovens",), ("Kitchen",), ("Garden",), ()]


@pytest.fixture(scope="module")
def steered():
    parents = {"Kitchen": (), "Garden": (), "ovens": ("Kitchen",), "hobs": ("Kitchen",), "fridges": ("Kitchen",)}
    parents |= {"mowers": ("Garden",), "hoses": ("Garden",)}
    taxonomy = Taxonomy(Concept(name, name.upper() + "X", above) for name, above in parents.items())
    examples = [
        Example(f"{name}{n}", "", f"{name} w{n} {name}{n % 3} v{n * 7 % 5} {name}{n % 4}", (name,))
        for name, above in parents.items()
        for n in range(20 * bool(above))
    ]
    always = {"red": "Kitchen", "green": "hobs", "blue": "hoses"}
    rules = [Rule("concept", target, word, "always") for word, target in always.items()]
    rules += [Rule("concept", "Garden", "grey", "never"), Rule("concept", "ovens", "pink", "never")]
    return fit_model(TrainingSet(taxonomy, examples, rules=rules, settings=Settings(max_concepts=2)))


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_every_strategy_obeys_always_and_never_however_many_fire(steered, strategy):
    def filed(text):
        return set(steered.classify([Document("", text=text)], strategy=strategy)[0].concepts)

    assert filed("mowers mowers1 green") == filed("zzz green") == {"hobs"}
    assert filed("ovens ovens1 red green") == {"hobs"}
    assert filed("ovens ovens1 green blue") == {"hobs", "hoses"}
    assert filed("hoses hoses1 green blue grey") == {"hobs"}
    assert set() < filed("ovens ovens1 red pink") <= {"Kitchen", "hobs", "fridges"}
    assert not filed("mowers mowers1 grey") & {"Garden", "mowers", "hoses"}


def test_a_bad_always_rule_is_named_and_does_not_unfile_the_other_documents():
    names = ["ovens", "hobs", "fridges"]
    examples = [
        Example(f"{name}{n}", "", f"{name} w{n} {name}{n % 3} v{n % 7} {'dock' * (n % 5 == 0)}", (name,))
        for name in names
        for n in range(40)
    ]
    taxonomy = Taxonomy(Concept(name, f"Label {at}") for at, name in enumerate(names))
    model = fit_model(TrainingSet(taxonomy, examples, rules=[Rule("concept", "hobs", "dock", "always")]))
    assert "'dock' is wrong on 16 " in model.quality.caveat
    assert (model.quality.outcome.supported, model.quality.outcome.wrong > 0.1) == (False, True)
    assert model.classify([Document("", text="ovens w1 ovens2 v3")])[0].concepts == ("ovens",)
