"""Taxonomies in the layouts that publishers and shops use."""

import json
import random

import pytest

from rubricator.core.taxonomy import Taxonomy
from rubricator.core.taxonomy.concepts import ConceptRecord, format_path
from rubricator.errors import InputError
from rubricator.formats.records import ConceptFields, ReadingOptions
from rubricator.formats.taxonomies import read_concepts
from rubricator.formats.trees.codes import parents_by_code
from rubricator.formats.trees.cycles import links_to_drop
from support.taxonomies import merge_records

TREE = ["Boats", "Boats > Canoes", "Boats > Yachts", "Boats > Yachts > Sloops", "Tents"]


def rows(template, *cells):
    """The five concepts of TREE, each with its cells."""
    labels = ("Boats", "Canoes", "Yachts", "Sloops", "Tents")
    columns = [each.split(" ") for each in cells]
    return "".join(template.format(*(cell.strip("_") for cell in row)) + "\n" for row in zip(labels, *columns))  # noqa: B905


def paths(path, known=None, **given):
    taxonomy = merge_records(known or Taxonomy(), read_concepts(path, taxonomy=known, **given).records)
    return sorted(format_path(taxonomy.labels(concept.id)) for concept in taxonomy)


def node(name, *children, key="children"):
    return {"name": name, key: list(children)}


