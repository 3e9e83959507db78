import json

import docx
import pytest

from support.acts import CAGES, HEAT, HENS, JOURNEYS, RICE, TRANSPORT


@pytest.fixture
def run(cli, law):
    def run(*arguments, code=0):
        result = cli(law, *arguments)
        assert result.exit_code == code, result.output
        return result.stdout if code == 0 else result.stderr

    return run


def test_a_dossier_is_built_kept_current_and_exported(run, law, acts, tmp_path, monkeypatch):
    monkeypatch.setenv("RUBRICATOR_READER", "ann")
    monkeypatch.setenv("RUBRICATOR_TEAM", "state vets")
    run("dossiers", "create", "Welfare", "--index", acts)
    run("dossiers", "search", "Welfare", "transport", "--folder", "Roads")
    run("dossiers", "add", "Welfare", HENS["id"], RICE["id"])
    run("dossiers", "remove", "Welfare", RICE["id"])
    run("dossiers", "move", "Welfare", HENS["id"], "--folder", "Birds")
    assert (
        run("dossiers", "folder", "Welfare", "Birds", "--position", 1, "--rename", "Hens") == "Folders: Hens, Roads\n"
    )
    run("dossiers", "rank", "Welfare", JOURNEYS["id"], 3)
    run("dossiers", "sort", "Welfare", "rank")
    run("dossiers", "comment", "Welfare", HENS["id"], "[bold]Ends soon")
    run("dossiers", "describe", "Welfare", "--description", "For the appeal")
    assert "the team state vets" in run("dossiers", "share", "Welfare", "team")
    assert "Welfare" in run("dossiers", "list", "--reader", "bob")
    shown = run("dossiers", "show", "Welfare", "--passages")
    for wanted in ("no official consolidation", "ann: [bold]Ends soon", "★★★", "‘eight hours’", "1. transport"):
        assert wanted in shown

    law.ingest([HEAT], acts)
    assert "Regulation 9001/2005: Amended by Council Regulation (EU) 2024/9008" in run("dossiers", "news", "Welfare")
    assert run("dossiers", "news", "Welfare").startswith("Nothing is new")

    run("dossiers", "export", "Welfare", "--output", tmp_path / "welfare.docx")
    assert any("30 degrees" in each.text for each in docx.Document(tmp_path / "welfare.docx").paragraphs)
    assert run("dossiers", "export", "Welfare", "--format", "markdown").startswith("# Welfare\n")
    run("dossiers", "forget", "Welfare", 1)
    assert json.loads(run("dossiers", "show", "Welfare", "--json"))["dossier"]["queries"] == []
    run("dossiers", "delete", "Welfare", "--yes")
    assert "no dossier" in run("dossiers", "show", "Welfare", code=1)


def test_a_failed_export_leaves_the_old_file(run, tmp_path):
    (file := tmp_path / "welfare.html").write_text("Last week's")
    run("dossiers", "export", "Typo", "--output", file, code=1)
    assert file.read_text() == "Last week's"


def test_notes_steer_the_clusters_that_go_into_a_dossier(run, shelved):
    eve = "--index", shelved, "--reader", "eve"
    for each in (HENS, CAGES):
        assert "only eve" in run("notes", "write", each["id"], "poultry=5", "egg farms", *eve)
    assert "poultry=5, egg farms=3" in run("notes", "list", *eve)
    assert json.loads(run("notes", "list", "--index", shelved, "--reader", "bob", "--json")) == []
    assert "poultry (2)" in run("explore", "welfare", "--algorithm", "reader", "--save", *eve)
    run("dossiers", "create", "Eggs", *eve)
    run("explore", "welfare", "--dossier", "Eggs", "--cluster", "Poultry", *eve)
    (dossier,) = json.loads(run("dossiers", "list", "--reader", "eve", "--json"))
    assert [(folder["name"], len(folder["entries"])) for folder in dossier["folders"]] == [("", 0), ("poultry", 2)]
    run("labels", "ban", "poultry")
    assert run("labels", "list") == "poultry\n"
    assert "egg farms (2)" in run("explore", "welfare", *eve)
    run("labels", "allow", "Poultry")
    run("notes", "delete", HENS["id"], *eve)
    assert "poultry (1)" in run("explore", "welfare", *eve)


def test_links_are_shown_edited_and_configured(run, acts):
    run("references", "add", RICE["id"], "repeals", "Regulation 9001/2005", "--partial", "--index", acts)
    assert "repeals it  [32003R9007], in part, added by an editor" in run(
        "references", "show", TRANSPORT["id"], "--index", acts
    )
    run("references", "reject", RICE["id"], "repeals", TRANSPORT["id"], "--index", acts)
    assert "rejected: repeals 32005R9001" in run("references", "show", RICE["id"], "--index", acts)
    assert "Pattern: POL-[0-9]+" in run("references", "settings", "--pattern", "POL-[0-9]+")
    assert json.loads(run("references", "settings", "--reset", "--json"))["patterns"] == []
