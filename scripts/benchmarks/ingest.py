"""`ingest` against plain `helpers.bulk` on the same documents, and how soon a worker files a new one.

    python scripts/benchmarks/ingest.py CORPORA [--url URL]

Each is a whole process, which reads the same JSON Lines file, writes to an index with the same mapping, and ends with a
refresh. They take turns, after one smaller round that warms the engine up. The model has no encoder.
"""

import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from projects import RUBRICATOR, Json, engine_url, parser_for, run_timed, texts_of, trained, write_documents

from rubricator.parallel import usable_cores
from rubricator.project import Project

BULK_SCRIPT = [sys.executable, str(Path(__file__).with_name("bulk_script.py"))]


def timed(command: Sequence[object], project: Project, index: str, path: Path, count: int) -> tuple[float, float]:
    """Seconds by the clock, and of the command's CPU."""
    project.workspace.index(index).prepare(project.fields(), project.settings.language)
    try:
        spent = run_timed([*command, path], path.with_suffix(".out"), usable_cores())
        assert project.client.count(index=index)["count"] == count
        return spent
    finally:
        project.client.indices.delete(index=index)


def compare(project: Project, url: str, texts: list[Json], folder: Path, count: int, rounds: int) -> float:
    """Returns the ratio of the client's CPU times."""
    index = f"{project.name}-load"
    ways = {
        "helpers.bulk": [*BULK_SCRIPT, url, index],
        "ingest": [*RUBRICATOR, "ingest", "--url", url, "--project", project.name, "--index", index],
    }
    warm_up = write_documents(folder / "warm-up.jsonl", texts, count // 4)
    path = write_documents(folder / "documents.jsonl", texts, count)
    for way in ways.values():
        timed(way, project, index, warm_up, count // 4)
    runs = [{name: timed(way, project, index, path, count) for name, way in ways.items()} for _ in range(rounds)]
    print(f"\n{count:,} documents of {path.stat().st_size // count:,} bytes on average; medians of {rounds}\n")
    print("| | documents/s | client CPU, s |\n|---|---|---|")
    rates, cpus = {}, {}
    for name in ways:
        clock, cpu = (statistics.median(run[name][part] for run in runs) for part in (0, 1))
        rates[name], cpus[name] = count / clock, cpu
        print(f"| {name} | {rates[name]:,.0f} | {cpu:.1f} |")
    print(f"\ningest reaches {rates['ingest'] / rates['helpers.bulk']:.2f} of the plain rate (target: 0.80)")
    return cpus["ingest"] / cpus["helpers.bulk"]


def latency(project: Project, url: str, texts: list[Json], trials: int, stack: ExitStack) -> None:
    """From the write, which its own refresh makes searchable, until a search finds its rubric."""
    client, index = project.client, f"{project.name}-live"
    project.ingest(texts[:1000], index)
    stack.callback(client.indices.delete, index=index)
    command = [*RUBRICATOR, "worker", "--index", index, "--project", project.name]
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
    parser = parser_for(__doc__)
    parser.add_argument("--corpus", default="reuters")
    parser.add_argument("--documents", type=int, default=100_000)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--trials", type=int, default=20, help="new documents whose wait is timed")
    options = parser.parse_args()
    url, corpus = engine_url(options), options.corpora / options.corpus
    with trained(url, corpus / "train.jsonl.gz") as project, ExitStack() as stack:
        texts, folder = texts_of(corpus), Path(stack.enter_context(tempfile.TemporaryDirectory()))
        compare(project, url, texts, folder, options.documents, options.rounds)
        latency(project, url, texts, options.trials, stack)


if __name__ == "__main__":
    main()