LEVELS = "Boats,,\nBoats,Canoes,\nBoats,Yachts,\nBoats,Yachts,Sloops\nTents,,\n"
PAIRS = "10,Boats,11,Canoes,,\n10,Boats,12,Yachts,13,Sloops\n20,Tents,,,,\n"
LISTED = [("b", "Boats", None), ("c", "Canoes", "b"), ("y", "Yachts", "b"), ("s", "Sloops", "y"), ("t", "Tents", None)]
LAYOUTS = {
    "uri and path.txt": "# Shop\n" + "".join(f"gid://x/c-{n}   : {path}\n" for n, path in enumerate(TREE)),
    "numbered lines.txt": rows("{1} {0}", "1. 1.1 1.2 1.2.1 2."),
    "label and tree number.bin": rows("{0};{1}", "B01 B01.100 B01.200 B01.200.050 B02"),
    "slashes.txt": "\n".join(TREE).replace(" > ", "/"),
    "leading slashes.txt": "/Boats/Canoes\n/Boats/Yachts/Sloops\n/Tents",
    "bare paths.json": json.dumps(TREE),
    "lists of labels.json": json.dumps([path.split(" > ") for path in TREE], indent=1),
    "colons.txt": "Boats::Canoes\nBoats::Yachts::Sloops\nTents",
    "bars.csv": "id,path\n" + "".join(f"{n},{path.replace(' > ', '|')}\n" for n, path in enumerate(TREE)),
    "id and path without a header.csv": "".join(f"{n + 7},{path}\n" for n, path in enumerate(TREE)),
    "path beside the name.csv": "Name,Complete\n" + rows("{0},{1}{0}", "_ Boats/ Boats/ Boats/Yachts/ _"),
    "path of slugs.csv": "name,path\n" + rows("{0},{1}", "boats boats/canoes boats/yachts boats/yachts/sloops tents"),
    "path of ids.csv": "entity_id,path,name\n" + rows("{1},{2},{0}", "2 3 4 5 6", "1/2 1/2/3 1/2/4 1/2/4/5 1/6"),
    "growing codes.csv": "Seq. No.,2022 US   Code,2022 US Title\n1,,\n"
    + rows("{1},{2},{0}", "2 3 4 5 6", "31-33 311 325 3251 42"),
    "footnote marks.csv": "The structure,,\nT = agreed,,\nChange,Code,Title\n"
    + rows(",{1},{0}T", "11 111 112 1121 21"),
    "padded codes.csv": "CODE;DE;EN\n" + rows("{1};x{0};{0}", "30000000-9 30100000-0 30200000-1 30210000-4 31000000-6"),
    "codes padded in pairs.csv": rows("{1},{0}", "10000000 10101500 10110000 10111501 11000000"),
    "ranges with letters.csv": "code,title\n" + rows("{1},{0}", "A00-B99 A00-A09 A15-A19 A16 C00-D48"),
    "lettered sections.csv": "Code,Description\n" + rows("{1},{0}", "A 01 02 021 B"),
    "depth beside codes.tsv": "Our Code\tTier\tOur Category\n"
    + rows("{1}\tTier {2}\t{0}", "X1 X1-1 X1-10 X1-10-1 X10", "1 2 2 3 1"),
    "depth alone.csv": "Level,Name\n" + rows("{1},{0}", "1 2 2 3 1"),
    "levels without a header.csv": LEVELS,
    "ragged levels.csv": LEVELS.replace(",,\n", "\n").replace(",\n", "\n"),
    "levels under a title.csv": "Our range,,\n" + LEVELS,
    "levels in another language.csv": "Abteilung,Gruppe,Art\n" + LEVELS,
    "outline without a header.csv": "Boats,,\n,Canoes,\n,Yachts,\n,,Sloops\nTents,,\n",
    "code and name a level.csv": "Segment,Segment Title,FamilyCode,FamilyTitle,Class ID,Class\n" + PAIRS,
    "numbered pairs.csv": "L1 ID,L1,L2 ID,L2,L3 ID,L3\n" + PAIRS,
    "pairs without a header.csv": PAIRS,
    "codes that start anew.csv": "Level 1 Code,Level 1 Name,Level 2 Code,Level 2 Name,Level 3 Code,Level 3 Name\n"
    "01,Boats,01,Canoes,,\n01,Boats,02,Yachts,01,Sloops\n02,Tents,,,,\n",
    "staggered codes.csv": "Major,Minor,Detailed,\n" + rows("{1},{0}", "7-0,, ,8-1, ,9-2, ,,5-5 6-0,,"),
    "condensed names.tsv": "\tUnique ID\tParent ID\tCondensed Name (1st, 2nd)\tTier 1\tTier 2\tTier 3\n"
    + rows("\t{1}\t{2}\tx | {0}\t{3}{0}", "1 2 3 4 5", "_ 1 1 3 _", "_ Boats\t Boats\t Boats\tYachts\t _"),
    "parents without a header.csv": rows("{1},{2},{0}", "1 2 3 4 5", "0 1 1 3 0"),
    "parents in another language.csv": "Begriff;Oberbegriff\n" + rows("{0};{1}", "_ Boats Boats Yachts _"),
    "parents by slug.csv": "term_id,name,slug,parent_slug\n"
    + rows("{1},{0},{2},{3}", "1 2 3 4 5", "b c y s t", "_ b b y _"),
    "parents by path.csv": "Name,Parent\n" + rows("{0},{1}", "_ Boats Boats Boats/Yachts _"),
    "a data frame's parents.csv": "id,parent,name\n" + rows("{1},{2},{0}", "1 2 3 4 5", "_ 1.0 1.0 3.0 _"),
    "ids under two titles.csv": "Our range\nAs of,March\n"
    + rows("{1},{2}{0},,", "1 2 3 4 5", "_ Boats, Boats, Boats,Yachts, _"),
    "codes under a title.txt": "Our range\r" + rows('"{0}","{1}"', "B01 B01.1 B01.2 B01.2.5 B02").replace("\n", "\r"),
    "own parents.csv": "id,parent,name\n" + rows("{1},{2},{0}", "1 2 3 4 5", "1 1 1 3 5"),
    "edges.csv": "parent,child\nBoats,Canoes\nBoats,Yachts\nYachts,Sloops\n,Tents\n",
    "note below.csv": "Code,Title\n" + rows("{1},{0}", "11 111 112 1121 21") + "Source: our own count,\n",
    "nested.json": json.dumps([node("Boats", node("Canoes"), node("Yachts", node("Sloops"))), node("Tents")]),
    "nested names.json": json.dumps({"tree": [node("Boats", "Canoes", node("Yachts", "Sloops", key="subs")), "Tents"]}),
    "mapping.json": json.dumps({"Boats": {"Canoes": {}, "Yachts": ["Sloops"]}, "Tents": None}),
    "codes as keys.json": json.dumps(
        dict(line.split(",") for line in rows("{1},{0}", "X1 X1-1 X1-2 X1-2-1 X2").split())
    ),
    "ids as keys.json": json.dumps({key: {"name": name, "parent": up} for key, name, up in LISTED}),
    "list in a wrapping.json": json.dumps(
        {
            "version": "1",
            "verticals": [
                {
                    "name": "Everything",
                    "categories": [
                        {"id": key, "name": name, "parent_id": up, "attributes": [{"id": "z", "name": "Colour"}]}
                        | {"children": [{"id": child, "name": label} for child, label, at in LISTED if at == key]}
                        for key, name, up in LISTED
                    ],
                }
            ],
        }
    ),
    "labels by language.json": json.dumps(
        {
            "uri": "urn:x",
            "conceptSet": [
                {"uri": f"urn:{key}", "prefLabel": {"de": "x", "en-GB": name}}
                | ({"broader": [f"urn:{up}"]} if up else {})
                for key, name, up in LISTED
            ],
        }
    ),
    "a record a line.jsonl": "\n".join(
        json.dumps({"id": key, "label": name, "parent": up}) for key, name, up in LISTED
    ),
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_each_kind_of_tree_is_found(save, name):
    assert paths(save(name, LAYOUTS[name])) == TREE


@pytest.mark.parametrize("ids", [("", "", "", ""), ("id,", "1,", "2,", "3,")])
def test_a_column_of_slugs_names_no_parents(save, ids):
    lines = ("Name,Slug", "Boats,boats", "Tents,tents", "Pots & Pans,pots-pans")
    path = save("a.csv", "\n".join(map(str.__add__, ids, lines)))
    assert paths(path) == ["Boats", "Pots & Pans", "Tents"]


BESIDE = {
    "Description": "About_boats About_canoes About_yachts About_sloops About_tents",
    "Owner name": "Ours Ours Theirs Ours Ours",
    "has_parent": "false true true true false",
    "Slug": "boats canoes yachts sloops tents",
}


@pytest.mark.parametrize("heading", BESIDE)
@pytest.mark.parametrize(
    "lines", [["Category", *TREE], ["Department,Aisle,Shelf", *LEVELS.split()]], ids=["paths", "levels"]
)
def test_a_column_beside_the_tree_does_not_change_it(save, lines, heading):
    cells = [heading, *BESIDE[heading].split()]
    assert paths(save("a.csv", "\n".join(map(",".join, zip(lines, cells, strict=True))))) == TREE


def test_yaml_is_refused_and_not_taken_for_an_outline(save):
    with pytest.raises(InputError, match="convert it to JSON"):
        read_concepts(save("a.yaml", "- name: Boats\n  children:\n    - name: Canoes\n"))


def test_a_workbook_needs_no_header(save, workbook):
    data = workbook(Sheet=[[n, *line.split(",")] for n, line in enumerate(LEVELS.split(), 1)])
    assert [(record.id, record.path[-1]) for record in read_concepts(save("a.xlsx", data)).records][3] == (
        "4",
        "Sloops",
    )


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.tsv", "<http://x.org/1>\tAC/DC pumps\n<http://x.org/2>\tPerfume, Cologne & Scent\n"),
        ("a.csv", 'uri,label_fi,label_en\nhttp://x.org/1,x,AC/DC pumps\nhttp://x.org/2,y,"Perfume, Cologne & Scent"\n'),
    ],
)
def test_a_vocabulary_of_annif_keeps_its_uris_and_its_labels_whole(save, name, content):
    assert [(record.id, *record.path) for record in read_concepts(save(name, content)).records] == [
        ("http://x.org/1", "AC/DC pumps"),
        ("http://x.org/2", "Perfume, Cologne & Scent"),
    ]


