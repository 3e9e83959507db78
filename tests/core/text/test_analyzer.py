from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rubricator.core.documents import Document
from rubricator.core.text import LANGUAGES, Analyzer, TermTable, plain_text
from rubricator.errors import InputError


@pytest.mark.parametrize(
    ("language", "one", "other"),
    [
        ("en", "Washing MACHINES", "washed machine"),
        ("en", "Ménière’s disease", "meniere diseases"),
        ("en", "ﬁlter Ｃａｆｅ\u0301", "filter cafe"),
        ("en", "dish\u00adwasher\u00a0Acme™", "dishwasher acme"),
        ("de", "Straße Häuser", "STRASSE Haus"),
        ("fi", "kirjastoissa", "kirjasto"),
        ("pt-BR", "máquinas", "maquina"),
        ("none", "İstanbul", "istanbul"),
        ("ar", "كِتَاب", "كتاب"),
    ],
)
def test_forms_of_a_word_give_one_term(language, one, other):
    analyzer = Analyzer(language)
    assert analyzer.terms(one) == analyzer.terms(other) != ()


def test_letters_of_the_language_keep_words_apart():
    assert Analyzer("sv").terms("hår") != Analyzer("sv").terms("har")


def test_combining_marks_do_not_split_words():
    assert Analyzer("none").terms("हिन्दी भाषा, தமிழ்") == ("हिन्दी", "भाषा", "தமிழ்")


def test_scripts_without_spaces_give_letter_pairs():
    assert Analyzer("ja").terms("東京都のiPhone。水") == ("東京", "京都", "都の", "iphone", "水")


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_listed_language_works(language):
    assert len(Analyzer(language).terms("two words")) == 2


def test_an_unknown_language_is_refused_with_the_way_out():
    with pytest.raises(InputError, match=r'"klingon".*fi, fr.*"none"'):
        Analyzer("klingon")


def test_html_is_reduced_to_what_a_reader_sees():
    page = "<style>p {color: red}</style><h1>Fish &amp; chips</h1><p>A <b>b</b>ig<br>meal<script>eat()</script></p>"
    assert plain_text(page) == "Fish & chips\n\nA big\n\nmeal"


def test_angle_brackets_in_plain_text_are_not_markup():
    text = "Acme <ACME> wrote to <ann@example.org> that a < b & c"
    assert plain_text(text) == text


def test_a_batch_knows_its_documents_and_titles():
    tokens = Analyzer().documents([Document("1", "Red cats", "a cat"), Document("2"), Document("3", text="dogs")])
    assert [tokens.of(number) for number in range(3)] == [["red", "cat", "a", "cat"], [], ["dog"]]
    assert tokens.in_title.tolist() == [True, True, False, False, False]
    assert tokens.counts()[0, tokens.terms.index("cat")] == 2
    assert tokens.take(np.array([2, 0])).title_ends.tolist() == [0, 3]


def test_spans_point_at_the_original_characters():
    text = "Crème—brûlées, Ann's"
    assert [text[span.start : span.end] for span in Analyzer().spans(text)] == ["Crème", "brûlées", "Ann"]


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    st.lists(st.text() | st.text("aS's’ é\u0301東京-<b>&;\ud800"), max_size=4), st.sampled_from(["en", "fi", "none"])
)
def test_a_batch_gives_the_same_terms_as_each_text_alone(texts, language):
    analyzer = Analyzer(language)
    tokens = analyzer.texts(texts)
    assert [tuple(tokens.of(number)) for number in range(len(texts))] == [analyzer.terms(text) for text in texts]


def test_whole_words_stand_in_the_same_places_as_their_terms():
    tokens = Analyzer().texts(["first", "Washing-machines' Cafés"]).take(np.array([1]))
    assert (tokens.of(0), tokens.unstemmed.of(0)) == (["wash", "machin", "cafe"], ["washing", "machines", "cafes"])


@pytest.mark.parametrize(("language", "word"), [("fr", "\ufe70s"), ("el", "\u064b\u03b9"), ("hi", "\u0651\u093e")])
def test_a_word_whose_stem_is_only_an_accent_keeps_its_place(language, word):
    tokens = Analyzer(language).texts([word, "next"])
    assert tokens.lengths.tolist() == tokens.unstemmed.lengths.tolist() == [1, 1]


def test_threads_that_meet_new_words_at_once_get_their_own_terms(monkeypatch):
    monkeypatch.setattr("rubricator.core.text.tokenizer._MOST_REMEMBERED", 20_000)
    analyzer = Analyzer("none")
    texts = [[f"w{number}" * (1 + number % 5) for number in range(n * 900, n * 900 + 3000)] for n in range(40)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda words: analyzer.texts([" ".join(words)]).of(0), texts)) == texts


def test_long_words_that_differ_only_at_the_end_stay_apart():
    words = [f"{'x' * size}{last}" for size in range(45) for last in "ab"] * 2
    assert Analyzer("none").texts([" ".join(words)]).of(0) == words


def test_a_batch_of_many_megabytes_keeps_its_documents_apart():
    tokens = Analyzer().texts(["a" + " " * 9_000_000, "b a", "", "c"])
    assert [tokens.of(number) for number in range(4)] == [["a"], ["b", "a"], [], ["c"]]


def test_a_stem_that_gains_an_accent_is_one_term_alone_and_in_a_batch():
    analyzer = Analyzer("tr")
    assert analyzer.texts(["dagda"]).of(0) == list(analyzer.terms("dagda")) == ["dagi"]


def test_a_term_table_stays_right_across_batches_analyzers_and_forgetting(monkeypatch):
    monkeypatch.setattr("rubricator.core.text.tokenizer._MOST_REMEMBERED", 4)
    table, one, other = TermTable(["cat", "dog"]), Analyzer(), Analyzer()
    turns = [(one, "cats ate"), (one, "dogs ate cats"), (other, "dog cat"), (one, "x y z dog"), (one, "ate cat")]
    found = [table.numbers(analyzer.texts([text])).tolist() for analyzer, text in turns]
    assert found == [[0, -1], [1, -1, 0], [1, 0], [-1, -1, -1, 1], [-1, 0]]
