"""Filing in several languages: which a document is in, what finds its concept, and where the rate is promised."""

import random
from dataclasses import replace

import numpy as np
import pytest

from rubricator.core.documents import Document, Example
from rubricator.core.encoder import EncoderInfo
from rubricator.core.evaluation.judge import Judge, LabelledDocument
from rubricator.core.learning.training_set import TrainingSet
from rubricator.core.model import Model
from rubricator.core.rules.rule import Rule
from rubricator.core.settings import Settings, language_options
from rubricator.core.taxonomy import Taxonomy
from rubricator.core.taxonomy.concepts import Concept
from rubricator.core.taxonomy.translations import Translation
from rubricator.core.text.detection import LanguageDetector
from rubricator.core.text.languages import language_codes
from rubricator.core.text.stop_words import Role, Vocabulary
from rubricator.core.training import fit_model
from rubricator.errors import InputError
from rubricator.workflows.regressions import regression
from support.topics import LEAVES, TOPICS, examples, fit, words

BOTH = language_options("en,de")
BY_FIELD = Settings(**BOTH, language_field="lang")
APPLIANCES = Taxonomy(
    Concept(key, label, annotations=german.annotations("de"))
    for key, label, german in (
        ("dishwashers", "Dishwashers", Translation("Geschirrspüler", ("Spülmaschine",))),
        ("ovens", "Ovens", Translation("Backofen")),
        ("poisons", "Poisons", Translation("Gift")),
    )
)


class Dictionary:
    """An encoder for the made-up words, in which a topic's words mean the same in both languages."""

    info = EncoderInfo("dictionary", "dictionary", len(LEAVES) + 1)

    def __init__(self):
        self._axes = {
            word: axis
            for axis, leaf in enumerate(LEAVES)
            for topic in (leaf, f"de {leaf}")
            for word in words(topic, 400, random.Random(0)).split()
        }

    def encode(self, texts):
        vectors = np.zeros((len(texts), self.info.dimensions), np.float32)
        for row, text in enumerate(texts):
            for word in text.split():
                vectors[row, self._axes.get(word, -1)] += 1
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def english(count):
    return [replace(each, values=(("lang", "en"),)) for each in examples(count)]


