import json
import os
import re
import runpy
import shlex
import subprocess
import sys
from dataclasses import fields
from itertools import takewhile
from pathlib import Path

import click
import pytest

from rubricator import sample
from rubricator.cli import COMMANDS, main
from rubricator.core.settings import Settings

ROOT = Path(__file__).parent.parent
PAGES = {path.name: path for path in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]}
TEXTS = {name: path.read_text(encoding="utf-8") for name, path in PAGES.items()}


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", TEXTS[page], re.MULTILINE | re.DOTALL)


def command_named(name):
    return main.get_command(click.Context(main), name)


def check_usage(line):
    """Parses a command line as far as its options, which is where an outdated example fails."""
    words = list(takewhile(lambda word: word not in ("|", ">", "&", "&&"), shlex.split(line, comments=True)))[1:]
    command = main
    while isinstance(command, click.Group) and words and not words[0].startswith("-"):
        command = command.get_command(click.Context(command), words.pop(0))
        assert command, line
    command.make_parser(click.Context(command)).parse_args(words)


def test_the_reference_has_every_command_and_option():
    assert runpy.run_path(ROOT / "scripts" / "document_commands.py")["page"]() == TEXTS["commands.md"]


def test_every_setting_and_variable_is_documented():
    sources = "".join(path.read_text() for top in ("plugin", "admin_ui") for path in (ROOT / top).rglob("*.py"))
    documented = "".join(TEXTS.values())
    assert [name for name in set(re.findall(r"RUBRICATOR_[A-Z_]+", sources)) if name not in documented] == []
    assert [each.name for each in fields(Settings) if f"| `{each.name}` |" not in TEXTS["commands.md"]] == []


@pytest.mark.parametrize("name", COMMANDS)
def test_a_commands_help_has_examples_that_parse(name):
    examples = re.findall(r"^ +(?:.*\| )?(rubricator .*)", command_named(name).help.partition("Examples:")[2], re.M)
    assert examples
    for example in examples:
        check_usage(example)


def test_the_list_of_commands_has_the_first_sentence_of_each_ones_help():
    assert {name: command_named(name).get_short_help_str(200) for name in COMMANDS} == COMMANDS


@pytest.mark.parametrize("page", PAGES)
def test_a_pages_commands_parse_and_its_links_lead_somewhere(page):
    for block in blocks(page, "sh"):
        for line in re.findall(r"^(?:scripts/)?(rubricator .*)", block.replace("\\\n", " "), re.MULTILINE):
            check_usage(line)
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", TEXTS[page])
    assert [target for target in targets if not (PAGES[page].parent / target).exists()] == []


def test_the_readme_lists_every_page():
    assert [page for page in PAGES if page != "README.md" and f"(docs/{page})" not in TEXTS["README.md"]] == []


def test_the_shell_completes_commands():
    environment = os.environ | {
        "_RUBRICATOR_COMPLETE": "bash_complete",
        "COMP_WORDS": "rubricator tr",
        "COMP_CWORD": "1",
    }
    script = Path(sys.executable).with_name("rubricator")
    assert subprocess.run([script], env=environment, capture_output=True, text=True).stdout == "plain,train\n"


def test_getting_started_runs_as_written(cli, client, project, unique, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    client.index(index=(index := unique("articles")), document={"title": "Ovens", "text": "An oven's heating element"})
    script = "".join(blocks("getting-started.md", "sh")).replace("--index articles", f"--index {index}")
    for name, content in re.findall(r"^cat > (\S+) <<'END'\n(.*?)^END$", script, re.MULTILINE | re.DOTALL):
        Path(name).write_text(content)
    results = {line: cli(project, *shlex.split(line)) for line in re.findall(r"^rubricator (.*)", script, re.MULTILINE)}
    assert {line: result.stderr for line, result in results.items() if result.exit_code} == {}
    assert any("Water in the dishwasher" in result.stdout for result in results.values())
    facets = client.search(index=index, body=json.loads(blocks("getting-started.md", "json")[0]))["aggregations"]
    assert "Kitchen > Ovens" in [bucket["key"] for bucket in facets["concepts"]["buckets"]]


def test_the_python_examples_run_as_written(engine_url, unique, monkeypatch):
    monkeypatch.setenv("RUBRICATOR_URL", engine_url)
    monkeypatch.setenv("RUBRICATOR_PROJECT", unique("python"))
    names = {}
    exec("".join(blocks("python.md", "python")).replace('"articles"', repr(unique("articles"))), names)
    assert names["response"].hits.total.value > 0


def test_the_python_examples_that_need_no_engine_run_as_written(capsys):
    names = {}
    exec("".join(blocks("clusters.md", "python") + blocks("links.md", "python")), names)
    assert "Sports cars" in capsys.readouterr().out
    assert names["settings"].patterns


def test_the_python_examples_for_editors_and_operators_run_as_written(engine_url, project, unique, monkeypatch):
    monkeypatch.setenv("RUBRICATOR_URL", engine_url)
    monkeypatch.setenv("RUBRICATOR_PROJECT", project.name)
    project.train(sample.EXAMPLES)
    project.ingest([sample.EXAMPLES, sample.ARTICLES], index := unique("articles"))
    pages = ("rules.md", "attributes.md", "production.md", "admin.md")
    code = "".join(block for page in pages for block in blocks(page, "python"))
    exec(code.replace('"articles"', repr(index)).replace('"default"', repr(project.name)), {"project": project})
    assert "setting up" in [each.name for each in project.attributes.all()]


def test_the_links_example_prints_what_its_page_shows():
    command, shown = blocks("links.md", "console")[0].removeprefix("$ ").split("\n", 1)
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    assert subprocess.run(command, shell=True, env=environment, capture_output=True, text=True).stdout == shown
