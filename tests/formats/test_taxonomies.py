import io
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rubricator.core.taxonomy import Taxonomy
from rubricator.core.taxonomy.concepts import Annotation, Concept, clean_label, format_path
from rubricator.errors import InputError
from rubricator.formats.taxonomies import WRITERS, read_concepts, write_concepts
from support.taxonomies import merge_records

PREFIXES = """@prefix skos: <http://www.w3.org/2004/02/skos/core#> . @prefix dct: <http://purl.org/dc/terms/> .
@prefix xl: <http://www.w3.org/2008/05/skos-xl#> . @prefix owl: <http://www.w3.org/2002/07/owl#> . @prefix : <urn:x:> .
"""
THESAURUS = f"""{PREFIXES}
:k a skos:Concept; skos:prefLabel "Kitchen"@en, "Keittiö"@fi; skos:narrower :o .
:h a skos:Concept; skos:prefLabel "Lämpö"@fi; skos:broader :elsewhere; skos:related :k .
:o a skos:Concept; xl:prefLabel [xl:literalForm "Ovens"@en-GB], [xl:literalForm "Uunit"@fi]; skos:broader :h;
   skos:altLabel "Cookers"@en, "Liedet"@fi; skos:hiddenLabel "Ovns"@en; skos:scopeNote "Not hobs"@en;
   skos:exactMatch <urn:y:1> .
:old a skos:Concept; skos:prefLabel "Stoves"@en; owl:deprecated true; dct:isReplacedBy :o .
:older dct:isReplacedBy :old .
:split owl:deprecated true; dct:isReplacedBy :o, :h .
"""
XML = """<?xml version="1.0" encoding="ISO-8859-1"?>{}
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:skos="http://www.w3.org/2004/02/skos/core#">
<skos:Concept rdf:about="{}"><skos:prefLabel>Café</skos:prefLabel></skos:Concept></rdf:RDF>"""


def load(path, language="en"):
    return merge_records(Taxonomy(), read_concepts(path, language).records)


def exported(taxonomy, format, folder):
    path = folder / f"export.{format}"
    with path.open("wb") as stream:
        write_concepts(taxonomy, format, stream, "en")
    return path


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", '{"path": ["Kitchen", "Ovens"]}\n{"path": "Kitchen > Hobs", "group": null}\n{"path": ["Laundry"]}'),
        ("a.txt", "# version 2\nKitchen > Ovens\n\n kitchen > Hobs \nLaundry"),
        ("a.txt", "1 - Kitchen\n2 - Kitchen > Ovens\n3 - Kitchen > Hobs\n4 - Laundry"),
        ("a.txt", "- Kitchen\n\t- Ovens\n\t- Hobs\n- Laundry"),
        ("a.txt", "Level 1\tLevel 2\nKitchen\tOvens\nKitchen\tHobs\nLaundry\t".encode("utf-16")),
        ("a.csv", "Our tree;;\nID;Parent ID;Name\n02;01;Ovens\n01;0;Kitchen\n03;01;Hobs\n1;;Laundry"),
        ("a.csv", "Name,Parent\nKitchen,\nOvens,kitchen\nHobs,Kitchen\nLaundry,"),
        ("a.csv", "Category,Subcategory\nKitchen,Ovens\n,Hobs\nLaundry,"),
        ("a.csv", "Tier 1,Tier 2\nKitchen,\n,Ovens\n,Hobs\nLaundry,"),
        ("a.csv", "Category,Name\nKitchen,Ovens\nKitchen,Hobs\n,Laundry"),
        ("a.csv", "path\nKitchen > Ovens\nKitchen > Hobs\nLaundry"),
    ],
)
def test_every_layout_gives_the_same_tree(save, name, content):
    taxonomy = load(save(name, content))
    paths = sorted(format_path(taxonomy.labels(concept.id)) for concept in taxonomy)
    assert paths == ["Kitchen", "Kitchen > Hobs", "Kitchen > Ovens", "Laundry"]


def test_a_table_gives_synonyms_and_several_parents(save):
    taxonomy = load(save("a.csv", "id,parent,label,synonyms\na,,A,\nb,,B,\nc,a | b,C,x; y\nd,a,D,\nd,b,D,"))
    assert (taxonomy["c"].parents, taxonomy["c"].synonyms, taxonomy["d"].parents) == (
        ("a", "b"),
        ("x", "y"),
        ("a", "b"),
    )


def test_what_a_table_leaves_open_is_reported(save):
    found = read_concepts(save("a.csv", "id,parent,Tier 1,Tier 2,Owner\n1,,A,\n2,,B,\n3,1,B,C"))
    assert found.records[2].parents == ("1",)
    assert found.notices[0].endswith('a.csv:4: "C" is put under its parent "A"; its levels say "B"')
    assert found.understood.unused == ["Owner"]


def test_skos_gives_labels_parents_and_replacements(save):
    taxonomy = load(save("a.ttl", THESAURUS))
    ovens = taxonomy["urn:x:o"]
    assert [concept.label for concept in taxonomy] == ["Lämpö", "Kitchen", "Ovens"]
    assert (ovens.parents, ovens.synonyms) == (("urn:x:h", "urn:x:k"), ("Cookers", "Ovns"))
    assert ovens.replaces == ("urn:x:old", "urn:x:older")
    assert {Annotation("prefLabel", "Uunit", "fi"), Annotation("exactMatch", "urn:y:1")} <= set(ovens.annotations)
    assert taxonomy["urn:x:h"].related == ("urn:x:k",)


