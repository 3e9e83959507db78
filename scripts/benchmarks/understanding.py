"""What the boost and the filter of `understand` do to plain BM25, and what it and a suggestion cost.

python scripts/benchmarks/understanding.py CORPORA [NAME...] [--encoder none] [--no-examples] [--tuning]

The model learns from the training file, and the test file is indexed. With --tuning, a third of the training file is
indexed instead, and the rest is learned from. Queries are made by script, with a fixed seed:

words  Two neighbouring words from the title (or else the text) of a random indexed document, neither of them a stop
       word nor a number. The documents with the same true concept are relevant.
names  The first two such words of the label of a random indexed document's true concept, each concept once. The
       documents at or under it are relevant.
"""

import argparse
import gzip
import json
import random
import re
import secrets
import time
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from statistics import mean, median
from typing import Any

import stopwords

from rubricator import Project
from rubricator.core.taxonomy.concepts import ConceptRecord

Record = dict[str, Any]
STOP_WORDS = frozenset(stopwords.get_stopwords("en"))


@dataclass(frozen=True)
class Judged:
    query: str
    relevant: frozenset[str]


def read(path: Path) -> list[Record]:
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return list(map(json.loads, lines))


def is_telling(word: str) -> bool:
    return word.isalpha() and len(word) > 2 and word not in STOP_WORDS


def make_queries(documents: list[Record], count: int) -> dict[str, list[Judged]]:
    chance = random.Random(0)
    paths = {each["id"]: each["categories"][0] for each in documents}
    words: list[Judged] = []
    names: dict[tuple[str, ...], Judged] = {}
    for document in chance.sample(documents, len(documents)):
        path = paths[document["id"]]
        written = re.findall(r"\w+", (document["title"] or document["text"]).lower())
        if len(words) < count and (pairs := [pair for pair in pairwise(written) if all(map(is_telling, pair))]):
            words.append(Judged(" ".join(chance.choice(pairs)), frozenset(i for i in paths if paths[i] == path)))
        label = list(filter(is_telling, re.findall(r"\w+", path[-1].lower())))
        if len(names) < count and label and len(path) > 1 and tuple(path) not in names:
            under = frozenset(i for i in paths if paths[i][: len(path)] == path)
            names[tuple(path)] = Judged(" ".join(label[:2]), under)
    return {"words": words, "names": list(names.values())}


def bm25(project: Project, index: str, query: str, **clauses: Any) -> list[str]:
    """A client's own query, which knows nothing of ours."""
    own = {"bool": {"must": {"multi_match": {"query": query, "fields": ["title", "text"]}}, **clauses}}
    return [hit["_id"] for hit in project.client.search(index=index, query=own, size=10)["hits"]["hits"]]


def quality(project: Project, index: str, queries: list[Judged]) -> list[str]:
    """The best result is lost if the filter hides BM25's first hit, or its first relevant one."""
    rows = []
    for each in queries:
        understood = project.understand(index, each.query)
        plain = bm25(project, index, each.query)
        boosted = bm25(project, index, each.query, should=understood.boost)
        filtered = bm25(project, index, each.query, filter=understood.filter) if understood.filter else plain
        best = [hit for hit in plain if hit in each.relevant][:1]
        precisions = [len(each.relevant.intersection(hits)) / 10 for hits in (plain, boosted, filtered)]
        lost = not set(filtered).issuperset(plain[:1] + best)
        rows.append([*precisions, min(len(each.relevant), 10) / 10, bool(understood.filter), lost])
    before, after, narrowed, perfect, filters, loses = map(mean, zip(*rows, strict=True))
    closed = (after - before) / (perfect - before)
    figures = [f"{value:.3f}" for value in (before, after, narrowed, perfect)]
    return [*figures, f"{after / before - 1:+.0%}", f"{closed:.0%}", f"{filters:.0%}", f"{loses:.1%}"]


def times(project: Project, index: str, queries: list[Judged]) -> str:
    """The calls take turns, so that a busy moment slows them alike. The ratios are to the first and the second."""
    calls: dict[str, Callable[[str], object]] = {
        "the client's own search": lambda query: bm25(project, index, query),
        "search without the boost": lambda query: project.search(index, query, boost=False),
        "search": lambda query: project.search(index, query),
        "understand": lambda query: project.understand(index, query),
        "suggest": lambda query: project.suggest(index, query[:-2]),
    }
    seconds: dict[str, list[float]] = {name: [] for name in calls}
    for each in queries:
        for name, call in calls.items():
            start = time.perf_counter()
            call(each.query)
            seconds[name].append(time.perf_counter() - start)
    medians = {name: median(taken) * 1000 for name, taken in seconds.items()}
    bare, plain, *_ = medians.values()
    return "; ".join(f"{name} {ms:.1f} ms ({ms / bare:.1f}x, {ms / plain:.1f}x)" for name, ms in medians.items())


def measure(folder: Path, options: argparse.Namespace) -> None:
    examples = read(folder / "train.jsonl.gz")
    if options.tuning:
        random.Random(0).shuffle(examples)
        documents, examples = examples[: len(examples) // 3], examples[len(examples) // 3 :]
    else:
        documents = read(folder / "test.jsonl.gz")
    index = f"understanding-{secrets.token_hex(4)}"
    project = Project.open(index)
    try:
        if options.no_examples:
            paths = sorted({tuple(each["categories"][0]) for each in examples})
            project.concepts.import_records([ConceptRecord(path) for path in paths])
        project.train(() if options.no_examples else examples, encoder=options.encoder)
        project.ingest([{name: each[name] for name in ("id", "title", "text")} for each in documents], index)
        queries = make_queries(documents, options.queries)
        for kind, judged in queries.items():
            print("|", " | ".join([folder.name, kind, str(len(judged)), *quality(project, index, judged)]), "|")
        print(f"{folder.name}, median times:", times(project, index, queries["words"][:100]), flush=True)
    finally:
        project.delete()
        project.client.indices.delete(index=index, ignore_unavailable=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("names", nargs="*", default=["phones", "naics"])
    parser.add_argument("--encoder", default="auto")
    parser.add_argument("--no-examples", action="store_true")
    parser.add_argument("--tuning", action="store_true")
    parser.add_argument("--queries", type=int, default=300)
    options = parser.parse_args()
    print("| corpus | kind | queries | BM25 | boost | filter | perfect | gain | gap closed | filtered | best lost |")
    print("|---" * 11 + "|")
    for name in options.names:
        measure(options.corpora / name, options)


if __name__ == "__main__":
    main()
