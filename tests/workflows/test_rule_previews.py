"""A rule's preview against the publication that follows it."""

import json

import pytest
from elasticsearch import helpers

from rubricator import sample
from rubricator.core.rubric import label_paths
from rubricator.project import Project
from rubricator.workflows.editing import rule_trials
from rubricator.workflows.editing.review import Review


@pytest.fixture(scope="module")
def live(client, module_unique):
    project = Project(client, module_unique("previews"))
    project.train(sample.EXAMPLES)
    project.ingest([sample.EXAMPLES, sample.ARTICLES], index := module_unique("articles"))
    return project, index


def filings(project, index):
    rubrics = {hit["_id"]: hit["_source"]["rubric"] for hit in helpers.scan(project.client, index=index)}
    return {key: ("; ".join(label_paths(each)) or None, each.get("attribute")) for key, each in rubrics.items()}


def previewed_and_published(project, index, rule, replacing=None):
    """The preview, once it has been checked against what the worker then does."""
    impact = project.rules.trial(rule, replacing=replacing, index=index, shown=1000).impact
    before = filings(project, index)
    project.rules.save(rule, replacing=replacing)
    project.train(force=True)
    project.worker(index).catch_up()
    after = filings(project, index)
    moved = {key for key in before if before[key] != after[key]}
    assert {move.document.id for move in impact.moves} <= moved
    assert impact.changed + impact.others_changed == len(moved)
    for move in impact.moves:
        assert (move.before, move.after) in zip(before[move.document.id], after[move.document.id], strict=True)
    return impact


def test_a_preview_equals_the_publication_for_a_new_rule_and_for_its_edit(live):
    project, index = live
    rule = project.rules.draft("dock", concept="Irons", effect="always")
    filed = project.rules.trial(rule, index=index).impact.moves[0].document.id
    Review(project.workspace, index).decide(filed, ["Ovens"], attribute="troubleshooting")
    added = previewed_and_published(project, index, rule)
    assert added.changed > 3
    assert filed not in [move.document.id for move in added.moves]

    edit = project.rules.draft("zebra", concept="Irons", effect="always")
    edited = previewed_and_published(project, index, edit, rule.id)
    assert (edited.matched, edited.changed) == (0, added.changed)


def test_a_preview_equals_the_publication_for_a_never_rule_on_an_attribute(live):
    project, index = live
    rule = project.rules.draft("leak", attribute="troubleshooting", effect="never")
    assert previewed_and_published(project, index, rule).changed > 3


def test_a_large_project_gets_an_estimate_and_a_way_to_every_document(live, cli, monkeypatch):
    project, index = live
    project.rules.save(rule := project.rules.draft("soleplate", concept="Ovens", effect="always"))
    project.train(force=True)
    monkeypatch.setattr(rule_trials, "QUICK_TEXTS", 10)
    monkeypatch.setattr(rule_trials, "MAX_TRIAL_MATCHES", 20)
    edit = "rules", "try", "zebra", "--concept", "Ovens", "--effect", "always", "--index", index, "--json"
    estimate = json.loads(cli(project, *edit, "--replacing", rule.id[:8]).stdout)["impact"]
    assert (estimate["retrained"], estimate["matched"], estimate["changed"] > 0) == (False, 0, True)

    wide = "rules", "try", "water", "--concept", "Ovens", "--effect", "always", "--index", index
    assert "among the first" in cli(project, *wide).stdout
    whole = json.loads(cli(project, *wide, "--all", "--json").stdout)["impact"]
    assert (whole["retrained"], whole["complete"]) == (True, True)
    assert len(whole["moves"]) == whole["changed"] > 20