def german(count, seed=0):
    chance, leaves = random.Random(seed), list(LEAVES) * (count // len(LEAVES))
    texts = (f"{words(f'de {leaf}', 6, chance)} {words('de common', 8, chance)}" for leaf in leaves)
    return [
        Example(f"de-{number}", "", text, (leaf,), values=(("lang", "de"),))
        for number, (leaf, text) in enumerate(zip(leaves, texts, strict=True))
    ]


@pytest.fixture(scope="module")
def transferring():
    return fit_model(TrainingSet(TOPICS, english(180), settings=BY_FIELD, encoder=Dictionary()))


@pytest.fixture(scope="module")
def taught_both():
    return fit_model(TrainingSet(TOPICS, english(180) + german(120), settings=BY_FIELD))


@pytest.fixture(scope="module")
def by_names():
    return fit(APPLIANCES, rules=[Rule("concept", "ovens", "Heizung", "always")], **BOTH)


@pytest.mark.parametrize(
    ("written", "codes"),
    [("en,de", ("en", "de")), ("DE-at, English; de", ("de", "en")), ("Suomi", ("fi",)), ("none", ("none",))],
)
def test_languages_are_listed_by_code_or_name(written, codes):
    assert language_codes(written) == codes


@pytest.mark.parametrize("written", ["en,klingon", "en,none", ","])
def test_a_list_of_languages_that_makes_no_sense_is_refused(written):
    with pytest.raises(InputError):
        language_codes(written)


@pytest.mark.parametrize(
    ("stated", "text", "language"),
    [
        (None, "The machine does not drain, and water stays in the tub.", "en"),
        (None, "<p>Die Maschine pumpt nicht ab, und das Wasser bleibt stehen.</p>", "de"),
        (None, "Le lave-vaisselle ne vidange plus et l'eau reste au fond de la cuve.", "other"),
        (None, "", "en"),
        (None, "XK-200", "en"),
        ("de_AT", "The machine does not drain.", "de"),
        (["German"], "The machine does not drain.", "de"),
        ("fr", "The machine does not drain.", "other"),
        ("unknown", "Die Maschine pumpt nicht ab.", "de"),
        (["en", "de"], "Die Maschine pumpt nicht ab.", "de"),
    ],
)
def test_a_field_tells_the_language_or_else_the_text(stated, text, language):
    detector = LanguageDetector(("en", "de"), "meta.lang", dict)
    assert detector.of(Document("1", "", text, {"meta": {"lang": stated}})) == language


@pytest.mark.parametrize(
    ("title", "concepts"),
    [
        ("Geschirrspüler", ("dishwashers",)),
        ("Warum die Spülmaschinen nicht mehr abpumpen", ("dishwashers",)),
        ("Why the dishwasher does not drain", ("dishwashers",)),
        ("Was tun, wenn der Dishwasher nicht mehr abpumpt?", ("dishwashers",)),
        ("Ist das Gift für Kinder gefährlich?", ("poisons",)),
        ("Which gift should I buy for the children?", ()),
        ("Warum die Heizungen nicht mehr warm werden", ("ovens",)),
    ],
)
def test_names_and_rules_are_found_as_the_documents_language_stems_them(by_names, title, concepts):
    assert by_names.classify([Document("1", title)])[0].concepts == concepts


def test_english_examples_file_german_documents_by_meaning(transferring):
    documents = german(60)
    filings = transferring.classify([each.document for each in documents])
    assert [each.concepts for each in filings] == [each.concepts for each in documents]
    reasons = transferring.explain([documents[0].document])[0].concept
    assert (reasons.language, reasons.words, reasons.meaning.consulted) == ("de", (), True)


def test_the_rate_is_promised_only_for_languages_with_held_out_examples(transferring, taught_both):
    assert transferring.quality.promised_languages == ("en",)
    assert "promised for English only. German has no examples" in transferring.quality.scope
    assert taught_both.quality.promised_languages == ("en", "de")
    assert [each.held_out for each in taught_both.quality.languages] == [180, 120]


def test_a_model_that_loses_one_languages_promise_is_a_regression(transferring, taught_both):
    assert regression(taught_both, transferring).startswith("in German, it has no held-out examples")
    assert regression(transferring, taught_both) is None


def test_a_mixed_batch_is_filed_as_each_document_alone_also_once_stored(taught_both):
    documents = [each.document for each in english(6) + german(6, seed=1)]
    documents.append(replace(documents[0], source={"lang": "fr"}))
    random.Random(0).shuffle(documents)
    alone = [taught_both.classify([each])[0] for each in documents]
    assert Model.unpack(taught_both.pack()).classify(documents) == alone


def test_an_evaluation_measures_each_language(taught_both):
    judge, mislabelled = Judge(taught_both), [replace(each, concepts=("apples",)) for each in german(6, seed=1)]
    cases = [*english(3), *mislabelled, *english(3)]
    judge.add([LabelledDocument(each.document, (TOPICS.labels(each.concepts[0]),), None) for each in cases])
    measures = judge.evaluation(LEAVES, 0).languages
    assert (measures["en"].exact, measures["de"].exact) == (1, pytest.approx(1 / 6, abs=0.001))


def test_each_text_has_its_own_languages_stop_words():
    vocabulary = Vocabulary("en,de", "")
    texts = "Auch die Tür ist aus Glas", "The die is made of steel"
    assert [vocabulary.words(text)[1].role for text in texts] == [Role.STOP, Role.TELLING]


def test_a_project_of_one_language_stores_and_says_nothing_of_others():
    model = fit(APPLIANCES)
    assert "languages" not in model.pack().parts
    assert (model.quality.languages, model.quality.scope) == ((), None)
    assert model.classify([Document("1", "Geschirrspüler")])[0].concepts == ()


def test_a_language_without_examples_is_filed_where_documents_may_have_several_concepts():
    settings = replace(BY_FIELD, max_concepts=3)
    model, documents = fit_model(TrainingSet(TOPICS, english(90), settings=settings, encoder=Dictionary())), german(12)
    filings = model.classify([each.document for each in documents])
    assert [each.concepts for each in filings] == [each.concepts for each in documents]
    assert "de" not in model.quality.promised_languages
