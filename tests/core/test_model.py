import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import msgspec
import pytest
import Stemmer

from rubricator.core.documents import Document, Example
from rubricator.core.learning.packing import PackedModel
from rubricator.core.model import LEARNERS, STRATEGIES, Explanation, Model, Quality
from rubricator.core.rules.rule import Rule
from rubricator.core.taxonomy import Taxonomy
from rubricator.core.text import analysis
from rubricator.errors import DamagedModelError, InputError
from support.topics import TOPICS, examples, file_one, fit, tree, words

RULES = [Rule("concept", "horses", "saddle", "always"), Rule("concept", "fruit", "plastic", "never")]
CHANCE = random.Random(5)
AT_A_PARENT = [Example(str(n), "", words("orchards", 12, CHANCE), ("fruit",)) for n in range(20)]
EXAMPLES = [
    replace(example, text=f"{example.text} {words(attribute, 4, CHANCE)}", attribute=attribute)
    for example in examples(240, muddled=0.2)
    for attribute in [CHANCE.choice(["care", "prices"])]
] + AT_A_PARENT
DOCUMENTS = [
    Document("empty"),
    Document("ruled", "A saddle", "plastic"),
    *(example.document for example in examples(40, seed=1, muddled=0.4)),
]


@pytest.fixture(scope="module")
def model():
    return fit(TOPICS, EXAMPLES, RULES)


def test_a_document_gets_the_same_filing_alone_as_in_any_batch(model):
    together = model.classify(DOCUMENTS)
    assert [model.classify([document])[0] for document in DOCUMENTS] == together
    assert model.classify(DOCUMENTS[::-1] * 30) == together[::-1] * 30
    assert model.classify([]) == []


def test_threads_can_share_a_model(model):
    shared = Model.unpack(model.pack())
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(shared.classify, [DOCUMENTS] * 8)) == [model.classify(DOCUMENTS)] * 8


def test_the_same_material_gives_the_same_model(model):
    assert fit(TOPICS, EXAMPLES, RULES).id == model.id != fit(TOPICS, EXAMPLES[1:], RULES).id


@pytest.mark.parametrize("learner", LEARNERS)
def test_an_unpacked_model_behaves_as_the_fitted_one(learner):
    model = fit(TOPICS, EXAMPLES[200:], RULES, learner=learner)
    packed = model.pack()
    again = Model.unpack(PackedModel(packed.parts, packed.centroids[::-1]))
    assert (again.id, again.quality, again.pack().digest()) == (model.id, model.quality, model.id)
    for strategy in STRATEGIES:
        assert again.classify(DOCUMENTS, strategy=strategy) == model.classify(DOCUMENTS, strategy=strategy)


def test_a_model_that_lost_a_centroid_is_refused(model):
    packed = model.pack()
    with pytest.raises(InputError, match="lacks the centroid"):
        Model.unpack(PackedModel(packed.parts, packed.centroids[1:]))


def test_every_concept_has_a_centroid_with_readable_terms(model):
    centroids = {centroid.target: centroid for centroid in model.pack().centroids if centroid.kind == "concept"}
    assert set(centroids) == {concept.id for concept in TOPICS}
    assert centroids["cats"].top_terms[0].term in ["cat", *words("cats", 200, CHANCE).split()]


def test_a_document_can_belong_at_an_inner_concept(model):
    filing = file_one(model, words("orchards", 12, CHANCE))
    assert (filing.status, filing.concepts) == ("filed", ("fruit",))


def test_the_attribute_is_given_even_where_the_concept_is_unsure(model):
    text = f"{words('animals', 10, CHANCE)} {words('common', 5, CHANCE)} {words('prices', 4, CHANCE)}"
    filing = file_one(model, text, error_rate=0.02)
    assert (filing.status, filing.attribute) == ("backed-off", "prices")


@pytest.mark.parametrize("strategy", STRATEGIES)
@pytest.mark.parametrize("learner", ["discriminative", "rocchio"])
def test_always_and_never_are_obeyed_by_every_strategy(model, rocchio, learner, strategy):
    model = {"discriminative": model, "rocchio": rocchio}[learner]
    apples = examples(1, seed=2)[0].text
    assert file_one(model, f"{apples} saddle", strategy=strategy).concepts == ("horses",)
    concepts = file_one(model, f"{apples} plastic", strategy=strategy).concepts
    assert not set(concepts) & set(TOPICS.subtree("fruit"))


@pytest.fixture(scope="module")
def rocchio():
    return fit(TOPICS, EXAMPLES, RULES, learner="rocchio")


def test_one_prediction_serves_every_strategy_and_rate(model):
    prediction = model.predict(DOCUMENTS)
    for strategy, rate in [("flat", 0.05), ("climb", 0.02), ("climb", 0.2), ("parent-support", 0.05)]:
        assert model.decide(prediction, strategy, rate) == model.classify(DOCUMENTS, strategy=strategy, error_rate=rate)
    assert prediction.concepts.best_by_level()[:2] == [(), ("animals", "horses")]


