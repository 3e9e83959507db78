"""The chaos run: does a worker ever cost an application a write?

An application writes, updates and deletes, in one index with internal versions and in another with rising external
ones. Meanwhile faults are injected, one after another: workers are killed or frozen, their requests are refused or
lost, mappings and settings change under them, models are published, and the engine restarts. Before each of its writes,
and at the end, the application must find exactly what it wrote; at the end, filed as the published model files it.

    python scripts/faults.py                      on a private engine of its own, which it restarts and then deletes
    python scripts/faults.py --url URL --quick    on your engine, which is not restarted

Only Elasticsearch 9.2 and later keep vectors out of the source, so only there can a rewrite lose them.
"""

import argparse
import json
import logging
import multiprocessing
import os
import random
import secrets
import signal
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path
from threading import Event
from typing import Any

from elasticsearch import helpers

from rubricator import sample
from rubricator.engine import PrivateEngine
from rubricator.errors import ConflictError, RubricatorError, UnavailableError
from rubricator.project import Project
from rubricator.store.attachments import Versioning
from rubricator.store.connection import Connection, engine_errors, is_opensearch
from rubricator.store.targets import find_targets
from rubricator.workflows.worker import Pace

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

from support.proxy import Proxy

Json = dict[str, Any]
TEXTS = [
    {"title": record["title"], "text": record["text"]}
    for record in map(json.loads, sample.EXAMPLES.read_text().splitlines())
]
PACE = Pace(poll=0.1, turn=0.2, beat=0.4, longest_pause=0.5)
"""Quick to recover, so that most faults meet a worker that is writing. It inspects the indices no sooner than usual."""
DOCUMENTS = 200
WORKERS_WRITE = "pipeline=_none"
PROCESSES = multiprocessing.get_context("forkserver")


class Application:
    """Writes to few ids, so that it often meets a worker on the same document, and remembers what it wrote."""

    def __init__(self, project: Project, versioning: Versioning, ids: int, seed: int) -> None:
        self.index = f"{project.name}-{versioning}"
        self.versioning = versioning
        self.done: Counter[str] = Counter()
        self.rejected = self.lost = self.revived = 0
        self.vector_fields: list[str] = []
        self._project = project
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
        project.indices.attach(self.index, versioning)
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

    def audit(self) -> Counter[str]:
        self._client.indices.refresh(index=self.index)
        whole = {"version": True, "_source": {"exclude_vectors": False} if self._hides_vectors else True}
        found = {hit["_id"]: hit for hit in helpers.scan(self._client, whole, index=self.index)}
        sources = [hit["_source"] for hit in found.values()]
        rubrics = [source.pop("rubric", {}) for source in sources]
        expected = (each.rubric for each in self._project.classify(sources))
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
                source.pop("rubric", None)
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


def work(connection: Connection, project: str, index: str) -> None:
    logging.disable()
    try:
        Project.open(project, connection=connection).worker(index, PACE).run(Event())
    except UnavailableError:
        # It could not reach the engine at its start, and its supervisor starts it again.
        time.sleep(0.2)


class Supervisor:
    def __init__(self, connection: Connection, project: str, indices: list[str]) -> None:
        self.crashed = 0
        self.slots = len(indices)
        self._arguments = [(connection, project, index) for index in indices]
        self._processes = [self._start(slot) for slot in range(len(indices))]

    def revive(self) -> None:
        for slot, process in enumerate(self._processes):
            if not process.is_alive():
                self.crashed += (process.exitcode or 0) > 0
                self._processes[slot] = self._start(slot)

    def kill(self, slot: int) -> None:
        self._processes[slot].kill()
        self._processes[slot].join()

    def freeze(self, slot: int, seconds: float) -> None:
        """As in a long pause for garbage collection: it goes on with what it read before."""
        with suppress(ProcessLookupError):
            os.kill(self._processes[slot].pid, signal.SIGSTOP)
            time.sleep(seconds)
            os.kill(self._processes[slot].pid, signal.SIGCONT)

    def close(self) -> None:
        for process in self._processes:
            process.kill()
            process.join()

    def _start(self, slot: int) -> Any:
        process = PROCESSES.Process(target=work, args=self._arguments[slot])
        process.start()
        return process


