"""Measures the labelling loop with a simulated editor, who answers with the training file's labels.

    python scripts/benchmarks/loop.py CORPORA [--corpus NAME...] [--draws N] [--answers N] [--up-to N]

Each draw starts from the bare taxonomy, with a sample of the training texts as its index, and runs in memory. The
queue is asked for 20 documents at a time, and a model is trained after every 100 answers. Prints Markdown.
"""

import argparse
import os
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from statistics import fmean

from filing import Corpus, load, row, table
from meaning import Remembering

from rubricator.core.documents import Example
from rubricator.core.editing.following import Follower
from rubricator.core.editing.pool import POOL_SIZE, DocumentPool
from rubricator.core.editing.queue import RANDOM_EVERY, most_teaching
from rubricator.core.editing.shortlist import shortlist
from rubricator.core.encoder import Encoder
from rubricator.core.model import Model
from rubricator.core.training import fit_model
from rubricator.encoders import ENGLISH, OnnxEncoder, fetch

BATCH = 20


@dataclass
class Loop:
    """One editor at work. `listed` says of each answer whether it was on its document's first shortlist."""

    corpus: Corpus
    index: Sequence[Example]
    encoder: Encoder
    answers: dict[str, Example] = field(default_factory=dict)
    listed: list[bool] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._by_id = {each.id: each for each in self.index}
        self._order = iter(random.Random(self.index[0].id).sample(self.index, len(self.index)))

    def train(self) -> Model:
        examples = sorted(self.answers.values(), key=lambda each: each.key)
        unlabelled = [each.document for each in self.index]
        material = replace(self.corpus.material, taxonomy=self.corpus.taxonomy, examples=examples)
        return fit_model(replace(material, encoder=self.encoder, unlabelled=unlabelled))

    def answer_at_random(self, count: int) -> None:
        for example in islice(self._draws(), count):
            self.answers[example.id] = replace(example, origin="spot-check")

    def answer_the_queue(self, model: Model, count: int) -> None:
        pool = DocumentPool(model, [each.document for each in self.index[:POOL_SIZE]])
        for _ in range(count // BATCH):
            follower = Follower(pool, [(each.document, each.concepts) for each in self.answers.values()])
            made = len(self.answers)
            draws = islice(self._draws(), (made + BATCH) // RANDOM_EVERY - made // RANDOM_EVERY)
            batch = [replace(each, origin="spot-check") for each in draws]
            best = most_teaching(follower, {*self.answers, *(e.id for e in batch)}, [e.document for e in batch])
            batch += [replace(self._by_id[each.id], origin="editor") for each, _ in islice(best, BATCH - len(batch))]
            for example in batch:
                offered = shortlist(model.taxonomy, follower.chances(example.document), None).likeliest
                self.listed.append(any(option.concept in example.concepts for option in offered))
                self.answers[example.id] = example

    def _draws(self) -> Iterator[Example]:
        """An answered document that the random order passes over joins the sample."""
        for example in self._order:
            if example.id in self.answers:
                self.answers[example.id] = replace(example, origin="spot-check")
            else:
                yield example


@dataclass(frozen=True)
class Look:
    """A model after so many answers, on the test file. It expects the promise at `forecast` answers."""

    answers: int
    exact: float
    wrong: float
    specificity: float
    promised: bool
    forecast: int | None

    @classmethod
    def at(cls, loop: Loop, model: Model) -> "Look":
        flat, default, quality = loop.corpus.judge(model, "flat"), loop.corpus.judge(model), model.quality
        needed, answers = quality.answers_needed, len(loop.answers)
        forecast = None if needed is None else answers + RANDOM_EVERY * needed
        return cls(answers, 100 * flat.exact, 100 * default.wrong, default.specificity, not quality.caveat, forecast)


def run(loop: Loop, answers: int, up_to: int, step: int) -> list[Look]:
    """Goes on past `answers` until the rate is promised."""
    model, looks = loop.train(), list[Look]()
    while len(loop.answers) < (answers if any(each.promised for each in looks) else max(answers, up_to)):
        loop.answer_the_queue(model, step)
        looks.append(Look.at(loop, model := loop.train()))
    return looks


def report(name: str, corpus: Corpus, encoder: Encoder, options: argparse.Namespace) -> None:
    queue, chance, listed, claims, forecasts = [], [], [], [], []
    for draw in range(options.draws):
        examples = corpus.material.examples
        index = random.Random(draw).sample(examples, min(options.documents, len(examples)))
        loop, control = Loop(corpus, index, encoder), Loop(corpus, index, encoder)
        looks = run(loop, options.answers, options.up_to, options.step)
        control.answer_at_random(options.answers)
        queue.append(next(each for each in looks if each.answers >= options.answers))
        chance.append(Look.at(control, control.train()))
        listed += loop.listed[: options.answers]
        if claim := next((each for each in looks if each.promised), None):
            claims.append(claim)
            before = [each for each in looks if each.answers < claim.answers]
            forecasts += [(e.forecast - e.answers) / (claim.answers - e.answers) for e in before if e.forecast]
    means = (fmean(getattr(each, part) for each in looks) for part in ("exact", "wrong") for looks in (queue, chance))
    row(
        name,
        *(f"{mean:.1f}" for mean in means),
        f"{fmean(each.specificity for each in queue):.2f}",
        f"{100 * fmean(listed):.0f}",
        ", ".join(f"{each.answers} ({each.wrong:.1f})" for each in claims) or "never",
        f"{sum(0.5 <= each <= 2 for each in forecasts)} of {len(forecasts)}",
    )


def parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", type=Path, nargs="?", default=os.environ.get("RUBRICATOR_CORPORA"))
    parser.add_argument("--corpus", nargs="+", default=("clinc", "naics", "phones"))
    parser.add_argument("--draws", type=int, default=5)
    parser.add_argument("--documents", type=int, default=20_000, help="the most training texts in the index")
    parser.add_argument("--answers", type=int, default=300, help="where the queue is compared with random answers")
    parser.add_argument("--up-to", type=int, default=1200, help="where a run gives up on the promise")
    parser.add_argument("--step", type=int, default=100, help="the answers between two trainings")
    return parser


def main() -> None:
    options = parser().parse_args()
    if options.corpora is None:
        parser().error("name the folder of the corpora, or set RUBRICATOR_CORPORA")
    encoder = Remembering(OnnxEncoder(fetch(ENGLISH)))
    compared = ("exact, queue", "exact, random", "wrong, queue", "wrong, random", "specificity", "on the shortlist")
    promise = ("first promised at (wrong)", "forecasts within a factor of two")
    table(f"After {options.answers} answers, %", "corpus", *compared, *promise)
    for name in options.corpus:
        report(name, load(options.corpora / name), encoder, options)


if __name__ == "__main__":
    main()
