"""What a field of evidence gains: python scripts/benchmarks/fields.py PHONES_FOLDER

The brand, which opens each title of this corpus, is taken out of the words and put in a field. A supplier's category
is simulated: the concept's parent, and for a tenth of the products another's. A random field shows what junk costs.
"""

import argparse
import random
import re
from dataclasses import replace
from pathlib import Path

from corpora import read_corpus

from rubricator.core.documents import Example
from rubricator.core.taxonomy import Taxonomy
from rubricator.core.training import fit_model

TRIALS = {"no field": (), "brand": ("brand",), "supplier's category": ("shelf",), "random field": ("junk",)}
TRIALS["all three"] = ("brand", "junk", "shelf")


def with_fields(examples: list[Example], taxonomy: Taxonomy, draw: random.Random) -> list[Example]:
    shelves = [taxonomy.paths(each.concepts[0])[0][-2:][0] for each in examples]
    changed = []
    for example, shelf in zip(examples, shelves, strict=True):
        brand, _, title = example.title.partition(" - ")
        brand, title = (brand, title) if title else ("", brand)
        text = re.sub(re.escape(brand), "", example.text, flags=re.IGNORECASE)
        shelf = draw.choice(shelves) if draw.random() < 0.1 else shelf
        values = ("brand", (brand,)), ("junk", (draw.randrange(300),)), ("shelf", (shelf,))
        changed.append(replace(example, title=title, text=text, values=values))
    return changed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    material, test, taxonomy = read_corpus(parser.parse_args().corpus)
    draw = random.Random(0)
    train, test = with_fields(list(material.examples), taxonomy, draw), with_fields(test, taxonomy, draw)
    documents = [each.document for each in test]
    print("| evidence | exact, always choosing | exact by default | wrong by default |\n|---|--:|--:|--:|")
    for name, paths in TRIALS.items():
        model = fit_model(replace(material, examples=train, settings=replace(material.settings, evidence_fields=paths)))
        flat, default = (model.classify(documents, strategy=each) for each in ("flat", "climb"))
        exact = (sum(f.concepts == e.concepts[:1] for f, e in zip(each, test, strict=True)) for each in (flat, default))
        filed = [(f.concepts[0], e) for f, e in zip(default, test, strict=True) if f.concepts]
        wrong = sum(concept not in taxonomy.lineage(example.concepts[0]) for concept, example in filed) / len(filed)
        print(
            f"| {name} | " + " | ".join(f"{100 * each / len(test):.1f}" for each in exact) + f" | {100 * wrong:.1f} |"
        )


if __name__ == "__main__":
    main()
