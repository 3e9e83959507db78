import json
import random
from dataclasses import replace

import numpy as np
import pytest

from rubricator import sample
from rubricator.core.attributes import LEARNERS, AttributeModel, paper_tables
from rubricator.core.documents import Document, Example
from rubricator.core.filing import cross_validation
from rubricator.core.learning.learners.naive_bayes import emim
from rubricator.core.learning.training_set import TrainingSet
from rubricator.core.rules import RuleWeight
from rubricator.core.rules.rule import Rule
from rubricator.core.settings import Settings
from rubricator.core.taxonomy import Taxonomy
from rubricator.core.taxonomy.attributes import Group
from rubricator.core.taxonomy.concepts import Concept
from rubricator.core.taxonomy.importing import TaxonomyBuilder
from rubricator.core.text import Analyzer
from rubricator.core.training import fit_model
from support import topics
from support.manuals import FILLER, PHRASES, article, articles, products

ANALYZER = Analyzer()
TAXONOMY = products(30)
NEW = articles(range(25, 30))
MIXED = "it is broken and the price is"


def fit(examples, taxonomy=TAXONOMY, **rest):
    tokens = ANALYZER.documents(each.document for each in examples)
    return AttributeModel.fit(TrainingSet(taxonomy, examples, **rest), ANALYZER, tokens)


def predict(model, examples, error_rate=0.05):
    documents = [each.document for each in examples]
    concepts = [next(iter(each.concepts), None) for each in examples]
    return model.classify(documents, ANALYZER.documents(documents), concepts, error_rate)


def top_terms(model):
    return {centroid.target: centroid.top_terms for centroid in model.pack().centroids}


def attribute_of(model, text, concept=None, error_rate=0.05):
    return predict(model, [Example("", "", text, (concept,))], error_rate)[0]


@pytest.fixture(scope="module")
def model():
    return fit(articles(range(20)))


@pytest.mark.parametrize("learner", LEARNERS)
def test_a_few_seeds_teach_the_attributes_of_new_concepts(learner):
    model = fit(articles(range(20)), products(50), settings=Settings(attribute_learner=learner))
    assert predict(model, NEW, None) == [each.attribute for each in NEW]
    quality = model.quality(0.05)
    assert (quality.held_out, quality.by_concept, quality.supported) == (120, True, True)


def test_emim_is_one_bit_for_a_word_that_tells_two_attributes_apart_and_none_for_one_in_both():
    assert emim(np.array([[5, 0], [3, 3]]), np.array([5, 5])) == pytest.approx(np.array([[np.log(2)] * 2, [0, 0]]))


@pytest.mark.parametrize("learner", LEARNERS)
def test_the_words_that_mark_a_concept_are_not_learned(learner):
    marked = [replace(each, text=f"{each.text} turbo") for each in articles([0], 5, ["repair", "prices"])]
    model = fit(marked + articles(range(1, 6), 5, ["cleaning"]), settings=Settings(attribute_learner=learner))
    words = {word for terms in top_terms(model).values() for each in terms for word in each.term.split()}
    assert "technician" in words
    assert not {"turbo", "gadget0", "gadget1"} & words


@pytest.mark.parametrize("error_rate", [0.05, None])
@pytest.mark.parametrize("text", ["", "?!", "12 34", "gadget26", "xqzt vvrk a blorp wug fnord"])
def test_empty_and_nonsense_text_gets_no_attribute(model, text, error_rate):
    assert attribute_of(model, text, "p26", error_rate) is None


def test_text_unlike_the_examples_of_every_concept_gets_an_attribute_only_by_rule_or_on_demand():
    def records(path):
        return map(json.loads, path.read_text(encoding="utf-8").splitlines())

    builder = TaxonomyBuilder(Taxonomy())
    examples = [
        Example(e["id"], e["title"], e["text"], (builder.add_path(tuple(e["categories"][0]))[-1],), e["attribute"])
        for e in records(sample.EXAMPLES)
    ]
    model = fit_model(TrainingSet(builder.build(), examples, rules=[Rule("attribute", "gifts", "title:gift")]))
    documents = {e["title"]: Document(e["id"], e["title"], e["text"]) for e in records(sample.ARTICLES)}
    odd = [documents["Work with us"], documents["Gift cards and promotional codes"]]
    assert [each.attribute for each in model.classify(odd)] == [None, "gifts"]
    assert "unlike the examples" in model.explain(odd)[0].attribute.reason
    assert model.classify(odd, strategy="flat")[0].attribute


