"""An index keeps the fields that its documents use."""

import pytest

from rubricator.core.documents import Fields
from rubricator.errors import InputError
from support.owner import Owner

SHOP = Fields(id="sku", title="Product", text=("Blurb",))
PRODUCT = {"sku": "A-7", "Product": "Turbo dishwasher", "Blurb": "The spray arm leaves no plate dirty."}
ARTICLE = {"id": 1, "title": "Cold oven", "text": "The oven stays cold", "summary": "No heat at all"}


@pytest.fixture
def owner(trained, unique):
    return Owner(trained, unique("fields"))


def found(owner, query):
    return [hit.id for hit in owner.project.search(owner.index, query).hits]


@pytest.mark.parametrize("detached", [False, True])
def test_records_with_other_field_names_join_those_that_are_there(owner, detached):
    owner.project.ingest([ARTICLE], owner.index)
    if detached:
        owner.indices.forget(owner.index)
    owner.project.ingest([PRODUCT], owner.index, fields=SHOP)
    assert owner.project.ingest([PRODUCT | {"Product": "Eco dishwasher"}], owner.index, fields=SHOP).replaced == 1
    assert owner.project.fields(owner.index) == Fields()
    assert (found(owner, "oven"), found(owner, "spray eco")) == (["1"], ["A-7"])
    assert owner.get("A-7")["_source"]["Blurb"] == PRODUCT["Blurb"]
    counts = owner.catch_up(None).counts
    assert (counts.read, counts.written) == (2, 0)


def test_fields_change_where_no_document_loses_by_it(owner):
    owner.project.ingest([ARTICLE], owner.index, fields=Fields(text=("misspelt",)))
    for text in (("text",), ("text", "summary")):
        owner.project.ingest([ARTICLE], owner.index, fields=Fields(text=text))
        assert owner.project.fields(owner.index).text == text


def test_a_record_with_other_text_under_the_indexs_names_is_rejected(owner):
    owner.project.ingest([ARTICLE], owner.index)
    with pytest.raises(InputError, match='the index is read by "text", where this record has other text'):
        owner.project.ingest([PRODUCT | {"text": "In stock"}], owner.index, fields=SHOP)


@pytest.mark.parametrize("mapping", [None, {"dynamic": False}])
def test_an_index_without_the_named_fields_is_not_attached(owner, cli, mapping):
    owner.create(mapping, refresh_interval=-1).put("1", PRODUCT)
    command = ("worker", "--index", owner.index, "--versioning", "internal", "--once")
    refused = cli(owner.project, *command)
    assert refused.exit_code == 1
    assert 'has text in "title" or "text", but they have some in "Blurb" and "Product"' in refused.stderr
    assert not owner.rubric("1") and owner.index not in [each.index for each in owner.indices.list()]
    assert cli(owner.project, *command, "--fields", "Blurb").exit_code == 0


def test_the_status_tells_when_an_index_that_was_empty_turns_out_to_have_other_fields(owner):
    owner.create().worker()
    owner.put("1", PRODUCT, refresh=True)
    (status,) = owner.indices.status(owner.index).indices
    assert 'has text in "title" or "text"' in status.problems[0]


def test_an_empty_index_suggests_fields_by_its_mapping(owner):
    owner.create({"properties": {"name": {"type": "text"}, "about": {"type": "text"}, "sku": {"type": "keyword"}}})
    assert owner.indices.suggest_fields(owner.index).text_paths == ("name", "about")
