from hypothesis import given, settings
from hypothesis import strategies as st

from rubricator.core.documents import Document
from rubricator.core.links.hints import NAMES_AN_ACT, naming_eu_acts

PIECES = [
    "Regulation ",
    "DIRECTIVE",
    "75",
    "32006",
    "R",
    "XC",
    "1907",
    "/",
    "of",
    "/EEC",
    " ",
    "\u2009",
    "é",
    "😀",
    "\ud83d",
]
WHOLE = ["Regulation 17 of", "decision 1\u2009/", "action 3😀of", "32006R1907", "52020XC0001", "5/3/e"]
TEXTS = st.lists(st.sampled_from(PIECES + WHOLE), max_size=4).map("".join)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.tuples(TEXTS, TEXTS), max_size=4))
def test_the_prefilter_passes_just_the_documents_that_the_pattern_matches(pairs):
    texts = [f"{title}\n{text}".encode(errors="replace") for title, text in pairs]
    expected = [position for position, text in enumerate(texts) if NAMES_AN_ACT.search(text)]
    assert naming_eu_acts([Document("", *pair) for pair in pairs]) == expected
