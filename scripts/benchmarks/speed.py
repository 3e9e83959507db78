"""Rubricator's speed beside scikit-learn, fastText and Omikuji, in one run. Prints Markdown.

    python scripts/benchmarks/speed.py CORPORA [--url URL] [--row NAME...] [--rounds N]

process   `classify` on 75,000 posts, on one core, by the clock from the start of the process to its end
memory    from texts to concepts, in CPU time, with a model that has just been loaded and has met no word yet
concepts  the same with 14,700 concepts and with 150, on the generated texts of `scale.py`
ingest    the command's CPU time, against that of a script with plain `helpers.bulk`
proxy     bulk indexing through the proxy, against the same requests sent directly
training  on `naics` with calibration, against Omikuji without, in CPU time
help      `--help`, against importing the engine's client
encoder   the default, which has the encoder, beside the same examples by words alone

Systems take turns, and the figures are medians. "Exact" is the share of right answers when a concept must be chosen.
"""

import argparse
import compileall
import gc
import gzip
import json
import math
import os
import random
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from statistics import fmean, median
from typing import TypeVar

import ingest
import peers
import scale
from corpora import as_example, read_corpus
from projects import RUBRICATOR, engine_url, parser_for, run_timed, texts_of, trained, write_documents
from threadpoolctl import threadpool_limits

import proxy
import rubricator
from rubricator.core.documents import Document, Example
from rubricator.core.learning.packing import PackedModel
from rubricator.core.learning.training_set import TrainingSet
from rubricator.core.model import Model
from rubricator.core.settings import Settings
from rubricator.core.taxonomy import Taxonomy
from rubricator.core.taxonomy.importing import TaxonomyBuilder
from rubricator.core.training import fit_model

T = TypeVar("T")

PEER_SCRIPT = [sys.executable, str(Path(__file__).with_name("peer_script.py"))]


class Bench:
    """Trains each system once on each corpus, when a row first needs it."""

    def __init__(self, options: argparse.Namespace, stack: ExitStack) -> None:
        self.options, self.stack, self.corpora = options, stack, options.corpora
        self.folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        self.url = cache(partial(engine_url, options))
        self.corpus = cache(lambda name: read_corpus(self.corpora / name))
        self.project, self.peer = cache(self._project), cache(self._peer)
        self.verdicts: list[tuple[str, str, str]] = []

    def _project(self, corpus: str) -> rubricator.Project:
        return self.stack.enter_context(trained(self.url(), self.corpora / corpus / "train.jsonl.gz"))

    def _peer(self, name: str, corpus: str) -> peers.Classifier:
        examples = self.corpus(corpus)[0].examples
        if name == "Omikuji":
            return peers.omikuji_bonsai(examples)
        return {"scikit-learn": peers.linear_svc, "fastText": peers.fasttext}[name](examples, self.saved(name, corpus))

    def saved(self, name: str, corpus: str) -> Path:
        return self.folder / f"{name}-{corpus}"


