from collections import Counter
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rubricator.core.documents import Document
from rubricator.core.rules import RuleError, RuleSet, check
from rubricator.core.rules.rule import Rule
from rubricator.core.text import Analyzer, plain_text

ANALYZER = Analyzer("en")
STORY = Document("1", "Dishwasher leaks", "The university's café sold 20 mg of side effects, e-mail and 東京都.")
quickly = settings(max_examples=100, derandomize=True, deadline=None, database=None)


def compiled(*patterns):
    return RuleSet([Rule("attribute", "any", pattern) for pattern in patterns], ANALYZER)


def fired(patterns, documents):
    return compiled(*patterns).match(documents, ANALYZER.documents(documents)).toarray().tolist()


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("LEAKING", True),
        ("cafe", True),
        ("oven leak", True),
        ('"side effect"', True),
        ("“side effect”", True),
        ("“effect side”", False),
        ('"leaks the"', False),
        ("e-mail", True),
        ("東京", True),
        ('"sold mg"~1', True),
        ('"mg sold"~1', True),
        ('"sold side"~2', False),
        ('"leaks university"~9', False),
        ('"sold sold"~9', False),
        ("universit*", True),
        ("CAFÉ*", True),
        ("washer*", False),
        (r"/\d+ ?mg/", True),
        ("/CAF[eé]/", True),
        ("/caf/", False),
        ("/dish.*/", True),
        ("text:/dish.*/", False),
        ("title:leak AND text:sold", True),
        ("title:(sold OR cafe)", False),
        ("leak AND NOT sold", False),
        ("leak NOT sold", False),
        ("leak OR oven -sold", False),
        ("leak -oven", True),
        ("+oven leak", False),
        ("+leak oven", True),
        ("leak AND (sold OR NOT oven)", True),
        ("leak AND NOT (sold AND oven)", True),
        ("leak -sold OR cafe", False),
        ("leak OR -oven", True),
        ("cafe oven AND hob -sold", False),
        ("oven AND leak +sold", False),
        ("cafe AND leak +sold oven", True),
        ("leak title:-sold", True),
        ("leak –sold", False),
        ("«effect side»", False),
        ("（oven leak） AND sold", True),
        ("京", True),
        ("阪", False),
    ],
)
def test_a_pattern_means_what_the_manual_says(pattern, expected):
    assert fired([pattern], [Document("0"), STORY]) == [[False], [expected]]


@pytest.mark.parametrize(
    ("pattern", "position", "reason"),
    [
        (" ", 0, "empty"),
        ('oven "side effect', 5, "never closed"),
        ('side effect"', 11, "quote"),
        ("(oven OR hob", 12, "bracket"),
        ("oven AND", 8, "ends"),
        ("oven ) hob", 5, "cannot stand here"),
        ("oven and hob", 5, "write AND"),
        ("oven !hob", 5, "write NOT"),
        ("NOT oven", 0, "empty document"),
        ("oven OR NOT hob", 0, "empty document"),
        ("oven aut*:ann", 5, "no field"),
        ("oven *ing", 5, "wildcard"),
        ("oven|hob", 4, "write OR"),
        ("oven,hob", 4, "write OR"),
        ("oven&&hob", 4, "write AND"),
        ("oven - hob", 5, "dash"),
        ("oven NEAR/3 hob", 5, "near words"),
        ("‘side effect’", 0, "double quotes"),
        ("java c++", 5, "loses"),
        ("/oven/i", 6, "no flags"),
        ("caf\udce9", 3, "Unicode"),
        ("oven *", 5, "no letter"),
        ('"side eff*"', 9, "inside quotes"),
        ("oven hob~2", 5, "single word"),
        ("oven hob^2", 5, "learned"),
        ("oven [1 TO 5]", 5, "range needs a field"),
        ('"a b"~1.5', 5, "whole number"),
        ('"a b"~5000', 0, "at most"),
        (r"oven /(a)\1/", 5, "RE2"),
        ("/a)|(b/", 0, "RE2"),
        ("/a*/", 0, "empty text"),
        ("/a{600}/ /b{600}/", 9, "together"),
        ("/.{900}x/", 0, "too large"),
        ("(" * 2000 + "a" + ")" * 2000, 33, "deeper"),
        ("a " * 3000, 5000, "longer"),
    ],
    ids=lambda value: ascii(value)[:20],
)
def test_a_wrong_pattern_is_refused_with_position_and_reason(pattern, position, reason):
    with pytest.raises(RuleError, match=reason) as refusal:
        check(pattern)
    assert refusal.value.position == position


