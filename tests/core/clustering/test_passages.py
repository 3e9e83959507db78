import pytest
from hypothesis import given
from hypothesis import strategies as st

from rubricator.core.clustering.passages import best_passages
from rubricator.core.documents import Document
from rubricator.core.text import Analyzer
from rubricator.core.text.excerpts import shorten

FORMULA = "This act shall be binding in its entirety and directly applicable in all the states."
HORSES = "Horses on long journeys must be watered, and journeys of horses must end within a day."
FINES = "A keeper who breaks any of these rules can be made to pay a fine to the authority."


def test_a_short_text_stays_whole_without_its_markup():
    documents = [Document("a", text="<p>One. Two.</p>"), Document("b")]
    assert best_passages(documents, Analyzer()) == [["One. Two."], []]


def test_the_title_and_the_query_choose_the_passages_which_keep_their_order():
    documents = [Document("a", "Journeys of horses", f"{FORMULA} {FINES} {HORSES}"), Document("b", text=FORMULA * 3)]
    assert best_passages(documents, Analyzer(), length=100)[0] == [HORSES]
    assert best_passages(documents, Analyzer(), "fines", length=100)[0] == [FINES]
    assert best_passages(documents, Analyzer(), "fines", length=180)[0] == [FINES, HORSES]


@given(st.lists(st.text("ab .\n。!", max_size=200), max_size=4), st.integers(5, 80))
def test_passages_keep_to_the_length_and_any_text_has_one(texts, length):
    found = best_passages([Document("a", text=text) for text in texts], Analyzer(), "a", length)
    for text, passages in zip(texts, found, strict=True):
        assert sum(map(len, passages)) <= length
        assert bool(passages) == bool(text.strip())


@pytest.mark.parametrize(
    ("text", "short"), [("2024 " + "字" * 500, "2024 " + "字" * 14 + "…"), (HORSES, "Horses on long…")]
)
def test_text_is_cut_between_words_unless_that_loses_most_of_it(text, short):
    assert shorten(text, 20) == short
