"""Measures the drift alarm and the proposed concepts.

    python scripts/benchmarks/drift.py CORPORA [--domain NAME...] [--corpus NAME...] [--words]

One of clinc's domains is left out of the taxonomy and the examples, and the test texts are the live documents.
Other corpora show whether the alarm keeps quiet on their test texts, and goes off on their titles. Prints Markdown.
"""

import argparse
import os
import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from filing import Corpus, load, row, table
from meaning import Remembering

from rubricator.core.discovery.proposals import Sampled, propose
from rubricator.core.documents import Document
from rubricator.core.encoder import Encoder
from rubricator.core.model import Model
from rubricator.core.rubric import Filing
from rubricator.core.taxonomy import Taxonomy
from rubricator.core.training import fit_model
from rubricator.encoders import ENGLISH, OnnxEncoder, fetch
from rubricator.workflows.drift import FilingWatch
from rubricator.workflows.editing.proposals import FILED_READ

TUNED_ON = ("auto and commute", "banking")
PURITY = 0.8


def alarm(model: Model, filings: Sequence[Filing], documents: Sequence[Document] = ()) -> tuple[str, str]:
    watch = FilingWatch(model)
    watch.add(filing.concepts for filing in filings)
    unfiled = sum(not filing.concepts for filing in filings) / len(filings)
    return f"{100 * unfiled:.1f}", "yes" if watch.problem(sample=documents) else "no"


def expected(model: Model) -> str:
    return f"{100 * (1 - model.quality.outcome.filed):.1f}"


def leave_out(corpus: Corpus, domain: str, encoder: Encoder | None) -> None:
    gone = set(corpus.taxonomy.subtree(corpus.taxonomy.find(domain).id))
    taxonomy = Taxonomy(concept for concept in corpus.taxonomy if concept.id not in gone)
    examples = [each for each in corpus.material.examples if gone.isdisjoint(each.concepts)]
    model = fit_model(replace(corpus.material, taxonomy=taxonomy, examples=examples, encoder=encoder))
    truth = {each.id: each.concepts[0] for each in corpus.test}
    filings = model.classify(corpus.documents)
    live = [Sampled(*each) for each in zip(corpus.documents, filings, strict=True)]
    known = [filing for filing, each in zip(filings, corpus.test, strict=True) if gone.isdisjoint(each.concepts)]

    filed = [each for each in live if each.is_placed]
    drawn = random.Random(0).sample(filed, min(FILED_READ, len(filed)))
    sample = [each for each in live if not each.is_placed] + [replace(e, weight=len(filed) / len(drawn)) for e in drawn]
    proposals = propose(sample, taxonomy, "en", encoder)
    commonest = [Counter(truth[id] for id in each.documents).most_common(1)[0] for each in proposals]
    recovered = {
        intent
        for (intent, count), each in zip(commonest, proposals, strict=True)
        if intent in gone and count >= PURITY * len(each.documents)
    }
    counts = len(proposals), sum(intent not in gone for intent, _ in commonest), len(recovered)
    row(domain, expected(model), *alarm(model, known), *alarm(model, filings), *map(str, counts))


def cut_to_titles(corpus: Corpus, name: str) -> None:
    model = fit_model(corpus.material)
    titles = [Document(each.id, each.title) for each in corpus.documents]
    figures = []
    for documents in (corpus.documents, titles):
        filings = model.classify(documents)
        wrong = corpus.measure(each.concepts for each in filings).wrong
        figures += [*alarm(model, filings, documents), f"{100 * wrong:.1f}"]
    row(name, expected(model), *figures)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", type=Path, nargs="?", default=os.environ.get("RUBRICATOR_CORPORA"))
    parser.add_argument("--domain", nargs="*", help="by default, all but those that the settings were chosen on")
    parser.add_argument("--corpus", nargs="*", default=("newsgroups", "reuters", "phones"))
    parser.add_argument("--words", action="store_true", help="leave out the domains without the encoder")
    arguments = parser.parse_args()
    if arguments.corpora is None:
        parser.error("name the folder of the corpora, or set RUBRICATOR_CORPORA")
    clinc = load(arguments.corpora / "clinc")
    domains = sorted({clinc.taxonomy[top].label for top in clinc.taxonomy.children()}.difference(TUNED_ON))
    encoder = None if arguments.words else Remembering(OnnxEncoder(fetch(ENGLISH)))
    alarms = ("expected unfiled", "unfiled without it", "alarm", "unfiled with it", "alarm")
    table("A domain left out, %", "domain", *alarms, "proposals", "of known intents", "intents recovered")
    for domain in domains if arguments.domain is None else arguments.domain:
        leave_out(clinc, domain, encoder)
    whole, cut = ("unfiled", "alarm", "wrong"), ("titles: unfiled", "alarm", "wrong")
    table("Cut to their titles, by words alone, %", "corpus", "expected unfiled", *whole, *cut)
    for name in arguments.corpus:
        cut_to_titles(load(arguments.corpora / name), name)


if __name__ == "__main__":
    main()
