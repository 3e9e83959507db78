"""Scores and times the clusterers on AMBIENT. Prints Markdown.

    python scripts/benchmarks/clusters.py CORPORA

The settings were chosen on the first, third, fifth… query of the file; the others were held out.
"""

import argparse
import json
import os
import time
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean, median
from typing import Any

import numpy as np

from rubricator.core.clustering.clusterers import Clustering, cluster
from rubricator.core.clustering.profile import Profile
from rubricator.core.clustering.results import ResultList
from rubricator.core.documents import Fields

ALGORITHMS = ("ahc", "combined", "stc", "lingo")
Topic = dict[str, Any]


def result_list(topics: Sequence[Topic]) -> ResultList:
    documents = [Fields().document(result) for topic in topics for result in topic["results"]]
    return ResultList(" ".join(topic["query"] for topic in topics), documents)


def bcubed_f1(topic: Topic, clustering: Clustering) -> float:
    """Extended BCubed (Amigó et al., 2009) over the results that have a subtopic. A leftover stands alone."""
    judged = [result for result in topic["results"] if result["subtopics"]]
    clusters = [each.ids for each in clustering.clusters if not each.other]
    true = np.array([[len({*a["subtopics"]} & {*b["subtopics"]}) for b in judged] for a in judged])
    member = np.array([[result["id"] in ids for ids in clusters] for result in judged], dtype=int)
    found = np.maximum(member @ member.T, np.eye(len(judged)))
    precision, recall = (
        ((np.minimum(found, true) / np.maximum(one, 1)).sum(axis=1) / (one > 0).sum(axis=1)).mean()
        for one in (found, true)
    )
    return float(200 * precision * recall / (precision + recall))


def timed(listed: ResultList, algorithm: str) -> tuple[Clustering, float]:
    start = time.perf_counter()
    clustering = cluster(listed, Profile(algorithm))
    return clustering, 1000 * (time.perf_counter() - start)


def row(algorithm: str, topics: list[Topic]) -> str:
    clusterings, times = zip(*(timed(result_list([topic]), algorithm) for topic in topics), strict=True)
    scores = list(map(bcubed_f1, topics, clusterings))
    thousands = [timed(result_list(topics[start : start + 10]), algorithm)[1] for start in (0, 5, 10)]
    cells = [
        *(f"{fmean(part):.1f}" for part in (scores, scores[::2], scores[1::2])),
        f"{fmean(sum(not each.other for each in one.clusters) for one in clusterings):.0f}",
        f"{fmean(one.measures.coverage for one in clusterings):.0%}",
        *(f"{median(taken):.0f} ms" for taken in (times, thousands)),
    ]
    return f"| `{algorithm}` | {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", type=Path, nargs="?", default=os.environ.get("RUBRICATOR_CORPORA"))
    if not (corpora := parser.parse_args().corpora):
        parser.error("give the folder of the corpora, or set RUBRICATOR_CORPORA")
    with (corpora / "ambient" / "topics.jsonl").open(encoding="utf-8") as lines:
        topics = list(map(json.loads, lines))
    print("| algorithm | BCubed F1 | tuning half | held-out half | clusters | coverage | 100 results | 1,000 results |")
    print("|---" * 8 + "|")
    for algorithm in ALGORITHMS:
        print(row(algorithm, topics))


if __name__ == "__main__":
    main()
