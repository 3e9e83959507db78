"""Measures classifying on one core, beside a scikit-learn TF-IDF and LinearSVC pipeline. Prints Markdown.

    python scripts/benchmarks/speed.py CORPORA [--corpus NAME...] [--rounds N]

Both go from the test file's texts to concepts, in turn, and the figures are medians of CPU time. Rubricator remembers
the stems of the words that it has met, so each round loads it anew and lets it read the training texts first, as a
running worker would have read others. It has then never met a word that only the test file has.
"""

import argparse
import os
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import median

import peers
from corpora import read_corpus
from threadpoolctl import threadpool_limits

from rubricator.core.documents import Document
from rubricator.core.model import Model
from rubricator.core.training import fit_model


def rate(classify: Callable[[Sequence[Document]], object], documents: Sequence[Document]) -> float:
    start = time.process_time()
    classify(documents)
    return len(documents) / (time.process_time() - start)


def measure(folder: Path, rounds: int) -> None:
    material, test, _ = read_corpus(folder)
    packed, pipeline = fit_model(material).pack(), peers.linear_svc(material.examples)
    earlier, documents = ([example.document for example in each] for each in (material.examples, test))
    rates = []
    for _ in range(rounds):
        first = rate(Model.unpack(packed).classify, documents)
        model = Model.unpack(packed)
        model.classify(earlier)
        rates.append((rate(pipeline, documents), rate(model.classify, documents), first))
    theirs, ours, first = map(median, zip(*rates, strict=True))
    print(f"| {folder.name} | {theirs:,.0f} | {ours:,.0f} | {ours / theirs:.1f} | {first / theirs:.1f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", type=Path, nargs="?", default=os.environ.get("RUBRICATOR_CORPORA"))
    parser.add_argument("--corpus", nargs="+", default=["reuters", "newsgroups"])
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    if arguments.corpora is None:
        parser.error("name the folder of the corpora, or set RUBRICATOR_CORPORA")
    print("| corpus | scikit-learn, documents/s | Rubricator, documents/s | ratio | ratio just after loading |")
    print("|---|---|---|---|---|")
    with threadpool_limits(1):
        for name in arguments.corpus:
            measure(arguments.corpora / name, arguments.rounds)


if __name__ == "__main__":
    main()
