"""Measures the error rate where the examples are not ideal. Prints Markdown.

    python scripts/benchmarks/promise.py CORPORA [--only PART...] [--corpus NAME...] [--draws N] [--words]

`flaws` trains on whole files: as they are, with every fifth concept empty, and with a tenth of the labels wrong.
`few` trains on 100 examples. `answers` trains after every 50 random answers, until the rate is promised.
"""

import argparse
import os
import random
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean

from filing import Corpus, load, percent, row, table
from meaning import Remembering

from rubricator.core.documents import Example
from rubricator.core.encoder import Encoder
from rubricator.core.model import Model
from rubricator.core.training import fit_model
from rubricator.encoders import ENGLISH, OnnxEncoder, fetch

BATCH, MOST_ANSWERS = 50, 1000
Fit = Callable[[Sequence[Example]], Model]


def flaws(name: str, corpus: Corpus, fit: Fit, draws: int) -> None:
    examples, chance = corpus.material.examples, random.Random(0)
    labels = sorted({example.concepts[0] for example in examples})
    wrong = {
        example.key: (chance.choice([label for label in labels if label not in example.concepts]),)
        for example in chance.sample(examples, len(examples) // 10)
    }
    cases = {
        "as they are": examples,
        "every fifth concept empty": [each for each in examples if each.concepts[0] not in labels[::5]],
        "a tenth wrong": [replace(each, concepts=wrong.get(each.key, each.concepts)) for each in examples],
    }
    for case, given in cases.items():
        model = fit(given)
        measures, quality = corpus.judge(model), model.quality
        found = f"{sum(each.key in wrong for each in quality.suspects)} of {len(quality.suspects)}"
        shares = percent(measures.filed, measures.wrong, quality.wrong_labels)
        row(name, case, "yes" if quality.outcome.supported else "no", *shares, found if "wrong" in case else "")


def few(name: str, corpus: Corpus, fit: Fit, draws: int) -> None:
    models = [fit(random.Random(draw).sample(corpus.material.examples, 100)) for draw in range(draws)]
    measures = list(map(corpus.judge, models))
    wrong = [each.wrong for each in measures]
    promised = f"{sum(model.quality.outcome.supported for model in models)} of {draws}"
    row(name, promised, *percent(fmean(each.filed for each in measures), fmean(wrong), max(wrong)))


def answers(name: str, corpus: Corpus, fit: Fit, draws: int) -> None:
    for draw in range(draws):
        drawn = random.Random(draw).sample(corpus.material.examples, MOST_ANSWERS)
        forecasts = []
        for count in range(BATCH, MOST_ANSWERS + 1, BATCH):
            model = fit([replace(each, origin="spot-check") for each in drawn[:count]])
            if (more := model.quality.answers_needed) == 0:
                break
            forecasts.append("none" if more is None else str(count + more))
        measures = corpus.judge(model)
        row(name, count if more == 0 else "never", ", ".join(forecasts), *percent(measures.filed, measures.wrong))


PARTS = {
    "flaws": (flaws, ("examples", "promised", "filed", "wrong", "labels thought wrong", "suspects that are wrong")),
    "few": (few, ("promised", "filed", "wrong", "wrong, worst draw")),
    "answers": (answers, ("promised after", "total forecast after each batch", "filed", "wrong")),
}


def fitter(corpus: Corpus, encoder: Encoder | None) -> Fit:
    return lambda examples: fit_model(replace(corpus.material, examples=examples, encoder=encoder))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", type=Path, nargs="?", default=os.environ.get("RUBRICATOR_CORPORA"))
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--corpus", nargs="+", default=("clinc", "newsgroups"))
    parser.add_argument("--draws", type=int, default=5)
    parser.add_argument("--words", action="store_true", help="train without the encoder")
    arguments = parser.parse_args()
    if arguments.corpora is None:
        parser.error("name the folder of the corpora, or set RUBRICATOR_CORPORA")
    encoder = None if arguments.words else Remembering(OnnxEncoder(fetch(ENGLISH)))
    for part in arguments.only:
        measure, columns = PARTS[part]
        table(f"{part.capitalize()}, %", "corpus", *columns)
        for name in arguments.corpus:
            corpus = load(arguments.corpora / name)
            measure(name, corpus, fitter(corpus, encoder), arguments.draws)


if __name__ == "__main__":
    main()