def test_an_unsure_attribute_is_left_out_unless_one_is_demanded(model):
    assert attribute_of(model, " ".join(FILLER)) is None
    assert attribute_of(model, " ".join(FILLER), error_rate=None) in PHRASES
    assert "is needed" in model.explain(Document("", text=" ".join(FILLER)), None, 0.05).reason


def test_the_error_rate_is_kept_when_some_documents_are_hard():
    def noisy(concepts):
        vague = [replace(each, text=f"you can at home note{n}") for n, each in enumerate(articles(concepts, 1))]
        return articles(concepts, 3) + [replace(each, text=f"{each.text} {each.concepts[0]}") for each in vague]

    new = noisy(range(20, 30))
    given = [(a, each.attribute) for a, each in zip(predict(fit(noisy(range(20))), new), new, strict=True) if a]
    assert len(given) >= 0.7 * len(new)
    assert np.mean([a != b for a, b in given]) <= 0.05


def test_a_group_s_attributes_come_first_and_the_remaining_ones_if_none_fits():
    taxonomy = Taxonomy([*TAXONOMY, Concept("shop", "Shop", group="sales"), Concept("desk", "Desk", group="service")])
    model = fit(articles(range(20)), taxonomy, groups=[Group("sales", ("prices",)), Group("service", ("repair",))])
    assert [attribute_of(model, MIXED, concept, None) for concept in ("shop", "desk")] == ["prices", "repair"]
    explanation = model.explain(Document("", text=" ".join(PHRASES["cleaning"])), "shop", None)
    assert (explanation.attribute, explanation.scope, explanation.group) == ("cleaning", "group", "sales")
    assert "usual" in explanation.reason
    assert model.attributes_of(None) == ("cleaning", "prices", "repair")


def test_a_seed_is_held_to_its_attributes_only_if_it_is_well_sampled():
    model = fit(articles(range(2, 20)) + articles([0], 6, ["repair", "prices"]) + articles([1], 1, ["repair"]))
    assert predict(model, [article("p0", "cleaning"), article("p1", "cleaning")]) == [None, "cleaning"]
    assert predict(model, [article("p0", "cleaning")], None)[0] in ("repair", "prices")


def test_an_explanation_has_the_document_s_own_words(model):
    explanation = model.explain(Document("", text="Gadget26 stopped working, so call a technician"), "p26", 0.05)
    assert explanation.attribute == explanation.candidates[0].attribute == "repair"
    assert {"stopped", "technician"} & {word.term for word in explanation.words}
    assert explanation.scope == "proposed group"


def test_rules_work_without_any_example():
    rules = [Rule("attribute", "prices", "cost*"), Rule("attribute", "prices", "free", "never")]
    model = fit([], rules=rules)
    assert [attribute_of(model, text) for text in ("what it costs", "costs: free", "other")] == ["prices", None, None]
    assert [each.rule for each in model.explain(Document("", text="costs: free"), None, 0.05).rules] == rules


def test_a_rule_gives_an_attribute_that_has_no_examples_beside_those_that_have(model):
    rule = Rule("attribute", "recalls", "recall")
    for each in (fit(articles(range(20)), rules=[rule]), model.with_rule(RuleWeight(rule, 0.05, 4, 0, 0))):
        assert attribute_of(each, "a recall, for it is broken", error_rate=None) == "recalls"
        assert predict(each, NEW) == predict(model, NEW)


def test_a_poor_rule_changes_nothing_but_an_always_rule_is_obeyed_and_counted(model):
    poor = fit(articles(range(20)), rules=[Rule("attribute", "prices", "home")])
    assert predict(poor, NEW) == predict(model, NEW)
    forced = fit(articles(range(20)), rules=[Rule("attribute", "prices", "technician", "always")])
    assert attribute_of(forced, "call a technician") == "prices"
    assert forced.facts.rules[0].wrong > 10
    assert forced.quality(0.05).accuracy < 0.9
    assert forced.quality(0.05).broken_by == "technician"
    others = [each for each in NEW if "technician" not in each.text]
    assert predict(forced, others) == predict(model, others)


def test_a_model_without_attributes_gives_none():
    model = fit([replace(each, attribute=None) for each in NEW])
    assert predict(AttributeModel.unpack(model.pack(), TAXONOMY, ANALYZER), NEW[:2], None) == [None, None]
    assert model.quality(0.05) is None


