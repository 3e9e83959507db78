"""The promise where examples are not ideal: answers in batches, empty concepts, wrong labels, strangers."""

import random
from dataclasses import replace

import numpy as np
import pytest
from scipy.special import betaincinv

from rubricator.core.documents import Example
from rubricator.core.learning.forecast import answers_needed
from rubricator.core.learning.risk_coverage import CERTAINTY, SEQUENTIAL_CERTAINTY, RiskCoverage
from rubricator.core.model import Model
from rubricator.workflows.figures import attribute_caveat
from support import manuals
from support.topics import LEAVES, TOPICS, examples, fit, tree, words


def outcome(model, labelled):
    """The share that is filed, and the share of those that is wrong."""
    filings = model.classify([example.document for example in labelled])
    lineages = [model.taxonomy.lineage(each.concepts[0]) if each.concepts else () for each in labelled]
    wrong = [f.concepts[0] not in lineage for f, lineage in zip(filings, lineages, strict=True) if f.concepts]
    return len(wrong) / len(labelled), np.mean(wrong or [0])


def answers(count, seed=0, **options):
    return examples(count, seed, origin="spot-check", **options)


def with_codes(given):
    """So that a few unknown words are nothing strange."""
    return [replace(each, text=f"{each.text} {words(each.id, 2, random.Random(0))}") for each in given]


def gift_cards(count, seed, origin):
    """They read like the examples of apples, but belong nowhere."""
    texts = (f"{each.text} gift voucher" for each in examples(6 * count, seed + 10)[::6])
    return [Example(f"card-{seed}-{n}", "", text, origin=origin, nowhere=True) for n, text in enumerate(texts)]


def test_all_answers_teach_but_only_random_ones_are_held_out():
    chosen = examples(30, 1, origin="editor") + examples(30, 2, origin="model")
    quality = fit(TOPICS, answers(90) + chosen).quality
    assert (quality.source, quality.fitted, quality.held_out, quality.answers) == ("answers", 150, 90, 90)
    assert (quality.outcome.supported, quality.answers_needed) == (True, 0)


def test_enough_random_answers_alone_set_the_threshold():
    quality = fit(TOPICS, examples(300) + answers(300, 1, muddled=0.5)).quality
    assert (quality.source, quality.fitted, quality.held_out) == ("answers", 600, 300)
    assert quality.outcome.specificity < 0.85


def test_answers_need_a_wider_margin_than_a_file_that_is_looked_at_once():
    assert fit(TOPICS, examples(66)).quality.outcome.supported
    quality = fit(TOPICS, answers(66)).quality
    assert (quality.outcome.supported, quality.needed) == (False, 72)
    assert quality.answers_needed >= 72 - 66


@pytest.mark.parametrize(("certainty", "flatters"), [(SEQUENTIAL_CERTAINTY, False), (CERTAINTY, True)])
def test_looking_after_every_batch_claims_a_broken_rate_in_at_most_one_run_in_ten(certainty, flatters):
    looks = np.arange(20, 1001, 20)
    wrong = np.random.default_rng(0).binomial(20, 0.051, (2000, len(looks))).cumsum(axis=1)
    claimed = (betaincinv(wrong + 1, looks - wrong, certainty) <= 0.05).any(axis=1)
    assert (claimed.mean() > 0.1) == flatters


def test_a_small_sample_without_errors_is_not_believed_against_its_own_confidence():
    def faultless(confidence):
        sure = np.full((60, 1), confidence)
        return RiskCoverage.measure(sure, sure > 0, sure, sure).distrusting_luck()

    assert faultless(0.999).supports(0.05) and not faultless(0.96).supports(0.05)


def test_the_forecast_grows_with_the_errors_and_gives_up_where_they_exceed_the_rate():
    def needed(wrong):
        sure = np.full((100, 1), 1 - wrong / 100)
        curve = RiskCoverage.measure(sure, np.arange(100)[:, None] >= wrong, sure, sure, SEQUENTIAL_CERTAINTY)
        return answers_needed(curve, 0.05)

    assert 0 < needed(1) < needed(3)
    assert needed(20) is None


@pytest.mark.parametrize("origin", ["spot-check", "editor", "model"])
def test_what_belongs_nowhere_teaches_to_leave_its_like_unfiled(origin):
    new = gift_cards(50, 1, "data")
    assert outcome(fit(TOPICS, with_codes(answers(120))), new)[0] > 0.8
    model = fit(TOPICS, with_codes(answers(120)) + gift_cards(8, 0, origin))
    assert model.quality.held_out == (128 if origin == "spot-check" else 120)
    for each in (model, Model.unpack(model.pack())):
        assert outcome(each, new)[0] < 0.2 and outcome(each, with_codes(examples(120, 2)))[0] > 0.9


