"""The chaos run: does a worker ever cost an application a write?

An application writes, updates and deletes, in one index with internal versions and in another with rising external
ones. Meanwhile faults are injected, one after another: workers are killed or frozen, their requests are refused or
lost, mappings and settings change under them, models are published, and the engine restarts. Before each of its writes,
and at the end, the application must find exactly what it wrote; at the end, filed as the published model files it.
Then one more document must cost one write for each kind of worker, and after that nothing may be written.

    python scripts/faults.py                      on a private engine of its own, which it restarts and then deletes
    python scripts/faults.py --url URL --quick    on your engine, which is not restarted
    python scripts/faults.py --projects separate  two projects file both indices, each with workers of its own

Only Elasticsearch 9.2 and later keep vectors out of the source, so only there can a rewrite lose them.
"""

import argparse
import secrets
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from threading import Event

from rubricator import sample
from rubricator.engine import PrivateEngine
from rubricator.project import Project
from rubricator.store.connection import Connection

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

from chaos.application import EXAMPLES, Application
from chaos.injection import Chaos
from chaos.supervisor import Supervisor

from support.proxy import Proxy

DOCUMENTS = 200
SETTLING_SECONDS = 90
WORKERS = {"one": [(0,)], "separate": [(0,), (1,)], "shared": [(0, 1)], "mixed": [(0,), (0, 1)]}
"""For each choice of --projects, the kinds of worker that follow an index: the projects that each serves."""


def train_appliances(project: Project) -> list[str]:
    """Returns a model that files otherwise than the published one, and then that."""
    project.concepts.import_file(sample.CONCEPTS)
    first = project.train(sample.EXAMPLES).model
    project.concepts.edit("Kitchen", label="Cooking and cooling")
    project.concepts.merge("Vented dryers", "Tumble dryers")
    return [project.train(error_rate=0.1, publish=False).model, first]


def train_purposes(project: Project) -> list[str]:
    """The same for a second taxonomy: what the articles are for."""
    examples = [
        each | {"categories": [["Purposes", each["attribute"]]], "attribute": None}
        for each in EXAMPLES
        if each.get("attribute")
    ]
    first = project.train(examples, rubric_field="purpose", error_rate=0.3).model
    project.concepts.edit("Purposes", label="Uses")
    return [project.train(publish=False).model, first]


def settle(applications: Sequence[Application]) -> list[Counter[str]]:
    """The audits, as soon as nothing is misfiled."""
    give_up = time.monotonic() + SETTLING_SECONDS
    while True:
        audits = [application.audit() for application in applications]
        if not any(audit["misfiled"] for audit in audits) or time.monotonic() > give_up:
            return audits
        time.sleep(1)


def needless_writes(applications: Sequence[Application], kinds: int, seconds: float) -> list[int]:
    """Beyond those that a new document needs. That it gets filed shows that the workers are alive."""
    before = [application.writes() for application in applications]
    for application in applications:
        application.add()
    settle(applications)
    time.sleep(seconds)
    return [max(0, each.writes() - earlier - 1 - kinds) for each, earlier in zip(applications, before, strict=True)]


def run(url: str, engine: PrivateEngine | None, options: argparse.Namespace, stack: ExitStack) -> bool:
    models, kinds = {}, WORKERS[options.projects]
    for train in [train_appliances] if options.projects == "one" else [train_appliances, train_purposes]:
        project = Project.open(f"faults-{secrets.token_hex(4)}", url=url)
        stack.callback(project.delete)
        models[project] = train(project)
    projects = list(models)
    client, pipeline = projects[0].client, projects[0].name
    applications = [Application(projects, each, DOCUMENTS, options.seed) for each in ("internal", "external")]
    indices = [application.index for application in applications]
    stack.callback(client.options(ignore_status=404).ingest.delete_pipeline, id=pipeline)
    stack.callback(client.indices.delete, index=indices)
    client.ingest.put_pipeline(id=pipeline, processors=[])
    connection = Connection.from_environment(url=url)
    proxy = stack.enter_context(Proxy(connection.url))
    jobs = [([projects[place].name for place in kind], index) for kind in kinds for index in indices]
    supervisor = Supervisor(replace(connection, url=proxy.url, ca_file=None), jobs * 2)
    stack.callback(supervisor.close)
    chaos = Chaos(models, applications, supervisor, proxy)
    stop = Event()
    with ThreadPoolExecutor() as threads:
        writing = [threads.submit(application.run, stop) for application in applications]
        try:
            chaos.run(options.faults, options.seed, engine)
            supervisor.revive()
            # One worker of each pair stays dead, so its share must be taken over.
            for slot in range(len(jobs)):
                supervisor.kill(slot)
            time.sleep(0.5)
        finally:
            stop.set()
        for each in writing:
            each.result()

    ended = time.monotonic()
    settle(applications)
    faults = ", ".join(f"{count} {kind}" for kind, count in sorted(chaos.injected.items()))
    print(f"{chaos.injected.total():,} faults: {faults}")
    print(f"{supervisor.crashed} workers crashed. Settled {time.monotonic() - ended:.0f} s after the last write")
    needless = needless_writes(applications, len(kinds), options.watch)
    failures = supervisor.crashed
    for application, extra in zip(applications, needless, strict=True):
        audit = application.audit()
        audit[f"needless writes in {options.watch:g} s"] = extra
        failures += audit.total()
        sent = ", ".join(f"{count:,} {action}" for action, count in sorted(application.done.items()))
        found = ", ".join(f"{count} {what}" for what, count in audit.items())
        print(f"{application.versioning} ({sent}; {chaos.batches[application.index]:,} batches by workers): {found}")
    return not failures


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--url", help="an engine to use in place of a private one")
    parser.add_argument("--quick", action="store_true", help="one fault of each kind")
    parser.add_argument("--faults", type=int, default=1000, help="how many to inject (default: 1000)")
    parser.add_argument(
        "--projects",
        choices=WORKERS,
        default="one",
        help="two may have separate workers, workers that they share, or a mix of both (default: one)",
    )
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    options.faults, options.watch = (12, 2) if options.quick else (options.faults, 30)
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