def test_another_error_rate_needs_no_training_but_another_learner_does(model):
    lenient = model.with_settings(replace(model.settings, error_rate=0.7))
    assert lenient.id != model.id
    assert lenient.classify(DOCUMENTS) == model.classify(DOCUMENTS, error_rate=0.7) != model.classify(DOCUMENTS)
    with pytest.raises(InputError, match="trained again"):
        model.with_settings(replace(model.settings, learner="rocchio"))


def test_several_concepts_go_only_to_documents_that_have_several():
    def both(seed):
        cats, plums = examples(360, seed)[3::6], examples(360, seed + 1)[2::6]
        return [Example(a.id, "", f"{a.text} {b.text}", ("cats", "plums")) for a, b in zip(cats, plums, strict=True)]

    model = fit(TOPICS, examples(240) + both(10), max_concepts=3)
    assert set(file_one(model, both(20)[0].text).concepts) == {"cats", "plums"}
    assert file_one(model, examples(4, seed=3)[3].text).concepts == ("cats",)
    assert model.needs_fitting_for(replace(model.settings, max_concepts=1))


def test_an_explanation_gives_levels_rivals_words_and_the_reason(model):
    document = examples(4, seed=3)[3].document
    (explanation,) = model.explain([document])
    reasons = explanation.concept
    assert (explanation.filing, reasons.stop) == (model.classify([document])[0], "sure")
    assert [level.concept for level in reasons.levels] == ["animals", "cats"]
    assert reasons.levels[0].probability >= reasons.levels[1].probability > reasons.runners_up[0].probability
    assert reasons.words[0].word in document.text.split()[:6]


def test_explanations_name_the_rules_and_survive_json(model):
    explanations = model.explain(DOCUMENTS)
    assert [explanation.concept.stop for explanation in explanations[:2]] == ["no-evidence", "rule"]
    assert [weight.rule for weight in explanations[1].concept.rules] == RULES
    assert msgspec.json.decode(msgspec.json.encode(explanations), type=list[Explanation]) == explanations
    assert msgspec.json.decode(msgspec.json.encode(model.quality), type=Quality) == model.quality


def test_a_higher_rate_files_deeper(model):
    outcomes = model.quality.outcomes
    assert [outcome.error_rate for outcome in outcomes] == [0.02, 0.05, 0.1, 0.2]
    assert [outcome.specificity for outcome in outcomes] == sorted(outcome.specificity for outcome in outcomes)
    assert all(outcome.supported and outcome.wrong < outcome.at_most <= outcome.error_rate for outcome in outcomes)


@pytest.mark.parametrize("setting", ["language", "learner", "attribute_learner", "strategy"])
def test_an_unknown_name_is_refused_with_the_choices(setting):
    with pytest.raises(InputError, match=r'"nonsense".*choose'):
        fit(TOPICS, **{setting: "nonsense"})


def test_a_model_outlives_a_new_stemmer_only_if_its_words_stem_alike(monkeypatch):
    trained = fit(tree("cats", "dogs"), [Example("1", "", "purring", ("cats",)), Example("2", "", "barked", ("dogs",))])
    monkeypatch.setattr(Stemmer, "version", lambda: "99")
    assert file_one(Model.unpack(trained.pack()), "purring", strategy="flat").concepts == ("cats",)
    stemmer = Stemmer.Stemmer
    monkeypatch.setattr(Stemmer, "Stemmer", lambda language, cache: stemmer("de", cache))
    with pytest.raises(DamagedModelError, match="train it again"):
        Model.unpack(trained.pack())


def test_a_model_of_another_analysis_is_refused(model, monkeypatch):
    monkeypatch.setattr(analysis, "VERSION", analysis.VERSION + 1)
    with pytest.raises(DamagedModelError, match="train it again"):
        Model.unpack(model.pack())


def test_an_empty_taxonomy_is_refused():
    with pytest.raises(InputError, match="no concepts"):
        fit(Taxonomy())


def test_classifying_loads_no_compiler():
    code = "import sys, rubricator.core.training; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@pytest.mark.parametrize("learner", ["discriminative", "tfidf"])
@pytest.mark.parametrize(
    "labelled",
    [
        [Example(str(n), "", "", (concept,)) for n, concept in enumerate(["both", "???", "both"])],
        [Example(str(n), "", "the same words", (concept,)) for n, concept in enumerate(["both", "???", "a"] * 4)],
        [Example("1", "", "some words", (), "care")],
        [Example(str(n), "", f"both words {n}", ("both",), origin="calibration") for n in range(8)],
        [Example("1", "", "some words", ("both",), origin="editor"), Example("2", "東京", "", ("???", "a"))],
    ],
    ids=["empty", "identical", "no concept", "only supplied", "two"],
)
def test_poor_material_gives_a_model_that_works_and_promises_nothing(learner, labelled):
    model = Model.unpack(fit(tree("a/both", "b/both", "b/???"), labelled, learner=learner, max_concepts=2).pack())
    documents = [Document("1"), Document("2", "Both", "the same words")]
    assert model.quality.caveat
    for strategy in STRATEGIES:
        empty, named = model.explain(documents, strategy=strategy)
        assert (empty.filing.status, named.filing) == ("unfiled", model.classify(documents, strategy=strategy)[1])
