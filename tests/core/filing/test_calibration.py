import random
from dataclasses import replace

import numpy as np
import pytest

from rubricator.core.documents import Document, Example
from rubricator.core.learning import training_set
from rubricator.core.learning.folds import assign_folds, repeat_groups
from rubricator.core.learning.risk_coverage import RiskCoverage, examples_needed
from rubricator.core.text import Analyzer
from support.topics import LEAVES, TOPICS, examples, file_one, fit, tree, words


@pytest.fixture(scope="module")
def model():
    return fit(TOPICS, examples(1200, muddled=0.3))


def wrong_share(filings, labelled):
    filed = [(filing, example) for filing, example in zip(filings, labelled, strict=True) if filing.concepts]
    return np.mean([filing.concepts[0] not in TOPICS.lineage(example.concepts[0]) for filing, example in filed])


@pytest.mark.parametrize("rate", [0.02, 0.05, 0.1])
def test_new_documents_keep_the_error_rate_that_flat_breaks(model, rate):
    new = examples(1500, seed=1, muddled=0.3)
    documents = [example.document for example in new]
    filings = model.classify(documents, error_rate=rate)
    assert wrong_share(filings, new) <= rate < wrong_share(model.classify(documents, strategy="flat"), new)
    assert np.mean([filing.status == "filed" for filing in filings]) > 0.65


def test_a_document_that_fits_all_siblings_stops_at_their_parent(model):
    chance = random.Random(1)
    filing = file_one(model, f"{words('fruit', 10, chance)} {words('common', 5, chance)}", error_rate=0.02)
    assert (filing.status, filing.concepts, LEAVES[filing.guess]) == ("backed-off", ("fruit",), "fruit")


@pytest.mark.parametrize("text", ["", " \n", "?!", "<p></p>", "qwerty uiop", "Nothing here is like the examples."])
def test_empty_and_unknown_text_stays_unfiled(model, text):
    assert file_one(model, text).status == "unfiled"


def test_one_known_word_does_not_carry_a_strange_text(model):
    chance = random.Random(1)
    document = Document("1", "", f"{words('cats', 2, chance)} {words('elsewhere', 60, chance)}")
    (explanation,) = model.explain([document])
    assert (explanation.filing.status, explanation.filing.guess) == ("unfiled", "cats")
    assert explanation.concept.stop == "unfamiliar"


def test_a_dozen_examples_promise_nothing_but_file_the_obvious():
    model = fit(tree("apples", "cats"), [e for e in examples(36) if e.concepts[0] in ("apples", "cats")])
    assert not any(outcome.supported for outcome in model.quality.outcomes[:3])
    assert "12 held-out examples" in model.quality.caveat
    new = [example for example in examples(60, seed=1) if example.concepts[0] in ("apples", "cats")]
    assert [filing.concepts for filing in model.classify([e.document for e in new])] == [e.concepts for e in new]


@pytest.mark.parametrize("count", [1, 100])
def test_a_single_concept_takes_what_resembles_its_examples(count):
    own = examples(6 * count)[::6]
    model = fit(tree("apples"), own)
    assert [file_one(model, text).concepts for text in (own[0].text, "something else")] == [("apples",), ()]
    assert not model.quality.outcome.supported


def test_stopping_at_a_top_that_holds_everything_is_not_filing():
    model = fit(tree(*(f"all/{leaf}" for leaf in LEAVES)), examples(300, muddled=0.3))
    assert file_one(model, words("fruit", 12, random.Random(1)), error_rate=0.02).status == "unfiled"


def test_repeats_do_not_vouch_for_each_other():
    chance = random.Random(0)
    noise = [Example(str(n), "", words(n, 30, chance), (chance.choice(list(LEAVES)),)) for n in range(100)]
    model = fit(TOPICS, [replace(example, text=f"{example.text} {copy}") for example in noise for copy in "abc"])
    assert model.quality.exact < 0.4
    assert not model.quality.outcome.supported


