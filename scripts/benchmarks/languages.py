"""Measures filing across languages: the examples are English, and the documents German. Prints Markdown.

    python scripts/benchmarks/languages.py [--stw FILE]

`--stw` names the STW Thesaurus for Economics as Turtle. Its descriptors are then documents of a few words, which its
editors have put under subject categories.
"""

import argparse
import json
import random
from collections.abc import Iterator
from dataclasses import replace
from importlib.resources import files
from pathlib import Path

from filing import Corpus, row, table
from meaning import Remembering

from rubricator.core.documents import Example
from rubricator.core.encoder import Encoder
from rubricator.core.learning.training_set import TrainingSet
from rubricator.core.settings import Settings, language_options
from rubricator.core.taxonomy import Taxonomy, reshaping
from rubricator.core.taxonomy.releases import read_release
from rubricator.core.taxonomy.translations import label_in
from rubricator.core.training import fit_model
from rubricator.encoders import MULTILINGUAL, OnnxEncoder, fetch
from rubricator.formats.taxonomies import read_concepts

SAMPLE, GERMAN = Path(str(files("rubricator.sample"))), Path(__file__).parent / "german"
BOTH = Settings(**language_options("en,de"))


def imported(path: Path, into: Taxonomy | None = None) -> Taxonomy:
    return read_release(into or Taxonomy(), read_concepts(path, "en,de").records).taxonomy


def examples(path: Path, taxonomy: Taxonomy) -> list[Example]:
    records = map(json.loads, path.read_text("utf-8").splitlines())
    return [
        Example(each["id"], each["title"], each["text"], tuple(filter(None, map(taxonomy.at, each["categories"]))))
        for each in records
    ]


def help_centre() -> Iterator[tuple[str, Corpus, bool]]:
    """Each way to train, and whether it has the encoder."""
    english = imported(SAMPLE / "concepts.jsonl")
    both = imported(GERMAN / "concepts.jsonl", english)
    taught, test = examples(SAMPLE / "examples.jsonl", english), examples(GERMAN / "articles.jsonl", english)
    for name, taxonomy, settings, encoded in (
        ("`en` with the multilingual encoder", english, Settings(), True),
        ("`en,de`, English labels", english, BOTH, True),
        ("`en,de`, labels in both", both, BOTH, True),
        ("`en,de`, labels in both, no encoder", both, BOTH, False),
    ):
        yield name, Corpus(TrainingSet(taxonomy, taught, settings=settings), test, taxonomy), encoded


def economics(path: Path) -> Iterator[tuple[str, Corpus, bool]]:
    whole = imported(path)
    upper = {each.id for each in whole if "/thsys/" in each.id and len(whole.paths(each.id)[0]) <= 2}
    taxonomy, descriptors = reshaping.only(whole, upper), [each for each in whole if "/descriptor/" in each.id]
    random.Random(0).shuffle(descriptors)

    def labelled(start: int, count: int, language: str) -> list[Example]:
        found = []
        for each in descriptors[start : start + count]:
            places = (whole.paths(parent)[0][:2][-1] for parent in each.parents if "/thsys/" in parent)
            found.append(Example(each.id, label_in(each, language, BOTH.languages), concepts=reshaping.union(places)))
        return found

    english, test = labelled(0, 3000, "en"), labelled(5000, 1000, "de")
    for name, german, settings in (
        ("`en` with the multilingual encoder", 0, Settings()),
        ("`en,de`", 0, BOTH),
        ("`en,de`, and 300 German examples", 300, BOTH),
        ("`en,de`, and 1,500 German examples", 1500, BOTH),
    ):
        material = TrainingSet(taxonomy, english + labelled(3000, german, "de"), settings=settings)
        yield name, Corpus(material, test, taxonomy), True


def measure(title: str, ways: Iterator[tuple[str, Corpus, bool]], encoder: Encoder) -> None:
    table(title, "project", "exact", "filed", "wrong", "specificity", "off-topic filed", "promised for")
    for name, corpus, encoded in ways:
        model = fit_model(replace(corpus.material, encoder=encoder if encoded else None))
        strays = [each.document for each in corpus.test if not each.concepts]
        corpus = replace(corpus, test=[each for each in corpus.test if each.concepts])
        default, strayed = corpus.judge(model), sum(bool(each.concepts) for each in model.classify(strays))
        shares = corpus.judge(model, "flat").exact, default.filed, default.wrong
        figures = *(f"{100 * share:.1f}" for share in shares), f"{default.specificity:.2f}"
        row(name, *figures, f"{strayed} of {len(strays)}" * bool(strays), ", ".join(model.quality.promised_languages))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--stw", type=Path)
    arguments = parser.parse_args()
    encoder = Remembering(OnnxEncoder(fetch(MULTILINGUAL)))
    measure("German help articles, %", help_centre(), encoder)
    if arguments.stw:
        measure("German descriptors of the STW, %", economics(arguments.stw), encoder)


if __name__ == "__main__":
    main()
