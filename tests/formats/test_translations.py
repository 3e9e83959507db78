"""Concepts' names in several languages, as files give them and as exports keep them."""

from dataclasses import replace

import pytest

from rubricator.core.taxonomy import Taxonomy
from rubricator.core.taxonomy.releases import read_release
from rubricator.core.taxonomy.translations import Translation, translations, with_translation
from rubricator.errors import InputError
from rubricator.formats.taxonomies import WRITERS, read_concepts, write_concepts

SKOS = """
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix : <http://example.org/> .
:kitchen a skos:Concept ; skos:prefLabel "Kitchen"@en, "Küche"@de .
:dishwashers a skos:Concept ; skos:broader :kitchen ;
  skos:prefLabel "Dishwashers"@en, "Geschirrspüler"@de, "Lave-vaisselle"@fr ; skos:altLabel "Spülmaschine"@de .
"""
FILES = {
    "skos.ttl": SKOS,
    "parents.csv": "id,parent,name_en,name_de,synonyms_de\n1,,Kitchen,Küche,\n"
    "2,1,Dishwashers,Geschirrspüler,Spülmaschine\n",
    "named.csv": "id;parent;German label;English label;Synonyms (German)\n1;;Küche;Kitchen;\n"
    "2;1;Geschirrspüler;Dishwashers;Spülmaschine\n",
    "paths.csv": "path,path@de,synonyms@de\nKitchen > Dishwashers,Küche > Geschirrspüler,Spülmaschine\n",
    "levels.csv": "Level 1 EN,Level 2 EN,Level 1 DE,Level 2 DE,Synonyms DE\n"
    "Kitchen,Dishwashers,Küche,Geschirrspüler,Spülmaschine\n",
    "records.jsonl": '{"path": ["Kitchen"], "translations": {"de": "Küche", "fr": null}}\n'
    '{"path": ["Kitchen", "Dishwashers"], '
    '"translations": {"German": {"label": "Geschirrspüler", "synonyms": ["Spülmaschine"], "definition": null}}}\n',
}
GERMAN = {"Kitchen": Translation("Küche"), "Dishwashers": Translation("Geschirrspüler", ("Spülmaschine",))}


@pytest.fixture
def records(tmp_path):
    def read(name, content):
        (tmp_path / name).write_text(content, "utf-8")
        return read_concepts(tmp_path / name, "en,de").records

    return read


def in_german(taxonomy):
    return {each.label: translations(each).get("de") for each in taxonomy}


@pytest.mark.parametrize("name", FILES)
def test_a_file_gives_its_labels_in_each_language(records, name):
    taxonomy = read_release(Taxonomy(), records(name, FILES[name])).taxonomy
    assert in_german(taxonomy) == GERMAN
    assert taxonomy.at(("Küche", "Geschirrspüler")) == taxonomy.at(("Kitchen", "Dishwashers"))


@pytest.mark.parametrize("form", WRITERS)
def test_an_export_keeps_every_language(records, tmp_path, form):
    taxonomy = read_release(Taxonomy(), records("skos.ttl", SKOS)).taxonomy
    path = tmp_path / f"exported.{ {'skos': 'ttl'}.get(form, form) }"
    with path.open("wb") as stream:
        write_concepts(taxonomy, form, stream, "en,de")
    again = read_release(Taxonomy(), read_concepts(path, "en,de").records).taxonomy
    assert {each.label: translations(each) for each in again} == {each.label: translations(each) for each in taxonomy}


def test_a_new_release_keeps_an_editors_translation_and_brings_its_own(records):
    first = read_release(Taxonomy(), records("first.ttl", SKOS))
    edited = Taxonomy(
        with_translation(each, "de", Translation("Kochbereich")) if each.label == "Kitchen" else each
        for each in first.taxonomy
    )
    second = read_release(edited, records("second.ttl", SKOS.replace("Geschirrspüler", "Spüler")), first.imported)
    assert in_german(second.taxonomy) == {
        "Kitchen": Translation("Kochbereich"),
        "Dishwashers": replace(GERMAN["Dishwashers"], label="Spüler"),
    }


def test_a_translation_under_no_language_is_refused(records):
    with pytest.raises(InputError, match='"label" is no language'):
        records("wrong.jsonl", '{"path": ["Kitchen"], "translations": {"label": "Küche"}}')
