"""What the benchmarks that use an engine share: their options, a trained project, and documents to write."""

import argparse
import json
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import cycle, islice
from pathlib import Path
from typing import Any

from rubricator import Fields, Project, Tally
from rubricator.engine import PrivateEngine
from rubricator.workflows.reading import read

Json = dict[str, Any]


def parser_for(description: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    corpora = os.environ.get("RUBRICATOR_CORPORA")
    parser.add_argument("corpora", type=Path, nargs="?" if corpora else None, default=corpora)
    parser.add_argument("--url", default=os.environ.get("RUBRICATOR_URL"), help="else the private engine is used")
    return parser


def engine_url(options: argparse.Namespace) -> str:
    return options.url or PrivateEngine().start()


@contextmanager
def trained(url: str, examples: Path | list[Json], encoder: str = "none") -> Iterator[Project]:
    project = Project.open(f"benchmark-{secrets.token_hex(4)}", url=url)
    try:
        project.train(examples, encoder=encoder)
        yield project
    finally:
        project.delete()


def texts_of(corpus: Path) -> list[Json]:
    """The test documents, without their labels."""
    found = read(corpus / "test.jsonl.gz", Fields(), Tally.strict())
    return [{"title": each.document.title, "text": each.document.text} for each in found]


def write_documents(path: Path, texts: list[Json], count: int) -> Path:
    """The texts over and over, each time under a new id."""
    with path.open("w") as lines:
        for number, text in enumerate(islice(cycle(texts), count)):
            lines.write(json.dumps({"id": f"d{number}", **text}) + "\n")
    return path
