import numpy as np
from hypothesis import example, given, settings
from hypothesis import strategies as st

from rubricator.core.text import Analyzer
from rubricator.core.text.signs import signed_words, signs_at

ANALYZER = Analyzer()
PIECES = ["C", "c", "NET", "x", "é", "😀", "7", "’", "—", "\ud83d", " ", ".", ".", "+", "#", " .", "++ "]


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=10).map("".join))
@example("é—😀 .NET—C++ and c#, ASP.NET")
def test_a_texts_words_have_the_signs_that_stand_beside_them(text):
    signs = [signs_at(text, span.start, span.end) for span in ANALYZER.spans(text)]
    expected = {number: own for number, own in enumerate(signs) if own}
    assert signed_words(text, ANALYZER, np.arange(len(signs))) == expected
