"""Memory, rate and facets with a large taxonomy, 83 attributes and a million generated documents.

    python scripts/benchmarks/scale.py [--url URL] [--concepts N] [--examples N] [--documents N]

Each command runs as a process of its own, whose CPU time and peak memory Linux reports. Without a URL, the private
engine is used. The text is generated, so the run says nothing about accuracy.
"""

import argparse
import json
import os
import re
import secrets
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from itertools import pairwise, product
from pathlib import Path
from typing import Any

import numpy as np

from rubricator.engine import PrivateEngine
from rubricator.project import Project
from rubricator.store import bulk
from rubricator.workflows.worker.crew import live_workers

Json = dict[str, Any]
TOPS, ATTRIBUTES, GROUPS = 21, 83, 21
SEED_EVERY = 20
CLASSIFIED = 20_000
COMMON_WORDS, OWN_WORDS = 30_000, 6


class Corpus:
    """A text mixes common words, by Zipf's law, with words of its leaf, of the leaf's parents and of its attribute."""

    def __init__(self, size: int = 14_700) -> None:
        self.size, self._middles = size, size // 21
        self._random = np.random.default_rng(1)
        syllables = ["".join(letters) for letters in product("bdfgklmnprtvz", "aiou")]
        count = COMMON_WORDS + OWN_WORDS * (self.size + ATTRIBUTES)
        codes = self._random.choice(len(syllables) ** 4, count, replace=False)
        digits = codes[:, None] // len(syllables) ** np.arange(4) % len(syllables)
        self._words = np.array(["".join(syllables[digit] for digit in row) for row in digits], dtype=object)
        self.leaves = np.arange(TOPS + self._middles, self.size)

    def concepts(self) -> Iterator[Json]:
        for leaf in self.leaves.tolist():
            yield {"path": self._path(leaf), "group": f"group {leaf % self._middles % GROUPS}"}

    def examples(self, per_leaf: int) -> Iterator[Json]:
        leaves = np.repeat(self.leaves, per_leaf)
        records = self._records(leaves)
        for number, (leaf, (record, attribute)) in enumerate(zip(leaves.tolist(), records, strict=True)):
            seed = {"attribute": f"attribute {attribute}"} if leaf // self._middles % SEED_EVERY == 2 else {}
            yield {"id": f"e{number}", **record, "categories": [self._path(leaf)], **seed}

    def documents(self, count: int) -> Iterator[Json]:
        for start in range(0, count, 10_000):
            leaves = self._random.choice(self.leaves, min(10_000, count - start))
            yield from (record for record, _ in self._records(leaves))

    def common_word(self, rank: int) -> str:
        return str(self._words[rank])

    def _path(self, leaf: int) -> list[str]:
        steps = leaf % self._middles % TOPS, TOPS + leaf % self._middles, leaf
        return [self._words[COMMON_WORDS + OWN_WORDS * step].capitalize() for step in steps]

    def _records(self, leaves: np.ndarray) -> Iterator[tuple[Json, int]]:
        random, middles = self._random, leaves % self._middles
        attributes = (4 * (middles % GROUPS) + random.integers(8, size=len(leaves))) % ATTRIBUTES
        owners = np.repeat(
            np.stack([middles % TOPS, TOPS + middles, leaves, self.size + attributes], axis=1), 4, axis=1
        )
        own = COMMON_WORDS + OWN_WORDS * owners + random.integers(OWN_WORDS, size=owners.shape)
        common = (COMMON_WORDS ** random.random((len(leaves), 50))).astype(int) - 1
        rows = self._words[random.permuted(np.hstack([own, common]), axis=1)].tolist()
        for row, attribute in zip(rows, attributes.tolist(), strict=True):
            yield {"title": " ".join(row[:6]), "text": " ".join(row[6:])}, attribute


def write_lines(path: Path, records: Iterator[Json]) -> str:
    with path.open("w") as lines:
        lines.writelines(json.dumps(record) + "\n" for record in records)
    return str(path)


def watch(url: str, project: Project, arguments: list[str], look: Callable[[float], None] = lambda _: None) -> float:
    """Run a command, showing `look` its memory now and then. Returns its peak, in MB."""
    command = [sys.executable, "-c", "from rubricator.cli import main; main()", *arguments, "--project", project.name]
    peak = 0.0
    with subprocess.Popen(command, env=os.environ | {"RUBRICATOR_URL": url}, stdout=subprocess.DEVNULL) as process:
        try:
            while process.poll() is None:
                memory = dict(re.findall(r"(Vm\w+):\s+(\d+)", Path(f"/proc/{process.pid}/status").read_text()))
                with suppress(KeyError):
                    peak = int(memory["VmHWM"]) / 1024
                    look(int(memory["VmRSS"]) / 1024)
                time.sleep(0.5)
        finally:
            process.terminate()
    assert process.returncode == 0, f"{arguments[0]} failed"
    return peak


