"""A real Elasticsearch: Elastic's minimal distribution from Maven, on a JDK from conda-forge."""

import json
import os
import secrets
import shutil
import signal
import subprocess
import time
import zipfile
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

import trustme
import urllib3

from rubricator.engine import account, programs
from rubricator.store.connection import Connection
from support.homes import QUICK_JAVA, data_folder, temporary_home

VERSIONS = {8: "8.19.21", 9: "9.2.0"}

COMMON_SETTINGS = {
    "discovery.type": "single-node",
    "network.host": "127.0.0.1",
    "http.port": "0",
    "transport.port": "0",
    "node.portsfile": True,
    "cluster.routing.allocation.disk.threshold_enabled": False,
    "cluster.max_shards_per_node": 5000,
}
_SETTINGS = COMMON_SETTINGS | {"xpack.security.enabled": False}
_SECURITY = {
    "xpack.security.enabled": True,
    "xpack.security.http.ssl.enabled": True,
    "xpack.security.http.ssl.key": "server.key",
    "xpack.security.http.ssl.certificate": "server.crt",
}
_JAVA_OPTIONS = " ".join(["-Xms1g", "-Xmx1g", "-XX:-AlwaysPreTouch", *QUICK_JAVA])


@contextmanager
def elasticsearch_server(major, *, secured=False):
    """Gives a `Connection`. A secured server has TLS from a CA of its own, and the connection is a superuser's."""
    with data_folder() as data, temporary_home("rubricator-elasticsearch-") as folder:
        home = _install(VERSIONS[major], folder)
        programs.install(folder / "java", "openjdk 25.*")
        (home / "tmp").mkdir()
        environment = {
            "PATH": os.defpath,
            "ES_JAVA_HOME": str(programs.java_home(folder / "java")),
            "ES_JAVA_OPTS": _JAVA_OPTIONS,
            "ES_TMPDIR": str(home / "tmp"),
        }
        settings = _SETTINGS | {"path.data": str(data)} | (_SECURITY if secured else {})
        (home / "config" / "elasticsearch.yml").write_text(json.dumps(settings))
        if secured:
            _add_security_analysis(VERSIONS[major], home, programs.java_home(folder / "java"))
        connection = _secure(home, environment) if secured else Connection()
        with running("bin/elasticsearch", home, environment, connection) as ready:
            yield ready


@contextmanager
def running(script, home, environment, connection):
    """Starts a server, and gives the connection with its URL once it is ready."""
    account.hand_over(home, *home.rglob("*"))
    with (home.parent / "server.log").open("wb") as log:
        server = subprocess.Popen(
            ["bash", script],
            cwd=home,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
            **account.process_options(),
        )
    try:
        yield _when_ready(server, home, connection)
    finally:
        with suppress(ProcessLookupError):
            os.killpg(server.pid, signal.SIGKILL)
        server.wait()


def unpack(artifact, folder, into):
    """Fetches a zip file into `folder` with Maven."""
    fetch = ["mvn", "-B", "-q", "dependency:copy", f"-Dartifact={artifact}", f"-DoutputDirectory={folder}"]
    fetched = subprocess.run(fetch, cwd=folder, capture_output=True, text=True)
    if fetched.returncode:
        raise RuntimeError(f"Maven could not fetch {artifact}:\n{fetched.stdout}{fetched.stderr}")
    _, name, version, _ = artifact.split(":")
    with zipfile.ZipFile(folder / f"{name}-{version}.zip") as archive:
        archive.extractall(into)


def _install(version, folder):
    unpack(f"org.elasticsearch.distribution.integ-test-zip:elasticsearch:{version}:zip", folder, folder)
    home = folder / f"elasticsearch-{version}"
    for script in (home / "bin").iterdir():
        script.chmod(0o755)
    for lacking in ("logs", "plugins"):
        (home / lacking).mkdir(exist_ok=True)
    return home


def _secure(home, environment):
    authority = trustme.CA()
    certificate = authority.issue_cert("127.0.0.1")
    certificate.private_key_pem.write_to_path(home / "config" / "server.key")
    certificate.cert_chain_pems[0].write_to_path(home / "config" / "server.crt")
    authority.cert_pem.write_to_path(home / "ca.pem")
    password = secrets.token_hex(12)
    add_user = ["bash", "bin/elasticsearch-users", "useradd", "admin", "-p", password, "-r", "superuser"]
    subprocess.run(add_user, cwd=home, env=environment, check=True, capture_output=True)
    return Connection(user="admin", password=password, ca_file=home / "ca.pem")


def _add_security_analysis(version, home, java):
    plugin, classes = home / "plugins" / "security-analysis", home.parent / "classes"
    plugin.mkdir()
    source = Path(__file__).with_name("SecurityAnalysis.java")
    compile_ = [java / "bin" / "javac", "-proc:none", "--release", "21", "-cp", home / "lib" / "*", "-d", classes]
    subprocess.run([*compile_, source], check=True)
    shutil.move(shutil.make_archive(classes, "zip", classes), plugin / "plugin.jar")
    (plugin / "plugin-descriptor.properties").write_text(
        f"name={plugin.name}\ndescription=For tests\nversion=1\nclassname=tests.SecurityAnalysis\n"
        f"java.version=21\nelasticsearch.version={version}\n"
    )


def _when_ready(server, home, connection):
    http = urllib3.PoolManager(ca_certs=connection.ca_file, retries=False, timeout=60)
    login = urllib3.make_headers(basic_auth=f"{connection.user}:{connection.password}")
    scheme = "https" if connection.ca_file else "http"
    deadline = time.monotonic() + 300
    while server.poll() is None and time.monotonic() < deadline:
        with suppress(FileNotFoundError, urllib3.exceptions.HTTPError), http:
            url = f"{scheme}://{(home / 'logs' / 'http.ports').read_text().strip()}"
            health = f"{url}/_cluster/health?wait_for_status=yellow&wait_for_events=languid"
            if http.request("GET", health, headers=login).status == 200:
                return replace(connection, url=url)
        time.sleep(0.25)
    raise RuntimeError(f"The server did not start:\n{(home.parent / 'server.log').read_text()[-3000:]}")
