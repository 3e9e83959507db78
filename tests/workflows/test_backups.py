import gzip
import json
import stat

import pytest

from rubricator import sample
from rubricator.errors import ConflictError, EngineError, InputError, NotFoundError
from rubricator.project import Project
from rubricator.store import mappings
from rubricator.store.attachments import ATTACHMENTS
from rubricator.store.collection import plain_kind
from rubricator.store.connection import Connection, connect
from rubricator.workflows.accounts.users import Accounts
from support.proxy import Reply


def everything(project):
    kinds = mappings.homes().keys() - {"locks", "readings"}
    return {kind: dict(project.workspace.collection(plain_kind(kind)).items()) for kind in kinds}


@pytest.fixture(scope="module")
def saved(trained, articles, tmp_path_factory):
    trained.answers.pin(articles, "Dishwashers", "installation", "help-001")
    trained.backup(path := tmp_path_factory.mktemp("backups") / "sample.backup")
    return path


def test_a_restored_project_holds_everything_and_files_alike(trained, saved, project):
    project.restore(saved)
    assert everything(project) == everything(trained)
    assert list(project.classify(sample.ARTICLES)) == list(trained.classify(sample.ARTICLES))


def test_only_its_owner_can_read_a_backup(saved):
    assert stat.S_IMODE(saved.stat().st_mode) == 0o600
    assert list(saved.parent.iterdir()) == [saved]


def test_a_project_that_holds_anything_is_overwritten_only_when_told(saved, project, client, cli):
    project.concepts.add("Mine")
    with pytest.raises(ConflictError, match="--replace"):
        project.restore(saved)
    index = project.workspace.indices.name("concepts")
    before = client.indices.get_settings(index=index).body
    assert cli(project, "restore", "-", "--replace", input=saved.read_bytes()).exit_code == 0
    assert ("mine" in project.concepts.taxonomy(), len(project.concepts.taxonomy())) == (False, 30)
    assert client.indices.get_settings(index=index)[index]["settings"]["index"]["uuid"] in str(before)


def test_a_worker_finds_its_index_and_a_model_throughout_a_restore(trained, articles, saved, proxy):
    seen = set()

    def look():
        attached = trained.workspace.collection(ATTACHMENTS).get(articles)
        seen.add((attached is not None, trained.workspace.models.publication() is not None))

    proxy.before(look, times=None, path="_bulk")
    Project(connect(Connection(proxy.url)), trained.name).restore(saved, replace=True)
    assert seen == {(True, True)}


def test_a_backup_replaces_only_another_backup_and_may_be_piped(trained, saved, cli, tmp_path):
    (other := tmp_path / "labelled.csv").write_text("precious")
    with pytest.raises(InputError, match="is not a backup"):
        trained.backup(other)
    assert other.read_text() == "precious"
    other.write_bytes(cli(trained, "backup", "-").stdout_bytes)
    assert len(gzip.decompress(other.read_bytes()).splitlines()) == sum(trained.backup(other).values()) + 2


def test_an_empty_project_does_not_overwrite_a_backup(project, tmp_path):
    (tmp_path / "old.backup").write_text("precious")
    with pytest.raises(NotFoundError, match="holds nothing"):
        project.backup(tmp_path / "old.backup")
    assert (tmp_path / "old.backup").read_text() == "precious"


def test_a_cut_foreign_or_newer_file_is_refused_with_the_project_untouched(saved, project, tmp_path):
    project.concepts.add("Mine")
    before = everything(project)
    lines = gzip.decompress(saved.read_bytes()).splitlines(keepends=True)
    files = [
        (saved.read_bytes()[:-100], "not a whole backup"),
        (gzip.compress(b"".join(lines[:5] + lines[6:]), 1), "not a whole backup"),
        (sample.EXAMPLES.read_bytes(), "not a whole backup"),
        (gzip.compress(json.dumps({"rubricator_format": 99}).encode()), "format 99"),
    ]
    for content, message in files:
        (tmp_path / "bad").write_bytes(content)
        with pytest.raises(InputError, match=message):
            project.restore(tmp_path / "bad", replace=True)
    assert everything(project) == before


def test_a_restore_brings_back_no_user_role_or_password_that_was_taken_away(project, tmp_path):
    accounts = Accounts(project.workspace)
    for name in ("left", "demoted"):
        accounts.add(name, "admin")
    accounts.set_password("demoted", "the leaked password")
    project.backup(path := tmp_path / "old.backup")
    accounts.add("successor", "admin")
    accounts.edit("left", active=False)
    accounts.edit("demoted", role="reader")
    accounts.set_password("demoted", "a newer password")
    present = accounts.all()

    project.restore(path, replace=True)
    assert accounts.all() == present
    assert accounts.verify("demoted", "the leaked password") is None


def test_a_restore_that_was_cut_off_stops_all_changes_until_it_is_repeated(saved, project, proxy, tmp_path):
    project.train([{"text": f"{word} {n}", "categories": [[word]]} for word in ("red", "blue") for n in range(5)])
    model = project.workspace.published_id()

    def cut_at_the_examples(request):
        return Reply(400, {}, b"") if b'.examples"' in request.body else proxy.forward(request)

    proxy.intercept(cut_at_the_examples, times=None, path="_bulk")
    with pytest.raises(EngineError):
        Project(connect(Connection(proxy.url)), project.name).restore(saved, replace=True)
    assert len(project.concepts.taxonomy()) == 32

    for change in (
        project.train,
        lambda: project.models.publish(model),
        lambda: project.concepts.add("Mine"),
        lambda: project.backup(tmp_path / "mixture.backup"),
    ):
        with pytest.raises(ConflictError, match="was cut off"):
            change()
    project.restore(saved, replace=True)
    project.concepts.add("Mine")
    assert len(project.concepts.taxonomy()) == 31
