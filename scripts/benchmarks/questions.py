"""How often `ask` puts the right answer first, beside plain full-text search of the same index.

python scripts/benchmarks/questions.py CORPORA
"""

import argparse
import gzip
import json
import secrets
from pathlib import Path

from rubricator import Project


def full_text(project: Project, index: str, question: str) -> list[str]:
    query = {"multi_match": {"query": question, "fields": ["title", "text"], "type": "most_fields"}}
    return [hit["_id"] for hit in project.client.search(index=index, query=query, size=3, source=False)["hits"]["hits"]]


def row(name: str, found: list[list[str]], answers: list[str]) -> str:
    first, three = (sum(a in ids[:n] for ids, a in zip(found, answers, strict=True)) / len(answers) for n in (1, 3))
    return f"| {name} | {first:.1%} | {three:.1%} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    health = parser.parse_args().corpora / "health"
    with gzip.open(health / "questions.jsonl.gz", "rt", encoding="utf-8") as file:
        questions = [json.loads(line) for line in file]
    answers = [each["answer"] for each in questions]
    index = f"questions-{secrets.token_hex(4)}"
    project = Project.open(index)
    try:
        project.concepts.import_file(health / "concepts.jsonl.gz")
        project.train(health / "train.jsonl.gz")
        project.ingest(health / "test.jsonl.gz", index)
        print(f"| {len(questions):,} questions | right answer first | among the first three |\n|---|---|---|")
        print(
            row("`ask`", [[hit.id for hit in each.hits] for each in project.ask_all(index, questions, size=3)], answers)
        )
        print(row("full-text search", [full_text(project, index, each["question"]) for each in questions], answers))
    finally:
        project.delete()
        project.client.indices.delete(index=index, ignore_unavailable=True)


if __name__ == "__main__":
    main()
