"""Measures filing by meaning: a learning curve, beside words alone and the encoder with logistic regression.

    python scripts/benchmarks/meaning.py CORPORA [--corpus NAME...] [--sizes N...] [--draws N]

The whole taxonomy is known, and the training texts are the unlabelled documents. Prints Markdown.
"""

import argparse
import os
import random
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from filing import Corpus, load, row, table
from sklearn.linear_model import LogisticRegression

from rubricator.core.documents import Document, Example
from rubricator.core.encoder import Encoder, Vectors, text_of
from rubricator.core.training import fit_model
from rubricator.encoders import ENGLISH, OnnxEncoder, fetch

ALL = "all"


class Remembering:
    """An encoder that encodes each text once in a run."""

    def __init__(self, encoder: Encoder) -> None:
        self.info, self._encoder = encoder.info, encoder
        self._vectors: dict[str, Vectors] = {}

    def encode(self, texts: Sequence[str]) -> Vectors:
        if new := sorted(set(texts).difference(self._vectors)):
            self._vectors.update(zip(new, self._encoder.encode(new), strict=True))
        return np.array([self._vectors[text] for text in texts], np.float32).reshape(-1, self.info.dimensions)


def logistic_regression(corpus: Corpus, examples: Sequence[Example], encoder: Encoder) -> float:
    """The share of exact guesses. It cannot choose a concept that has no example."""

    def vectors(documents: Sequence[Document]) -> Vectors:
        return encoder.encode([text_of(document) for document in documents])

    if not examples:
        return 0.0
    peer = LogisticRegression(C=30, max_iter=200)
    peer.fit(vectors([example.document for example in examples]), [example.concepts[0] for example in examples])
    return corpus.measure((concept,) for concept in peer.predict(vectors(corpus.documents))).exact


def measure(corpus: Corpus, examples: Sequence[Example], encoder: Encoder) -> list[float]:
    by_words = replace(corpus.material, taxonomy=corpus.taxonomy, examples=examples)
    unlabelled = [example.document for example in corpus.material.examples]
    model, words = fit_model(replace(by_words, encoder=encoder, unlabelled=unlabelled)), fit_model(by_words)
    default, without = corpus.judge(model), corpus.judge(words)
    consulted = [model.predict(batch).concepts.evidence.consulted for batch in model.batches(corpus.documents)]
    shares = [
        corpus.judge(model, "flat").exact,
        corpus.judge(words, "flat").exact,
        logistic_regression(corpus, examples, encoder),
        np.concatenate(consulted).mean(),
    ]
    return [*(100 * share for share in shares), 100 * default.wrong, default.specificity, 100 * without.wrong]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", type=Path, nargs="?", default=os.environ.get("RUBRICATOR_CORPORA"))
    parser.add_argument("--corpus", nargs="+", default=("clinc", "naics", "phones"))
    parser.add_argument("--sizes", nargs="+", default=("0", "100", "300", "1000", ALL), help="numbers of examples")
    parser.add_argument("--draws", type=int, default=1, help="how many random draws of examples to average")
    arguments = parser.parse_args()
    if arguments.corpora is None:
        parser.error("name the folder of the corpora, or set RUBRICATOR_CORPORA")
    encoder = Remembering(OnnxEncoder(fetch(ENGLISH)))
    exact = ("exact", "exact, words alone", "exact, encoder with logistic regression")
    default = ("default: wrong", "specificity", "wrong, words alone")
    table("Learning curve, %", "corpus", "examples", *exact, "encoded", *default)
    for name in arguments.corpus:
        corpus = load(arguments.corpora / name)
        examples = corpus.material.examples
        for size in arguments.sizes:
            count = len(examples) if size == ALL else min(int(size), len(examples))
            draws = range(arguments.draws if 0 < count < len(examples) else 1)
            drawn = (sorted(random.Random(draw).sample(range(len(examples)), count)) for draw in draws)
            means = np.mean([measure(corpus, [examples[at] for at in rows], encoder) for rows in drawn], axis=0)
            row(name, size, *(f"{mean:.{digits}f}" for mean, digits in zip(means, (1, 1, 1, 0, 1, 2, 1), strict=True)))


if __name__ == "__main__":
    main()