def commands(url: str, project: Project, corpus: Corpus, per_leaf: int, folder: Path) -> None:
    concepts = write_lines(folder / "concepts.jsonl", corpus.concepts())
    examples = write_lines(folder / "examples.jsonl", corpus.examples(per_leaf))
    documents = write_lines(folder / "documents.jsonl", corpus.documents(CLASSIFIED))
    steps = {
        f"`concepts import`, {corpus.size:,} concepts": ["concepts", "import", concepts],
        f"`train`, {len(corpus.leaves) * per_leaf:,} examples": ["train", examples, "--language", "none"],
        f"`classify`, {CLASSIFIED:,} documents": ["classify", documents],
    }
    print("| command | s | CPU s | peak MB (target: 4,096) |\n|---|--:|--:|--:|")
    for name, arguments in steps.items():
        started, before = time.perf_counter(), sum(os.times()[2:4])
        peak = watch(url, project, arguments)
        seconds = time.perf_counter() - started, sum(os.times()[2:4]) - before
        print(f"| {name} | {seconds[0]:.0f} | {seconds[1]:.0f} | {peak:,.0f} |", flush=True)
    print()


def work(url: str, project: Project, index: str, count: int) -> None:
    readings: dict[int, tuple[float, float]] = {}

    def look(memory: float) -> None:
        for worker in live_workers(project.workspace, index):
            if worker.counts.read:
                readings.setdefault(worker.counts.read, (worker.seen.timestamp(), memory))

    started = time.perf_counter()
    peak = watch(url, project, ["worker", "--index", index, "--versioning", "internal", "--once"], look)
    seconds = time.perf_counter() - started
    marks = sorted({min(readings, key=lambda read: abs(read - count * tenth / 10)) for tenth in range(11) if readings})
    print("| documents read | documents/s | worker's memory, MB |\n|---|---|---|")
    for before, read in pairwise(marks):
        (earlier, _), (later, memory) = readings[before], readings[read]
        print(f"| {read:,} | {(read - before) / (later - earlier):,.0f} | {memory:,.0f} |")
    statuses = project.workspace.index(index).tally("status")
    assert sum(statuses.values()) == count
    print(
        f"\nThe worker: {count / seconds:,.0f} documents/s, {peak:,.0f} MB at the peak (target: 1,024 MB); {statuses}\n"
    )


def facets(project: Project, index: str, corpus: Corpus) -> None:
    """Both count every concept, with the request cache off. Ours counts attributes too, and builds the tree."""
    aggregation = {"concepts": {"terms": {"field": "rubric.path", "size": corpus.size}}}
    print("| facets of | bare terms aggregation, ms | ours, ms | ratio (target: 2) |\n|---|---|---|---|")
    for name, text in (("all documents", ""), ("a common word", corpus.common_word(20))):
        query = {"multi_match": {"query": text, "fields": ["title", "text"]}} if text else None
        bare, ours = [], []
        for _ in range(25):
            started = time.perf_counter()
            project.client.search(index=index, query=query, size=0, aggs=aggregation)
            between = time.perf_counter()
            project.search(index, text, size=0)
            bare.append(between - started)
            ours.append(time.perf_counter() - between)
        theirs, mine = (1000 * statistics.median(times[10:]) for times in (bare, ours))
        print(f"| {name} | {theirs:.0f} | {mine:.0f} | {mine / theirs:.2f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--url", default=os.environ.get("RUBRICATOR_URL"))
    parser.add_argument("--concepts", type=int, default=14_700)
    parser.add_argument("--documents", type=int, default=1_000_000, help="for the worker; with 0 it does not run")
    parser.add_argument("--examples", type=int, default=3, help="for each leaf")
    options = parser.parse_args()
    url = options.url or PrivateEngine().start()
    project, corpus = Project.open(f"scale-{secrets.token_hex(4)}", url=url), Corpus(options.concepts)
    client, index = project.client, f"{project.name}-documents"
    with ExitStack() as stack:
        stack.callback(project.delete)
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        commands(url, project, corpus, options.examples, folder)
        if not options.documents:
            return
        mapping = {"properties": {"title": {"type": "text"}, "text": {"type": "text"}}}
        settings = {"number_of_replicas": 0, "requests.cache.enable": False}
        client.indices.create(index=index, mappings=mapping, settings=settings)
        stack.callback(client.indices.delete, index=index)
        operations = (bulk.operation("index", {}, record) for record in corpus.documents(options.documents))
        bulk.send(client, operations, index=index)
        work(url, project, index, options.documents)
        facets(project, index, corpus)


if __name__ == "__main__":
    main()
