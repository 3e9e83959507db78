"""Measures filing beside scikit-learn and Omikuji, in one run. Prints Markdown.

    python scripts/benchmarks/filing.py CORPORA [--only PART...] [--corpus NAME...]

Each training in `peers` and `scaling` has a new process and one core.
Times are CPU time.
"""

import argparse
import os
import random
import resource
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from functools import cache
from multiprocessing import get_context
from pathlib import Path
from statistics import fmean

from corpora import read_corpus

from rubricator.core.documents import Document, Example
from rubricator.core.evaluation.measures import FilingMeasures, Scorecard, Truth
from rubricator.core.learning.training_set import TrainingSet
from rubricator.core.model import LEARNERS, STRATEGIES, Model
from rubricator.core.taxonomy import Taxonomy
from rubricator.core.training import fit_model

CORPORA = ("reuters", "newsgroups", "naics", "phones", "makupalat")
SYSTEMS = ("Rubricator", "LinearSVC", "Omikuji")


@dataclass(frozen=True)
class Corpus:
    material: TrainingSet
    test: Sequence[Example]
    taxonomy: Taxonomy

    @property
    def documents(self) -> list[Document]:
        return [example.document for example in self.test]

    def branches(self, example: Example) -> frozenset[str]:
        return frozenset(step for concept in example.concepts for step in self.taxonomy.lineage(concept))

    def measure(self, filed: Iterable[tuple[str, ...]]) -> FilingMeasures:
        card = Scorecard(self.taxonomy)
        for concepts, example in zip(filed, self.test, strict=True):
            card.add(concepts, Truth(example.concepts, self.branches(example)))
        labels = {concept for example in (*self.material.examples, *self.test) for concept in example.concepts}
        return card.measures(Counter(step for label in labels for step in self.taxonomy.lineage(label)), len(labels))

    def judge(self, model: Model, strategy: str | None = None) -> FilingMeasures:
        return self.measure(filing.concepts for filing in model.classify(self.documents, strategy=strategy))

    def fit(self, learner: str = "discriminative") -> Model:
        return fit_model(replace(self.material, settings=replace(self.material.settings, learner=learner)))


@dataclass(frozen=True)
class Run:
    seconds: float
    megabytes: float
    flat: FilingMeasures
    default: FilingMeasures | None = None


@cache
def load(folder: Path) -> Corpus:
    return Corpus(*read_corpus(folder))


def train(system: str, folder: Path, share: float) -> Run:
    corpus = load(folder)
    examples = corpus.material.examples
    rows = sorted(random.Random(0).sample(range(len(examples)), round(share * len(examples))))
    material = replace(corpus.material, examples=[examples[row] for row in rows])
    if system == "Rubricator":
        start = time.process_time()
        model = fit_model(material)
        model.pack()
        return Run(time.process_time() - start, peak(), corpus.judge(model, "flat"), corpus.judge(model))
    import peers

    # Omikuji logs, and draws a bar for every example, straight to the streams of this process.
    for stream in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    start = time.process_time()
    classify = (peers.linear_svc if system == "LinearSVC" else peers.omikuji_bonsai)(material.examples)
    return Run(time.process_time() - start, peak(), corpus.measure((each,) for each in classify(corpus.documents)))


def peak() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def train_apart(system: str, folder: Path, share: float = 1.0) -> Run:
    os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1")
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(train, system, folder, share).result()


def table(title: str, *columns: str) -> None:
    print(f"\n### {title}\n")
    row(*columns)
    row(*["---"] * len(columns))


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def percent(*shares: float) -> list[str]:
    return [f"{100 * share:.1f}" for share in shares]


def beside_peers(root: Path, names: Sequence[str]) -> None:
    columns = ("exact, always choosing", "default: filed", "wrong", "specificity", "training, s", "× LinearSVC", "MB")
    table("Beside the peers", "corpus", "system", *columns)
    for name in names:
        runs = {system: train_apart(system, root / name) for system in SYSTEMS}
        for system, run in runs.items():
            sure = run.default
            default = (*percent(sure.filed, sure.wrong), f"{sure.specificity:.3f}") if sure else ("", "", "")
            cost = f"{run.seconds:.1f}", f"{run.seconds / runs['LinearSVC'].seconds:.1f}", f"{run.megabytes:.0f}"
            row(name, system, *percent(run.flat.exact), *default, *cost)


def scaling(root: Path, names: Sequence[str]) -> None:
    table("Ten times the examples", "corpus", "a tenth, s", "all, s", "ratio")
    for name in names:
        tenth, whole = (train_apart("Rubricator", root / name, share).seconds for share in (0.1, 1.0))
        row(name, f"{tenth:.1f}", f"{whole:.1f}", f"{whole / tenth:.1f}")


def unfamiliar(root: Path, names: Sequence[str]) -> None:
    others = ("health", "newsgroups", "phones", "makupalat", "reuters")
    table("Test documents that the Reuters model leaves unfiled, %", *others)
    model = load(root / "reuters").fit()
    filings = (model.classify(load(root / name).documents) for name in others)
    row(*percent(*(fmean(filing.status == "unfiled" for filing in each) for each in filings)))


def by_names(root: Path, names: Sequence[str]) -> None:
    table("Health concepts that have no example, %", "model", "strategy", "exact", "filed", "wrong")
    corpus = load(root / "health")
    models = {"the taxonomy alone": fit_model(replace(corpus.material, examples=())), "trained": corpus.fit()}
    for name, model in models.items():
        for strategy in ("flat", "climb"):
            measures = corpus.judge(model, strategy)
            row(name, strategy, *percent(measures.exact, measures.filed, measures.wrong))


def paper(root: Path, names: Sequence[str]) -> None:
    corpus = load(root / "reuters")
    models = [corpus.fit(learner) for learner in LEARNERS]
    table("The paper's strategies on Reuters: exact / in a wrong branch, % of all documents", "strategy", *LEARNERS)
    for strategy in STRATEGIES:
        measures = (corpus.judge(model, strategy) for model in models)
        row(strategy, *(" / ".join(percent(each.exact, each.wrong * each.filed)) for each in measures))

    branches = [corpus.branches(example) for example in corpus.test]
    by_level = [
        [best for batch in model.batches(corpus.documents) for best in model.predict(batch).concepts.best_by_level()]
        for model in models
    ]

    def wrong_top(top_of: Callable[[tuple[str, ...]], str]) -> list[str]:
        pairs = (zip(best, branches, strict=True) for best in by_level)
        return percent(*(fmean(not best or top_of(best) not in true for best, true in each) for each in pairs))

    table("Wrong top concept on Reuters, %", "chosen as", *LEARNERS)
    row("the best of the top level", *wrong_top(lambda best: best[0]))
    row("the parent of the best leaf", *wrong_top(lambda best: corpus.taxonomy.lineage(best[-1])[0]))


PARTS = {
    "peers": beside_peers,
    "scaling": scaling,
    "unfamiliar": unfamiliar,
    "names": by_names,
    "paper": paper,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", type=Path, nargs="?", default=os.environ.get("RUBRICATOR_CORPORA"))
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--corpus", nargs="+", default=CORPORA, help="the corpora for `peers` and `scaling`")
    arguments = parser.parse_args()
    if arguments.corpora is None:
        parser.error("name the folder of the corpora, or set RUBRICATOR_CORPORA")
    # A new process inherits its parent's peak memory, so the parts that start one come first, while it is small.
    for name, part in PARTS.items():
        if name in arguments.only:
            part(arguments.corpora, arguments.corpus)


if __name__ == "__main__":
    main()
