"""Migrating a project that editors worked on in format 1, whose records of a document disagree in every known way."""

import gzip
import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from rubricator.core.taxonomy.concepts import ConceptRecord
from rubricator.errors import EngineError
from rubricator.project import Project
from rubricator.store import mappings
from rubricator.store.collection import Collection, plain_kind
from rubricator.store.connection import Connection, connect
from rubricator.store.indices import ProjectIndices
from rubricator.store.kinds import JUDGEMENTS
from rubricator.workflows.editing.spot_checks import SpotChecks, Verdicts

BACKUP = Path(__file__).parent / "fixtures" / "edited-in-format-1.backup"
INDEX = "examples-edited"
KINDS = ("examples", "judgements", "corrections", "checks", "imports", "edits", "history", "concepts")


def labels(project):
    return {each.text: (*each.concepts, each.attribute, each.origin) for each in project.examples.all()}


def contents(project):
    return {kind: dict(project.workspace.collection(plain_kind(kind)).items()) for kind in KINDS}


@pytest.fixture(scope="module")
def restored(client, module_unique):
    project = Project(client, module_unique("restored"))
    project.restore(BACKUP)
    return project


@pytest.fixture
def old(client, unique):
    """The name of a project whose indices are as format 1 left them."""
    indices = ProjectIndices(client, unique("old"))
    for name, mapping in json.loads(BACKUP.with_suffix(".mappings.json").read_text()).items():
        if name in ("concepts", "examples", "records"):
            client.indices.create(index=f"rubricator.{indices.project}.{name}", mappings=mapping)
    _, *items, _ = map(json.loads, gzip.decompress(BACKUP.read_bytes()).splitlines())
    for kind in KINDS:
        Collection(indices, plain_kind(kind)).write((e["key"], e["value"]) for e in items if e["kind"] == kind)
    return indices.project


def test_the_editors_last_word_becomes_the_example(restored):
    assert labels(restored) == {
        "The oven door is stuck": ("ovens", None, "data"),
        "The oven bakes bread unevenly": ("garden", "repair", "checked"),
        "Mowing a wet lawn": ("ovens", None, "checked"),
        "Trimming a tall hedge": ("garden", "advice", "seed"),
        "Oiling hedge shears": ("garden", "care", "seed"),
        "Cleaning oven glass": ("ovens", None, "editor"),
        "Pruning roses": ("garden", "advice", "editor"),
        "A pizza oven for the garden": ("garden", None, "spot-check"),
        "Zebu quorum": (None, "spot-check"),
        "Raking the lawn": ("garden", None, "spot-check"),
    }


def test_corrections_and_verdicts_become_one_judgement_a_document(restored):
    judgements = restored.workspace.collection(JUDGEMENTS).scan()
    assert sorted((each.id, each.filed_under, each.filed_as, each.chosen) for each in judgements) == [
        ("drawn", ("garden",), None, "random"),
        ("filed", ("garden",), None, "hand"),
        ("nameless", ("ovens",), None, "hand"),
        ("nowhere", (), None, "random"),
        ("overruled", ("garden",), None, "hand"),
        ("relabelled", ("garden",), "advice", "hand"),
        ("seeded", None, "advice", "seed"),
        ("unlabelled", None, "care", "seed"),
        ("withdrawn", ("ovens",), None, "hand"),
    ]
    checks = SpotChecks(restored.workspace, INDEX)
    assert (checks.verdicts(), checks.measure().checked) == (Verdicts(3, 0), 0)


def test_the_history_tells_what_the_taxonomy_file_last_said(restored):
    records = [ConceptRecord((label,), id=label.lower()) for label in ("Ovens", "Garden", "Attic")]
    report = restored.concepts.import_records(records, dry_run=True)
    assert (report.changes, len(report.kept)) == ((), 2)


def test_live_indices_migrate_as_a_backup_does_even_for_two_at_once_and_their_history_can_be_undone(
    client, old, restored
):
    with ThreadPoolExecutor(2) as pool:
        project, _ = pool.map(lambda _: Project(client, old), range(2))
    assert contents(project) == contents(restored)
    for index in client.indices.get_mapping(index=f"rubricator.{old}.*").values():
        assert (index["mappings"]["_meta"]["format"], "identity" in index["mappings"]["_meta"]) == (
            mappings.FORMAT,
            True,
        )
    assert SpotChecks(project.workspace, INDEX).verdicts().total == 3

    for entry in project.history.entries().items:
        if entry.summary.startswith(("Held out", "Spot-checked", "Filed", "Labelled")):
            project.history.undo(entry.id)
    assert project.workspace.collection(JUDGEMENTS).count() == 0
    assert labels(project) == {
        "The oven door is stuck": ("ovens", None, "data"),
        "The oven bakes bread unevenly": ("ovens", "repair", "data"),
        "Mowing a wet lawn": ("garden", None, "data"),
        "Trimming a tall hedge": ("garden", None, "data"),
    }


def test_a_migration_that_is_cut_off_after_any_write_is_finished_by_the_next(client, old, restored, monkeypatch):
    class KilledError(Exception):
        pass

    survived = set()

    def dying(method, step):
        def call(*arguments, **options):
            method(*arguments, **options)
            if step(*arguments) not in survived:
                survived.add(step(*arguments))
                raise KilledError

        return call

    with monkeypatch.context() as patch:
        patch.setattr(Collection, "write", dying(Collection.write, lambda items, _: str(items.address(""))))
        patch.setattr(ProjectIndices, "remap", dying(ProjectIndices.remap, lambda _, name, version: (name, version)))
        while ProjectIndices(client, old).outdated():
            with pytest.raises(KilledError):
                Project(client, old)
    assert len(survived) > 10
    assert contents(Project(client, old)) == contents(restored)


@pytest.mark.parametrize("refused", ["/_doc/", ".concepts/_mapping"])
def test_a_user_who_may_not_migrate_is_told_what_to_do_and_changes_nothing(client, old, proxy, refused):
    denied = {"type": "security_exception", "reason": "action is unauthorized for user [reader]"}
    through = connect(Connection(proxy.url))
    proxy.refuse(403, times=None, path=refused, error=denied)
    with pytest.raises(EngineError, match=r"has format 1.*unauthorized.*nothing is lost.*may write to and manage"):
        Project(through, old)
    indices = ProjectIndices(client, old)
    assert (len(indices.outdated()), Collection(indices, plain_kind("checks")).count()) == (3, 3)
