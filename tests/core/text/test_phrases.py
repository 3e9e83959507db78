from hypothesis import given, settings
from hypothesis import strategies as st

from rubricator.core.documents import Document
from rubricator.core.text import Analyzer, PhraseFinder

WORDS = st.lists(st.sampled_from("abc"), max_size=6)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(WORDS.map(lambda words: words[:3]), max_size=5), st.lists(WORDS, max_size=4))
def test_every_occurrence_is_found(phrases, texts):
    tokens = Analyzer("none").texts(" ".join(text) for text in texts)
    found = PhraseFinder(phrases).find(tokens)
    assert sorted(zip(found.documents, found.phrases, found.starts - tokens.offsets[found.documents], strict=True)) == [
        (document, number, start)
        for document, text in enumerate(texts)
        for number, phrase in enumerate(phrases)
        for start in range(len(text))
        if phrase and text[start : start + len(phrase)] == phrase
    ]


def test_a_phrase_does_not_run_from_title_into_text():
    assert len(PhraseFinder([("a", "b")]).find(Analyzer().documents([Document("1", "a", "b")]))) == 0


def test_the_longest_phrase_hides_those_inside_it():
    finder = PhraseFinder([("b",), ("a", "b", "c"), ("b", "c"), ("c", "d"), ("a", "b", "c")])
    assert finder.find(Analyzer().texts(["a b c d b"])).longest().phrases.tolist() == [1, 4, 3, 0]
