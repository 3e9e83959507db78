from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rubricator.core.editing.changes import concept_differences
from rubricator.core.limits import MAX_DEPTH, MAX_PATHS_PER_CONCEPT
from rubricator.core.taxonomy import Taxonomy, reshaping
from rubricator.core.taxonomy.concepts import Concept, ConceptRecord, parse_path
from rubricator.core.taxonomy.importing import TaxonomyBuilder
from rubricator.core.taxonomy.releases import read_release
from rubricator.errors import InputError, NotFoundError
from support.taxonomies import merge_records


def grown(*paths, base=None):
    builder = TaxonomyBuilder(base or Taxonomy())
    for path in paths:
        builder.add_path(parse_path(path) if isinstance(path, str) else path)
    return builder.build()


@pytest.fixture
def home():
    return grown("Kitchen > Dishwashers > Filters", "Kitchen > Ovens", "Laundry > Dryers > Filters", "Garden")


def test_one_label_under_two_parents_is_two_concepts(home):
    assert home.named("filters") == ("filters", "dryers-filters")


def test_case_and_spacing_do_not_make_a_new_concept(home):
    assert list(grown(" kitchen >  OVENS ", base=home)) == list(home)


@pytest.mark.parametrize("name", ["dryers-filters", "Laundry > Dryers > Filters", "laundry>dryers>filters"])
def test_a_concept_is_found_by_id_or_path(home, name):
    assert home.find(name).id == "dryers-filters"


def test_an_ambiguous_label_lists_the_paths(home):
    with pytest.raises(InputError, match=r"Kitchen > Dishwashers > Filters.*Laundry > Dryers > Filters"):
        home.find("Filters")


def test_a_misspelt_concept_gets_a_suggestion(home):
    with pytest.raises(NotFoundError, match=r'did you mean "Kitchen > Dishwashers"'):
        home.find("Dishwasers")


def test_a_cycle_is_refused_with_its_labels():
    with pytest.raises(InputError, match=r"under itself: [AB] > [AB] > [AB]"):
        Taxonomy([Concept("a", "A", ("b",)), Concept("b", "B", ("a",))])


def test_a_path_past_the_depth_limit_is_refused():
    with pytest.raises(InputError, match="limit"):
        grown(tuple(map(str, range(MAX_DEPTH + 1))))


def test_a_concept_with_more_paths_than_the_limit_is_refused():
    def under(count):
        tops = [Concept(str(number), str(number)) for number in range(count)]
        return Taxonomy([*tops, Concept("taps", "Taps", tuple(top.id for top in tops))])

    assert len(under(MAX_PATHS_PER_CONCEPT).paths("taps")) == 1000
    with pytest.raises(InputError, match='more than 1000 paths lead to "Taps"'):
        under(MAX_PATHS_PER_CONCEPT + 1)


def test_a_shared_id_gives_several_parents():
    records = [ConceptRecord(("Kitchen", "Taps"), id="t"), ConceptRecord(("Bathroom", "Taps"), id="t")]
    assert merge_records(Taxonomy(), records).paths("t") == (("kitchen", "t"), ("bathroom", "t"))


def test_one_id_for_two_labels_is_refused():
    with pytest.raises(InputError, match='both "A" and "B"'):
        merge_records(Taxonomy(), [ConceptRecord(("A",), id="1"), ConceptRecord(("B",), id="1")])


def test_a_new_release_renames_moves_and_replaces_by_id():
    first = [ConceptRecord((label,), id=label.lower()) for label in "ABCD"]
    second = [ConceptRecord(("Alpha",), id="a", replaces=("c",)), ConceptRecord(("B",), id="b", parents=("a",))]
    old = merge_records(Taxonomy(), first)
    release = read_release(old, second)
    new, named = release.taxonomy, release.named
    assert {each.what: each.items for each in concept_differences(old, new)} == {
        "concepts renamed": ("A → Alpha",),
        "concepts moved": ("B → Alpha > B",),
        "concepts merged": ("C → Alpha",),
    }
    assert named == {"a", "b"}
    assert "d" in new


def test_a_thesaurus_read_after_the_examples_takes_over_their_concepts(home):
    records = [ConceptRecord(("Kitchen",), id="K"), ConceptRecord(("Ovens",), id="O", parents=("K",))]
    new = merge_records(home, records)
    assert len(new) == len(home)
    assert (new.current("kitchen"), new.current("ovens")) == ("K", "O")
    assert new.paths("filters") == (("K", "dishwashers", "filters"),)


def test_an_old_path_still_leads_to_a_renamed_and_moved_concept(home):
    edited = reshaping.with_concept(home, Concept("dishwashers", "Washers", ("laundry",)))
    assert list(grown("Kitchen > Dishwashers > Filters", base=edited)) == list(edited)


