import random

import pytest

from rubricator.core.documents import Document, Example
from rubricator.core.learning.training_set import TrainingSet
from rubricator.core.model import Model
from rubricator.core.rules import RuleWeight
from rubricator.core.rules.rule import Rule
from rubricator.core.settings import Settings
from rubricator.core.taxonomy import Taxonomy
from rubricator.core.taxonomy.importing import TaxonomyBuilder
from rubricator.core.training import fit_model
from rubricator.errors import InputError

SHELVES = {"mugs": ("K-1", 4), "vases": ("K-2", 40), "urns": ("G-7", 400)}
WORDS = ["blue", "glazed", "small", "large", "ceramic", "handmade", "round", "tall", "white", "matt"]


def product(draw, shelf):
    """Its words say nothing of its concept, and nor does its colour."""
    code, price = SHELVES[shelf]
    source = {"shelf": code, "price": round(price * draw.uniform(0.8, 1.2), 2), "colour": draw.choice(WORDS)}
    return Document(str(draw.random()), " ".join(draw.sample(WORDS, 5)), source=source)


def fit(*paths):
    draw, builder = random.Random(0), TaxonomyBuilder(Taxonomy())
    ids = {shelf: builder.add_path(("Pottery", shelf))[-1] for shelf in SHELVES}
    products = [(shelf, product(draw, shelf)) for shelf in SHELVES for _ in range(60)]
    examples = [Example(d.id, d.title, concepts=(ids[shelf],), values=d.values(paths)) for shelf, d in products]
    return fit_model(TrainingSet(builder.build(), examples, settings=Settings(evidence_fields=paths)))


def filed_rightly(model):
    draw = random.Random(1)
    shelves = list(SHELVES) * 30
    filings = model.classify([product(draw, shelf) for shelf in shelves])
    return sum(filing.concepts == (shelf,) for filing, shelf in zip(filings, shelves, strict=True)) / len(shelves)


@pytest.fixture(scope="module")
def model():
    return fit("colour", "shelf")


def test_a_field_files_what_the_text_cannot(model):
    assert filed_rightly(model) > 0.95
    assert filed_rightly(fit("colour")) < 0.05


def test_numbers_that_are_near_each_other_count_as_one_value():
    assert filed_rightly(fit("price")) > 0.9


def test_a_telling_value_files_a_text_of_unknown_words_and_no_other_does(model):
    sources = {"shelf": " k-2"}, {"shelf": "K-9"}, {"colour": "blue"}, {}
    filings = model.classify([Document("", "XJ 2200", source=source) for source in sources])
    assert [each.concepts for each in filings] == [("vases",), (), (), ()]


@pytest.mark.parametrize("number", ["1" + ",000" * 200, "1" + ".000" * 200 + ",5"], ids=["commas", "points"])
def test_a_number_too_large_for_a_float_is_only_a_code(model, number):
    assert model.classify([Document("", "XJ 2200", source={"shelf": number})])[0].status == "unfiled"


def test_an_explanation_gives_each_value_its_weight(model):
    (explanation,) = model.explain([Document("", "tall", source={"shelf": "G-7", "colour": "blue", "other": "x"})])
    shelf, colour = explanation.concept.values
    assert (shelf.field, shelf.value, colour.field) == ("shelf", "G-7", "colour")
    assert shelf.weight > 3 and abs(colour.weight) < shelf.weight / 5


def test_a_value_speaks_against_a_rule_that_overrules_it(model):
    ruled = model.with_rule(RuleWeight(Rule("concept", "mugs", "tall", "always"), 1, 0, 0, 0))
    (explanation,) = ruled.explain([Document("", "tall", source={"shelf": "G-7"})])
    assert explanation.filing.concepts == ("mugs",) and explanation.concept.values[0].weight < -3


def test_a_stored_model_files_alike_alone_and_in_a_batch(model):
    draw = random.Random(2)
    documents = [product(draw, shelf) for shelf in list(SHELVES) * 3]
    stored = Model.unpack(model.pack())
    assert [stored.classify([each])[0] for each in documents] == model.classify(documents)


def test_the_field_of_the_labels_is_no_evidence():
    with pytest.raises(InputError, match="holds the labels"):
        Settings(evidence_fields=("categories",))