def test_random_documents_that_belong_nowhere_but_get_filed_count_as_wrong():
    alike = [replace(each, concepts=(), nowhere=True) for each in answers(30, 1)]
    quality = fit(TOPICS, answers(120) + alike).quality
    assert (quality.held_out, quality.outcome.supported) == (150, False)


def test_answers_that_all_belong_nowhere_train_a_model_without_a_promise():
    model = fit(TOPICS, [*gift_cards(3, 0, "spot-check"), Example("blank", "", "?", origin="editor", nowhere=True)])
    assert not model.quality.outcome.supported
    assert outcome(model, gift_cards(3, 0, "data"))[0] == 0


def test_holding_whole_concepts_out_keeps_most_documents_of_empty_concepts_out_of_others():
    leaves = {f"kind{n}": f"family{n % 5}" for n in range(20)}
    taxonomy, chance = tree(*(f"{parent}/{leaf}" for leaf, parent in leaves.items())), random.Random(0)

    def example(number, leaf):
        """Each kind borrows words from the next, to which a model that lacks it will turn."""
        borrowed = words(f"kind{(int(leaf[4:]) + 1) % 20}", 3, chance)
        return Example(str(number), "", f"{words(leaf, 6, chance)} {borrowed} {words('common', 9, chance)}", (leaf,))

    labelled = [example(number, leaf) for number, leaf in enumerate([*leaves] * 60)]
    given = [each for each in labelled[:800] if each.concepts[0] not in [*leaves][::5]]
    model, unwarned = fit(taxonomy, given), fit(taxonomy, [replace(each, origin="spot-check") for each in given])
    filed, wrong = outcome(model, labelled[800:])
    assert filed > 0.7 and wrong < 0.1 < outcome(unwarned, labelled[800:])[1]
    assert model.quality.empty_share == pytest.approx(0.2 * 1.64, abs=0.04)
    assert model.quality.basis.startswith("4 concepts have no examples")
    assert model.quality.exact > 0.95


@pytest.mark.parametrize(
    ("taxonomy", "given"),
    [
        (TOPICS, examples(120)),
        (tree(*(f"{parent}/{leaf}/small {leaf}" for leaf, parent in LEAVES.items())), examples(120)),
        (tree(*LEAVES, "figs", "goats"), answers(120)),
    ],
    ids=["none is empty", "below the examples", "random answers"],
)
def test_no_allowance_is_made_for_empty_concepts_where_none_is_due(taxonomy, given):
    quality = fit(taxonomy, given).quality
    assert (quality.empty_share, quality.basis) == (0, None)


@pytest.fixture(scope="module")
def noisy():
    chance, given = random.Random(0), examples(1200, muddled=0.2)
    wrong = {each.id: chance.choice(sorted(set(LEAVES) - set(each.concepts))) for each in chance.sample(given, 120)}
    return [replace(each, concepts=(wrong[each.id],)) if each.id in wrong else each for each in given], wrong


def test_wrong_labels_are_found_and_filing_goes_on_without_a_promise(noisy):
    given, mislabelled = noisy
    model = fit(TOPICS, given)
    filed, wrong = outcome(model, examples(600, 1, muddled=0.2))
    assert filed > 0.8 and wrong <= 0.05
    quality = model.quality
    assert not quality.outcome.supported and "rests on those labels being wrong" in quality.caveat
    assert 0.05 < quality.wrong_labels < 0.11
    found = [each.id in mislabelled for each in quality.suspects]
    assert sum(found) > 90 and np.mean(found) > 0.9
    packed = model.pack()
    assert Model.unpack(packed).quality.suspects == quality.suspects
    assert Model.unpack(packed.without_extras()).quality.suspects == (), "an exported model names no example"


def test_a_label_that_an_editor_confirmed_is_no_suspect_and_still_counts_as_an_error(noisy):
    given, _ = noisy
    quality = fit(TOPICS, [replace(each, origin="checked") for each in given]).quality
    assert (quality.held_out, quality.suspects, quality.wrong_labels) == (1200, (), 0)
    assert quality.outcome.specificity < 0.2


def test_a_hard_task_is_not_taken_for_wrong_labels():
    quality = fit(TOPICS, examples(600, muddled=0.9)).quality
    assert (quality.wrong_labels, quality.suspects) == (0, ())


@pytest.mark.parametrize(("concepts", "seeds", "told"), [(10, 1, True), (10, 5, False), (1, 1, False)])
def test_an_attribute_rate_that_is_not_measured_for_concepts_without_seeds_says_so(concepts, seeds, told):
    quality = fit(manuals.products(concepts), manuals.articles(range(seeds), 20 // seeds)).quality.attributes
    assert ("not measured for the 9 concepts without seeds" in (attribute_caveat(quality) or "")) == told
