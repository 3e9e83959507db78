"""Bulk indexing through the proxy against the same requests sent directly, without the encoder.

    python scripts/benchmarks/proxy.py CORPORA [--url URL]

The bodies are made beforehand, so the writers cost next to nothing and hide none of the proxy's time. Each way writes
to a new index with the same mapping, and ends with a refresh. They take turns, after a round that warms both up.
"direct, with rubrics" sends what the proxy would: the rest of the gap is the proxy's own. Needs the extra `local`.
"""

import json
import statistics
import sys
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, islice
from pathlib import Path

import psutil
import urllib3
from projects import Json, engine_url, parser_for, texts_of, trained

from rubricator.project import Project

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "tests"))

from support.proxying import proxy_command

_IN_A_REQUEST = 1000


def bodies_of(sources: list[Json], count: int) -> list[bytes]:
    items = [
        f'{{"index":{{"_id":"d{number}"}}}}\n{json.dumps(source)}\n'
        for number, source in enumerate(islice(cycle(sources), count))
    ]
    return ["".join(items[start : start + _IN_A_REQUEST]).encode() for start in range(0, count, _IN_A_REQUEST)]


def rate(project: Project, url: str, bodies: list[bytes], writers: int, *, filed: bool) -> float:
    """Documents a second."""
    index, http = project.workspace.index(project.name), urllib3.PoolManager(maxsize=writers, retries=False)
    index.prepare(project.fields(), project.settings.language, shared=True)

    def send(body: bytes) -> None:
        target = f"{url}/{index.name}/_bulk"
        reply = http.request("POST", target, body=body, headers={"content-type": "application/x-ndjson"})
        assert b'"errors":false' in reply.data[:100], reply.data[:500]

    try:
        started = time.perf_counter()
        with ThreadPoolExecutor(writers) as pool:
            list(pool.map(send, bodies))
        index.refresh()
        seconds = time.perf_counter() - started
        count = sum(body.count(b"\n") for body in bodies) // 2
        assert (index.count(), sum(index.tally("status").values())) == (count, count * filed)
        return count / seconds
    finally:
        project.client.indices.delete(index=index.name)


def compare(project: Project, url: str, texts: list[Json], count: int, rounds: int, writers: Sequence[int]) -> float:
    """Returns the best ratio to the direct rate."""
    filed = [text | {"rubric": each.rubric} for text, each in zip(texts, project.classify(texts), strict=True)]
    plain, spliced = bodies_of(texts, count), bodies_of(filed, count)
    with proxy_command(url, project.name, "--index", project.name) as (process, proxy):
        ways = {"direct": (url, plain), "direct, with rubrics": (url, spliced), "through the proxy": (proxy, plain)}

        def a_round(at_once: int) -> list[float]:
            return [rate(project, *way, at_once, filed=name != "direct") for name, way in ways.items()]

        a_round(max(writers))
        usage, ratios = psutil.Process(process.pid), []
        before = sum(usage.cpu_times()[:2])
        print(f"\n{count:,} documents of {sum(map(len, plain)) // count:,} bytes; a second, as medians of {rounds}\n")
        print(f"| writers | {' | '.join(ways)} | against direct | against direct with rubrics |\n{'|---' * 6}|")
        for at_once in writers:
            rates = list(map(statistics.median, zip(*(a_round(at_once) for _ in range(rounds)), strict=True)))
            ratios.append(rates[2] / rates[0])
            figures = " | ".join(f"{each:,.0f}" for each in rates)
            print(f"| {at_once} | {figures} | {ratios[-1]:.2f} | {rates[2] / rates[1]:.2f} |")
        each = (sum(usage.cpu_times()[:2]) - before) / (count * rounds * len(writers))
        print(f"\nThe proxy took {each * 1e6:.0f} µs of CPU a document, and holds {usage.memory_info().rss >> 20} MB")
    return max(ratios)


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--corpus", default="reuters")
    parser.add_argument("--documents", type=int, default=12_000)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--writers", type=int, nargs="+", default=[1, 4], help="requests under way at once")
    options = parser.parse_args()
    url, corpus = engine_url(options), options.corpora / options.corpus
    with trained(url, corpus / "train.jsonl.gz") as project:
        compare(project, url, texts_of(corpus), options.documents, options.rounds, options.writers)


if __name__ == "__main__":
    main()
