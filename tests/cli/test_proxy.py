import json
import socket
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest
import urllib3
from click.testing import CliRunner

from rubricator.cli import main
from support.proxying import proxy_command


@pytest.mark.parametrize(("signal", "acknowledged"), [("kill", False), ("terminate", True)])
def test_a_write_under_way_is_finished_on_sigterm_and_unacknowledged_on_a_kill(
    proxy, trained, unique, signal, acknowledged
):
    index, arrived, signalled = unique(), Event(), Event()
    trained.client.indices.create(index=index)
    proxy.before(lambda: (arrived.set(), signalled.wait(60)), path="/_doc/")
    with (
        proxy_command(proxy.url, trained.name, "--index", index, "--fields", "body") as (process, url),
        ThreadPoolExecutor() as caller,
    ):
        document = {"body": "The dishwasher does not drain"}
        reply = caller.submit(urllib3.request, "PUT", f"{url}/{index}/_doc/1", json=document, retries=False, timeout=60)
        assert arrived.wait(60)
        getattr(process, signal)()
        if not acknowledged:
            process.wait()
        signalled.set()
        assert (reply.exception() is None and reply.result().status == 201) == acknowledged
        assert (process.wait() == 0) == acknowledged
    assert url.startswith("http://127.0.0.1:")
    sent = next(json.loads(each.body) for each in proxy.requests if "/_doc/" in each.path)
    assert sent["rubric"] == trained.classify_text(document["body"])


def test_a_port_that_is_taken_and_a_project_without_a_model_are_named(cli, project):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "--port" in cli(project, "proxy", "--index", "a", "--port", taken.getsockname()[1]).stderr
    assert "no published model" in cli(project, "proxy", "--index", "a", "--port", 0).stderr


def test_the_printed_mapping_gives_an_index_of_ones_own_facets_and_the_worker_takes_it(trained, client, unique):
    index = unique()
    template = json.loads(CliRunner().invoke(main, ["mapping", "--template"]).stdout)
    assert template["template"]["mappings"] == json.loads(CliRunner().invoke(main, ["mapping"]).stdout)
    client.cluster.put_component_template(name=index, body=template)
    client.indices.put_index_template(name=index, index_patterns=[index], composed_of=[index])
    rubric = trained.classify_text(text := "The dishwasher does not drain")
    client.index(index=index, document={"text": text, "rubric": rubric}, refresh=True)
    trained.indices.attach(index, "internal")
    assert trained.search(index, concepts=[rubric["concept"]]).total == 1
