"""The chaos run: does a worker ever cost an application a write?

An application writes, updates and deletes, in one index with internal versions and in another with rising external
ones. Meanwhile workers are killed at random, the engine restarts and a model is published. Afterwards each index must
hold exactly what the application wrote, filed as the published model files it.

    python scripts/faults.py                      on a private engine of its own, which it restarts and then deletes
    python scripts/faults.py --url URL --quick    on your engine, which is not restarted
"""

import argparse
import json
import logging
import multiprocessing
import random
import secrets
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from threading import Event
from typing import Any

from elasticsearch import helpers

from rubricator import sample
from rubricator.engine import PrivateEngine
from rubricator.errors import ConflictError, RubricatorError, UnavailableError
from rubricator.project import Project
from rubricator.store.attachments import Versioning
from rubricator.store.connection import engine_errors
from rubricator.workflows.worker import Pace, Worker

Json = dict[str, Any]
TEXTS = [
    {"title": record["title"], "text": record["text"]}
    for record in map(json.loads, sample.EXAMPLES.read_text().splitlines())
]
QUICK = Pace(poll=0.1, turn=0.2, beat=0.4, longest_pause=1)
PROCESSES = multiprocessing.get_context("forkserver")


class Application:
    """Writes to few ids, so that it often meets a worker on the same document, and remembers what it wrote."""

    def __init__(self, project: Project, versioning: Versioning, ids: int, seed: int) -> None:
        self.index = f"{project.name}-{versioning}"
        self.versioning = versioning
        self.done: Counter[str] = Counter()
        self.rejected = 0
        self._project = project
        self._client = project.client.options(max_retries=0)
        self._random = random.Random(seed)
        self._ids = ids
        self._versions = dict.fromkeys(map(str, range(ids)), 1)
        self._wanted = {id_: self._source() for id_ in self._versions}
        self._client.indices.create(index=self.index, settings={"number_of_shards": 3, "number_of_replicas": 0})
        actions = ({"_id": id_, "_source": source, **self._version(id_)} for id_, source in self._wanted.items())
        helpers.bulk(self._client, actions, index=self.index)
        project.indices.attach(self.index, versioning)

    def run(self, stop: Event) -> None:
        while not stop.wait(0.005):
            id_ = str(int(self._ids * self._random.random() ** 3))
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
        found = {hit["_id"]: hit for hit in helpers.scan(self._client, {"version": True}, index=self.index)}
        sources = [hit["_source"] for hit in found.values()]
        rubrics = [source.pop("rubric", {}) for source in sources]
        expected = (each.rubric for each in self._project.classify(sources))
        versions_kept = self.versioning == "internal" or all(
            h["_version"] == self._versions[i] for i, h in found.items()
        )
        return Counter(
            {
                "lost": sum(found.get(id_, {}).get("_source") != source for id_, source in self._wanted.items()),
                "rejected": self.rejected,
                "back from deletion": len(found.keys() - self._wanted.keys()),
                "versions moved": int(not versions_kept),
                "misfiled": sum(filing(has) != filing(should) for has, should in zip(rubrics, expected, strict=True)),
            }
        )

    def _send(self, action: str, id_: str, **body: Any) -> None:
        """Repeats through an outage. A repeat may meet its own first try, which is no rejection."""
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
                self.rejected += not (repeated and (action == "delete" or isinstance(error, ConflictError)))
                break
        self.done[action] += 1

    def _source(self) -> Json:
        return self._random.choice(TEXTS) | {"stock": self._random.randrange(10**6)}

    def _version(self, id_: str) -> Json:
        return {"version": self._versions[id_], "version_type": "external"} if self.versioning == "external" else {}


def filing(rubric: Json) -> Json:
    return {name: v for name, v in rubric.items() if v is not None and name not in ("confidence", "guess", "model")}


def work(url: str, project: str, index: str, pace: Pace) -> None:
    logging.disable()
    try:
        Worker(Project.open(project, url=url).workspace, index, pace).run(Event())
    except UnavailableError:
        # It was started while the engine was away, and its supervisor starts it again.
        time.sleep(1)


class Supervisor:
    def __init__(self, url: str, project: str, indices: list[str], pace: Pace) -> None:
        self.killed = self.crashed = 0
        self._arguments = [(url, project, index, pace) for index in indices]
        self._processes = [self._start(slot) for slot in range(len(indices))]

    def revive(self) -> None:
        for slot, process in enumerate(self._processes):
            if not process.is_alive():
                self.crashed += (process.exitcode or 0) > 0
                self._processes[slot] = self._start(slot)

    def kill(self, slot: int) -> None:
        self._processes[slot].kill()
        self._processes[slot].join()
        self.killed += 1

    def close(self) -> None:
        for process in self._processes:
            process.kill()
            process.join()

    def _start(self, slot: int) -> Any:
        process = PROCESSES.Process(target=work, args=self._arguments[slot])
        process.start()
        return process


def chaos(
    project: Project, model: str, supervisor: Supervisor, engine: PrivateEngine | None, options: argparse.Namespace
) -> None:
    chance = random.Random(options.seed)

    def kill_for(seconds: float) -> None:
        until = time.monotonic() + seconds
        while time.monotonic() < until:
            time.sleep(chance.uniform(0, options.seconds / 10))
            supervisor.revive()
            supervisor.kill(chance.randrange(2 * options.workers))
            supervisor.revive()

    kill_for(options.seconds / 3)
    if engine:
        print("Restarting the engine", file=sys.stderr)
        engine.stop()
        engine.start()
        project.client.cluster.health(wait_for_status="yellow", timeout="120s")
    kill_for(options.seconds / 3)
    print("Publishing a model", file=sys.stderr)
    project.models.publish(model)
    kill_for(options.seconds / 3)


def run(url: str, engine: PrivateEngine | None, options: argparse.Namespace, stack: ExitStack) -> bool:
    project = Project.open(f"faults-{secrets.token_hex(4)}", url=url)
    stack.callback(project.delete)
    project.concepts.import_file(sample.CONCEPTS)
    project.train(sample.EXAMPLES)
    project.concepts.edit("Kitchen", label="Cooking and cooling")
    project.concepts.merge("Vented dryers", "Tumble dryers")
    next_model = project.train(error_rate=0.1, publish=False).model
    applications = [Application(project, each, options.documents, options.seed) for each in ("internal", "external")]
    indices = [application.index for application in applications]
    stack.callback(project.client.indices.delete, index=indices)
    supervisor = Supervisor(url, project.name, indices * options.workers, QUICK if options.quick else Pace())
    stack.callback(supervisor.close)
    stop = Event()
    with ThreadPoolExecutor() as threads:
        writing = [threads.submit(application.run, stop) for application in applications]
        try:
            chaos(project, next_model, supervisor, engine, options)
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
        time.sleep(0.3)
    print(f"{supervisor.killed} workers killed, {supervisor.crashed} crashed; engine restarted: {bool(engine)}")
    print(f"Settled {time.monotonic() - ended:.0f} s after the last write")
    for application, audit in zip(applications, audits, strict=True):
        sent = ", ".join(f"{count:,} {action}" for action, count in sorted(application.done.items()))
        print(f"{application.versioning} ({sent}): " + ", ".join(f"{count} {what}" for what, count in audit.items()))
    return not supervisor.crashed and not any(audit.total() for audit in audits)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--url", help="an engine to use in place of a private one")
    parser.add_argument("--quick", action="store_true", help="a few seconds, with workers that look more often")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    options.seconds, options.workers, options.documents = (4, 2, 200) if options.quick else (90, 3, 5000)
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
