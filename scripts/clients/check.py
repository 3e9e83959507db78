"""Real clients write through the proxy and directly, and the results are compared. Then the proxy is killed under load.

    python scripts/clients/check.py URL [java] [node] [rsyslog] [kill]

URL is an Elasticsearch 9 without a login. Needs Java 17 with Maven, Node 20 with npm, and rsyslog with its
Elasticsearch output; the official clients are fetched into a temporary folder. It exits with 1 at the first difference.
"""

import argparse
import json
import random
import re
import secrets
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from string import Template
from typing import Any

import urllib3
from elasticsearch import helpers

from rubricator import sample
from rubricator.project import Project

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parents[1] / "tests"))

from support.proxying import proxy_command  # noqa: E402
from support.waiting import eventually  # noqa: E402

Json = dict[str, Any]
Writer = Callable[[str, str], str]
"""Given a URL and an index, it writes the documents, and returns the replies that it got."""


def run(folder: Path, *command: object) -> str:
    done = subprocess.run(list(map(str, command)), cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def java(project: Project, file: Path) -> Writer:
    folder = file.parent
    run(folder, "mvn", "-B", "-q", "-f", shutil.copy(HERE / "pom.xml", folder), "dependency:copy-dependencies")
    return lambda url, index: run(folder, "java", "-cp", "target/dependency/*", HERE / "Writer.java", url, index, file)


def node(project: Project, file: Path) -> Writer:
    folder = file.parent
    run(folder, "npm", "install", "--prefix", folder, "--ignore-scripts", "--no-audit", "@elastic/elasticsearch@9.2.0")
    script = shutil.copy(HERE / "writer.mjs", folder)
    return lambda url, index: run(folder, "node", script, url, index, file)


def rsyslog(project: Project, file: Path) -> Writer:
    """It shows no replies but refusals."""
    client, expected = project.client, len(file.read_text().splitlines())

    def arrived(index: str) -> bool:
        # The index may not be there yet, or its shard not started.
        lenient = client.options(ignore_status=(404, 503))
        lenient.indices.refresh(index=index)
        return lenient.count(index=index).get("count", 0) >= expected

    def write(url: str, index: str) -> str:
        folder = Path(tempfile.mkdtemp(dir=file.parent))
        settings = Template((HERE / "rsyslog.conf").read_text())
        (folder / "conf").write_text(settings.substitute(folder=folder, file=file, url=url, index=index))
        program = shutil.which("rsyslogd") or "/usr/sbin/rsyslogd"
        with subprocess.Popen([program, "-n", "-f", folder / "conf", "-i", folder / "pid"]) as daemon:
            try:
                eventually(lambda: arrived(index))
            finally:
                daemon.terminate()
        return "".join(path.read_text() for path in folder.glob("refused"))

    return write


def compare(project: Project, write: Writer, urls: tuple[str, str], index: str, documents: list[Json]) -> str:
    """`urls` are the cluster's and the proxy's. Each run meets no index."""
    client, runs = project.client, []
    for url in urls:
        replies = write(url, index)
        client.indices.refresh(index=index)
        hits = {hit["_source"]["id"]: hit for hit in helpers.scan(client, {"version": True}, index=index)}
        statuses = project.workspace.index(index).tally("status")
        writes = client.indices.stats(index=index)["_all"]["primaries"]["indexing"]["index_total"]
        # A refusal names the index's UUID, and the address that was asked.
        uuid = client.indices.get_settings(index=index)[index]["settings"]["index"]["uuid"]
        runs.append((re.sub(f"{re.escape(uuid)}|{re.escape(url)}", "", replies), hits, writes))
        client.indices.delete(index=index)
    (direct_replies, direct, _), (replies, hits, writes) = runs
    assert replies == direct_replies, f"the replies differ:\n{direct_replies[:3000]}\n{replies[:3000]}"
    assert len(hits) == sum(statuses.values()) == writes == len(documents), (len(hits), statuses, writes)
    for filed in project.classify(documents):
        hit, plain = hits[filed.id], direct[filed.id]
        assert hit["_source"] == plain["_source"] | {"rubric": filed.rubric}, filed.id
        assert (hit["_version"], hit.get("_routing")) == (plain["_version"], plain.get("_routing")), filed.id
    return f"{len(hits)} documents have their rubric after {writes} writes; {len(replies):,} bytes of replies are equal"


def kill(project: Project, cluster: str, index: str, documents: list[Json], rounds: int) -> str:
    """Four writers send one bulk request after another, until the proxy dies under them."""
    acknowledged: list[str] = []
    body = "".join(f'{{"create": {{}}}}\n{json.dumps(each)}\n' for each in documents[:200])

    def write(url: str) -> bool:
        """Whether its last request was cut off, rather than turned away."""
        while True:
            try:
                reply = urllib3.request(
                    "POST", f"{url}/{index}/_bulk", body=body, headers={"content-type": "application/json"},
                    retries=False, timeout=120,
                )  # fmt: skip
            except urllib3.exceptions.HTTPError as error:
                return not isinstance(error, urllib3.exceptions.NewConnectionError)
            items = (item["create"] for item in reply.json().get("items", ()))
            acknowledged.extend(item["_id"] for item in items if item["status"] == 201)

    cut_off = 0
    for _ in range(rounds):
        with ThreadPoolExecutor(4) as pool, proxy_command(cluster, project.name, "--index", index) as (process, url):
            writers, before = [pool.submit(write, url) for _ in range(4)], len(acknowledged)
            eventually(lambda before=before: len(acknowledged) > before)
            time.sleep(random.random())
            process.kill()
        cut_off += sum(writer.result() for writer in writers)
    project.client.indices.refresh(index=index)
    filed = helpers.scan(project.client, {"query": {"exists": {"field": "rubric.status"}}}, index=index, source=False)
    lacking = set(acknowledged) - {hit["_id"] for hit in filed}
    assert cut_off and not lacking, f"{len(lacking)} acknowledged documents are lacking"
    return f"{rounds} kills cut off {cut_off} requests; all {len(acknowledged):,} acknowledged documents are filed"


def main() -> None:
    clients = {"java": java, "node": node, "rsyslog": rsyslog}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("url")
    parser.add_argument("checks", nargs="*", default=[*clients, "kill"])
    parser.add_argument("--kills", type=int, default=10)
    options = parser.parse_args()
    project = Project.open(f"proxy-{secrets.token_hex(4)}", url=options.url)
    records = map(json.loads, Path(sample.EXAMPLES).read_text().splitlines())
    documents = [{"id": f"d{n}", "title": each["title"], "text": each["text"]} for n, each in enumerate(records)]
    with ExitStack() as stack:
        stack.callback(project.delete)
        stack.callback(project.client.indices.delete, index=(index := project.name), ignore_unavailable=True)
        project.train(sample.EXAMPLES, encoder="none")
        file = Path(stack.enter_context(tempfile.TemporaryDirectory()), "documents.jsonl")
        file.write_text("".join(json.dumps(each) + "\n" for each in documents))
        with proxy_command(options.url, project.name, "--index", index) as (_, url):
            for name in (name for name in options.checks if name != "kill"):
                outcome = compare(project, clients[name](project, file), (options.url, url), index, documents)
                print(f"{name}: {outcome}", flush=True)
        if "kill" in options.checks:
            print(f"kill: {kill(project, options.url, index, documents, options.kills)}")


if __name__ == "__main__":
    main()
