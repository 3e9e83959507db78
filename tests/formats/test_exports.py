"""Examples and documents as other programs export them."""

import json

import pytest

from rubricator.core.documents import Fields
from rubricator.core.taxonomy import Taxonomy
from rubricator.core.taxonomy.concepts import ConceptRecord, format_path, parse_path
from rubricator.errors import InputError
from rubricator.formats.records import ReadingOptions
from rubricator.workflows.labelling import read_labelled
from rubricator.workflows.reading import Tally, read
from support.taxonomies import merge_records

VOCABULARY = merge_records(Taxonomy(), [ConceptRecord((name,), f"http://x.org/{name}") for name in ("Boats", "Tents")])
PROSE = "A light canoe for two that packs into a bag and fits in the boot of a small car."


def labels(inputs, taxonomy=None, tally=None, **fields):
    tally, named = tally or Tally.strict(), Fields(**fields)
    found = read_labelled(read(inputs, named, tally), named, taxonomy or Taxonomy(), tally)
    return [" + ".join(map(format_path, each.paths)) for _, each in found]


def cells(*texts, known=(), **options):
    taxonomy = merge_records(Taxonomy(), [ConceptRecord(parse_path(path)) for path in known])
    records = [{"text": "x", "categories": text} for text in texts]
    return labels(records, taxonomy, Tally.strict(ReadingOptions(**options)))


def documents(path, **fields):
    return [found.document for found in read(path, Fields(**fields), Tally.strict())]


@pytest.mark.parametrize(
    "readings",
    [
        {"Boats::Canoes": "Boats > Canoes", "Tents::AC/DC pumps": "Tents > AC/DC pumps"},
        {"Boats >> Canoes": "Boats > Canoes", "Tents": "Tents"},
        {"Boats/Canoes": "Boats > Canoes", "Boats/AC/DC pumps": "Boats > AC/DC pumps", "Tents/Pegs": "Tents > Pegs"},
        {"All / Boats": "All > Boats", "All / Nets/Lines": "All > Nets/Lines"},
        {
            "Shop/Boats,Shop/Boats/Canoes": "Shop > Boats > Canoes",
            "Shop/Pots, pans,Shop/In\\/Out": "Shop > Pots, pans + Shop > In/Out",
        },
        {"Boats > Canoes, Sale": "Boats > Canoes + Sale", "Tents > Pegs\\, Poles": "Tents > Pegs, Poles"},
        {"Boats, Sale": "Boats + Sale", "Sale": "Sale", "Perfume, Cologne & Scent": "Perfume, Cologne & Scent"},
        {"grain,wheat": "grain + wheat", "corn": "corn"},
        {"Home &amp; Garden &gt; Hoses; Sale": "Home & Garden > Hoses + Sale"},
        {"N/A": "", "-": "", "(empty)": "", "Uncategorized": "", "Boats": "Boats"},
    ],
    ids=lambda readings: next(iter(readings)),
)
def test_separators_are_decided_from_all_the_cells_of_a_file(readings):
    assert cells(*readings) == list(readings.values())


@pytest.mark.parametrize(
    "whole",
    [
        ["AC/DC pumps"],
        ["AC/DC pumps", "AC/DC motors", "Valves"],
        ["Heating/Cooling", "Valves"],
        ["Perfume, Cologne & Scent", "Perfume"],
        ["Boats > Nets/Lines", "Boats > Nets/Hooks"],
        ["Loans over 10,000", "Parts (new, used)", "Oil, crude"],
    ],
    ids=lambda whole: whole[0],
)
def test_a_mark_inside_a_label_stays(whole):
    assert cells(*whole) == whole


@pytest.mark.parametrize(
    ("texts", "option", "known", "given", "first"),
    [
        (
            ["Boats/Canoes", "Tents/Pegs"],
            "--separator",
            ["Boats > Canoes", "Tents"],
            {"separator": "/"},
            "Boats > Canoes",
        ),
        (["A > B, C > D"], "--list-separator", ["A > B", "C > D"], {"list_separator": ","}, "A > B + C > D"),
        (["A > B, C > D"], "--list-separator", ["A > B, C > D"], {"list_separator": "none"}, "A > B, C > D"),
    ],
)
def test_two_readings_are_refused_until_the_taxonomy_or_the_user_decides(texts, option, known, given, first):
    with pytest.raises(InputError, match=f"with {option}"):
        cells(*texts)
    assert cells(*texts, known=known)[0] == cells(*texts, **given)[0] == first


def test_a_label_that_the_taxonomy_has_is_never_split_or_dropped():
    known = ["Shop > Nets/Lines", "Shop > R&amp;D", "None", "Yes; No"]
    assert cells("Shop/Nets/Lines", "Shop/R&amp;D", "None", "Yes; No", known=known) == known


def test_a_repeated_column_gives_several_concepts(save):
    path = save("a.csv", "Summary,Part/s,Part/s,Description\nLeaks,Hull,Seat,At the bow\nTorn,,Sail,At the top\n")
    assert labels(path, categories="Part/s") == ["Hull + Seat", "Sail"]
    assert (documents(path)[0].title, documents(path)[0].text) == ("Leaks", "At the bow")


