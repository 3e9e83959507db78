"""An application that owns an index, and ways to point a worker at it."""

import json
from contextlib import contextmanager
from dataclasses import replace
from itertools import cycle, islice

from elasticsearch import helpers

from rubricator import sample
from rubricator.project import Project
from rubricator.store.connection import Connection, connect
from rubricator.workflows.worker import Indices, Pace, Worker, running

QUICK = Pace(poll=0.03, turn=0.1, inspect=0.3, beat=0.25, overlap=0.2, longest_pause=0.2, patience=20)
ARTICLES = [
    {"title": record["title"], "text": record["text"]}
    for record in map(json.loads, sample.EXAMPLES.read_text().splitlines())
]


class Owner:
    """Writes to its own index with the plain client, as a user's program would."""

    def __init__(self, project, index):
        self.project = project
        self.client = project.client
        self.index = index
        self.indices = Indices(project.workspace)

    def create(self, mappings=None, aliases=None, **settings):
        self.client.indices.create(index=self.index, mappings=mappings, aliases=aliases, settings=settings)
        return self

    def other(self, index):
        return Owner(self.project, index)

    def article(self, number):
        return dict(ARTICLES[number % len(ARTICLES)])

    def fill(self, count, start=0, **metadata):
        """Articles under the ids "0", "1" and so on. They are not refreshed."""
        articles = enumerate(islice(cycle(ARTICLES), start, start + count), start)
        actions = ({"_id": str(number), "_source": article, **metadata} for number, article in articles)
        helpers.bulk(self.client, actions, index=self.index)
        return self

    def put(self, id_, source, **options):
        self.client.index(index=self.index, id=id_, body=source, **options)

    def get(self, id_, **options):
        return self.client.get(index=self.index, id=id_, **options).body

    def rubric(self, id_, **options):
        rubric = self.get(id_, **options)["_source"].get("rubric") or {}
        return {name: value for name, value in rubric.items() if value is not None}

    def hits(self):
        self.client.indices.refresh(index=self.index)
        hits = self.client.search(index=self.index, size=5000, seq_no_primary_term=True, version=True)["hits"]["hits"]
        return {hit["_id"]: hit for hit in hits}

    def seq_nos(self):
        return {id_: hit["_seq_no"] for id_, hit in self.hits().items()}

    def misfiled(self):
        """The ids of the documents that are not filed as the published model files them."""
        hits = self.hits()
        classified = self.project.classify([hit["_source"] for hit in hits.values()])
        return sorted(
            id_
            for (id_, hit), expected in zip(hits.items(), classified, strict=True)
            if _filing(hit["_source"].get("rubric") or {}) != _filing(expected.rubric)
        )

    def worker(self, versioning="internal", *, via=None, **pace):
        """`via` is a proxy, or a connection, for the worker's requests."""
        self.indices.attach(self.index, versioning)
        project = self.project
        if via:
            project = Project(connect(via if isinstance(via, Connection) else Connection(via.url)), project.name)
        return Worker(project.workspace, self.index, replace(QUICK, **pace))

    def catch_up(self, versioning="internal", **options):
        return self.worker(versioning, **options).catch_up()

    @contextmanager
    def followed(self, versioning="internal", **options):
        worker = self.worker(versioning, **options)
        with running(worker):
            yield worker


def _filing(rubric):
    return {key: v for key, v in rubric.items() if v is not None and key not in ("confidence", "guess", "model")}
