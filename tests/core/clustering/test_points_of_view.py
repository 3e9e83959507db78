import pytest

from rubricator.core.clustering.clusterers import CLUSTERERS, cluster
from rubricator.core.clustering.metadata import concept_labels
from rubricator.core.clustering.profile import Profile
from rubricator.core.clustering.results import ResultList
from rubricator.core.documents import Document
from rubricator.core.dossiers.notes import Keyword, Note, Reader
from rubricator.errors import InputError

DOCUMENTS = [Document(key, text=text) for key, text in zip("abcd", ["cattle", "cattle", "trout", "trout"], strict=True)]
VET = Reader("vet", ("clinic",))


def note(reader, document, sharing="private", team=None, **scores):
    return Note(reader, document, tuple(Keyword(*pair) for pair in scores.items()), sharing=sharing, team=team)


def clusters(algorithm, notes=(), reader=VET, keywords=None, banned=(), **profile):
    results = ResultList("animals", DOCUMENTS, keywords or {}, notes, reader)
    found = cluster(results, Profile(algorithm, **profile), banned=banned)
    return {each.label: "".join(each.ids) for each in found.clusters if not each.other}


NOTES = [
    note("vet", "a", disease=5),
    note("vet", "c", Diseases=4, water=1),
    note("nurse", "b", "team", "clinic", vaccines=3),
    note("officer", "d", "everyone", "customs", frontier=3),
]


def test_each_circle_of_readers_has_its_own_clusters():
    assert clusters("reader", NOTES) == {"disease": "ac"}
    assert clusters("team", NOTES) == {"vaccines": "b"}
    assert clusters("community", NOTES) == {"frontier": "d"}


@pytest.mark.parametrize("algorithm", list(CLUSTERERS))
@pytest.mark.parametrize("reader", [VET, None])
def test_notes_that_a_reader_may_not_see_change_nothing(algorithm, reader):
    hidden = [
        note("nurse", "a", "private", "clinic", secret=5, vaccines=5),
        note("officer", "b", "team", "customs", smuggling=5),
    ]
    assert clusters(algorithm, hidden + NOTES, reader) == clusters(algorithm, NOTES, reader)


def test_a_keywords_score_is_the_average_of_its_readers():
    notes = [note(name, "a", "everyone", popular=2) for name in "xyz"] + [note("w", "a", "everyone", apt=5)]
    assert clusters("community", notes) == {"apt": "a"}


def test_the_cut_for_notes_decides_how_alike_they_must_be():
    notes = [note("vet", "a", disease=5, cows=4), note("vet", "c", disease=4, fish=5)]
    assert clusters("reader", notes) == {"disease": "ac"}
    assert clusters("reader", notes, note_cut=0.9) == {"disease": "a", "fish": "c"}


def test_metadata_gives_a_cluster_for_each_keyword_but_the_banned():
    keywords = {"a": ["Farming", "Animals", "C++"], "b": ["farming", "IT", "Misc"], "c": ["Farming", "C#", "Other"]}
    expected = {"Farming": "abc", "Animals": "a", "C++": "a", "IT": "b", "C#": "c"}
    assert clusters("metadata", keywords=keywords, banned=["misc"]) == expected


def test_weights_decide_whose_view_prevails_in_the_combination():
    keywords = {"a": ["Imports"], "b": ["Exports"], "c": ["Imports"], "d": ["Exports"]}
    assert clusters("combined", keywords=keywords) == {"cattle": "ab", "trout": "cd"}
    assert clusters("combined", keywords=keywords, weights={"metadata": 20}) == {"Imports": "ac", "Exports": "bd"}


def test_a_note_that_cannot_be_used_is_refused():
    with pytest.raises(InputError, match="score"):
        Keyword("disease", 6)
    with pytest.raises(InputError, match="name the team"):
        Note("vet", "a", sharing="team")


def test_a_note_may_be_the_query_itself():
    notes = [note("vet", "a", animals=5), note("vet", "c", **{"animal feed": 5}), note("vet", "d", feed=5)]
    assert clusters("reader", notes) == {"animals": "a", "animal feed": "c", "feed": "d"}


def test_namesake_concepts_are_told_apart_and_a_concept_with_two_parents_is_one():
    paths = {
        "a": ["Kitchen > Fridges > Filters"],
        "b": ["Floors > Vacuums > Filters"],
        "c": ["Kitchen > Mops", "Floors > Mops"],
        "d": ["Kitchen > Fridges > Filters"],
    }
    expected = {"Fridges > Filters": "ad", "Vacuums > Filters": "b", "Mops": "c"}
    assert clusters("metadata", keywords=concept_labels(paths)) == expected
