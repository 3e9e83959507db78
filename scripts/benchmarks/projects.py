"""What the benchmarks that use an engine share: their options, a trained project, documents, timed commands."""

import argparse
import json
import os
import secrets
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import cycle, islice
from pathlib import Path
from typing import Any

from rubricator import Fields, Project, Tally
from rubricator.engine import PrivateEngine
from rubricator.workflows.reading import read

Json = dict[str, Any]

RUBRICATOR = [sys.executable, "-c", "from rubricator.cli import main; main()"]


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


def run_timed(command: Sequence[object], output: Path, cores: int = 1) -> tuple[float, float]:
    """Seconds by the clock, and of CPU."""
    given = sorted(os.sched_getaffinity(0))[-cores:]
    with output.open("w") as file:
        start = time.perf_counter()
        process = subprocess.Popen(
            list(map(str, command)),
            stdout=file,
            env=os.environ | {"OMP_NUM_THREADS": str(cores)},
            preexec_fn=lambda: os.sched_setaffinity(0, given),
        )
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, f"{command} failed"
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime
