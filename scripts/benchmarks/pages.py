"""Times the admin UI's pages with the health corpus, and its concept pages with 15,000 concepts. Prints Markdown.

    python scripts/benchmarks/pages.py CORPORA [--repeats N]

It uses the engine that the RUBRICATOR_ variables name, in projects of its own that it deletes afterwards. Each time
is that of a whole reply from the production server, over loopback. The first request fills the server's caches.
"""

import argparse
import secrets
import statistics
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from threading import Thread
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

from rubricator.core.taxonomy.concepts import ConceptRecord
from rubricator.project import Project
from rubricator.workflows.accounts.access import Access
from rubricator_admin.server import Server, link_url

HEALTH_PAGES = (
    "/next-step",
    "/unpublished",
    "/settings/indices/status",
    "/concepts/?q=diabetes",
    "/concepts/branch?id=other-conditions",
    "/concepts/show?id=asthma",
    "/picker?q=s",
    "/try/?any",
    "/search/?q=inherited",
    "/search/?q=What+causes+gout%3F",
)
TREE_PAGES = ("/concepts/", "/concepts/?q=leaf", "/concepts/branch?id=top-1", "/concepts/show?id=top-1", "/picker?q=l")


@contextmanager
def scratch_project() -> Iterator[Project]:
    project = Project.open(f"benchmark-{secrets.token_hex(4)}")
    try:
        yield project
    finally:
        project.client.indices.delete(index=project.name, ignore_unavailable=True)
        project.delete()


def time_pages(project: Project, paths: Sequence[str], repeats: int, *, every_section: bool) -> None:
    server = Server(project, port=0)
    Thread(target=server.run, daemon=True).start()
    if every_section:
        rules = server.app.url_map.iter_rules()
        paths = [
            *sorted(rule.rule for rule in rules if rule.endpoint.endswith(".index") and not rule.arguments),
            *paths,
        ]
    browser = build_opener(ProxyHandler({}), HTTPCookieProcessor())
    browser.open(link_url(server.url, Access(project.workspace).sign_in_link("benchmark"))).read()
    print("| page | first, ms | median, ms | slowest, ms |\n|---|--:|--:|--:|")
    for path in paths:
        times = []
        for _ in range(repeats + 1):
            start = time.perf_counter()
            browser.open(server.url + path).read()
            times.append(1000 * (time.perf_counter() - start))
        print(f"| `{path}` | {times[0]:.0f} | {statistics.median(times[1:]):.0f} | {max(times[1:]):.0f} |")
    server.close()


def time_tree(repeats: int) -> None:
    with scratch_project() as project:
        paths = ((f"Top {n % 30}", f"Middle {n % 900}", f"Leaf {n}") for n in range(15_000 - 930))
        project.concepts.import_records([ConceptRecord(path) for path in paths])
        print(f"\nWith {len(project.concepts.taxonomy()):,} concepts:\n")
        time_pages(project, TREE_PAGES, repeats, every_section=False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--repeats", type=int, default=15)
    arguments = parser.parse_args()
    health = arguments.corpora / "health"
    with scratch_project() as project:
        project.concepts.import_file(health / "concepts.jsonl.gz")
        project.train(health / "train.jsonl.gz")
        report = project.ingest(health / "test.jsonl.gz", project.name)
        print(f"With the health corpus, {report.indexed:,} documents:\n")
        time_pages(project, HEALTH_PAGES, arguments.repeats, every_section=True)
    time_tree(arguments.repeats)


if __name__ == "__main__":
    main()
