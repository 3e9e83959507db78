import pytest

from rubricator.core.questions.ranking import MOST_ENCODED
from rubricator.core.taxonomy.concepts import ConceptRecord
from rubricator.errors import NotFoundError
from rubricator.workflows.encoding import StoredEncoder

QUESTION = "How do I install a dishwasher?"


def test_the_pairs_documents_come_first_and_the_reading_is_given(trained, articles):
    answer = trained.ask(articles, "How do I instal a dishwaser?")
    assert (answer.concept, answer.attribute, answer.scope) == ("Dishwashers", "installation", "pair")
    assert answer.corrections == {"dishwaser": "dishwasher"}
    assert "dishwashers" in answer.hits[0].rubric["path"]
    assert answer.hits[0].rubric["attribute"] == "installation"


def test_the_words_of_the_question_are_marked_in_the_answer(trained, articles):
    hits = trained.ask(articles, "dishwasher").hits
    marked = {hit.snippet[start:end].lower() for hit in hits for start, end in hit.snippet_marks}
    assert marked and all(word.startswith("dishwasher") for word in marked)


def test_the_concept_goes_before_its_branch_and_that_before_words_alone(trained, unique):
    index = unique("growing")
    documents = [
        ("text", {"id": "elsewhere", "text": "Our careers page will install a banner."}),
        (
            "parent",
            {
                "id": "oven",
                "title": "Installing an oven",
                "text": "Unlike a dishwasher, an oven is installed in an oven housing, with its door and racks out.",
            },
        ),
        (
            "concept",
            {
                "id": "dishes",
                "title": "Cleaning a dishwasher",
                "text": "Wipe and clean the dishwasher's spray arms and rinse its filter monthly.",
            },
        ),
    ]
    for scope, document in documents:
        trained.ingest([document], index)
        answer = trained.ask(index, QUESTION)
        assert (answer.scope, answer.hits[0].id) == (scope, document["id"])


def test_either_part_of_the_reading_can_be_dropped(trained, articles):
    assert trained.ask(articles, QUESTION, ignore=["attribute"]).scope == "concept"
    answer = trained.ask(articles, QUESTION, ignore=["concept"])
    assert (answer.concept, answer.scope) == (None, "attribute")


def test_editors_pin_and_remove_answers(trained, articles, client):
    usual = [hit.id for hit in trained.ask(articles, QUESTION).hits]
    other = trained.search(articles, concepts=["Laundry"]).hits[0].id
    trained.answers.pin(articles, "Dishwashers", "Installation", other)
    trained.answers.pin(articles, "Dishwashers", "installation", usual[0], removed=True)
    assert [hit.id for hit in trained.ask(articles, QUESTION).hits] == [other, *usual[1:]]
    client.indices.put_alias(index=articles, name=f"{articles}-alias")
    assert trained.ask(f"{articles}-alias", QUESTION).hits[0].id == other
    for document in (other, usual[0]):
        trained.answers.unpin(articles, "Dishwashers", "installation", document)
    assert [hit.id for hit in trained.ask(articles, QUESTION).hits] == usual


def test_a_document_that_is_not_there_cannot_be_pinned(trained, articles):
    with pytest.raises(NotFoundError, match='no document "nope"'):
        trained.answers.pin(articles, "Dishwashers", "installation", "nope")


def test_an_added_cue_counts_at_once(trained, articles):
    trained.answers.edit_cues("troubleshooting", add=["on the blink"])
    assert trained.ask(articles, "dishwasher on the blink").attribute_words == ("on the blink",)


def test_the_questions_own_words_choose_among_a_pairs_documents(trained, articles):
    answer = trained.ask(articles, "washing machine makes a loud banging noise when spinning, is this normal")
    assert answer.hits[0].title == "Banging and error UE"


def test_a_complaint_asks_for_the_attribute_about_faults(trained, articles):
    assert trained.ask(articles, "dishwasher doesnt work").attribute == "troubleshooting"


def test_a_misspelt_word_that_no_name_has_is_still_found(trained, articles):
    answer = trained.ask(articles, "pyrolitic", ignore=["concept", "attribute"])
    assert (answer.scope, answer.hits[0].title) == ("text", "Running a pyrolytic clean")


def test_a_text_file_holds_a_question_a_line(trained, articles, tmp_path):
    (file := tmp_path / "questions.txt").write_text("how do I clean the oven\nwhich fridge should I buy\n")
    assert [each.concept for each in trained.ask_all(articles, file)] == ["Ovens", "Fridges"]


def test_a_stray_word_that_hints_at_an_attribute_hides_no_document(trained, articles):
    answer = trained.ask(articles, "What do you do with my personal data?")
    assert (answer.hits[0].id, answer.concept, answer.attribute) == ("help-126", None, None)
    assert trained.ask(articles, "my iron spits brown stuff on my clothes").hits[0].id == "help-100"


@pytest.mark.parametrize(
    "question", ["how do I install Python on Windows?", "how do I fix a slow internet connection?"]
)
def test_an_off_topic_question_gets_no_concept(trained, articles, question):
    assert trained.ask(articles, question).concept is None


def test_an_answer_is_found_by_its_meaning_at_a_bounded_cost(default_encoder, project, unique, monkeypatch):
    project.concepts.import_records([ConceptRecord(("Freezers",)), ConceptRecord(("Ovens",))])
    project.train([{"text": f"{name} need care", "categories": [[name]]} for name in ("Freezers", "Ovens")])
    filler = [{"id": str(number), "text": f"Freezers of series {number} come in white."} for number in range(29)]
    ovens = [{"id": f"oven-{number}", "text": f"Ovens good for lots of type {number}"} for number in range(30)]
    right = {"id": "right", "text": "Big freezers store a harvest of fruit and vegetables."}
    project.ingest([*filler, *ovens, right], index := unique())
    read, encode = [], StoredEncoder.encode
    monkeypatch.setattr(StoredEncoder, "encode", lambda self, texts: read.extend(texts) or encode(self, texts))
    for _ in range(2):
        assert project.ask(index, "which freezer is good for lots of garden produce?").hits[0].id == "right"
    assert len(set(read)) == len(read) <= MOST_ENCODED + 2
