import pytest

from rubricator.core.documents import Fields
from rubricator.core.taxonomy import Taxonomy
from rubricator.core.taxonomy.concepts import Concept, ConceptRecord
from rubricator.errors import InputError
from rubricator.formats.labels import Labels, read_labels
from rubricator.formats.paths import PathSyntax
from rubricator.formats.records import ReadingOptions
from support.taxonomies import merge_records

TWO = [("A", "B"), ("C",)]


@pytest.mark.parametrize(
    ("value", "paths"),
    [
        ([["A", " B "], ["C"], ["A", "B"], []], TWO),
        (["A > B", "C"], TWO),
        ("A > B | C", TWO),
        ("A>B; C;", TWO),
        ('{"A > B",C}', TWO),
        ("{}", []),
        ("A > B\nC", TWO),
        ('[["A", "B"], ["C"]]', TWO),
        ("[['A', 'B'], ['C']]", TWO),
        ({"lvl0": ["A", "C"], "lvl1": "A > B"}, [("C",), ("A", "B")]),
        ("grain; wheat", [("grain",), ("wheat",)]),
        ("Food, Drink > Tea", [("Food, Drink", "Tea")]),
        ("Clothing > Hats, Clothing > Shirts", [("Clothing", "Hats"), ("Clothing", "Shirts")]),
        ("Water supply; sewerage > Pipes", [("Water supply; sewerage", "Pipes")]),
        ("R&amp;D", [("R&D",)]),
        ([["a > b | c"]], [("a > b | c",)]),
        (["A"], [("A",)]),
        ([[11, 111]], [("11", "111")]),
        (None, []),
        (" ", []),
        ([], []),
    ],
)
def test_categories_are_read_as_paths(value, paths):
    assert list(read_labels({"categories": value}, Fields()).paths) == paths


def test_bars_part_levels_only_where_the_taxonomy_or_the_user_says_so():
    def first(cells, taxonomy=None, **options):
        return PathSyntax.of(cells, taxonomy or Taxonomy(), ReadingOptions(**options)).paths(cells[0])

    cells = ["Boats|Canoes", "Boats|Yachts|Sloops", "Boats|Yachts|Ketches", "Tents|Domes", "Tents|Tunnels"]
    with pytest.raises(InputError, match="may be one path or 2 concepts"):
        first(cells)
    known = merge_records(Taxonomy(), [ConceptRecord(tuple(cell.split("|"))) for cell in cells])
    assert first(cells, known) == first(cells, separator="|") == [("Boats", "Canoes")]
    assert first(cells, list_separator="|") == first(cells, separator="none") == [("Boats",), ("Canoes",)]
    genres = ["Action|Drama", "Action|Comedy", "Comedy|Drama", "Action|Comedy|Crime", "Comedy|Crime", "Drama"]
    assert first(genres) == [("Action",), ("Drama",)]


def test_labels_are_found_at_dotted_paths():
    source = {"meta": {"topics": [["A", "B"]]}, "meta.aspect": " care "}
    assert read_labels(source, Fields(categories="meta.topics", attribute="meta.aspect")) == Labels(
        (("A", "B"),), "care"
    )


def test_a_flat_list_is_read_only_where_the_taxonomy_shows_what_it_means():
    taxonomy = Taxonomy([Concept("k", "Kitchen"), Concept("o", "Ovens", ("k",)), Concept("l", "Laundry")])

    def paths(*labels):
        return read_labels({"categories": list(labels)}, Fields(), taxonomy).paths

    assert paths("Kitchen", "Ovens") == (("Kitchen", "Ovens"),)
    assert paths("Ovens", "Laundry") == (("Kitchen", "Ovens"), ("Laundry",))
    with pytest.raises(InputError, match='may be the path "Kitchen > Hobs" or 2 concepts'):
        paths("Kitchen", "Hobs")


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ({"categories": ["A", "B"]}, "flat list"),
        ({"categories": [["A", ""]]}, "label is empty"),
        ({"categories": [["A", None]]}, "must be text"),
        ({"categories": {"size": "A"}}, "must be text"),
        ({"categories": True}, "must be text"),
        ({"categories": [["A"] * 33]}, "deeper than the limit"),
        ({"attribute": ["care", "prices"]}, "must be one name"),
    ],
)
def test_unusable_labels_are_refused(source, message):
    with pytest.raises(InputError, match=message):
        read_labels(source, Fields())


@pytest.mark.parametrize(
    ("value", "paths"),
    [
        ("dryers", [("Laundry", "Dryers")]),
        (["urn:7"], [("Laundry", "Dryers")]),
        ("Dryers | Garden", [("Laundry", "Dryers"), ("Garden",)]),
        ("Tumblers", [("Laundry", "Dryers")]),
        ([["Dryers"]], [("Dryers",)]),
        (float("nan"), []),
    ],
)
def test_a_lone_label_or_id_means_the_concept_that_has_it(value, paths):
    known = Taxonomy()
    for label in ("Tumblers", "Dryers"):
        known = merge_records(known, [ConceptRecord(("Laundry", label), id="urn:7")])
    assert list(read_labels({"categories": value}, Fields(), known).paths) == paths


def test_a_lone_label_that_two_concepts_have_is_refused():
    known = merge_records(Taxonomy(), [ConceptRecord((top, "Filters")) for top in ("Kitchen", "Laundry")])
    with pytest.raises(InputError, match="names 2 concepts"):
        read_labels({"categories": "Filters"}, Fields(), known)
