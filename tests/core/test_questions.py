import pytest

from rubricator.core.documents import Example
from rubricator.core.learning.training_set import TrainingSet
from rubricator.core.questions.answering import answering_paragraph
from rubricator.core.questions.lexicon import learn_lexicon
from rubricator.core.questions.reader import QuestionReader
from rubricator.core.taxonomy import Taxonomy
from rubricator.core.taxonomy.attributes import Cues
from rubricator.core.taxonomy.concepts import Concept, ConceptRecord
from rubricator.core.text import Analyzer
from rubricator.errors import InputError
from support.taxonomies import merge_records

TAXONOMY = merge_records(
    Taxonomy(),
    [
        ConceptRecord(("Trees", "Maple"), synonyms=("Acer",)),
        ConceptRecord(("Trees", "Japanese maple")),
        ConceptRecord(("Trees", "Seedlings")),
        ConceptRecord(("Herbs", "Seedlings")),
        ConceptRecord(("Herbs", "Rosemary")),
        ConceptRecord(("Herbs", "Down lavender")),
        ConceptRecord(("Herbs", "Alliums"), synonyms=("ALL",)),
    ],
)
TEXTS = {
    "pruning": "Cut back the shoots with shears, and trim dead wood.",
    "prices": "A young plant will cost about ten euros at a nursery.",
    "overview": "It is a hardy plant that is native to cool hills.",
}
EXAMPLES = [
    Example(f"{concept}-{attribute}-{copy}", "", text, (concept,), attribute)
    for concept in ("maple", "rosemary", "alliums", "trees")
    for attribute, text in TEXTS.items()
    for copy in range(2 if attribute == "overview" else 1)
]
LEXICON = learn_lexicon(TrainingSet(TAXONOMY, EXAMPLES))


def read(question, edits=()):
    reading = QuestionReader(TAXONOMY, LEXICON, "en", edits).read(question)
    return reading.topics[0].concepts[0] if reading.topics else None, reading.attributes[0].attribute


@pytest.mark.parametrize(
    ("question", "concept", "attribute"),
    [
        ("When do I prune a maple?", "maple", "pruning"),
        ("trimming acers", "maple", "pruning"),
        ("How much is a Japanese maple?", "japanese-maple", "prices"),
        ("maple, Japanese: cost", "japanese-maple", "prices"),
        ("What is rosemary?", "rosemary", "overview"),
        ("prunning rosemarry", "rosemary", "pruning"),
        ("what do seedlings of herbs cost", "herbs-seedlings", "prices"),
        ("Should I trim all of them?", None, "pruning"),
        ("trim rose mary", "rosemary", "pruning"),
        ("How much is lavender?", None, "prices"),
        ("an overview of maple prices", "maple", "prices"),
        ("My maple cost the price of a nursery. I would like to know when to trim it.", "maple", "pruning"),
        ("Should I trim ALL?", "alliums", "pruning"),
        ("We paid ten euros for a maple last year. It died. Anyway, how do I trim my rosemary?", "rosemary", "pruning"),
    ],
)
def test_a_question_becomes_a_concept_and_an_attribute(question, concept, attribute):
    assert read(question) == (concept, attribute)


@pytest.mark.parametrize(
    ("question", "concepts"),
    [("What is C?", ["C"]), ("What is C++?", ["C++"]), ("Is C# hard?", ["C#"]), ("What is net income?", [])],
)
def test_signs_tell_the_names_in_a_question_apart(question, concepts):
    taxonomy = Taxonomy(Concept(label, label) for label in ("C", "C++", "C#", ".Net"))
    topics = QuestionReader(taxonomy, LEXICON, "en", ()).read(question).topics
    assert [concept for topic in topics for concept in topic.concepts] == concepts


def test_editors_add_and_remove_cues():
    assert read("Does a maple need a hair cut?", [Cues("pruning", removed=("cut",))]) == ("maple", "overview")
    assert read("Is a maple a rip off?", [Cues("prices", added=("rip off",))]) == ("maple", "prices")


@pytest.mark.parametrize("question", [" ", "maple " * 1000])
def test_an_empty_or_endless_question_is_refused(question):
    with pytest.raises(InputError):
        read(question)


def test_the_answering_paragraph_is_the_one_with_the_cues():
    text = "Pruning\n\nMaples grow slowly and like shade.\n\nPrune them in winter, and cut back only the dead shoots."
    found = answering_paragraph(Analyzer("en"), text, {"prune": 1, "cut": 0.3, "mapl": 0.3}, {"prune"})
    assert list(found.pieces())[1:] == [("Prune", True), (" them in winter, and cut back only the dead shoots.", False)]
