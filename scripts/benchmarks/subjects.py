"""Measures many subjects a document beside Omikuji, and texts that are joined from several topics. Prints Markdown.

    python scripts/benchmarks/subjects.py CORPORA [--only PART...] [--held-out]

`--held-out` tests on a fifth of the training file, in place of the test file.
"""

import argparse
import random
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean

from filing import Corpus, load, percent, row, table

from rubricator.core.documents import Document, Example
from rubricator.core.evaluation.measures import RANKED, RankingScorecard
from rubricator.core.learning.training_set import fitting_max_concepts
from rubricator.core.model import Model
from rubricator.core.training import fit_model

JOINED = 1000
LONG_DOCUMENTS, TOPICS, WORDS_A_TOPIC = 40, 5, 3600


def held_out(corpus: Corpus) -> Corpus:
    examples = corpus.material.examples
    taught = [each for number, each in enumerate(examples) if number % 5]
    return Corpus(replace(corpus.material, examples=taught), examples[::5], corpus.taxonomy)


def fit(corpus: Corpus, max_concepts: int) -> Model:
    return fit_model(replace(corpus.material, settings=replace(corpus.material.settings, max_concepts=max_concepts)))


def many_subjects(corpus: Corpus) -> None:
    import peers

    def ranking(system: str, ranked: Sequence[Sequence[str]], seconds: float) -> None:
        card = RankingScorecard()
        for concepts, example in zip(ranked, corpus.test, strict=True):
            card.add(concepts, example.concepts)
        found = card.measures()
        figures = found.precision_at_5, found.recall_at_5, found.f1_at_5, found.ndcg_at_5, found.ndcg
        row(system, *percent(*figures), f"{seconds:.0f}")

    table("Many subjects, %", "system", "precision@5", "recall@5", "F1@5", "nDCG@5", "nDCG@10", "training, CPU s")
    start = time.process_time()
    model = fit(corpus, fitting_max_concepts(corpus.material.examples))
    seconds = time.process_time() - start
    predictions = map(model.predict, model.batches(corpus.documents))
    ranking("Rubricator", [list(ranked) for each in predictions for ranked in each.ranked(RANKED)], seconds)
    start = time.process_time()
    rank = peers.omikuji_ranker(corpus.material.examples, RANKED)
    seconds = time.process_time() - start
    ranking("Omikuji", rank(corpus.documents), seconds)

    filed(corpus, model, (0.05, 0.06, 0.1, 0.2))


def some_with_several(corpus: Corpus) -> None:
    for most in (1, 5):
        filed(corpus, fit(corpus, most), (0.05,))


def filed(corpus: Corpus, model: Model, rates: Sequence[float]) -> None:
    title = f"What is filed, with up to {model.settings.max_concepts} a document, %"
    table(title, "error rate", "concepts a document", "wrong of those", "F1", "hierarchical F1")
    for rate in rates:
        found = corpus.measure(each.concepts for each in model.classify(corpus.documents, error_rate=rate))
        row(f"{rate:.0%}", f"{found.given:.1f}", *percent(found.given_wrong, found.concepts.f1, found.hierarchical.f1))


def by_concept(corpus: Corpus) -> list[list[Example]]:
    groups: dict[str, list[Example]] = {}
    for example in corpus.test:
        groups.setdefault(example.concepts[0], []).append(example)
    return list(groups.values())


def joined(corpus: Corpus, parts: Sequence[Sequence[Example]], between: str = "\n\n", *, titles: bool = True) -> Corpus:
    """A document for each list of examples, with all their concepts."""

    def one(examples: Sequence[Example]) -> Example:
        text = between.join(f"{each.title}\n{each.text}" if titles else each.text for each in examples)
        concepts = tuple(dict.fromkeys(each.concepts[0] for each in examples))
        return Example("", "", " ".join(text.split()) if between == " " else text, concepts)

    return replace(corpus, test=list(map(one, parts)))


def sections(corpus: Corpus) -> None:
    groups, chance = by_concept(corpus), random.Random(0)

    def topic(group: Sequence[Example]) -> list[Example]:
        taken, words = [], 0
        for example in chance.sample(group, len(group)):
            if words < WORDS_A_TOPIC:
                taken.append(example)
                words += len(example.text.split())
        return taken

    threes = [[chance.choice(group) for group in chance.sample(groups, 3)] for _ in range(JOINED)]
    fives = [[each for group in chance.sample(groups, TOPICS) for each in topic(group)] for _ in range(LONG_DOCUMENTS)]
    long, several, one = joined(corpus, fives), fit(corpus, TOPICS), fit(corpus, 1)
    plain = joined(corpus, [topic(group) for group in groups * 3])
    cases = {
        "three posts": joined(corpus, threes),
        "three posts without their subject lines": joined(corpus, threes, titles=False),
        "three posts run together in one line": joined(corpus, threes, " "),
        "five topics in 18,000 words": long,
        "one topic in 3,600 words": plain,
        "single posts": corpus,
    }
    table(
        "Joined texts, %", "documents", "get all their concepts", "two or more", "concepts a document", "wrong of those"
    )
    for name, case in cases.items():
        given = [each.concepts for each in several.classify(case.documents)]
        found = [
            (len({*concepts} & {*each.concepts}), len(each.concepts))
            for concepts, each in zip(given, case.test, strict=True)
        ]
        shares, measures = (fmean(a == b for a, b in found), fmean(a >= 2 for a, _ in found)), case.measure(given)
        row(name, *percent(*shares), f"{measures.given:.2f}", *percent(measures.given_wrong))

    def confidence(documents: Sequence[Document]) -> str:
        return f"{fmean(each.confidence for each in one.classify(documents) if each.confidence is not None):.2f}"

    table("Where a document may get one concept", "documents", "mean confidence")
    row("five topics in 18,000 words", confidence(long.documents))
    row("one topic in 3,600 words", confidence(plain.documents))


PARTS = {
    "subjects": ("eurlex", many_subjects),
    "few": ("reuters", some_with_several),
    "sections": ("newsgroups", sections),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--held-out", action="store_true")
    options = parser.parse_args()
    for name, measure in map(PARTS.__getitem__, options.only):
        corpus = load(options.corpora / name)
        measure(held_out(corpus) if options.held_out else corpus)


if __name__ == "__main__":
    main()