def test_a_lone_attribute_is_given_only_on_demand():
    model = fit(articles(range(5), attributes=["repair"]), rules=[Rule("attribute", "prices", "broken", "never")])
    assert (attribute_of(model, "it is broken"), attribute_of(model, "it is broken", error_rate=None)) == (
        None,
        "repair",
    )


@pytest.mark.parametrize("learner", LEARNERS)
@pytest.mark.parametrize("text", [None, "", "gadget0"])
def test_a_handful_of_examples_never_claims_the_error_rate(learner, text):
    few = [each if text is None else replace(each, text=text) for each in articles([0], 1)]
    model = fit(few, settings=Settings(attribute_learner=learner))
    assert not model.quality(0.05).supported
    assert predict(model, few, None) == [each.attribute if text is None else None for each in few]


def test_editors_examples_are_only_fitted_and_calibration_examples_only_held_out():
    held = [*articles([21], origin="calibration"), article("p22", "repair", origin="calibration", label="unseen")]
    model = fit(articles(range(10), origin="editor") + held)
    assert model.quality(0.05).held_out == len(held)
    assert "p21" not in model.facts.seeds
    assert not top_terms(model)["unseen"]


def test_supplied_examples_that_nearly_repeat_fitted_ones_are_not_held_out():
    fitted = articles(range(10), origin="editor")
    repeats = [replace(each, text=f"{each.text}!", origin="calibration") for each in fitted]
    new = articles([0], 3, origin="calibration")[2::3]
    assert fit(fitted + repeats + new).quality(0.05).held_out == len(new)


def test_the_error_rate_does_not_change_what_is_fitted():
    examples = articles(range(10)) + articles(range(10, 30), origin="calibration")
    lax, strict = (fit(examples, settings=Settings(error_rate=rate)) for rate in (0.05, 0.01))
    assert lax.pack().digest() == strict.pack().digest()


def test_the_same_material_gives_the_same_model_and_packing_loses_nothing(model):
    packed = model.pack()
    assert fit(articles(range(20))).pack().digest() == packed.digest()
    unpacked = AttributeModel.unpack(packed, TAXONOMY, ANALYZER)
    assert unpacked.pack().digest() == packed.digest()
    assert unpacked.explain(NEW[0].document, "p25", 0.05) == model.explain(NEW[0].document, "p25", 0.05)


def test_a_document_gets_the_same_probabilities_alone_as_in_a_batch(model):
    documents = [Document("", "Gadget26", "gadget26 is broken"), Document(""), Document("", "gadget26 on sale")]

    def read(batch):
        return model.predict(batch, ANALYZER.documents(batch), ["p26"] * len(batch)).probabilities.tolist()

    assert read(documents) == [read([each])[0] for each in documents]


def test_the_paper_s_tables_compare_rules_learner_and_groups():
    rules = [Rule("attribute", "repair", "technician")]
    model = fit(articles(range(20)), products(30, "all"), rules=rules, groups=[Group("all", ("prices", "repair"))])
    tables = paper_tables(model, NEW, ANALYZER.documents(each.document for each in NEW))
    scores = {each.method: each for each in tables.hybrids + tables.attribute_sets}
    assert len(scores) == 8
    assert (scores["rules only"].assigned, scores["rules only"].precision) == (1, 0.3333)
    assert (scores["all attributes"].accuracy, scores["the group's"].accuracy) == (1, 0.6667)


@pytest.mark.parametrize("scarce", [False, True])
def test_an_attribute_that_follows_from_the_concept_keeps_its_rate_where_the_concept_is_missed(scarce, monkeypatch):
    def labelled(count, seed):
        """A fifth have only words that every concept uses."""
        chance = random.Random(seed)
        for each in topics.examples(count, seed):
            text = topics.words("common", 15, chance) if chance.random() < 0.2 else each.text
            yield replace(each, text=text, attribute=topics.LEAVES[each.concepts[0]])

    if scarce:  # As in a large training set, where one fold is enough for the concepts.
        monkeypatch.setattr(cross_validation, "_ENOUGH_HELD_OUT", ((np.inf, 100),))
    model, new = topics.fit(topics.TOPICS, list(labelled(900, 0))), list(labelled(1500, 1))
    filings = model.classify([each.document for each in new])
    wrong = np.mean(
        [filing.attribute != each.attribute for filing, each in zip(filings, new, strict=True) if filing.attribute]
    )
    quality = model.quality.attributes
    assert wrong <= 0.05 and quality.wrong == pytest.approx(wrong, abs=0.02)
    assert (quality.held_out, quality.supported) == (900, True)
