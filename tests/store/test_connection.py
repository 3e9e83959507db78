import json
import socket
import traceback
from dataclasses import replace

import pytest
from elasticsearch import helpers
from hypothesis import given
from hypothesis import strategies as st

from rubricator.errors import ConflictError, EngineError, InputError, NotFoundError, UnavailableError
from rubricator.store.connection import Connection, connect, engine_errors, is_opensearch
from support.proxy import Reply

SECRET = "s3cr3t-value"


def everything_shown(caught):
    """The message and the messages of all its causes."""
    return "".join(traceback.format_exception(caught.value))


def greeting(**version):
    body = json.dumps({"version": version, "tagline": "You Know, for Search"}).encode()
    return Reply(200, {"content-type": "application/json", "x-elastic-product": "Elasticsearch"}, body)


@pytest.fixture
def closed_url():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{reserved.getsockname()[1]}"


def test_settings_come_from_the_environment_unless_given():
    environment = {"RUBRICATOR_URL": "https://a:9200/", "RUBRICATOR_USER": "ann", "RUBRICATOR_API_KEY": ""}
    environment |= {"RUBRICATOR_PASSWORD": SECRET, "RUBRICATOR_CA_FILE": "ca.pem"}
    assert Connection.from_environment(environment, user="bo", url=None) == Connection(
        "https://a:9200", None, "bo", SECRET, "ca.pem"
    )
    assert Connection.from_environment({}).url is None


def test_credentials_given_as_options_replace_the_other_kind_in_the_environment():
    by_key = Connection.from_environment({"RUBRICATOR_USER": "ann", "RUBRICATOR_PASSWORD": "x"}, api_key=SECRET)
    assert by_key == Connection(api_key=SECRET)
    by_user = Connection.from_environment({"RUBRICATOR_API_KEY": "x", "RUBRICATOR_PASSWORD": SECRET}, user="ann")
    assert by_user == Connection(user="ann", password=SECRET)


def test_the_repr_holds_no_secret():
    assert SECRET not in repr(Connection("https://a:9200", api_key=SECRET, user="ann", password=SECRET))


@given(st.text("ab:@/#?[] é", min_size=1))
def test_any_password_in_the_url_is_taken_out_of_it(password):
    connection = Connection(f"https://ann:{password}@example.org:9200/search")
    assert connection == Connection("https://example.org:9200/search", user="ann", password=password)


def test_an_escaped_password_in_the_url_is_decoded():
    assert Connection("https://ann:a%40b@example.org").password == "a@b"


@pytest.mark.parametrize(
    "url",
    ["a:9200", "ftp://a", "http://", "http://a:port", "http://a b", "http://[", "ann:{}@a:9200", "http://a?key={}"],
)
def test_a_malformed_url_is_refused_without_being_repeated(url):
    with pytest.raises(InputError, match="https://host:9200") as caught:
        Connection(url.format(SECRET))
    assert SECRET not in everything_shown(caught)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"api_key": SECRET, "user": "ann", "password": SECRET}, "one or the other"),
        ({"user": "ann"}, "go together"),
        ({"password": SECRET}, "go together"),
        ({"api_key": f"{SECRET}\nmore"}, "stray characters"),
        ({"ca_file": "ca.pem"}, "begin the URL with https://"),
    ],
)
def test_settings_that_cannot_work_are_refused(closed_url, settings, message):
    with pytest.raises(InputError, match=message) as caught:
        connect(Connection(closed_url, **settings))
    assert SECRET not in everything_shown(caught)


def test_a_missing_or_unusable_ca_file_is_named(closed_url, tmp_path):
    connection = Connection(closed_url.replace("http", "https"), ca_file=tmp_path / "ca.pem")
    with pytest.raises(InputError, match=r"Cannot read the CA file .*ca\.pem"):
        connect(connection)
    (tmp_path / "ca.pem").write_text("not a certificate")
    with pytest.raises(InputError, match="holds no certificate"):
        connect(connection)


def test_no_engine_is_one_line_with_its_address_and_no_secret(closed_url):
    with pytest.raises(UnavailableError, match=f"^Cannot reach the engine at {closed_url}: [^\n]*$") as caught:
        connect(Connection(closed_url.replace("//", f"//ann:{SECRET}@")))
    assert SECRET not in everything_shown(caught)


def test_opensearch_is_treated_as_such_only_when_it_says_so(client):
    assert is_opensearch(client) == ("org.opensearch." in str(client.nodes.info(metric="plugins").body))


def test_the_clients_helpers_work(client, unique):
    index = unique()
    helpers.bulk(client, ({"_index": index, "n": n} for n in range(25)), refresh=True)
    assert sorted(hit["_source"]["n"] for hit in helpers.scan(client, index=index, size=10)) == list(range(25))


def test_a_path_in_the_url_leads_every_request(proxy):
    proxy.intercept(lambda request: proxy.forward(replace(request, path=request.path.removeprefix("/es"))), times=None)
    connect(Connection(f"{proxy.url}/es/")).cluster.health()
    assert [request.path for request in proxy.requests] == ["/es/", "/es/_cluster/health"]


