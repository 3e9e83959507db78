"""Measures attributes on the health answers, and what 5,000 rules cost on the Reuters stories. Prints Markdown.

    python scripts/benchmarks/attributes.py CORPORA [--only health|rules] [--rules N]

No test concept of the health corpus has an example. The rules of its table 3 are those that `rules suggest` finds in
the training answers, all accepted.
"""

import argparse
import os
import random
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import cast

import msgspec
import numpy as np
from corpora import read_corpus

from rubricator.core.attributes import LEARNERS, Score, paper_tables
from rubricator.core.attributes.measures import score
from rubricator.core.documents import Example, Fields
from rubricator.core.editing.rule_suggestions import suggest_rules
from rubricator.core.model import Model
from rubricator.core.rules.rule import Rule
from rubricator.core.settings import Settings
from rubricator.core.taxonomy import Taxonomy
from rubricator.core.text import Analyzer
from rubricator.core.training import fit_model
from rubricator.workflows.annotating import Annotator
from rubricator.workflows.classifying import classify
from rubricator.workflows.reading import Tally
from rubricator.workflows.workspace import Workspace

# Each form with its share of the rules. a, b and c follow each other in some story; z is from another.
FORMS = {
    "{a}": 20,
    '"{a} {b}"': 20,
    '"{a} {b} {c}"': 10,
    '"{a} {z}"~5': 10,
    "{a:.5}*": 10,
    "title:{a}": 5,
    "({a} OR {c}) AND NOT {z}": 10,
    '{a} AND ("{b} {c}" OR {z:.4}*)': 10,
    "/{a}s? [0-9]+/": 5,
}


def print_row(name: str, model: Model, test: Sequence[Example]) -> None:
    documents = [example.document for example in test]
    numbers = {attribute: number for number, attribute in enumerate(model.attributes.attributes)}
    truth = np.array([numbers[example.attribute or ""] for example in test])
    flat, default = (
        np.array([numbers.get(filing.attribute or "", -1) for filing in model.classify(documents, strategy=strategy)])
        for strategy in ("flat", None)
    )
    always, given = score(name, flat, truth), default >= 0
    figures = always.accuracy, always.f_score, given.mean(), (default != truth)[given].mean()
    print(f"| {name} | {' | '.join(f'{100 * figure:.1f}' for figure in figures)} |")


def print_scores(heading: str, scores: Sequence[Score]) -> None:
    print(f"\n| {heading} | attributes given | accuracy | precision | recall | F-score |\n|---|---|---|---|---|---|")
    for each in scores:
        figures = (each.accuracy, each.precision, each.recall, each.f_score)
        print(f"| {each.method} | {each.assigned} | {' | '.join(f'{100 * figure:.1f}' for figure in figures)} |")


def health(corpora: Path) -> None:
    material, test, _ = read_corpus(corpora / "health")
    print("| | `flat`: accuracy | `flat`: macro-F1 | default: given | default: wrong |\n|---|---|---|---|---|")
    models = {name: fit_model(replace(material, settings=Settings(attribute_learner=name))) for name in LEARNERS}
    for name, model in models.items():
        print_row(f"`{name}`", model, test)
    ungrouped = Taxonomy(replace(concept, group=None) for concept in material.taxonomy)
    print_row("`discriminative`, no declared groups", fit_model(replace(material, taxonomy=ungrouped)), test)

    tokens = Analyzer().documents(example.document for example in test)
    for name, model in models.items():
        taught = replace(material, settings=model.settings)
        rules = [each.rule for each in suggest_rules(taught, model.analyzer, "attribute", limit=100)]
        if tables := paper_tables(fit_model(replace(taught, rules=rules)).attributes, test, tokens):
            print_scores(f"table 3: `{name}`, {len(rules)} rules", tables.hybrids)
        if tables := paper_tables(model.attributes, test, tokens):
            print_scores(f"table 4: `{name}`", tables.attribute_sets)


def mixed_rules(examples: Sequence[Example], count: int) -> list[Rule]:
    """Rules of every form, on the longer words of the stories, each for the concept of the story that it is from."""
    chance = random.Random(0)
    words = {each: [word for word in each.text.lower().split() if word.isalpha()] for each in examples}
    stories = [each for each in examples if sum(len(word) > 5 for word in words[each][:-2]) > 3]
    rules: dict[str, Rule] = {}
    while len(rules) < count:
        story, other = chance.sample(stories, 2)
        at = chance.choice([at for at, word in enumerate(words[story][:-2]) if len(word) > 5])
        a, b, c = (word + "x" * (word in ("and", "or", "not")) for word in words[story][at : at + 3])
        z = chance.choice([word for word in words[other] if len(word) > 5])
        (form,) = chance.choices(list(FORMS), list(FORMS.values()))
        rule = Rule("concept", story.concepts[0], form.format(a=a, b=b, c=c, z=z))
        rules[rule.pattern] = rule
    return list(rules.values())


def slowdown(corpora: Path, count: int) -> None:
    material, test, _ = read_corpus(corpora / "reuters")
    documents = [example.document for example in test]
    ruled = fit_model(replace(material, rules=mixed_rules(material.examples, count)))
    plain = fit_model(material)
    path, encode = corpora / "reuters" / "test.jsonl.gz", msgspec.json.Encoder().encode

    def command(model: Model) -> object:
        # Documents that are bound for no index need nothing of a workspace.
        annotator = Annotator(cast(Workspace, None), model)
        return [encode(each) for each in classify(annotator, path, Fields(), Tally.strict(), explain=False)]

    paths = {"`classify`, file to JSON": command, "the model alone": lambda model: model.classify(documents)}
    print(f"\n| stories a second | no rules | {count:,} rules | time |\n|---|---|---|---|")
    for name, run in paths.items():
        turns = [[seconds(run, model) for model in (plain, ruled)] for _ in range(9)]
        without, with_rules = np.min(turns, axis=0)
        speeds = f"{len(documents) / without:,.0f} | {len(documents) / with_rules:,.0f}"
        print(f"| {name} | {speeds} | {with_rules / without:.2f}× |")
    weighted = sum(weight.beta > 0 for weight in ruled.filer.hybrid.weights)
    print(f"\n{weighted:,} rules earned a weight.", end=" ")
    print(f"Exact with `flat`: {exact(plain, test):.1%} without rules, {exact(ruled, test):.1%} with them.")


def seconds(run: Callable[[Model], object], model: Model) -> float:
    start = time.process_time()
    run(model)
    return time.process_time() - start


def exact(model: Model, test: Sequence[Example]) -> float:
    filings = model.classify([example.document for example in test], strategy="flat")
    return float(np.mean([filing.guess in example.concepts for filing, example in zip(filings, test, strict=True)]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, nargs="?", default=os.environ.get("RUBRICATOR_CORPORA"))
    parser.add_argument("--only", choices=["health", "rules"])
    parser.add_argument("--rules", type=int, default=5000)
    arguments = parser.parse_args()
    if arguments.corpora is None:
        parser.error("name the folder of the corpora, or set RUBRICATOR_CORPORA")
    if arguments.only != "rules":
        health(arguments.corpora)
    if arguments.only != "health":
        slowdown(arguments.corpora, arguments.rules)


if __name__ == "__main__":
    main()
