"""Reads a labelled corpus for the benchmarks: `train.jsonl.gz`, `test.jsonl.gz` and perhaps `concepts.jsonl.gz`."""

import gzip
import json
from pathlib import Path
from typing import Any

from rubricator.core.documents import Example
from rubricator.core.learning.training_set import TrainingSet
from rubricator.core.settings import Settings
from rubricator.core.taxonomy import Taxonomy
from rubricator.core.taxonomy.importing import TaxonomyBuilder
from rubricator.core.taxonomy.releases import read_release
from rubricator.formats.taxonomies import read_concepts

LANGUAGES = {"makupalat": "fi"}


def as_example(record: dict[str, Any], builder: TaxonomyBuilder) -> Example:
    concepts = tuple(builder.add_path(tuple(path))[-1] for path in record["categories"])
    title, text = record.get("title", ""), record.get("text", "")
    return Example(str(record["id"]), title, text, concepts, record.get("attribute"))


def read_corpus(folder: Path) -> tuple[TrainingSet, list[Example], Taxonomy]:
    """What training is given, the test examples, and a taxonomy that also has the concepts that only those name."""
    language = LANGUAGES.get(folder.name, "en")
    taxonomy = Taxonomy()
    if (concepts := folder / "concepts.jsonl.gz").exists():
        taxonomy = read_release(taxonomy, read_concepts(concepts, language).records).taxonomy
    builder = TaxonomyBuilder(taxonomy)

    def examples(name: str) -> list[Example]:
        with gzip.open(folder / f"{name}.jsonl.gz", "rt", encoding="utf-8") as lines:
            return [as_example(json.loads(line), builder) for line in lines]

    # In the order in which a project holds them, since the learner depends a little on it.
    train = sorted(examples("train"), key=lambda example: example.key)
    material = TrainingSet(builder.build(), train, settings=Settings(language=language))
    return material, examples("test"), builder.build()