def table(title: str, headers: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    print(f"\n{title}\n")
    for cells in (headers, ["---"] * len(headers), *rows):
        print(f"| {' | '.join(cells)} |", flush=True)


def exact(concepts: Iterable[str | None], test: Sequence[Example]) -> str:
    return f"{100 * fmean(concept in each.concepts for concept, each in zip(concepts, test, strict=False)):.1f}"


def guesses(model: Model, documents: Sequence[Document]) -> list[str | None]:
    return [filing.guess for filing in model.classify(documents)]


def cpu_timed(work: Callable[[], T]) -> tuple[float, T]:
    gc.collect()  # No system pays for another's garbage.
    with threadpool_limits(1):
        start = time.process_time()
        result = work()
        return time.process_time() - start, result


def whole_process(bench: Bench) -> None:
    count, corpus, cores = bench.options.posts, "newsgroups", len(os.sched_getaffinity(0))
    texts, output = texts_of(bench.corpora / corpus), bench.folder / "output.jsonl"
    few, posts = (write_documents(bench.folder / f"{each}.jsonl", texts, each) for each in (100, count))
    ours = [*RUBRICATOR, "classify", "--url", bench.url(), "--project", bench.project(corpus).name]
    systems = {"Rubricator": (ours, 1), f"Rubricator, on {cores} cores": (ours, cores)}
    for name in ("scikit-learn", "fastText"):
        bench.peer(name, corpus)
        systems[name] = [*PEER_SCRIPT, name, bench.saved(name, corpus)], 1
    starts = {name: run_timed([*command, few], output, given)[0] for name, (command, given) in systems.items()}
    runs, right = {name: [] for name in systems}, {}
    for _ in range(bench.options.rounds):
        for name, (command, given) in systems.items():
            runs[name].append(run_timed([*command, posts], output, given))
            lines = list(map(json.loads, output.read_text().splitlines()))
            assert len(lines) == count
            concepts = (each["rubric"].get("guess") if "rubric" in each else each["concept"] for each in lines)
            right[name] = exact(concepts, bench.corpus(corpus)[1])
    clock, cpu = ({name: median(run[part] for run in runs[name]) for name in runs} for part in (0, 1))
    ratios = {name: f"{clock['scikit-learn'] / clock[name]:.1f}×" for name in clock}
    table(
        f"{count:,} posts from file to JSON, as a whole process",
        ("system", "seconds", "CPU seconds", "against scikit-learn", "seconds for 100 posts", "exact, %"),
        ((n, f"{clock[n]:.1f}", f"{cpu[n]:.1f}", ratios[n], f"{starts[n]:.1f}", right[n]) for n in systems),
    )
    bench.verdicts.append(("`classify`, whole process, one core, against scikit-learn", ratios["Rubricator"], "4×"))


def in_memory(bench: Bench) -> None:
    rows = []
    for corpus in ("reuters", "newsgroups"):
        test, workspace = bench.corpus(corpus)[1], bench.project(corpus).workspace
        documents = [example.document for example in test]
        others = {name: bench.peer(name, corpus) for name in ("scikit-learn", "fastText", "Omikuji")}
        guesses(workspace.model(), documents[:10])  # The libraries are loaded, as the peers' are.
        runs = []
        for _ in range(bench.options.rounds):
            systems = {"Rubricator": partial(guesses, workspace.load_model(workspace.published_id())), **others}
            runs.append({name: cpu_timed(partial(classify, documents)) for name, classify in systems.items()})
        rates = {name: len(test) / median(run[name][0] for run in runs) for name in runs[0]}
        ratios = {name: f"{rates['Rubricator'] / rate:.1f}×" for name, rate in rates.items()}
        rows += [(corpus, name, f"{rates[name]:,.0f}", ratios[name], exact(runs[0][name][1], test)) for name in rates]
        for name, target in (("scikit-learn", "4×"), ("fastText", "2×")):
            bench.verdicts.append((f"in memory, {corpus}, against {name}", ratios[name], target))
    table("In memory, just after loading", ("corpus", "system", "documents/s", "ours against it", "exact, %"), rows)


def generated(size: int, examples: int, documents: int) -> tuple[PackedModel, list[Example]]:
    """A model of about so many examples, without attributes, and new texts to try it on."""
    corpus, builder = scale.Corpus(size), TaxonomyBuilder(Taxonomy())

    def drawn(count: int) -> list[Example]:
        records = corpus.examples(math.ceil(count / len(corpus.leaves)))
        return [as_example(record | {"attribute": None}, builder) for record in records]

    train, test = drawn(examples), random.Random(0).sample(drawn(documents), documents)
    return fit_model(TrainingSet(builder.build(), train, settings=Settings(language="none"))).pack(), test


def many_concepts(bench: Bench) -> None:
    """As many examples keep the vocabulary alike. As many for each concept leave the small model few words to know."""
    # Of a size of 164, fourteen top concepts stay without children, and so do not exist.
    large = bench.options.concepts
    shapes = [(large, 2 * large), (164, 2 * large), (164, 3 * 136)]
    models = [generated(size, examples, 10_000) for size, examples in shapes]
    for packed, test in models:
        guesses(Model.unpack(packed), [test[0].document])  # The kernels are loaded.
    runs = [
        [cpu_timed(partial(guesses, Model.unpack(packed), [each.document for each in test])) for packed, test in models]
        for _ in range(bench.options.rounds)
    ]
    rates = [10_000 / median(seconds for seconds, _ in own) for own in zip(*runs, strict=True)]
    rows = []
    for (packed, test), rate, (_, found) in zip(models, rates, runs[0], strict=True):
        model = Model.unpack(packed)
        sizes = f"{len(model.taxonomy):,}", f"{model.filer.record.fitted:,}"
        rows.append((*sizes, f"{rate:,.0f}", f"{rates[0] / rate:.2f}", exact(found, test)))
    table("Many concepts, in memory", ("concepts", "examples", "documents/s", "the first against it", "exact, %"), rows)
    for like, rate in zip(("in all", "a concept"), rates[1:], strict=True):
        work = f"rate at {large:,} concepts against 150, with as many examples {like}"
        bench.verdicts.append((work, f"{rates[0] / rate:.2f}", "0.5"))


def training(bench: Bench) -> None:
    material, test, _ = bench.corpus("naics")

    def ours(examples: Sequence[Example]) -> peers.Classifier:
        (model := fit_model(replace(material, examples=examples))).pack()
        return partial(guesses, model)

    seconds, rows = {}, []
    for name, train in {"Rubricator": ours, "Omikuji": peers.omikuji_bonsai}.items():
        train(material.examples[:500])  # The libraries are loaded.
        runs = [cpu_timed(partial(train, material.examples)) for _ in range(bench.options.rounds)]
        seconds[name] = median(spent for spent, _ in runs)
        rows.append((name, f"{seconds[name]:.1f}", exact(runs[0][1]([each.document for each in test]), test)))
    table("Training on naics", ("system", "CPU seconds", "exact, %"), rows)
    ratio = seconds["Rubricator"] / seconds["Omikuji"]
    bench.verdicts.append(("training with calibration on naics, against Omikuji", f"{ratio:.1f}×", "at most 2×"))


def through_proxy(bench: Bench) -> None:
    texts, count = texts_of(bench.corpora / "reuters"), bench.options.documents // 5
    ratio = proxy.compare(bench.project("reuters"), bench.url(), texts, count, bench.options.rounds, writers=[4])
    bench.verdicts.append(("bulk indexing through the proxy, against direct", f"{ratio:.2f}", "0.85"))


def ingest_cpu(bench: Bench) -> None:
    texts = texts_of(bench.corpora / "reuters")
    ratio = ingest.compare(
        bench.project("reuters"), bench.url(), texts, bench.folder, bench.options.documents, rounds=1
    )
    bench.verdicts.append(("`ingest`: client CPU against `helpers.bulk`", f"{ratio:.2f}×", "at most 1.6×"))


def help_time(bench: Bench) -> None:
    commands = ([*RUBRICATOR, "--help"], [sys.executable, "-c", "import elasticsearch"])
    runs = [[run_timed(each, bench.folder / "help")[0] for each in commands] for _ in range(5)]
    ours, theirs = map(median, zip(*runs, strict=True))
    bench.verdicts.append(("`--help`, against `import elasticsearch`", f"{ours:.2f} s", f"at most {theirs:.2f} s"))


def with_encoder(bench: Bench) -> None:
    """Where words alone are sure, the encoder is never run. These two have few examples, short and long."""
    rows = []
    for corpus, most in (("clinc", 3000), ("phones", 300)):
        with gzip.open(bench.corpora / corpus / "train.jsonl.gz") as lines:
            examples = list(map(json.loads, lines))
        examples = random.Random(0).sample(examples, count := min(most, len(examples)))
        test = bench.corpus(corpus)[1]
        documents = [example.document for example in test]
        for encoder in ("auto", "none"):
            with trained(bench.url(), examples, encoder) as project:
                model = project.workspace.model()
                assert (model.encoder is None) == (encoder == "none"), "the encoder could not be fetched"
                guesses(model, documents[:50])
                seconds, found = cpu_timed(partial(guesses, model, documents))
            rows.append((corpus, f"{count:,}", encoder, f"{len(test) / seconds:,.0f}", exact(found, test)))
    table("With the encoder, in memory", ("corpus", "examples", "encoder", "documents a CPU second", "exact, %"), rows)


ROWS = {
    "process": whole_process,
    "memory": in_memory,
    "concepts": many_concepts,
    "ingest": ingest_cpu,
    "proxy": through_proxy,
    "training": training,
    "help": help_time,
    "encoder": with_encoder,
}


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--row", nargs="+", choices=ROWS, default=list(ROWS))
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--posts", type=int, default=75_000, help="for `process`")
    parser.add_argument("--documents", type=int, default=100_000, help="for `ingest`; `proxy` sends a fifth")
    parser.add_argument("--concepts", type=int, default=14_700, help="for `concepts`")
    options = parser.parse_args()
    # pip does this for what it installs, and so did for the peers, but not for a checkout.
    compileall.compile_dir(rubricator.__path__[0], quiet=1)
    with ExitStack() as stack:
        bench = Bench(options, stack)
        for row in options.row:
            started = time.perf_counter()
            ROWS[row](bench)
            print(f"{row} took {time.perf_counter() - started:.0f} s", file=sys.stderr)
    if bench.verdicts:
        table("Against the targets", ("work", "measured", "target"), bench.verdicts)


if __name__ == "__main__":
    main()
