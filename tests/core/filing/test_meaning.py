import random
from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from rubricator.core.documents import Document, Example
from rubricator.core.learning.training_set import TrainingSet
from rubricator.core.model import Model
from rubricator.core.rules.rule import Rule
from rubricator.core.settings import Settings
from rubricator.core.taxonomy import Taxonomy
from rubricator.core.training import fit_model
from support.topics import TOPICS, examples, file_one, tree

THINGS = {
    "Fruit": "apples pears mangoes cherries peaches grapes",
    "Vegetables": "carrots onions broccoli spinach cabbages leeks",
    "Radios": "FM tuners,AM receivers,shortwave receivers,transistor receivers,DAB tuners,walkie-talkies",
    "Headphones": "earbuds headsets earphones",
    "Ride-on toys": "toy wagons,kids' tricycles,children's scooters,pedal cars for toddlers,rocking horses",
}
SHOP = tree("Food/Fruit", "Food/Vegetables", "Electronics/Radios", "Electronics/Headphones", "Toys/Ride-on toys")
PHRASES = ("{}", "we sell {}", "the best {}", "cheap {}", "new {} in stock", "order {} today", "{} on offer")
STOCK = [
    Example(f"{concept}-{thing}-{phrase}", "", phrase.format(thing), (concept,))
    for concept, things in THINGS.items()
    for thing, phrase in product(things.split("," if "," in things else " "), PHRASES)
]
random.Random(0).shuffle(STOCK)
DOCUMENTS = [example.document for example in STOCK]


class Counting:
    """The real encoder, which encodes each text once and counts what it is asked for."""

    def __init__(self, encoder):
        self.info, self._encoder, self._vectors, self.asked = encoder.info, encoder, {}, 0

    def encode(self, texts):
        self.asked += len(texts)
        if new := sorted(set(texts) - set(self._vectors)):
            self._vectors.update(zip(new, self._encoder.encode(new), strict=True))
        return np.array([self._vectors[text] for text in texts], np.float32).reshape(-1, self.info.dimensions)


@pytest.fixture(scope="module")
def fit(encoder):
    counting = Counting(encoder)

    def fit(taxonomy=SHOP, examples=(), unlabelled=(), rules=(), **settings):
        return fit_model(
            TrainingSet(taxonomy, examples, rules, (), Settings(**settings), encoder=counting, unlabelled=unlabelled)
        )

    return fit


@pytest.fixture(scope="module")
def bare(fit):
    return fit()


@pytest.fixture(scope="module")
def taught(fit):
    return fit(unlabelled=DOCUMENTS)


@pytest.fixture(scope="module")
def trained(fit):
    return fit(examples=STOCK[:20], unlabelled=DOCUMENTS)


def guess(model, text, title=""):
    return file_one(model, text, title).guess


@pytest.mark.parametrize(("text", "concept"), [("ripe bananas", "Fruit"), ("wireless earbuds", "Headphones")])
def test_a_bare_taxonomy_finds_a_concept_that_the_text_does_not_name(bare, text, concept):
    assert guess(bare, text) == concept


@pytest.mark.parametrize("model", ["bare", "taught", "trained"])
def test_a_name_in_a_title_does_not_overrule_the_meaning(model, request):
    text = "A steel wagon for children to ride in, with a long handle and four big wheels."
    filing = file_one(request.getfixturevalue(model), text, "Radio Flyer classic red wagon")
    assert filing.concepts in ((), ("Toys",), ("Ride-on toys",))
    assert filing.guess == "Ride-on toys" or model == "bare"


def test_a_name_that_is_the_whole_title_decides_without_the_encoder(bare):
    asked = bare.encoder.asked
    assert file_one(bare, "Ask your doctor how much you need.", "Vegetables").concepts == ("Vegetables",)
    assert bare.encoder.asked == asked


@pytest.mark.parametrize("model", ["bare", "taught", "trained"])
@pytest.mark.parametrize("text", ["The committee adjourned the hearing on pension reform.", "qwzx vbnk", "", " - "])
def test_text_that_is_far_from_every_concept_stays_unfiled(model, text, request):
    assert file_one(request.getfixturevalue(model), text).status == "unfiled"


@pytest.mark.parametrize(
    "described", [{"definition": "Boots, sandals and sneakers."}, {"synonyms": ("Footwear", "Shoes")}]
)
def test_a_definition_or_synonym_tells_what_a_label_does_not(fit, described):
    plain = tree("Line 7", "Clothing", "Food")
    told = Taxonomy(replace(each, **described) if each.id == "Line 7" else each for each in plain)
    assert guess(fit(plain), "leather loafers with a rubber sole") == "Clothing"
    assert guess(fit(told), "leather loafers with a rubber sole") == "Line 7"


def test_the_path_tells_like_labels_apart(fit):
    concepts = tree("Cars/a", "Cameras/b", "Guitars/c")
    model = fit(Taxonomy(replace(each, label="Parts") if each.parents else each for each in concepts))
    assert [guess(model, text) for text in ("brake parts", "lens parts", "fretboard parts")] == ["a", "b", "c"]


def test_unlabelled_documents_teach_the_centroids_words_that_no_name_has(bare, taught):
    def by_words(model):
        scores = model.filer.centroids.score(model.analyzer.documents(DOCUMENTS)).classes
        guesses = [model.filer.tree.class_ids[column] for column in scores.best()]
        return np.mean([(each,) == example.concepts for each, example in zip(guesses, STOCK, strict=True)])

    assert by_words(bare) < 0.6 < 0.9 < by_words(taught)