@pytest.mark.parametrize("spelling", ["{}", "C{}", "{:04}"])
@pytest.mark.parametrize(("count", "kept"), [(12, 12), (150, 150), (1500, 1200), (3000, 900)])
def test_serial_numbers_are_no_tree(spelling, count, kept):
    numbers = sorted(random.Random(1).sample(range(1, count + 1), kept))
    assert parents_by_code([spelling.format(number) for number in numbers]) == []


def test_a_number_after_a_dot_may_count_on_or_go_deeper():
    counted = ["1", *(f"1.{n}" for n in range(1, 13))]
    assert set(parents_by_code(counted)[1:]) == {0}
    assert parents_by_code(["01", "01.1", "01.11", "01.12", "01.2", "01.21"]) == [None, 0, 1, 1, 0, 4]


def test_a_parent_without_a_row_costs_only_its_link(save):
    found = read_concepts(save("a.csv", "id,parent,label\n1,,Boats\n2,9,Tents\n3,1,Canoes"))
    assert [record.parents for record in found.records] == [(), (), ("1",)]
    assert found.notices == ('the parent "9" has no row, so what lies under it is put at the top',)


def test_a_parent_without_a_row_may_be_in_the_project(save):
    known = merge_records(Taxonomy(), [ConceptRecord(("Boats", "Yachts"), "9")])
    assert "Boats > Yachts > Sloops" in paths(save("a.csv", "id,parent,label\n2,9,Sloops"), known)


