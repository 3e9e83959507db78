from decimal import Decimal

import pytest

from rubricator.core.documents import Fields
from rubricator.core.rubric import Filing, RubricWriter, label_paths
from rubricator.core.taxonomy import Taxonomy
from rubricator.core.taxonomy.concepts import Concept
from rubricator.core.text import Analyzer
from rubricator.core.text.excerpts import excerpt
from rubricator.errors import InputError

write = RubricWriter(
    Taxonomy(
        [
            Concept("k", "Kitchen"),
            Concept("b", "Bathroom"),
            Concept("d", "Width > 60 cm", ("k",)),
            Concept("t", "Taps", ("k", "b")),
        ]
    ),
    "m1",
)


def test_a_rubric_spells_out_ids_and_labels():
    assert write(Filing("filed", ("d",), "prices", 0.97312, "d"), "f") == {
        "concept": "d",
        "path": ["k", "d"],
        "lvl0": "Kitchen",
        "lvl1": "Kitchen > Width › 60 cm",
        "attribute": "prices",
        "confidence": 0.973,
        "guess": "d",
        "status": "filed",
        "model": "m1",
        "fingerprint": "f",
    }


def test_an_unfiled_rubric_has_no_empty_fields():
    assert write(Filing("unfiled"), "f") == {"status": "unfiled", "model": "m1", "fingerprint": "f"}


def test_several_parents_or_concepts_make_arrays_best_first():
    rubric = write(Filing("filed", ("t", "d")), "f")
    assert (rubric["concept"], rubric["path"], rubric["lvl0"]) == (["t", "d"], list("ktbd"), ["Kitchen", "Bathroom"])
    assert label_paths(rubric) == ["Kitchen > Taps", "Bathroom > Taps", "Kitchen > Width › 60 cm"]


def test_changing_one_rubric_leaves_the_next_alone():
    write(Filing("filed", ("d",)), "f")["path"].clear()
    assert write(Filing("filed", ("d",)), "f")["path"] == ["k", "d"]


def test_fields_reach_through_objects_lists_and_dotted_keys():
    source = {"id": 7, "meta.name": "T", "parts": [{"body": "one"}, {"body": ["two", Decimal("3.10")]}]}
    document = Fields(title="meta.name", text=("parts.body", "absent")).document(source)
    assert (document.id, document.title, document.text) == ("7", "T", "one\ntwo\n3.10")


def test_a_record_without_an_id_is_named_by_its_content():
    ids = [Fields().document(source).id for source in ({"text": "a", "n": 1}, {"n": 1, "text": "a"}, {"text": "a"})]
    assert ids[0] == ids[1] != ids[2]


@pytest.mark.parametrize("source", [{"id": True}, {"id": [1, 2]}, {"id": {"a": 1}}, {"text": {"body": "x"}}])
def test_an_id_or_text_of_the_wrong_kind_is_refused(source):
    with pytest.raises(InputError):
        Fields().document(source)


def test_an_excerpt_shows_where_most_of_the_words_are():
    analyzer = Analyzer("en")
    text = "A pump. " + "Filler words. " * 50 + "The <b>pumps</b> are leaking badly. " + "More filler. " * 50
    found = excerpt(analyzer, text, set(analyzer.terms("pump leak")))
    assert [piece for piece, lit in found.pieces() if lit] == ["pumps", "leaking"]
    assert len(found.text) < 250


@pytest.mark.parametrize("opening", ["", "2024 "])
def test_an_excerpt_shows_the_match_in_text_without_spaces(opening):
    analyzer = Analyzer("zh")
    found = excerpt(analyzer, opening + "字" * 600 + "水泵" + "字" * 400, set(analyzer.terms("水泵")))
    assert found.text == "… " + "字" * 40 + "水泵" + "字" * 198 + " …"
    assert [piece for piece, lit in found.pieces() if lit] == ["水泵"]