def test_unlabelled_documents_are_no_examples_and_promise_nothing(taught, trained):
    assert (taught.quality.fitted, taught.quality.held_out, taught.quality.outcome.supported) == (0, 0, False)
    assert taught.quality.meaning.unlabelled == len(DOCUMENTS)
    assert not taught.filer.centroids.examples.any()
    assert file_one(taught, "cheap apples").confidence is None
    assert (trained.quality.fitted, trained.quality.held_out, trained.filer.centroids.examples.sum()) == (20, 20, 20)


def test_an_example_is_not_also_an_unlabelled_document(trained):
    assert trained.quality.meaning.unlabelled == len(DOCUMENTS) - 20


def test_the_teacher_passes_no_held_out_label_on(fit):
    chance = random.Random(1)
    shuffled = [replace(example, concepts=(chance.choice(list(THINGS)),)) for example in STOCK[:100]]
    twins = [Document("", "", f"{example.text}!") for example in shuffled]
    assert fit(examples=shuffled, unlabelled=twins).quality.exact < 0.35


def test_where_words_are_enough_the_encoder_is_never_consulted(fit):
    model = fit(TOPICS, examples(120))
    asked = model.encoder.asked
    filings = model.classify([example.document for example in examples(60, seed=1)])
    assert (model.quality.meaning.share, model.encoder.asked) == (0, asked)
    assert all(filing.status == "filed" for filing in filings)


def test_with_many_empty_concepts_meaning_is_consulted_though_held_out_examples_show_no_gain(fit):
    model = fit(examples=[example for example in STOCK if example.concepts[0] in ("Fruit", "Radios")])
    assert model.predict([Document("1", "", "wireless earbuds")]).concepts.evidence.consulted[0]
    assert file_one(model, "wireless earbuds").concepts in ((), ("Electronics",), ("Headphones",))


@pytest.mark.parametrize("model", ["taught", "trained"])
def test_a_document_is_filed_alone_as_in_any_batch(model, request, encoder):
    model = replace(request.getfixturevalue(model), encoder=encoder)
    documents = [*DOCUMENTS[:30], Document("1", "Fruit", ""), Document("2"), Document("3", "", "long text " * 200)]
    together = model.predict(documents).concepts
    assert 0 < together.evidence.consulted.sum() < len(documents)
    for row, document in enumerate(documents):
        alone = model.predict([document]).concepts
        assert np.array_equal(alone.evidence.probabilities.row(0), together.evidence.probabilities.row(row))
    assert model.classify(documents) == [model.classify([document])[0] for document in documents]


def test_a_stored_model_files_and_explains_as_it_did(trained):
    stored = Model.unpack(trained.pack(), trained.encoder)
    assert stored.explain(DOCUMENTS[:40]) == trained.explain(DOCUMENTS[:40])
    assert stored.quality == trained.quality


def test_the_same_training_set_gives_the_same_model(fit, trained):
    assert fit(examples=STOCK[:20], unlabelled=DOCUMENTS).id == trained.id


def test_an_explanation_shows_the_nearest_concepts_and_examples(trained):
    meaning = trained.explain([Document("1", "", "ripe bananas")])[0].concept.meaning
    assert meaning.consulted
    assert meaning.concepts[0].label == "Fruit"
    assert meaning.examples[0].labels == ("Fruit",)
    assert meaning.examples[0].opening == next(each.text for each in STOCK if each.id == meaning.examples[0].id)


@pytest.mark.parametrize("unlabelled", [(), DOCUMENTS], ids=["bare", "taught"])
def test_an_only_concept_takes_what_it_means_and_nothing_else(fit, unlabelled):
    model = fit(tree("Fruit"), unlabelled=unlabelled)
    assert file_one(model, "ripe bananas").concepts == ("Fruit",)
    assert file_one(model, "the best of the committee").status == "unfiled"


def test_rules_have_the_last_word_over_meaning(fit):
    model = fit(rules=[Rule("concept", "Vegetables", "bananas", "always")])
    assert file_one(model, "ripe bananas").concepts == ("Vegetables",)


@pytest.mark.parametrize("learner", ["rocchio", "tfidf", "probabilistic"])
@pytest.mark.parametrize("count", [0, 20])
def test_every_learner_can_be_taught(fit, learner, count):
    assert guess(fit(examples=STOCK[:count], unlabelled=DOCUMENTS, learner=learner), "ripe bananas") == "Fruit"


@pytest.mark.parametrize(
    ("taxonomy", "labelled", "unlabelled"),
    [
        (tree("Fruit"), [], DOCUMENTS),
        (SHOP, [Example("1", "", "apples", ("Fruit",))], DOCUMENTS),
        (SHOP, [replace(example, origin="calibration") for example in STOCK[:60]], DOCUMENTS),
        (SHOP, [], [Document(str(number), "", "!" * number) for number in range(30)]),
        (SHOP, [], [Document(str(number), "", "apples") for number in range(30)]),
    ],
    ids=["one concept", "one example", "held-out examples only", "no words", "one text"],
)
def test_a_thin_training_set_still_gives_a_model(fit, taxonomy, labelled, unlabelled):
    assert guess(fit(taxonomy, labelled, unlabelled), "fresh fruit") == "Fruit"
