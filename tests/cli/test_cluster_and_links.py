import json

import pytest
from click.testing import CliRunner

from rubricator.cli import main

RESULTS = [
    {"id": 1, "title": "Sports cars", "tags": ["new"], "rubric": {"lvl0": "Goods", "lvl1": "Goods > Vehicles"}},
    {"id": 2, "title": "Leasing: sports cars", "tags": "used", "categories": [["Goods", "Vehicles"]]},
    {"id": 3, "title": "Cubs", "tags": ["new"], "categories": "Nature > Wildlife"},
]
LIST = {"query": "jaguar", "results": RESULTS}
ACT = {
    "id": "32005R0001",
    "text": "Directive 91/628/EEC and Article 2 of Regulation (EC) No 411/98 are repealed as from 5 January 2007.",
}


def run(*arguments, records=()):
    return CliRunner().invoke(main, arguments, "".join(json.dumps(record) + "\n" for record in records))


def clusters(*options):
    return {
        each["label"]: each["ids"]
        for each in json.loads(run("cluster", "-", *options, records=[LIST]).stdout)["clusters"]
    }


def test_cluster_prints_a_line_for_each_query_with_leftovers_and_measures():
    result = run("cluster", "-", records=[LIST, {"results": []}])
    first, second = map(json.loads, result.stdout.splitlines())
    assert (result.exit_code, result.stderr) == (0, "")
    assert (first["query"], first["measures"]["coverage"]) == ("jaguar", 0.6667)
    assert first["clusters"] == [
        {"label": "Sports cars", "ids": ["1", "2"], "other": False},
        {"label": "Other", "ids": ["3"], "other": True},
    ]
    assert second["clusters"] == []


def test_metadata_are_the_concepts_unless_a_field_is_named():
    assert clusters("--algorithm", "metadata") == {"Vehicles": ["1", "2"], "Wildlife": ["3"]}
    assert clusters("--algorithm", "metadata", "--keyword-field", "tags") == {"new": ["1", "3"], "used": ["2"]}


def test_options_change_the_labels():
    assert list(clusters("--stop-word", "sports")) == ["cars", "Other"]
    assert "Sports cars" not in clusters("--ban", "sports car")


def test_a_bad_list_is_reported_by_its_line_and_the_rest_are_clustered():
    result = run("cluster", "-", records=[{"query": "a"}, {"query": "b", "results": [{"id": [1, 2]}]}, LIST])
    assert result.exit_code == 1
    assert ':1: "results" must be a list' in result.stderr and ":2: result 1:" in result.stderr
    assert json.loads(result.stdout)["query"] == "jaguar"


@pytest.mark.parametrize("option", [("--weight", "stc"), ("--weight", "kmeans=1"), ("--cut", "-1")])
def test_a_wrong_option_is_wrong_usage(option):
    assert run("cluster", "-", *option, records=[LIST]).exit_code == 2


def test_links_prints_a_table_in_which_a_partial_repeal_is_an_amendment():
    assert run("links", "-", records=[ACT]).stdout_bytes == (
        b"source\trelation\ttarget\n32005R0001\trepeals\t31991L0628\n32005R0001\tamends\t31998R0411\n"
    )


def test_links_as_json_has_the_sentence_the_extent_and_the_day():
    assert json.loads(run("links", "-", "--json", records=[ACT]).stdout.splitlines()[1]) == {
        "source": "32005R0001",
        "relation": "repeals",
        "target": "31998R0411",
        "sentence": ACT["text"],
        "partial": True,
        "effective": "2007-01-05",
        "deferred": False,
    }


def test_an_act_in_a_file_of_any_name_is_listed_under_its_celex_number(tmp_path):
    page = tmp_path / "download.html"
    page.write_text(f"<p>COUNCIL REGULATION (EC) No 1/2005</p><p>of 22 December 2004</p><p>{ACT['text']}</p>")
    rows = run("links", str(page), "--sentences").stdout.splitlines()
    assert rows[1].split("\t") == ["32005R0001", "repeals", "31991L0628", ACT["text"]]


def test_other_collections_name_a_pattern_or_a_field():
    record = {"id": "POL-3", "text": "See POL-2 and Directive 95/46/EC.", "supersedes": ["POL-1"]}
    result = run(
        "links", "-", "--no-eu", "--pattern", "POL-[0-9]+", "--link-field", "repeals", "supersedes", records=[record]
    )
    assert result.stdout.splitlines()[1:] == ["POL-3\trepeals\tPOL-1", "POL-3\tcites\tPOL-2"]


def test_a_missing_file_prints_no_table(tmp_path):
    result = run("links", str(tmp_path / "absent.jsonl"))
    assert (result.exit_code, result.stdout) == (1, "")
