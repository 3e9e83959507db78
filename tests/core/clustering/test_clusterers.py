import pytest
from hypothesis import given
from hypothesis import strategies as st

from rubricator.core.clustering.clusterers import CLUSTERERS, cluster
from rubricator.core.clustering.profile import Profile
from rubricator.core.clustering.results import MAX_HITS, ResultList
from rubricator.core.documents import Document
from rubricator.errors import InputError

BY_WORDS = ["ahc", "stc", "lingo", "combined"]
JAGUAR = {
    "car1": "Jaguar sports cars. Dealers in Coventry",
    "cat1": "The jaguar of the Río Negro; prey",
    "car2": "Leasing: sports cars by Jaguar",
    "os1": "Mac OS X, called Jaguar",
    "cat2": "Río Negro: tracking a jaguar at dusk",
    "car3": "SPORTS CARS, with warranty",
    "os2": "Upgrading to Mac OS X",
    "odd": "Fender guitars",
    "cat3": "Cubs near the Río Negro",
    "os3": "Mac OS X: printer drivers",
}


def listed(texts, query="jaguar"):
    return ResultList(query, [Document(key, text=text) for key, text in texts.items()])


def by_label(clustering):
    return {each.label: list(each.ids) for each in clustering.clusters}


@pytest.mark.parametrize("algorithm", BY_WORDS)
def test_subtopics_are_labelled_with_whole_phrases_as_they_were_written(algorithm):
    clustering = cluster(listed(JAGUAR), Profile(algorithm))
    assert by_label(clustering) == {
        "sports cars": ["car1", "car2", "car3"],
        "Río Negro": ["cat1", "cat2", "cat3"],
        "Mac OS X": ["os1", "os2", "os3"],
        "Other": ["odd"],
    }
    assert [each.other for each in clustering.clusters] == [False, False, False, True]


@pytest.mark.parametrize("algorithm", BY_WORDS)
def test_a_banned_label_is_not_used_in_any_spelling(algorithm):
    labels = by_label(cluster(listed(JAGUAR), Profile(algorithm), banned=["Sport Car", "rio negro"]))
    assert not {"sports cars", "Río Negro"} & labels.keys()
    assert "Mac OS X" in labels


@pytest.mark.parametrize("algorithm", ["stc", "lingo"])
def test_a_result_on_two_subjects_is_in_both_clusters(algorithm):
    clusters = by_label(cluster(listed(JAGUAR | {"both": "Sports cars. Río Negro"}), Profile(algorithm)))
    assert "both" in clusters["sports cars"] and "both" in clusters["Río Negro"]


def test_stc_merges_phrases_that_the_same_results_share():
    texts = {key: f"{text}. Rainforest" if key.startswith("cat") else text for key, text in JAGUAR.items()}
    assert by_label(cluster(listed(texts), Profile("stc"))) == by_label(cluster(listed(JAGUAR), Profile("stc")))


def test_a_label_keeps_inner_stop_words_and_never_crosses_punctuation_or_splits_a_number():
    texts = {
        "a": "Reading the Lord of the Rings, slowly",
        "b": "On the Lord of the Rings. Slowly",
        "c": "Under 2004/18/EC: tenders",
        "d": "See 2004/17/EC: tenders",
    }
    assert list(by_label(cluster(listed(texts)))) == ["Lord of the Rings", "tenders"]


def test_stemming_and_stop_words_are_the_readers_to_change():
    results = listed({"a": "one dolphin", "b": "two dolphins", "c": "granite", "d": "basalt"})
    assert by_label(cluster(results))["dolphin"] == ["a", "b"]
    assert list(by_label(cluster(results, Profile(stemming=False)))) == ["Other"]
    assert list(by_label(cluster(results, Profile(stop_words=("Dolphin",))))) == ["Other"]


def test_a_higher_cut_splits_a_cluster():
    fruit = ["apples, orchard", "apples, orchard", "pears, orchard", "pears, orchard", "tin", "lead", "zinc", "iron"]
    results = listed(dict(zip("abcdefgh", fruit, strict=True)))
    assert by_label(cluster(results))["orchard"] == list("abcd")
    assert list(by_label(cluster(results, Profile(cut=9)))) == ["apples", "pears", "Other"]


@pytest.mark.parametrize(
    ("language", "texts", "label"),
    [
        ("de", ["Schutz der Tiere und der", "Der Schutz der Tiere", "Steuern und der", "Zoll"], "Schutz der Tiere"),
        ("ja", ["東京大学、入試", "東京大学、歴史", "天気", "料理"], "東京大学"),
        ("none", ["<p>red&nbsp;wine</p>", "<b>red</b> wine", "tea", "milk"], "red wine"),
    ],
)
def test_other_languages_and_markup_give_clean_labels(language, texts, label):
    clustering = cluster(listed(dict(zip("abcd", texts, strict=True))), language=language)
    assert by_label(clustering) == {label: ["a", "b"], "Other": ["c", "d"]}