def test_near_repeats_and_replies_share_a_fold():
    text = " ".join(f"word{number}" for number in range(40))
    documents = [("", text), ("", f"{text} more"), ("Lost keys", "where"), ("Re: lost keys", "here"), ("", "other")]
    groups = repeat_groups(Analyzer().documents(Document("", *parts) for parts in documents))
    folds = assign_folds(groups, np.zeros(5, int), 3).tolist()
    assert folds[0] == folds[1] and folds[2] == folds[3] and len(set(folds)) == 3


def test_an_editors_examples_are_fitted_and_never_held_out():
    quality = fit(TOPICS, examples(60) + examples(30, seed=1, origin="editor")).quality
    assert (quality.fitted, quality.held_out) == (90, 60)


def test_supplied_examples_alone_set_the_threshold_and_are_never_fitted():
    fitted = examples(120)
    harder = examples(300, seed=1, muddled=0.5, origin="calibration")
    quality = fit(TOPICS, [*fitted, *harder, replace(fitted[0], id="again", origin="calibration")]).quality
    assert (quality.source, quality.fitted, quality.held_out, quality.left_out) == ("supplied", 120, 300, 1)
    assert quality.outcome.specificity < 0.85 < fit(TOPICS, fitted).quality.outcome.specificity


def test_a_few_random_answers_teach_and_add_to_the_held_out_examples():
    quality = fit(TOPICS, examples(60) + examples(10, seed=1, origin="spot-check")).quality
    assert (quality.source, quality.fitted, quality.held_out) == ("examples", 70, 70)


def test_a_rate_is_supported_from_the_stated_number_of_faultless_examples():
    def faultless(count):
        ones = np.ones((count, 1))
        return RiskCoverage.measure(ones, ones > 0, ones, ones)

    assert examples_needed(0.05) == 45
    assert faultless(45).supports(0.05) and not faultless(44).supports(0.05)


def test_past_the_limit_a_sample_is_fitted_that_keeps_rare_concepts(monkeypatch):
    monkeypatch.setattr(training_set, "MOST_EXAMPLES", 50)
    many = examples(600)
    quality = fit(TOPICS, [*many[::6], *many[1:14:6]]).quality
    assert (quality.fitted, quality.left_out) == (50, 53)
    assert {concept.concept: concept.examples for concept in quality.concepts} == {"apples": 47, "pears": 3}


def test_a_sample_keeps_every_example_that_an_editor_labelled(monkeypatch):
    monkeypatch.setattr(training_set, "MOST_EXAMPLES", 150)
    labelled = examples(60, seed=1, origin="seed") + examples(30, seed=2, origin="editor")
    assert set(training_set.subsample(examples(600) + labelled)) >= set(labelled)


STORIES = {
    "cats": ["The cat sleeps in the sun", "The kitten purrs in the basket", "The cat is in the tree"],
    "apples": ["A crisp apple of an old orchard", "A basket of a cider apple", "A tart apple of a green kind"],
}


@pytest.mark.parametrize("text", ["in the", "of a", "It is in the", "the best soup in the world"])
def test_function_words_alone_file_nothing(text):
    stories = [Example(story, "", story, (leaf,)) for leaf, each in STORIES.items() for story in each]
    model = fit(tree("cats", "apples"), stories)
    assert file_one(model, text).status == "unfiled"
    assert file_one(model, "the kitten purrs").concepts == ("cats",)


def test_function_words_count_where_the_examples_have_no_others():
    chance = random.Random(0)
    said = {"greeting": ["how", "are", "you", "do", "your"], "leaving": ["i", "am", "off", "out", "myself"]}
    lines = [Example(str(n), "", " ".join(chance.sample(said[leaf], 3)), (leaf,)) for n in range(10) for leaf in said]
    assert file_one(fit(tree(*said), lines), "how are you").concepts == ("greeting",)
