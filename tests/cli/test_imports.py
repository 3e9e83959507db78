"""What a command loads, each in a process of its own."""

import subprocess
import sys

import pytest

HELP = "from rubricator.cli import main; main({}, standalone_mode=False)"
USED_ELSEWHERE = {
    "aiohttp",
    "httpx",
    "numba",
    "flask",
    "numpy.f2py.crackfortran",
    "onnxruntime",
    "openpyxl",
    "pyoxigraph",
    "rubricator.core.training",
    "rubricator.engine.private",
    "rubricator.workflows.accounts",
    "rubricator.workflows.editing.concepts",
    "rubricator.workflows.proxy",
    "rubricator.workflows.readers.dossiers",
    "scipy.special",
}
SEARCHING = {"elasticsearch.dsl", "rapidfuzz", "rubricator.workflows.search"}


def loaded_by(code):
    run = subprocess.run(
        [sys.executable, "-c", f"import sys; {code}; print(*sys.modules)"], capture_output=True, text=True, check=True
    )
    return set(run.stdout.splitlines()[-1].split())


def test_the_list_of_commands_loads_no_command_and_no_large_library():
    loaded = loaded_by(HELP.format(["--help"]))
    assert {name for name in loaded if name.startswith("rubricator.")} == {"rubricator.cli", "rubricator.errors"}
    assert not loaded & {"elasticsearch", "numpy", "rich"}


def test_completing_a_name_loads_no_command():
    complete = "[each.value for each in main.shell_complete(click.Context(main), 'cl')]"
    loaded = loaded_by(f"import click; from rubricator.cli import main; assert {complete} == ['classify', 'cluster']")
    assert "elasticsearch" not in loaded


@pytest.mark.parametrize(
    ("command", "workflow", "needless"),
    [
        ("classify", "classifying", {*SEARCHING, "chardet", "rich", "rubricator.workflows.worker", "sqlite3"}),
        ("ingest", "ingest", {*SEARCHING, "chardet", "rubricator.workflows.worker.loop"}),
        ("status", "Indices", {*SEARCHING, "rubricator.workflows.ingest"}),
        ("search", "search", {"rubricator.workflows.ingest", "rubricator.workflows.worker"}),
    ],
    ids=["classify", "ingest", "status", "search"],
)
def test_a_command_loads_no_workflow_of_another(command, workflow, needless):
    loaded = loaded_by(f"{HELP.format([command, '--help'])}; from rubricator.workflows import {workflow}")
    assert not loaded & (needless | USED_ELSEWHERE)