@pytest.mark.parametrize(
    ("title", "text", "category"),
    [("Title", "Body (HTML)", "Product Category"), ("post_title", "post_content", "topic"), ("name", "body", "label")],
)
def test_parts_are_found_alike_in_tables_and_json(save, title, text, category):
    record = {title: "Canoe", text: "For two", category: "Boats > Canoes"}
    for path in (
        save("a.csv", f"{','.join(record)}\n{','.join(record.values())}"),
        save("a.jsonl", json.dumps(record)),
    ):
        assert [(each.title, each.text) for each in documents(path)] == [("Canoe", "For two")]
        assert labels(path) == ["Boats > Canoes"]
    assert documents(path)[0].source.items() >= record.items()


@pytest.mark.parametrize(
    ("name", "content", "field"),
    [
        ("a.csv", f"title,Blurb\nCanoe,{PROSE}", "Blurb"),
        ("a.jsonl", json.dumps({"title": "x", "a": [{"b": PROSE}]}), "a.b"),
    ],
)
def test_long_text_that_is_not_read_is_named(save, name, content, field):
    for text, notices in (("text", 1), (field, 0)):
        list(read(save(name, content), Fields(text=(text,)), tally := Tally.strict()))
        assert sum(f'"{field}" holds long text' in notice for notice in tally.understood[0].notices) == notices


def test_fasttext_lines_are_examples(save):
    path = save("boats.train", "__label__boats __label__sale a canoe\na tent __label__tents\n__label__2 , pegs\n")
    assert labels(path) == ["boats + sale", "tents", "2"]
    assert [each.text for each in documents(path)] == ["a canoe", "a tent", "pegs"]


@pytest.mark.parametrize(
    "files",
    [
        {"a.tsv": "A canoe, a tent\t<http://x.org/Boats> <http://x.org/Tents>\n"},
        {"a.csv": "text,subject_uris\nx,<http://x.org/Boats> <http://x.org/Tents>\n"},
        {
            "a.jsonl": json.dumps(
                {"text": "x", "subjects": [{"uri": "http://x.org/Boats"}, {"uri": "http://x.org/Tents"}]}
            )
        },
        {"a.txt": "x", "a.tsv": "<http://x.org/Boats>\tveneet\n<http://x.org/Tents>\tteltat\n"},
    ],
    ids=" ".join,
)
def test_annifs_corpora_name_the_concepts_of_their_vocabulary(save, tmp_path, files):
    for name, content in files.items():
        save(name, content)
    assert labels(tmp_path, VOCABULARY) == ["Boats + Tents"]
    with pytest.raises(InputError, match=r'no concept has the id "http://x\.org/Boats": first import the vocabulary'):
        labels(tmp_path)


@pytest.mark.parametrize("value", [[0, 1, 0], "[0. 1. 0.]", {"boats": True, "tents": False}])
def test_one_hot_labels_are_refused_by_name(value):
    with pytest.raises(InputError, match="one-hot"):
        labels([{"text": "x", "label": value}])


SOURCE = {"id": 7, "title": "Canoe", "seen": "2024-03-04T09:30:00.000"}
HIT = {"_index": "shop", "_id": "a1", "_score": 1.0, "_source": SOURCE}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("dump.json", json.dumps(HIT) + "\n"),
        ("response.json", json.dumps({"took": 1, "hits": {"total": {"value": 1}, "hits": [HIT]}}, indent=2)),
        ("bulk.ndjson", '{"index": {"_index": "shop", "_id": "a1"}}\n' + json.dumps(SOURCE)),
        ("flat.jsonl", json.dumps({"_id": "a1", **SOURCE})),
    ],
)
def test_a_hit_is_its_source_under_its_id(save, name, content):
    assert [(each.id, each.source) for each in documents(save(name, content))] == [("a1", SOURCE)]
    assert documents(save(name, content), id="title")[0].id == "Canoe"


def test_kibanas_table_loses_what_kibana_added(save):
    path = save(
        "a.csv",
        '_id,_index,_score,title,title.keyword,price,seen\na1,shop,-,Canoe,Canoe,-,"Mar 4, 2024 @ 09:30:00.000"',
    )
    assert [(each.id, each.source) for each in documents(path)] == [("a1", {"title": "Canoe", "seen": SOURCE["seen"]})]


def test_a_named_encoding_overrules_the_one_that_is_found(save):
    path = save("a.csv", "text\nPrice £5\n".encode("cp1252"))
    (found,) = read(path, Fields(), Tally.strict(ReadingOptions("windows-1252")))
    assert found.document.text == "Price £5"
    with pytest.raises(InputError, match='no encoding "windoze"'):
        list(read(path, Fields(), Tally.strict(ReadingOptions("windoze"))))


def test_a_guessed_encoding_shows_the_words_that_it_gives(save):
    path = save("a.csv", "text\nThe café is open\n".encode() + b"A stray \xe9 byte\n")
    list(read(path, Fields(), tally := Tally()))
    (understood,) = tally.understood
    assert f'gives "{"café".encode().decode(understood.encoding)}"' in understood.notices[0]
    found = list(read(path, Fields(), tally := Tally(options=ReadingOptions("utf-8"))))
    assert ([each.document.text for each in found], tally.rejected) == (["The café is open"], 1)
