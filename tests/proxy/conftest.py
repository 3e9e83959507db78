import json
from dataclasses import dataclass

import pytest
import urllib3

from rubricator.project import Project
from rubricator.store.connection import Connection, connect
from support.proxy import Proxy
from support.proxying import proxying


@dataclass
class Site:
    """Rubricator's proxy at `url` files `prefix-*`. `cluster` stands between it and the engine, and sees all."""

    url: str
    prefix: str
    cluster: Proxy
    http: urllib3.PoolManager

    def send(self, method, target, body=None, headers=None, **options):
        headers = {"content-type": "application/json", "x-opaque-id": "caller"} | (headers or {})
        body = json.dumps(body) if isinstance(body, dict) else body
        return self.http.request(method, self.url + target, body=body, headers=headers, redirect=False, **options)

    def forwarded(self):
        return [each for each in self.cluster.requests if each.headers.get("x-opaque-id") == "caller"]

    def health(self):
        return self.send("GET", "/_rubricator/health").json()


@pytest.fixture(scope="module")
def running_site(engine_url, trained, module_unique):
    prefix = module_unique("filed")
    with (
        Proxy(engine_url) as cluster,
        connect(Connection(cluster.url)) as client,
        proxying(Project(client, trained.name), f"{prefix}-*") as url,
        urllib3.PoolManager(retries=False) as http,
    ):
        yield Site(url, prefix, cluster, http)


@pytest.fixture
def site(running_site):
    running_site.cluster.requests.clear()
    yield running_site
    running_site.cluster.heal()


@pytest.fixture
def index(site, unique):
    """A name that the proxy files. There is no such index yet."""
    return unique(site.prefix)


@pytest.fixture(scope="module")
def mapped(running_site, trained):
    """An index that the proxy files, and that a module shares."""
    name = f"{running_site.prefix}-mapped"
    trained.client.indices.create(index=name)
    trained.workspace.index(name).add_rubric_mapping()
    return name
