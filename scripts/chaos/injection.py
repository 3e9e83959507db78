"""The kinds of fault."""

import random
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import cycle, islice

from chaos.application import Application
from chaos.supervisor import Supervisor
from rubricator.engine import PrivateEngine
from rubricator.project import Project
from rubricator.store.connection import is_opensearch
from rubricator.store.turns import TURNS
from support.proxy import Proxy

WORKERS_WRITE = "pipeline=_none"


class Chaos:
    """Injects the kinds of fault in turn, in a new order each time round. `models` are those that each project has."""

    def __init__(
        self,
        models: Mapping[Project, Sequence[str]],
        applications: list[Application],
        supervisor: Supervisor,
        proxy: Proxy,
    ) -> None:
        self.injected: Counter[str] = Counter()
        self.batches: Counter[str] = Counter()
        self._project = next(iter(models))
        self._models = {project: cycle(ids) for project, ids in models.items()}
        self._applications = applications
        self._supervisor = supervisor
        self._proxy = proxy
        self._random = random.Random()

    def run(self, faults: int, seed: int, engine: PrivateEngine | None) -> None:
        self._random.seed(seed)
        for application in self._applications:
            self._await_write(application.index, 60)
        for number, (kind, inject) in enumerate(islice(self._faults(), faults), 1):
            inject()
            self.injected[kind] += 1
            self._await_write("", 1)
            if engine and number == faults // 2:
                engine.stop()
                engine.start()
                self._project.client.cluster.health(wait_for_status="yellow", timeout="120s")
                self.injected["engine restarted"] += 1
            if number % 50 == 0:
                print(f"{number} faults, {self.batches.total()} batches written", file=sys.stderr)

    def _faults(self) -> Iterator[tuple[str, Callable[[], object]]]:
        supervisor, proxy, choose = self._supervisor, self._proxy, self._random.choice
        slots, paths = range(supervisor.slots), [WORKERS_WRITE, WORKERS_WRITE, "_mget", "_search", "_refresh", "_stats"]
        paths += [TURNS] if len(self._models) > 1 else []
        pipeline = self._project.name
        faults: list[tuple[str, Callable[[], object]]] = [
            ("vector mapped", self._map_vector),
            ("field mapped", self._map_field),
            ("writes blocked", lambda: self._set_briefly("blocks.write", True)),
            ("final pipeline set", lambda: self._set_briefly("final_pipeline", pipeline)),
            ("gc_deletes lowered", lambda: self._set_briefly("gc_deletes", "20s")),
            ("request refused", lambda: proxy.refuse(choose([429, 503]), path=choose(paths))),
            ("request lost", lambda: proxy.drop(path=choose(paths))),
            ("reply lost", lambda: proxy.drop(path=WORKERS_WRITE, after=True)),
            ("write delayed", lambda: proxy.delay(0.3, path=WORKERS_WRITE)),
            ("worker frozen", lambda: supervisor.freeze(choose(slots), 0.3)),
            ("model published", lambda: self._publish(choose(list(self._models)))),
            ("worker killed", lambda: supervisor.kill(choose(slots))),
        ]
        while True:
            yield from faults
            self._random.shuffle(faults)

    def _publish(self, project: Project) -> None:
        project.models.publish(next(self._models[project]))

    def _map_vector(self) -> None:
        """Each application sends the new field from now on. OpenSearch has no such type without a plugin."""
        client, name = self._project.client, f"vector{self.injected.total()}"
        vector = {"type": "dense_vector", "dims": 2, "index": False}
        field = {"type": "float"} if is_opensearch(client) else vector
        for application in self._applications:
            client.indices.put_mapping(index=application.index, properties={name: field})
            application.vector_fields.append(name)
        for application in self._applications:
            self._await_write(application.index, 2)

    def _map_field(self) -> None:
        field = {f"note{self.injected.total()}": {"type": "text", "fields": {"exact": {"type": "keyword"}}}}
        self._project.client.indices.put_mapping(index=self._random.choice(self._applications).index, properties=field)

    def _set_briefly(self, setting: str, value: object) -> None:
        indices, index = self._project.client.indices, self._random.choice(self._applications).index
        indices.put_settings(index=index, settings={setting: value})
        time.sleep(0.2)
        indices.put_settings(index=index, settings={setting: None})

    def _await_write(self, index: str, seconds: float) -> None:
        """Faults that only ever met workers which are starting or backing off would prove little."""
        give_up, seen = time.monotonic() + seconds, False
        while not seen and time.monotonic() < give_up:
            self._supervisor.revive()
            time.sleep(0.02)
            requests, self._proxy.requests = self._proxy.requests, []
            writes = [request.path for request in requests if WORKERS_WRITE in request.path]
            self.batches.update(path.split("/")[1] for path in writes)
            seen = any(index in path for path in writes)