@pytest.mark.parametrize(
    ("pattern", "text", "expected"),
    [
        ("/%/", "save 50%", True),
        (r"/\.(pdf|doc)/", "see manual.pdf", True),
        (r"/\.pdf/", "see manual.pdfs", False),
        (r"/\?/", "что?", True),
        (r"/\$/", "$5", True),
        (r"/c\+\+/", "abc++", False),
        ("/clair/", "éclair", False),
        ("/über/", "darüber", False),
        ("/“new”/", "the “new” oven", True),
        ("股", "A股市场", True),
        ("/DOOR.{0,30}leak/", "the Door has a leak", True),
        ("/door.{0,30}leak/", "the door leaks", False),
        ("/ΟΔΟΣ.{0,30}x/", "οδος x", True),
        ("/.{30}/", "abcd " * 8, True),
    ],
)
def test_a_regex_never_cuts_a_word_but_its_punctuation_may_touch_one(pattern, text, expected):
    assert fired([pattern], [Document("1", text=text)]) == [[expected]]


def test_many_regexes_each_keep_their_own_column():
    patterns = [f"/a{n}.{{0,20}}z/" if n % 8 == 0 else f"/a{n}/" for n in range(1200)]
    (row,) = fired(patterns, [Document("1", text="a3 a1199 a1192 z")])
    assert [n for n, fires in enumerate(row) if fires and n % 8] == [3, 1199]
    assert [n for n, fires in enumerate(row) if fires and not n % 8] == [1192]


def test_a_regex_that_would_backtrack_for_ever_comes_to_an_end():
    assert fired(["/(a+)+b/"], [Document("1", text="a" * 90_000)]) == [[False]]


def test_highlights_show_what_made_each_rule_fire():
    rules = compiled(
        'title:leak OR "side effect" OR (univ* AND NOT oven)', r"/\d+ mg/", '"sold cafe"~1', "mail AND oven"
    )
    found = [(each.field, getattr(STORY, each.field)[each.start : each.end]) for each in rules.highlight(STORY)]
    assert found == [("title", "leaks")] + [("text", t) for t in ("university", "café sold", "20 mg", "side effects")]


def test_highlights_keep_their_place_in_text_that_looks_like_markup():
    page = Document("1", text="<p>Write &lt;br&gt; &amp;amp; a hob</p>")
    (found,) = compiled("hob").highlight(page)
    assert plain_text(page.text)[found.start : found.end] == "hob"


def test_markup_is_not_matched():
    page = Document("1", text='<p class="oven">A <b>hob</b></p>')
    assert fired(["oven", "/oven/", "/a hob/"], [page]) == [[False, False, True]]


words = st.lists(st.sampled_from("bcde"), max_size=8)


@quickly
@given(st.lists(st.tuples(words, words), max_size=4), st.lists(st.tuples(words.filter(bool), st.integers(1, 3))))
def test_near_words_agree_with_looking_at_every_window(fields, sets):
    def near(text, terms, gap):
        return any(Counter(terms) <= Counter(text[at : at + len(terms) + gap]) for at in range(len(text)))

    documents = [Document("", " ".join(title), " ".join(text)) for title, text in fields]
    expected = [[any(near(field, *each) for field in both) for each in sets] for both in fields]
    assert fired([f'"{" ".join(terms)}"~{gap}' for terms, gap in sets], documents) == expected


formulas = st.recursive(
    st.sampled_from("bcde"),
    lambda inner: (
        st.builds("({} {} {})".format, inner, st.sampled_from(["AND", "OR"]), inner) | inner.map("(NOT {})".format)
    ),
    max_leaves=8,
)


@quickly
@given(formulas, words)
def test_operators_agree_with_boolean_logic(formula, text):
    expected = eval(formula.lower(), {letter: letter in text for letter in "bcde"})
    assert fired([f"x AND {formula}"], [Document("", "x", " ".join(text))]) == [[expected]]


@quickly
@given(st.lists(st.sampled_from([*"ab\"/()*~^:-+\\[]<.1 \n'é&", " AND ", " NOT ", "title:", " TO "])).map("".join))
def test_any_pattern_is_either_refused_or_usable(pattern):
    with suppress(RuleError):
        check(pattern)
        assert fired([pattern], [Document("0")]) == [[False]]
