"""Indices with `subobjects: false`, which only Elasticsearch has."""

import json

import pytest
import urllib3

from rubricator.core.rubric import RubricField
from rubricator.errors import ConflictError, InputError
from rubricator.store import claims, mappings
from rubricator.store.connection import is_opensearch
from rubricator.store.indices import ProjectIndices
from rubricator.store.targets import find_targets
from support.owner import Owner
from support.proxying import proxying

ACT = {"title": "Regulation (EU) 2020/12", "text": "Regulation (EU) 2016/679 is repealed with effect from 1 May 2021."}


@pytest.fixture
def owner(trained, unique):
    if is_opensearch(trained.client):
        pytest.skip("OpenSearch has no subobjects setting")
    return Owner(trained, unique())


def target_of(owner):
    (target,) = find_targets(owner.client, owner.index)
    return target


def test_the_worker_files_it_claims_it_and_lets_it_go(owner, trained):
    owner.create({"subobjects": False}).fill(3)
    assert (owner.catch_up().counts.written, owner.misfiled()) == (3, [])
    assert trained.search(owner.index, concepts=[owner.rubric("0")["concept"]]).total
    with pytest.raises(ConflictError, match="is filed by"):
        claims.check_available(ProjectIndices(owner.client, "other"), target_of(owner), RubricField())
    assert owner.indices.detach(owner.index).written == 3
    assert claims.claims_on(target_of(owner)) == {}


def test_ingest_indexes_the_whole_rubric_and_leaves_no_part_to_dynamic_mapping(owner, trained):
    owner.create({"subobjects": False})
    trained.ingest([ACT | {"id": "act"}], owner.index)
    for part in ("status:*", "links.relation:repeals"):
        assert owner.client.count(index=owner.index, q=f"rubric.{part}")["count"] == 1
    assert owner.rubric("act")["links"][0]["effective"]
    mapped = {path for path in target_of(owner).fields if path.startswith("rubric.")}
    assert mapped == mappings.for_users_index(RubricField(), flat=True)["properties"].keys()


def test_the_proxy_maps_one_that_appears(owner, trained):
    with proxying(trained, owner.index) as url:
        owner.create({"subobjects": False})
        urllib3.request("PUT", f"{url}/{owner.index}/_doc/0?refresh", json=owner.article(0), timeout=120)
    assert trained.search(owner.index, concepts=[owner.rubric("0")["concept"]]).total == 1


def test_the_printed_mapping_suits_it(owner, trained, cli):
    owner.create({"subobjects": False, **json.loads(cli(trained, "mapping", "--flat").stdout)}).fill(1)
    assert owner.catch_up().counts.written == 1


@pytest.mark.parametrize("dynamic", ["strict", False])
def test_without_dynamic_mapping_it_is_refused_with_the_way_out(owner, dynamic):
    owner.create({"subobjects": False, "dynamic": dynamic})
    with pytest.raises(InputError, match='set "dynamic": true'):
        owner.worker()
    assert target_of(owner).fields == {}


def test_opensearchs_namesake_is_refused_in_plain_words():
    with pytest.raises(InputError, match="copy it to an index without that"):
        mappings.check_mappable("articles", {"disable_objects": True}, RubricField())
