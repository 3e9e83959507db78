"""The program that owns an index, and checks that it always finds there what it wrote."""

import json
import random
import time
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from threading import Event
from typing import Any

from elasticsearch import helpers

from rubricator import sample
from rubricator.errors import ConflictError, RubricatorError, UnavailableError
from rubricator.project import Project
from rubricator.store.attachments import Versioning
from rubricator.store.connection import engine_errors
from rubricator.store.targets import find_targets

Json = dict[str, Any]
EXAMPLES = [json.loads(line) for line in sample.EXAMPLES.read_text().splitlines()]
TEXTS = [{"title": record["title"], "text": record["text"]} for record in EXAMPLES]


class Application:
    """Writes to few ids, so that it often meets a worker on the same document, and remembers what it wrote."""

    def __init__(self, projects: Sequence[Project], versioning: Versioning, ids: int, seed: int) -> None:
        project = projects[0]
        self.index = f"{project.name}-{versioning}"
        self.versioning = versioning
        self.done: Counter[str] = Counter()
        self.rejected = self.lost = self.revived = 0
        self.vector_fields: list[str] = []
        self._projects = {each.settings.rubric_field: each for each in projects}
        self._client = project.client.options(max_retries=0)
        self._random = random.Random(seed)
        self._ids = ids
        self._versions = dict.fromkeys(map(str, range(ids)), 1)
        self._wanted = {id_: self._source() for id_ in self._versions}
        # Workers refresh it many times a second, which is cheap while the engine has little to index.
        settings = {"number_of_shards": 2, "number_of_replicas": 0, "refresh_interval": -1}
        self._client.indices.create(index=self.index, settings=settings, mappings={"dynamic": False})
        actions = ({"_id": id_, "_source": source, **self._version(id_)} for id_, source in self._wanted.items())
        helpers.bulk(self._client, actions, index=self.index)
        for each in projects:
            each.indices.attach(self.index, versioning)
        (target,) = find_targets(project.client, self.index)
        self._hides_vectors = target.hides_vectors

    def run(self, stop: Event) -> None:
        while not stop.wait(0.02):
            id_ = str(int(self._ids * self._random.random() ** 3))
            self._check(id_)
            self._versions[id_] += 1
            action = self._random.choice(["write", "write", "update", "delete"]) if id_ in self._wanted else "write"
            if action == "delete":
                del self._wanted[id_]
                self._send("delete", id_)
            elif action == "update" and self.versioning == "internal":
                change = self._random.choice([self._source(), {"stock": self._random.randrange(10**6)}])
                self._wanted[id_] |= change
                self._send("update", id_, doc=change, retry_on_conflict=3)
            else:
                self._wanted[id_] = self._source()
                self._send("index", id_, document=self._wanted[id_])

    def add(self) -> None:
        """Write one document that has not been there before."""
        id_ = str(len(self._versions))
        self._versions[id_], self._wanted[id_] = 1, self._source()
        self._send("index", id_, document=self._wanted[id_])

    def writes(self) -> int:
        """All that the index has taken, from anyone."""
        stats = self._client.indices.stats(index=self.index, metric="docs", level="shards")["indices"][self.index]
        return sum(primary["seq_no"]["max_seq_no"] + 1 for (primary,) in stats["shards"].values())

    def audit(self) -> Counter[str]:
        self._client.indices.refresh(index=self.index)
        whole = {"version": True, "_source": {"exclude_vectors": False} if self._hides_vectors else True}
        found = {hit["_id"]: hit for hit in helpers.scan(self._client, whole, index=self.index)}
        sources = [hit["_source"] for hit in found.values()]
        rubrics = [source.pop(field, {}) for field in self._projects for source in sources]
        expected = (each.rubric for project in self._projects.values() for each in project.classify(sources))
        versions_kept = self.versioning == "internal" or all(
            h["_version"] == self._versions[i] for i, h in found.items()
        )
        return Counter(
            {
                "lost": self.lost
                + sum(found.get(id_, {}).get("_source") != source for id_, source in self._wanted.items()),
                "rejected": self.rejected,
                "back from deletion": self.revived + len(found.keys() - self._wanted.keys()),
                "versions moved": int(not versions_kept),
                "misfiled": sum(filing(has) != filing(should) for has, should in zip(rubrics, expected, strict=True)),
            }
        )

    def _check(self, id_: str) -> None:
        """The next write would cover up what a worker has done to the last."""
        whole = {"_source_exclude_vectors": "false"} if self._hides_vectors else {}
        lenient, accept = self._client.options(ignore_status=404), {"accept": "application/json"}
        with suppress(UnavailableError), engine_errors(lenient):
            found = lenient.perform_request("GET", f"/{self.index}/_doc/{id_}", params=whole, headers=accept).body
            if source := found.get("_source"):
                source = {name: value for name, value in source.items() if name not in self._projects}
            self.lost += id_ in self._wanted and source != self._wanted[id_]
            self.revived += id_ not in self._wanted and source is not None

    def _send(self, action: str, id_: str, **body: Any) -> None:
        """Repeats through an outage or a block. A repeat may meet its own first try, which is no rejection."""
        repeated = False
        while True:
            try:
                with engine_errors(self._client):
                    getattr(self._client, action)(index=self.index, id=id_, **body, **self._version(id_))
                break
            except UnavailableError:
                repeated = True
                time.sleep(0.2)
            except RubricatorError as error:
                if "blocks this request" in str(error):
                    repeated = True
                    time.sleep(0.05)
                    continue
                self.rejected += not (repeated and (action == "delete" or isinstance(error, ConflictError)))
                break
        self.done[action] += 1

    def _source(self) -> Json:
        """The engine would respell the smaller share, so a worker has to index such a document whole."""
        numbers = {"stock": self._random.randrange(10**6), "share": self._random.choice([0.5, 0.0005])}
        vectors = {name: [self._random.randrange(8) / 4, 1.0] for name in self.vector_fields[-1:]}
        return self._random.choice(TEXTS) | numbers | vectors

    def _version(self, id_: str) -> Json:
        return {"version": self._versions[id_], "version_type": "external"} if self.versioning == "external" else {}


def filing(rubric: Json) -> Json:
    return {name: v for name, v in rubric.items() if v is not None and name not in ("confidence", "guess", "model")}