@pytest.mark.parametrize(
    "reply",
    [
        Reply(200, {"content-type": "text/html"}, b"<h1>Welcome</h1>"),
        Reply(200, {"content-type": "application/json"}, b'{"version": {"number": "x"}, "tagline": ""}'),
        Reply(200, {"content-type": "application/json"}, b"{"),
        Reply(200, {"content-type": "image/png"}, b"\x89PNG"),
        Reply(302, {"location": "/login"}, b""),
        Reply(404, {"content-type": "text/plain"}, b"no such page"),
    ],
)
def test_another_kind_of_server_is_named_as_such(proxy, reply):
    proxy.intercept(lambda _: reply)
    with pytest.raises(EngineError, match="is not an Elasticsearch or OpenSearch server"):
        connect(Connection(proxy.url))


def test_elasticsearch_7_is_refused(proxy):
    proxy.intercept(lambda _: greeting(number="7.17.9"))
    with pytest.raises(EngineError, match=r"7\.17\.9.*version 8 or later"):
        connect(Connection(proxy.url))


def test_elasticsearch_8_is_accepted_and_no_request_names_the_clients_release(proxy, unique):
    proxy.intercept(lambda _: greeting(number="8.19.0"))
    proxy.intercept(lambda _: greeting(), path="_bulk")
    connect(Connection(proxy.url)).bulk(index=unique(), operations=[{"delete": {"_id": "1"}}])
    headers = proxy.requests[-1].headers
    assert (headers["accept"], headers["content-type"]) == ("application/json", "application/x-ndjson")


def test_serverless_elasticsearch_is_accepted_though_it_reports_version_8(proxy):
    proxy.intercept(lambda _: greeting(number="8.11.0", build_flavor="serverless"))
    assert not is_opensearch(connect(Connection(proxy.url)))


def test_opensearch_in_compatibility_mode_is_not_taken_for_elasticsearch_7(proxy):
    body = {"version": {"number": "7.10.2"}, "tagline": "The OpenSearch Project: https://opensearch.org/"}
    proxy.intercept(lambda _: Reply(200, {"content-type": "application/json"}, json.dumps(body).encode()))
    assert is_opensearch(connect(Connection(proxy.url)))


def test_opensearch_is_recognised_by_its_refusal_of_a_user_without_cluster_privileges(proxy):
    reason = "no permissions for [cluster:monitor/main] and User [name=ann]"
    proxy.refuse(403, error={"type": "security_exception", "reason": reason})
    assert is_opensearch(connect(Connection(proxy.url)))


def test_https_to_a_server_without_tls_suggests_http(proxy):
    with pytest.raises(EngineError, match="use http://"):
        connect(Connection(proxy.url.replace("http", "https")))


@pytest.mark.parametrize("status", [429, 502, 503, 504])
def test_overload_is_passing_and_not_repeated_at_once(proxy, status):
    client = connect(Connection(proxy.url))
    proxy.refuse(status)
    with pytest.raises(UnavailableError, match="try again later"), engine_errors(client):
        client.cluster.health()
    assert client.cluster.health()["status"]


def test_a_gateways_own_error_page_is_passing_too(proxy):
    client = connect(Connection(proxy.url))
    proxy.intercept(lambda _: Reply(502, {"content-type": "text/html"}, b"<h1>Bad\nGateway</h1>"))
    with pytest.raises(UnavailableError, match="status 502"), engine_errors(client):
        client.cluster.health()


def test_a_time_out_is_passing(proxy):
    client = connect(Connection(proxy.url))
    proxy.delay(0.5)
    with pytest.raises(UnavailableError, match="did not answer in time"), engine_errors(client):
        client.options(request_timeout=0.05).cluster.health()


def test_the_client_works_again_after_an_outage(proxy):
    client = connect(Connection(proxy.url))
    health = engine_errors(client)(client.cluster.health)
    with proxy.outage(), pytest.raises(UnavailableError, match="Cannot reach"):
        health()
    assert health()["status"]


def test_throttled_bulk_items_are_passing_and_the_rest_go_in(proxy, unique):
    client, index = connect(Connection(proxy.url)), unique()
    proxy.throttle_items(every=2)
    with pytest.raises(UnavailableError, match="queue is full"), engine_errors(client):
        helpers.bulk(client, ({"_index": index, "_id": str(n), "n": n} for n in range(4)), refresh=True)
    assert sorted(hit["_id"] for hit in client.search(index=index)["hits"]["hits"]) == ["1", "3"]


def test_a_missing_index_is_named(client, unique):
    index = unique()
    with pytest.raises(NotFoundError, match=f"The index '{index}' does not exist"), engine_errors(client):
        client.search(index=index)


def test_refusals_give_the_engines_deepest_reason_on_one_line(client, unique):
    index = unique()
    client.create(index=index, id="1", document={"n": 1})
    with pytest.raises(ConflictError), engine_errors(client):
        client.create(index=index, id="1", document={"n": 1})
    with pytest.raises(EngineError, match=r'^[^\n\x1b]*For input string: "a b"$'), engine_errors(client):
        client.search(index=index, query={"term": {"n": "a\n\x1bb"}})
    client.indices.put_settings(index=index, settings={"index.blocks.write": True})
    with pytest.raises(EngineError, match="lift the block"), engine_errors(client):
        client.index(index=index, document={"n": 2})
