"""No server at hand has inference, so a front stands in for `semantic_text`: the field answers `match` alone."""

import re
from dataclasses import replace

import pytest

from rubricator import Project
from rubricator.core.documents import Fields
from rubricator.store.connection import Connection, connect
from rubricator.store.queries import all_of, all_words, has
from rubricator.store.query_clauses import probe
from rubricator.store.semantic_fields import reaching


@pytest.fixture
def through_front(proxy, trained):
    def answer(request):
        body = re.sub(rb'"match":{"text":', b'"match":{"meaning":', request.body)
        reply = proxy.forward(replace(request, body=body))
        return replace(reply, body=reply.body.replace(b'"type":"keyword","null_value":"?"', b'"type":"semantic_text"'))

    proxy.intercept(answer, times=None)
    return Project(connect(Connection(proxy.url)), trained.name)


def test_words_are_found_in_a_semantic_field_and_loosen_no_plain_one(client, through_front, unique):
    name, text = unique(), "The dishwasher does not drain"
    semantic = {"text": {"type": "keyword", "null_value": "?", "copy_to": "meaning"}, "meaning": {"type": "text"}}
    client.indices.create(index=f"{name}-semantic", mappings={"properties": semantic}, aliases={name: {}})
    client.indices.create(index=f"{name}-plain", aliases={name: {}})
    for kind in ("semantic", "plain"):
        through_front.ingest([{"id": kind, "text": text, "meaning": text * (kind == "plain")}], f"{name}-{kind}")

    def found(query):
        return sorted(hit.id for hit in through_front.search(name, query).hits)

    assert (found("dishwasher drain"), found("dishwasher leaks"), found("oven")) == (
        ["plain", "semantic"],
        ["semantic"],
        [],
    )
    assert [hit.id for hit in through_front.ask(f"{name}-semantic", "drain").hits] == ["semantic"]


def test_a_semantic_title_keeps_its_weight_and_tests_for_one_word_stay_as_they_are():
    query = probe("cold oven", ["cold"], Fields())
    reached = reaching(query, lambda: {"title": []})["bool"]
    assert reached["should"] == query["bool"]["should"]
    assert reached["must"]["bool"]["should"][1:] == [{"match": {"title": {"query": "cold oven", "boost": 2}}}]


def test_a_query_without_words_does_not_ask_for_the_mapping():
    query = all_of(has("title"), ranked_by=all_words(" ", Fields()))
    assert reaching(query, pytest.fail) == query