def test_a_cycle_loses_one_link_and_is_reported(save):
    path = save("a.csv", "id,parent,label\nt,,Top\na,b | t,A\nb,a,B")
    assert paths(path) == ["Top", "Top > A", "Top > A > B"]
    assert read_concepts(path).notices == ('"A" lies in a cycle, so its link to the parent "B" is dropped',)


def test_any_hierarchy_is_left_without_cycles():
    draw = random.Random(2)
    for _ in range(100):
        parents = {str(n): {str(draw.randrange(8)) for _ in range(draw.randrange(3))} for n in range(8)}
        for child, parent in links_to_drop(parents):
            parents[child].remove(parent)
        records = [ConceptRecord((key,), key, tuple(above)) for key, above in parents.items()]
        assert len(merge_records(Taxonomy(), records)) == 8


def test_a_thesaurus_may_have_kinds_of_broader_a_cycle_and_definitions(save):
    text = """@prefix s: <http://www.w3.org/2004/02/skos/core#> . @prefix i: <http://purl.org/iso25964/skos-thes#> .
    <urn:t> a s:Concept; s:prefLabel "Top"; i:narrowerPartitive <urn:a>; s:definition "Ylin"@fi, "All of it"@en .
    <urn:a> a s:Concept; s:prefLabel "A"; s:broader <urn:b> . <urn:b> a s:Concept; s:prefLabel "B"; i:broaderGeneric <urn:a> ."""  # noqa: E501
    assert paths(save("a.ttl", text)) == ["Top", "Top > A", "Top > A > B"]
    assert read_concepts(save("a.ttl", text)).records[0].definition == "All of it"


def test_named_columns_overrule_what_is_found(save):
    path = save("a.csv", "Code,Name,Short,Under\n11,Boats,B,\n111,Canoes,C,\n7,Tents,T,111\n")
    assert paths(path, fields=ConceptFields(parent="none")) == ["Boats", "Canoes", "Tents"]
    assert paths(path, fields=ConceptFields("1", ("short",), "Under")) == ["B", "C", "C > T"]
    assert "Boats > B" in paths(path, fields=ConceptFields(label=("Name", "Short")))
    with pytest.raises(InputError, match='no column is named "Long"; its columns are "Code"'):
        read_concepts(path, fields=ConceptFields(label=("Long",)))


def test_a_slash_that_may_mean_either_is_refused_until_it_is_named(save):
    path = save("a.txt", "Boats/Canoes\nTents/Poles")
    with pytest.raises(InputError, match=r'"Boats/Canoes" may be a path or one label.*--separator'):
        read_concepts(path)
    assert len(paths(path, options=ReadingOptions(separator="/"))) == 4
    assert len(paths(path, options=ReadingOptions(separator="none"))) == 2


def test_an_import_says_what_it_understood(save):
    content = "Code,Title,Owner,Description\n" + rows("{1},{0},Kim,All {0}", "11 111 112 1121 21")
    found = read_concepts(save("a.csv", content))
    assert (found.understood.layout, found.records[0].definition) == ("a tree of codes", "All Boats")
    assert found.understood.used == {
        "id": ["Code"],
        "label": ["Title"],
        "codes": ["Code"],
        "definition": ["Description"],
    }
    assert (found.understood.unused, found.understood.depths) == (["Owner"], [2, 2, 1])
    assert found.understood.samples == TREE[1:4]
