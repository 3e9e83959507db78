"""`ingest` against plain `helpers.bulk` on the same documents, and how soon a worker files a new one.

    python scripts/benchmarks/ingest.py CORPORA [--url URL]

Both read the same JSON Lines file, write to an index with the same mapping, and end with a refresh. They take turns,
after one smaller round that warms the engine up. Without a URL, the private engine is used.
"""

import argparse
import json
import os
import random
import secrets
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack
from itertools import cycle, islice
from pathlib import Path
from typing import Any

from elasticsearch import helpers

from rubricator.engine import PrivateEngine
from rubricator.project import Project
from rubricator.workflows.reading import Tally, read

Json = dict[str, Any]


def write_documents(path: Path, texts: list[Json], count: int) -> Path:
    with path.open("w") as lines:
        for number, text in enumerate(islice(cycle(texts), count)):
            lines.write(json.dumps({"id": f"d{number}", **text}) + "\n")
    return path


def plain_bulk(project: Project, path: Path, index: str) -> None:
    with path.open() as lines:
        actions = ({"_id": record["id"], "_source": record} for record in map(json.loads, lines))
        helpers.bulk(project.client, actions, index=index)
    project.client.indices.refresh(index=index)


def ingest(project: Project, path: Path, index: str) -> None:
    """The project is opened anew, so that loading the model counts."""
    Project(project.client, project.name).ingest(path, index)


def timed(way: Callable[[Project, Path, str], None], project: Project, path: Path, count: int) -> tuple[float, float]:
    """Seconds by the clock, and of this process's CPU."""
    index = f"{project.name}-load"
    project.workspace.index(index).prepare(project.fields(), project.settings.language)
    try:
        clock, cpu = time.perf_counter(), time.process_time()
        way(project, path, index)
        spent = time.perf_counter() - clock, time.process_time() - cpu
        assert project.client.count(index=index)["count"] == count
        return spent
    finally:
        project.client.indices.delete(index=index)


def compare(project: Project, texts: list[Json], folder: Path, count: int, rounds: int) -> None:
    ways = {"helpers.bulk": plain_bulk, "ingest": ingest}
    warm_up = write_documents(folder / "warm-up.jsonl", texts, count // 4)
    path = write_documents(folder / "documents.jsonl", texts, count)
    for way in ways.values():
        timed(way, project, warm_up, count // 4)
    runs = [{name: timed(way, project, path, count) for name, way in ways.items()} for _ in range(rounds)]
    print(f"{count:,} documents of {path.stat().st_size // count:,} bytes on average; medians of {rounds}\n")
    print("| | documents/s | client CPU, s |\n|---|---|---|")
    rates = {}
    for name in ways:
        clock, cpu = (statistics.median(run[name][part] for run in runs) for part in (0, 1))
        rates[name] = count / clock
        print(f"| {name} | {rates[name]:,.0f} | {cpu:.1f} |")
    print(f"\ningest reaches {rates['ingest'] / rates['helpers.bulk']:.2f} of the plain rate (target: 0.80)")


def latency(project: Project, url: str, texts: list[Json], trials: int, stack: ExitStack) -> None:
    """From the write, which its own refresh makes searchable, until a search finds its rubric."""
    client, index = project.client, f"{project.name}-live"
    project.ingest(texts[:1000], index)
    stack.callback(client.indices.delete, index=index)
    command = [sys.executable, "-c", "from rubricator.cli import main; main()", "worker", "--index", index]
    command += ["--project", project.name]
    worker = subprocess.Popen(
        command, env=os.environ | {"RUBRICATOR_URL": url}, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    stack.enter_context(worker)
    stack.callback(worker.terminate)
    delays = []
    for number in range(1 + trials):
        client.index(index=index, id=f"new{number}", document=texts[number], refresh=True)
        started = time.perf_counter()
        filed = {"bool": {"filter": [{"ids": {"values": [f"new{number}"]}}, {"exists": {"field": "rubric.status"}}]}}
        while not client.count(index=index, query=filed)["count"]:
            assert worker.poll() is None, "the worker has stopped"
            time.sleep(0.02)
        delays.append(time.perf_counter() - started)
        time.sleep(random.random())
    del delays[0]  # It waited for the worker to start.
    median = statistics.median(delays)
    print(f"A new document's rubric is searchable after {median:.2f} s, at worst {max(delays):.2f} s (target: 3 s)")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", type=Path, nargs="?", default=os.environ.get("RUBRICATOR_CORPORA"))
    parser.add_argument("--url", default=os.environ.get("RUBRICATOR_URL"))
    parser.add_argument("--corpus", default="reuters")
    parser.add_argument("--documents", type=int, default=100_000)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--trials", type=int, default=20, help="new documents whose wait is timed")
    options = parser.parse_args()
    if not options.corpora:
        parser.error("give the folder of the corpora")
    url = options.url or PrivateEngine().start()
    project = Project.open(f"ingest-{secrets.token_hex(4)}", url=url)
    train, test = (sorted((options.corpora / options.corpus).glob(f"{part}*")) for part in ("train", "test"))
    with ExitStack() as stack:
        stack.callback(project.delete)
        project.train(train)
        found = read(test, project.fields(), Tally.strict())
        texts = [{"title": each.document.title, "text": each.document.text} for each in found]
        compare(
            project, texts, Path(stack.enter_context(tempfile.TemporaryDirectory())), options.documents, options.rounds
        )
        latency(project, url, texts, options.trials, stack)


if __name__ == "__main__":
    main()
