"""How often `ask` puts a right answer first, beside plain full-text search of the same index.

python scripts/benchmarks/questions.py demo
python scripts/benchmarks/questions.py CORPORA [--every N]

The demo's questions are model-written and model-labelled. They are only for measuring: tune on others.
"""

import argparse
import gzip
import json
import secrets
from pathlib import Path
from typing import Any

from rubricator import Project, sample

DEMO_QUESTIONS = Path(__file__).with_name("demo-questions.jsonl")


def full_text(project: Project, index: str, question: str) -> list[str]:
    query = {"multi_match": {"query": question, "fields": ["title", "text"], "type": "most_fields"}}
    return [hit["_id"] for hit in project.client.search(index=index, query=query, size=3, source=False)["hits"]["hits"]]


def row(name: str, found: list[list[str]], answers: list[set[str]]) -> str:
    pairs = list(zip(found, answers, strict=True))
    first, three = (sum(not right.isdisjoint(ids[:n]) for ids, right in pairs) / len(pairs) for n in (1, 3))
    return f"| {name} | {first:.1%} | {three:.1%} |"


def report(project: Project, index: str, questions: list[dict[str, Any]]) -> None:
    """A question without answers is off-topic."""
    on_topic = [each for each in questions if each["answers"]]
    answers = [set(each["answers"]) for each in on_topic]
    print(f"| {len(on_topic):,} questions | right answer first | among the first three |\n|---|---|---|")
    print(row("`ask`", [[hit.id for hit in each.hits] for each in project.ask_all(index, on_topic, size=3)], answers))
    print(row("full-text search", [full_text(project, index, each["question"]) for each in on_topic], answers))
    if off_topic := [each for each in questions if not each["answers"]]:
        given = sum(each.concept is not None for each in project.ask_all(index, off_topic))
        print(f"\n{given} of {len(off_topic)} off-topic questions get a concept.")


def demo(project: Project, index: str) -> list[dict[str, Any]]:
    project.concepts.import_file(sample.CONCEPTS)
    project.train(sample.EXAMPLES)
    project.ingest([sample.EXAMPLES, sample.ARTICLES], index)
    return [json.loads(line) for line in DEMO_QUESTIONS.read_text("utf-8").splitlines()]


def health(project: Project, index: str, folder: Path) -> list[dict[str, Any]]:
    project.concepts.import_file(folder / "concepts.jsonl.gz")
    project.train(folder / "train.jsonl.gz")
    project.ingest(folder / "test.jsonl.gz", index)
    with gzip.open(folder / "questions.jsonl.gz", "rt", encoding="utf-8") as file:
        return [{"question": each["question"], "answers": [each["answer"]]} for each in map(json.loads, file)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", help='their folder, or "demo"')
    parser.add_argument("--every", type=int, default=1, help="ask only every Nth question")
    options = parser.parse_args()
    index = f"questions-{secrets.token_hex(4)}"
    project = Project.open(index)
    try:
        is_demo = options.corpora == "demo"
        questions = demo(project, index) if is_demo else health(project, index, Path(options.corpora, "health"))
        report(project, index, questions[:: options.every])
    finally:
        project.delete()
        project.client.indices.delete(index=index, ignore_unavailable=True)


if __name__ == "__main__":
    main()