def test_a_label_that_a_sibling_has_is_refused(home):
    with pytest.raises(InputError, match="there already"):
        reshaping.with_concept(home, Concept("ovens", "dishwashers", ("kitchen",)))


def test_merging_takes_the_names_and_joins_children_of_one_label(home):
    merged = reshaping.merged(home, "dryers", "dishwashers")
    assert merged["dishwashers"].synonyms == ("Dryers",)
    assert merged.children("dishwashers") == ("filters",)
    assert merged.current("dryers-filters") == merged.at(("Laundry", "Dryers", "Filters")) == "filters"


def test_a_concept_that_is_merged_away_takes_in_no_namesake():
    merged = reshaping.merged(grown("G > P > A > P > A"), "a", "g")
    assert [merged.labels(concept.id) for concept in merged] == [("G",), ("G", "P"), ("G", "P", "A")]
    assert [merged.current(old) for old in ("a", "a-p", "p-a")] == ["g", "p", "p-a"]


@st.composite
def tangles(draw):
    """Concepts with few labels between them, and perhaps several parents."""
    concepts = []
    for number in range(draw(st.integers(2, 8))):
        parents = draw(st.sets(st.sampled_from([each.id for each in concepts[-3:]]), max_size=2)) if concepts else ()
        concepts.append(Concept(str(number), draw(st.sampled_from("AP")), tuple(sorted(parents))))
    return Taxonomy(concepts)


@given(tangles())
def test_no_merge_or_deletion_among_namesakes_loses_a_concept(taxonomy):
    for source in taxonomy:
        for target in [None, *taxonomy]:
            with suppress(InputError):
                if target:
                    after = reshaping.merged(taxonomy, source.id, target.id)
                else:
                    after = reshaping.without(taxonomy, source.id)
                assert all(after.current(each.id) in after for each in taxonomy if target or each != source)


def test_deleting_moves_children_and_examples_up(home):
    left = reshaping.without(home, "dishwashers")
    assert left.labels("filters") == ("Kitchen", "Filters")
    assert left.current("dishwashers") == "kitchen"


@pytest.mark.parametrize("name", ["dishwashers", "Kitchen > Dishwashers"])
def test_a_deleted_concept_is_not_taken_for_its_parent(home, name):
    with pytest.raises(NotFoundError, match='any more: see "Kitchen"'):
        reshaping.without(home, "dishwashers").find(name)


def test_a_file_that_describes_a_deleted_concept_brings_it_back(home):
    new = merge_records(reshaping.without(home, "ovens"), [ConceptRecord(("Kitchen", "Ovens"), synonyms=("Cookers",))])
    assert new.find("Ovens").synonyms == ("Cookers",)
    assert new["kitchen"].synonyms == ()


paths = st.lists(
    st.lists(st.sampled_from(["a", "A", "b", "é", "x > y", "東京", "?"]), min_size=1, max_size=4).map(tuple)
)


@given(paths)
def test_reading_paths_twice_changes_nothing(paths):
    once = grown(*paths)
    assert list(grown(*paths, base=once)) == list(once)
    assert list(merge_records(once, map(ConceptRecord, paths))) == list(once)


@given(paths.filter(bool), st.data())
def test_after_any_merges_every_old_id_and_path_leads_to_the_same_concept(paths, data):
    distinct = [tuple("/".join(path[: depth + 1]) for depth in range(len(path))) for path in paths]
    first = taxonomy = grown(*distinct)
    for _ in range(3):
        source, target = (data.draw(st.sampled_from([concept.id for concept in taxonomy])) for _ in range(2))
        if target not in taxonomy.subtree(source):
            taxonomy = reshaping.merged(taxonomy, source, target)
    for concept in first:
        assert taxonomy.current(concept.id) in taxonomy
        assert taxonomy.at(first.labels(concept.id)) == taxonomy.current(concept.id)


def test_a_deleted_concepts_child_merges_with_its_namesake_a_level_up():
    paths = [("Kitchen", "Filters"), ("Kitchen", "Hoods", "Filters")]
    after = reshaping.without(merge_records(Taxonomy(), map(ConceptRecord, paths)), "hoods")
    assert (after.children("kitchen"), after.at(paths[1])) == (("filters",), "filters")


def test_a_removed_branch_comes_back_with_a_taxonomy_but_not_with_an_example():
    path = ("Kitchen", "Cooking", "Hobs")
    pruned = reshaping.only(merge_records(Taxonomy(), [ConceptRecord(path)]), {"kitchen"})
    assert TaxonomyBuilder(pruned).add_path(path)[-1] == "kitchen"
    restored = merge_records(pruned, [ConceptRecord(path)])
    assert restored.labels(restored.at(path)) == path