def test_skos_labels_follow_the_language_or_else_the_commonest(save):
    path = save("a.ttl", THESAURUS)
    assert load(path, "fi")["urn:x:o"].synonyms == ("Liedet",)
    assert load(path, "de")["urn:x:k"].label == "Keittiö"
    assert '3 of 3 concepts have no label in "de", so their "fi" label is used' in read_concepts(path, "de").notices


def test_a_deprecated_concept_stays_while_others_lie_under_it(save):
    text = ':a a skos:Concept; skos:prefLabel "A"; owl:deprecated true . :b skos:prefLabel "B"; skos:broader :a .'
    assert load(save("a.ttl", PREFIXES + text)).labels("urn:x:b") == ("A", "B")


def test_a_label_in_another_language_is_exported_as_that(save, tmp_path):
    assert '"Lämpö"@fi' in exported(load(save("a.ttl", THESAURUS)), "turtle", tmp_path).read_text("utf-8")


def test_an_entity_may_shorten_a_namespace(save):
    content = XML.format('<!DOCTYPE rdf:RDF [<!ENTITY x "urn:x:">]>', "&x;a").encode("latin-1")
    assert load(save("a.rdf", content))["urn:x:a"].label == "Café"


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.rdf", XML.format('<!DOCTYPE r [<!ENTITY a "urn:a"><!ENTITY b "urn:&a;&a;">]>', "&b;"), "XML entity"),
        ("a.rdf", XML.format('<!DOCTYPE r [<!ENTITY a SYSTEM "other.txt">]>', "&a;"), "XML entity"),
        ("a.rdf", XML.format("", "urn:x:a").removesuffix("</rdf:RDF>"), "cut short"),
        ("a.ttl", THESAURUS[:-20], r"a\.ttl: not valid Turtle: .*line 11"),
        ("a.rdf", "<rdf:Description><rdf:value>" * 3000, "nested deeper"),
        ("a.ttl", PREFIXES, "no skos:Concept"),
        ("a.ttl", PREFIXES + ":a :b " + "<<( :a :b " * 100, "nested"),
        ("a.jsonl", '{"path": ["A"]}\n{"label": "B"}', "a.jsonl:2: a concept record needs a path"),
        ("a.jsonl", '{"path": ["A"], "synonyms": 1}', "a.jsonl:1: not a concept record"),
        ("a.txt", "# nothing yet", "holds no concepts"),
        ("a.txt", "A\nA >", "a.txt:2: a label is empty"),
        ("a.txt", " > ".join("A" * 33), "a.txt:1: .* limit of 32"),
        ("a.csv", "label,parent\nA,\nB,\nX,A\nX,B\nY,X", "a.csv:6: .* any of 2 rows"),
        ("a.csv", "level 1,level 2,level 3\nA,,C", 'a.csv:2: a level above "C" is empty'),
        ("a.csv", "Nr,Anzahl\n1,20", 'its columns are "Nr", "Anzahl".*--label-field'),
    ],
    ids=lambda value: value[:25],
)
def test_a_bad_taxonomy_is_refused_with_its_place(save, name, content, message):
    with pytest.raises(InputError, match=message):
        read_concepts(save(name, content))


@pytest.mark.parametrize("format", WRITERS)
def test_an_export_reads_back_from_standard_input(save, tmp_path, monkeypatch, format):
    taxonomy = load(save("a.ttl", THESAURUS))
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(exported(taxonomy, format, tmp_path).read_bytes())))
    assert list(load("-")) == list(taxonomy)


names = st.text("aAé0 >|;,.:/#%=-'\"[<&\\", min_size=1, max_size=6).filter(str.strip).map(clean_label)
notes = st.builds(Annotation, st.sampled_from(["scopeNote", "source"]), names, st.sampled_from([None, "fi", "en"]))


@st.composite
def taxonomies(draw):
    ids = draw(st.lists(names | st.just("https://example.org/c#1"), min_size=1, max_size=6, unique=True))

    def some(options):
        return tuple(draw(st.lists(options, max_size=2, unique=True)))

    concepts = []
    for at, concept_id in enumerate(ids):
        parents, related = (some(st.sampled_from(ids[:at])) if at else () for _ in range(2))
        label = draw(names | st.just("Twin"))
        replaces = (f"old {concept_id}",) * draw(st.booleans())
        facts = parents, some(names), related, draw(st.none() | names), replaces
        concepts.append(
            Concept(concept_id, label, *facts, annotations=some(notes), definition=draw(st.just("") | names))
        )
    return Taxonomy(concepts)


@pytest.mark.parametrize("format", WRITERS)
@given(taxonomy=taxonomies())
def test_any_taxonomy_reads_back_as_it_was(tmp_path_factory, format, taxonomy):
    assert list(load(exported(taxonomy, format, tmp_path_factory.getbasetemp()))) == list(taxonomy)


@pytest.mark.parametrize(
    ("name", "count"),
    [
        ("ykl.ttl", 2406),
        ("stw.ttl", 6244),
        ("yso-archaeology.ttl", 130),
        ("yso-archaeology.rdf", 130),
        ("iab-content-3.1.tsv", 704),
        ("google-products.txt", 5795),
    ],
)
def test_published_taxonomies_are_read_whole(corpora, name, count):
    assert len(load(corpora / "taxonomies" / name)) == count
