"""A shop whose texts say nothing: only the fields can file its products."""

import csv

import pytest

from rubricator.errors import InputError
from rubricator.project import Project
from rubricator.workflows.examples import Examples
from support.projects import json_lines, write_lines
from support.sites import Site, html

SHELVES = {"Mugs": "K-1", "Vases": "K-2", "Urns": "G-7"}
WORDS = ["blue", "glazed", "small", "large", "ceramic", "handmade", "round"]
PRODUCTS = [
    {
        "id": f"{label}-{number}",
        "title": f"{WORDS[number % 7]} {WORDS[number // 7]} pot {label[0]}{number}x",
        "supplier": {"shelf": shelf, "contact": "orders@example.com"},
        "price": 5 + number,
        "categories": [["Pottery", label]],
    }
    for label, shelf in SHELVES.items()
    for number in range(40)
]
NEW = {"id": "new", "title": "blue round pot", "supplier": {"shelf": "K-2"}, "price": 3, "sale": True}


@pytest.fixture(scope="module")
def shop(client, module_unique):
    project, index = Project(client, module_unique("shop")), module_unique("products")
    project.train(PRODUCTS)
    project.ingest([*PRODUCTS, NEW], index)
    project.train(evidence_fields="supplier.shelf")
    return project, index


def concept(project, record):
    return next(project.classify([record])).rubric.get("concept")


def test_a_field_that_the_examples_lack_is_taken_from_their_documents_in_the_index(shop):
    project, _ = shop
    assert concept(project, NEW) == "vases"


def test_examples_keep_the_named_fields_and_no_other(shop):
    project, _ = shop
    assert project.train(PRODUCTS, evidence_fields=["supplier.shelf"]).records.updated == len(PRODUCTS)
    assert {path for each in Examples(project.workspace).all() for path, _ in each.values} == {"supplier.shelf"}
    assert project.evaluate([{**NEW, "categories": [["Pottery", "Vases"]]}]).measures.exact == 1


def test_a_change_to_the_field_refiles_the_document(shop, client, cli):
    project, index = shop
    for shelf, expected in (("K-1", "mugs"), ("G-7", "urns")):
        client.update(index=index, id="new", doc={"supplier": {"shelf": shelf}}, refresh=True)
        assert cli(project, "worker", "--index", index, "--versioning", "internal", "--once").exit_code == 0
        assert client.get(index=index, id="new")["_source"]["rubric"]["concept"] == expected


def test_a_rule_on_a_field_is_tried_on_examples_that_never_kept_it(shop):
    project, index = shop
    report = project.rules.trial(project.rules.draft("price:[0 TO 5]", concept="Mugs", effect="always"), index=index)
    assert (report.examples.matched, report.impact.matched, report.notices) == (3, 4, ())
    (notice,) = project.rules.trial(project.rules.draft("prize:5", concept="Mugs")).notices
    assert "check its spelling" in notice
    (notice,) = project.rules.trial(project.rules.draft("sale:true", concept="Mugs")).notices
    assert notice.startswith('No example has the field "sale"')


def test_a_table_of_codes_files_its_codes_and_a_new_version_moves_them(shop, cli, tmp_path):
    project, _ = shop
    table, record = tmp_path / "codes.csv", write_lines(tmp_path / "new.jsonl", [{**NEW, "supplier": {"shelf": "z-9"}}])
    for label, counts in (("Urns", "2 added"), ("Mugs", "1 known, 1 removed")):
        with table.open("w", newline="") as stream:
            csv.writer(stream).writerows([("Code", "Concept"), ("Z-9", label), ("Z-9-1", "Vases")])
        assert counts in cli(project, "rules", "import", table, "--field", "supplier.shelf").stdout
    project.train()
    assert json_lines(cli(project, "classify", record).stdout)[0]["rubric"]["concept"] == "mugs"


def test_a_report_names_the_fields_that_are_used_and_one_that_is_spelt_otherwise(shop):
    project, index = shop
    (understood,) = project.ingest([NEW], index).understood
    assert (understood.used["other fields"], understood.unused) == (["supplier.shelf"], ["price", "sale"])
    (understood,) = project.ingest([{"id": "odd", "title": "pot", "Supplier Shelf": "K-1"}], index).understood
    assert understood.notices == ['"Supplier Shelf" is not read as the field "supplier.shelf": spell the two alike']


def test_labels_that_are_found_under_another_name_are_no_evidence(shop):
    project, _ = shop
    with pytest.raises(InputError, match='"category" is read as labels'):
        project.train([{"title": "pot", "category": "Mugs"}], evidence_fields="category")


def test_examples_whose_values_change_are_learned_anew_even_beside_another_error_rate(shop):
    project, _ = shop
    project.train(PRODUCTS)
    moved = [{**each, "supplier": {"shelf": f"new {each['supplier']['shelf']}"}} for each in PRODUCTS]
    changes = project.train(moved, error_rate=0.06).changes
    assert {each.what: each.count for each in changes} == {"examples with changed fields": 120, "settings changed": 1}
    assert concept(project, {**NEW, "supplier": {"shelf": "new G-7"}}) == "urns"


def test_a_field_can_be_tried_as_long_as_the_published_model_reads_it(shop):
    project, _ = shop
    project.train(evidence_fields="price", publish=False)
    project.rules.add("sale:true", concept="Mugs")
    for each in project.rules.all():
        if "shelf" in each.rule.pattern:
            project.rules.remove(each.id)
    boxes = html(Site(project).signed_in("editor").get("/try/")).css("[name^='value:']")
    assert [box.attributes["name"] for box in boxes] == ["value:price", "value:sale", "value:supplier.shelf"]
