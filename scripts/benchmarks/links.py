"""Scores and times the link finder on the EUR-Lex acts. Prints Markdown.

    python scripts/benchmarks/links.py CORPORA

The official list covers only some amended acts, so precision is measured on those. The patterns were written against
the acts of `train`; those of `test` were held out.
"""

import argparse
import csv
import gzip
import json
import os
import time
from pathlib import Path

from rubricator.core.documents import Document, Fields
from rubricator.core.links.finder import LinkFinder
from rubricator.core.links.link import Link

Pair = tuple[str, str]


def read_documents(path: Path) -> list[Document]:
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return [Fields().document(json.loads(line)) for line in lines]


def find_all(documents: list[Document]) -> tuple[dict[str, tuple[Link, ...]], float]:
    """The links of each document, and the microseconds taken for a kilobyte."""
    finder = LinkFinder()
    start = time.perf_counter()
    links = {document.id: finder.find(document) for document in documents}
    taken = time.perf_counter() - start
    return links, 1e9 * taken / sum(len(document.title) + len(document.text) for document in documents)


def row(name: str, links: dict[str, tuple[Link, ...]], official: set[Pair]) -> str:
    amended = {target for _, target in official}
    true = {pair for pair in official if pair[0] in links}
    found = {
        (source, link.target)
        for source, own in links.items()
        for link in own
        if link.overall_relation == "amends" and link.target in amended
    }
    return f"| {name} | {len(true)} | {len(found & true) / len(true):.1%} | {len(found & true) / len(found):.1%} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", type=Path, nargs="?", default=os.environ.get("RUBRICATOR_CORPORA"))
    if not (corpora := parser.parse_args().corpora):
        parser.error("give the folder of the corpora, or set RUBRICATOR_CORPORA")
    with (corpora / "eurlex" / "amends.tsv").open(encoding="utf-8", newline="") as lines:
        official = {(link["source"], link["target"]) for link in csv.DictReader(lines, delimiter="\t")}
    train, on_acts = find_all(read_documents(corpora / "eurlex" / "train.jsonl.gz"))
    test, _ = find_all(read_documents(corpora / "eurlex" / "test.jsonl.gz"))
    _, on_news = find_all(read_documents(corpora / "reuters" / "train.jsonl.gz"))

    print("| amending acts | official links | found | precision |\n|---|---|---|---|")
    for name, links in (("all", train | test), ("`train`", train), ("`test`, held out", test)):
        print(row(name, links, official))
    print(f"\nA kilobyte takes {on_acts:.0f} µs in the acts, and {on_news:.0f} µs in Reuters stories.")


if __name__ == "__main__":
    main()