def test_a_long_document_is_clustered_on_the_passages_about_the_query():
    def long(key, subject):
        filler = " ".join(f"Filler {key}{number} stands alone." for number in range(300))
        return f"{filler} The jaguar was seen again, as it often is, among the {subject}. {filler}"

    subjects = {"a": "mangrove swamps", "b": "racing circuits", "c": "mangrove swamps", "d": "racing circuits"}
    clustering = cluster(listed({key: long(key, subject) for key, subject in subjects.items()}))
    assert by_label(clustering) == {"mangrove swamps": ["a", "c"], "racing circuits": ["b", "d"]}


@pytest.mark.parametrize("algorithm", BY_WORDS)
def test_laws_are_labelled_by_their_subjects_and_not_by_their_formulae(algorithm):
    subjects = ["laying hens", "drinking water", "rail freight"] * 2
    documents = [
        Document(
            str(number),
            f"Regulation (EU) 2020/{number} of the European Parliament and of the Council on {subject}",
            f"This Regulation lays down rules pursuant to Article {number % 3}a of the Treaty of 17 December.",
        )
        for number, subject in enumerate(subjects)
    ]
    assert list(by_label(cluster(ResultList("", documents), Profile(algorithm)))) == subjects[:3]
    by_keyword = cluster(ResultList("", documents, {"0": ["Treaty"]}), Profile("metadata"))
    assert by_label(by_keyword)["Treaty"] == ["0"]


def test_a_phrase_in_the_titles_is_a_better_label_than_one_in_the_texts():
    pairs = [("Rainforest", "Opening hours")] * 2 + [("Tin", ""), ("Lead", "")]
    documents = [Document(str(number), *pair) for number, pair in enumerate(pairs)]
    assert list(by_label(cluster(ResultList("", documents)))) == ["Rainforest", "Other"]


def test_an_endless_word_is_no_label():
    assert list(by_label(cluster(listed({"a": "x" * 200, "b": "x" * 200, "c": "tin"})))) == ["Other"]


WORDS = ["jaguar", "Jaguars", "the", "of", "other", "car", "cars", "Cat", "wild", "7", ".", "\n", "é", "東京", "<p>"]
TEXTS = st.lists(st.sampled_from(WORDS), max_size=8).map(" ".join) | st.text(max_size=12)


@given(st.lists(st.tuples(TEXTS, TEXTS), max_size=9), st.sampled_from(list(CLUSTERERS)))
def test_every_result_is_placed_under_a_fit_label_and_always_the_same_way(texts, algorithm):
    documents = [Document(str(number), *pair) for number, pair in enumerate(texts)]
    results = ResultList("jaguar", documents + documents[:1], {each.id: each.title.split() for each in documents})
    clustering = cluster(results, Profile(algorithm))
    labels = [each.label.casefold() for each in clustering.clusters if not each.other]
    placed = {member for each in clustering.clusters if not each.other for member in each.ids}
    leftovers = [member for each in clustering.clusters if each.other for member in each.ids]
    assert sorted([*placed, *leftovers]) == [each.id for each in documents]
    assert len(set(labels)) == len(labels)
    assert not {"", "the", "of", "other"} & set(labels)
    assert algorithm in ("metadata", "combined") or not {"jaguar", "jaguars", "the jaguar"} & set(labels)
    assert cluster(results, Profile(algorithm)) == clustering


def test_too_many_results_are_refused():
    with pytest.raises(InputError, match="too many"):
        ResultList("", [Document("a")] * (MAX_HITS + 1))


@pytest.mark.parametrize(
    "wrong",
    [
        {"algorithm": "kmeans"},
        {"cut": 0},
        {"cut": float("nan")},
        {"note_cut": 2},
        {"weights": {"ahc": -1}},
        {"weights": {"x": 1}},
    ],
)
def test_a_profile_that_cannot_work_is_refused(wrong):
    with pytest.raises(InputError):
        cluster(listed(JAGUAR), Profile(**wrong))


def test_a_contraction_is_a_stop_word_with_either_apostrophe():
    texts = {"a": "can't swim", "b": "can’t swim", "c": "Couldn’t", "d": "Couldn’t", "e": "tin"}
    assert list(by_label(cluster(listed(texts)))) == ["swim", "Other"]
