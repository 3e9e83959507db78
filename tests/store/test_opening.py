import json

import pytest
from elastic_transport import Transport
from elasticsearch import Elasticsearch, helpers

from rubricator import Project
from rubricator.errors import UnavailableError
from rubricator.store.connection import Connection, connect
from rubricator.store.opensearch import OpenSearchNode
from rubricator.store.scrolling import scroll
from support.proxy import Reply

OPENING = {"type": "search_phase_execution_exception", "reason": "all shards failed"}


def test_a_read_waits_for_an_index_that_is_just_being_made(proxy, unique):
    project = Project.open(unique(), url=proxy.url)
    proxy.refuse(503, times=2, path="_search", error=OPENING)
    proxy.refuse(503, times=2, path="scroll=", error=OPENING)
    assert len(project.taxonomy()) == 0


def test_so_does_a_read_by_id_through_the_users_own_client(proxy, unique):
    theirs = Elasticsearch(proxy.url, node_class=OpenSearchNode)
    project = Project(theirs, unique())
    opening = {"docs": [{"error": {"type": "no_shard_available_action_exception", "reason": "No shard available"}}]}
    proxy.intercept(
        lambda _: Reply(200, {"content-type": "application/json"}, json.dumps(opening).encode()), 2, "_mget"
    )
    assert not project.is_published()
    assert type(theirs.transport) is Transport


def test_a_later_page_of_a_scroll_is_not_asked_for_again(proxy, client, unique):
    index = unique()
    helpers.bulk(client, ({"n": n} for n in range(3)), index=index, refresh=True)
    proxy.refuse(503, path="_search/scroll", error=OPENING)
    with pytest.raises(UnavailableError):
        list(scroll(connect(Connection(proxy.url)), index, {}, size=1))
