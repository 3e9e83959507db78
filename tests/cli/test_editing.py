import json
import os
import pty
import sys

import pytest

from rubricator.cli.output import progress_bar
from support.waiting import eventually


@pytest.fixture
def run(cli):
    def run(project, *arguments):
        result = cli(project, *arguments)
        assert result.exit_code == 0, result.output
        return result.stdout

    return run


def test_concepts_are_added_moved_merged_deleted_and_brought_back(run, project):
    def paths():
        return sorted(map((taxonomy := project.concepts.taxonomy()).labels, (each.id for each in taxonomy)))

    for path in ("Kitchen", "Kitchen > Hobs", "Cooktops"):
        run(project, "concepts", "add", path)
    run(project, "concepts", "move", "Cooktops", "Kitchen")
    run(project, "concepts", "merge", "Hobs", "Cooktops")
    run(project, "concepts", "delete", "Kitchen")
    assert paths() == [("Cooktops",)]
    latest = json.loads(run(project, "history", "--json"))[0]["id"]
    assert run(project, "history", "--undo", latest) == 'Undid: Deleted the concept "Kitchen"\n'
    assert paths() == [("Kitchen",), ("Kitchen", "Cooktops")]


def test_an_imports_report_names_the_unread_columns(run, trained, tmp_path):
    (table := tmp_path / "concepts.csv").write_text("path,colour\nKitchen,red\n")
    report = json.loads(run(trained, "concepts", "import", table, "--dry-run", "--json"))
    assert report["understood"]["unused"] == ["colour"]


def test_answers_are_pinned_removed_and_cued(run, trained, articles):
    pair = "Dishwashers", "installation"
    run(trained, "answers", "pin", *pair, "help-001", "--index", articles)
    run(trained, "answers", "remove", *pair, "help-002", "--index", articles)
    rows = [line.split()[-2:] for line in run(trained, "answers", "list").splitlines()[1:]]
    assert rows == [["help-001", "pinned"], ["help-002", "removed"]]
    run(trained, "answers", "unpin", *pair, "help-001", "--index", articles)
    assert [pin["document"] for pin in json.loads(run(trained, "answers", "list", "--json"))] == ["help-002"]
    assert run(trained, "answers", "cues", "Installation", "--add", "plumb in").startswith("installation: plumb in, ")


def test_a_kept_model_is_published_and_shows_its_terms(run, trained):
    model = trained.train(error_rate=0.2, publish=False).model
    run(trained, "models", "publish", model)
    assert trained.workspace.published_id() == model
    assert "dishwash" in run(trained, "models", "terms", "Dishwashers")


def test_progress_is_drawn_on_a_terminal(monkeypatch):
    screen, terminal = pty.openpty()
    os.set_blocking(screen, False)
    monkeypatch.setenv("TERM", "xterm")
    with os.fdopen(screen, "rb", 0) as shown, os.fdopen(terminal, "w") as stderr, monkeypatch.context() as patch:
        patch.setattr(sys, "stderr", stderr)
        with progress_bar("Reading") as update:
            update("[12] records", 0.5)
        drawn = bytearray()
        eventually(lambda: drawn.extend(shown.read(65536) or b"") or b"50%" in drawn)
    assert b"Reading: [12] records" in drawn