class Chaos:
    """Injects the kinds of fault in turn, in a new order each time round."""

    def __init__(
        self, project: Project, models: list[str], applications: list[Application], supervisor: Supervisor, proxy: Proxy
    ) -> None:
        self.injected: Counter[str] = Counter()
        self.writes = 0
        self._project = project
        self._models = cycle(models)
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
                print(f"{number} faults, {self.writes} batches written", file=sys.stderr)

    def _faults(self) -> Iterator[tuple[str, Callable[[], object]]]:
        supervisor, proxy, choose = self._supervisor, self._proxy, self._random.choice
        slots, paths = range(supervisor.slots), [WORKERS_WRITE, WORKERS_WRITE, "_mget", "_search", "_refresh", "_stats"]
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
            ("model published", lambda: self._project.models.publish(next(self._models))),
            ("worker killed", lambda: supervisor.kill(choose(slots))),
        ]
        while True:
            yield from faults
            self._random.shuffle(faults)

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
            self.writes += len(writes)
            seen = any(index in path for path in writes)


def run(url: str, engine: PrivateEngine | None, options: argparse.Namespace, stack: ExitStack) -> bool:
    project = Project.open(f"faults-{secrets.token_hex(4)}", url=url)
    stack.callback(project.delete)
    project.concepts.import_file(sample.CONCEPTS)
    first_model = project.train(sample.EXAMPLES).model
    project.concepts.edit("Kitchen", label="Cooking and cooling")
    project.concepts.merge("Vented dryers", "Tumble dryers")
    next_model = project.train(error_rate=0.1, publish=False).model
    applications = [Application(project, each, DOCUMENTS, options.seed) for each in ("internal", "external")]
    indices = [application.index for application in applications]
    stack.callback(project.client.options(ignore_status=404).ingest.delete_pipeline, id=project.name)
    stack.callback(project.client.indices.delete, index=indices)
    project.client.ingest.put_pipeline(id=project.name, processors=[])
    connection = Connection.from_environment(url=url)
    proxy = stack.enter_context(Proxy(connection.url))
    supervisor = Supervisor(replace(connection, url=proxy.url, ca_file=None), project.name, indices * 2)
    stack.callback(supervisor.close)
    chaos = Chaos(project, [next_model, first_model], applications, supervisor, proxy)
    stop = Event()
    with ThreadPoolExecutor() as threads:
        writing = [threads.submit(application.run, stop) for application in applications]
        try:
            chaos.run(options.faults, options.seed, engine)
            supervisor.revive()
            # One worker of each index stays dead, so its share must be taken over.
            supervisor.kill(0)
            supervisor.kill(1)
            time.sleep(0.5)
        finally:
            stop.set()
        for each in writing:
            each.result()

    ended = time.monotonic()
    while True:
        audits = [application.audit() for application in applications]
        if not any(audit["misfiled"] for audit in audits) or time.monotonic() > ended + 90:
            break
        time.sleep(1)
    print(
        f"{chaos.injected.total():,} faults: " + ", ".join(f"{n} {kind}" for kind, n in sorted(chaos.injected.items()))
    )
    print(f"Workers sent {chaos.writes:,} batches, and {supervisor.crashed} crashed")
    print(f"Settled {time.monotonic() - ended:.0f} s after the last write")
    for application, audit in zip(applications, audits, strict=True):
        sent = ", ".join(f"{count:,} {action}" for action, count in sorted(application.done.items()))
        print(f"{application.versioning} ({sent}): " + ", ".join(f"{count} {what}" for what, count in audit.items()))
    return not supervisor.crashed and not any(audit.total() for audit in audits)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--url", help="an engine to use in place of a private one")
    parser.add_argument("--quick", action="store_true", help="one fault of each kind")
    parser.add_argument("--faults", type=int, default=1000, help="how many to inject (default: 1000)")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    options.faults = 12 if options.quick else options.faults
    PROCESSES.set_forkserver_preload(["rubricator.project"])
    with ExitStack() as stack:
        engine = None
        if not options.url:
            home = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="rubricator-faults-")))
            home.chmod(0o755)
            engine = PrivateEngine(home, say=lambda message: print(message, file=sys.stderr))
            stack.callback(engine.stop)
        return 0 if run(engine.start() if engine else options.url, engine, options, stack) else 1


if __name__ == "__main__":
    sys.exit(main())
