"""Examples with many subjects, and texts with several topics."""

import random
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

from rubricator.core.documents import Document, Example
from rubricator.core.evaluation.live_rate import LiveRate
from rubricator.core.filing.strays import LONG
from rubricator.core.learning.training_set import fitting_max_concepts
from rubricator.core.model import Model
from rubricator.core.rules import RuleWeight
from rubricator.core.rules.rule import Rule
from rubricator.core.text import Analyzer, plain_text
from rubricator.core.text.passages import read_passages
from support.topics import LEAVES, TOPICS, examples, file_one, fit, on_topics, words


def with_two_subjects(count, seed):
    """A fruit and an animal each. A third of them do not tell which animal."""
    chance, leaves, made = random.Random(seed), list(LEAVES), []
    for number in range(count):
        fruit, animal = chance.choice(leaves[:3]), chance.choice(leaves[3:])
        topics = fruit, "fruit", animal if number % 3 else "animals", "animals"
        text = " ".join(words(each, 5, chance) for each in topics) + f" x{seed}y{number}" * (number % 2)
        made.append(Example(str(number), "", text, (fruit, animal)))
    return made


@pytest.fixture(scope="module")
def subjects():
    return fit(TOPICS, with_two_subjects(300, 0), [Rule("concept", "fruit", "plastic", "never")], max_concepts=3)


@pytest.fixture(scope="module")
def several():
    return fit(TOPICS, examples(240), max_concepts=3)


def about(*topics):
    return " ".join(words(each, 5, random.Random(1)) for each in topics)


def test_a_document_reaches_a_leaf_in_one_branch_and_backs_off_in_another(subjects):
    assert set(file_one(subjects, about("plums", "fruit", "cats", "animals")).concepts) == {"plums", "cats"}
    (found,) = subjects.explain([Document("1", text=about("plums", "fruit", "animals", "animals"))])
    assert (found.filing.concepts, found.filing.status) == (("plums", "animals"), "filed")
    assert '"plums" (' in found.concept.reason
    assert '"animals" (' in found.concept.reason


def test_the_error_rate_counts_every_concept_given(subjects):
    new = with_two_subjects(300, 1)
    filings = subjects.classify([each.document for each in new])
    right = [
        any(concept in TOPICS.lineage(true) for true in example.concepts)
        for example, filing in zip(new, filings, strict=True)
        for concept in filing.concepts
    ]
    assert subjects.quality.outcome.supported
    assert len(right) > 1.8 * len(new)
    assert right.count(False) <= 0.05 * len(right)


def test_a_rule_speaks_of_its_own_branch_only(subjects):
    text = about("plums", "fruit", "cats", "animals")
    assert file_one(subjects, f"{text} plastic").concepts == ("cats",)
    demanding = subjects.with_rule(RuleWeight(Rule("concept", "horses", "saddle", "always"), 1, 0, 0, 0))
    assert set(file_one(demanding, f"{text} saddle").concepts) == {"horses", "plums", "cats"}


def test_the_likeliest_concepts_do_not_share_one_probability(subjects):
    (ranked,) = subjects.predict([Document("1", text=about("plums", "fruit", "cats", "animals"))]).ranked(2)
    assert set(ranked) == {"plums", "cats"}
    assert min(ranked.values()) > 0.8


@pytest.mark.parametrize("name", ["subjects", "several"])
def test_filings_are_the_same_alone_in_a_batch_and_after_storing(request, name):
    model = request.getfixturevalue(name)
    texts = "", about("plums", "cats"), on_topics("cats", "plums"), " \n\n" * 300, on_topics("dogs"), "!" * 900
    documents = [Document(str(number), "A title" * (number % 2), text) for number, text in enumerate(texts)]
    together = model.classify(documents)
    assert [model.classify([each])[0] for each in documents] == together
    assert Model.unpack(model.pack()).classify(documents) == together


@pytest.mark.parametrize("written", ["{}\n\n", "<p>{}</p>"], ids=["plain", "html"])
def test_each_topic_of_a_text_gives_its_concept_and_its_section(several, written):
    paragraphs = on_topics("cats", "plums", "horses").split("\n\n")
    text = "".join(map(written.format, paragraphs))
    filing = file_one(several, text)
    assert set(filing.concepts) == {"cats", "plums", "horses"}
    found = {each.concept: plain_text(text)[each.start : each.end].strip() for each in filing.sections}
    assert found == dict(zip(("cats", "plums", "horses"), paragraphs, strict=True))


def test_a_text_on_one_topic_has_one_concept_and_no_sections(several):
    filing = file_one(several, on_topics("cats", "cats", "cats"))
    assert (filing.concepts, filing.sections) == (("cats",), ())


def test_where_only_one_concept_is_allowed_other_topics_lower_the_confidence():
    model = fit(TOPICS, examples(240))
    mixed, pure = on_topics(*["cats"] * 30, *["plums"] * 10), on_topics(*["cats"] * 40)
    assert len(mixed.split()) > LONG
    filing = file_one(model, mixed)
    assert filing.concepts == ("cats",)
    assert filing.confidence < 0.85 < 0.9 < file_one(model, pure).confidence


@pytest.mark.parametrize("unit", ["word ", "a line\n", "One. Two\n\n", "東京の天気。", "x"])
def test_passages_cover_a_text_and_leave_its_terms_as_they_were(unit):
    analyzer, documents = Analyzer(), [Document("1", "Short", "text"), Document("2", "Title", unit * 700)]
    passages = read_passages(analyzer, documents, np.array([1]))
    assert passages.tokens.joined(np.array([0])).of(0) == analyzer.documents(documents).of(1)
    places = list(zip(passages.starts.tolist(), passages.ends.tolist(), strict=True))
    assert all(before[1] == after[0] for before, after in pairwise(places))


def test_several_concepts_fit_only_where_most_examples_have_them():
    one, two = examples(10), with_two_subjects(10, 0)
    crowded = replace(two[0], concepts=tuple(LEAVES))
    assert [fitting_max_concepts(each) for each in ([], one + two[:9], [*two, *two, *two, crowded])] == [1, 1, 2]


def test_the_live_rate_counts_concepts_and_trusts_them_less_where_they_err_together():
    apart = LiveRate.of([[False, True, True, True]] * 8 + [[True] * 4] * 32 + [[]], 0.1)
    together = LiveRate.of([[False] * 4] * 2 + [[True] * 4] * 38 + [[]], 0.1)
    assert (apart.checked, apart.filed, apart.given, apart.rate) == (41, 40, 160, 0.05)
    assert (together.rate, together.counted) == (0.05, "160 concepts given")
    assert (apart.standing, together.standing) == ("kept", "open")
