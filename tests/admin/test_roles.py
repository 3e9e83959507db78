"""An editor reaches none of an admin's changes by a side door."""

from io import BytesIO

import pytest

from rubricator.core.documents import Fields
from rubricator.errors import NotAllowedError
from rubricator.workflows.accounts.access import Access
from rubricator.workflows.accounts.users import Accounts
from rubricator.workflows.editing.configuring import change_settings
from support.sites import text

OTHER_NAMES = {"field_title": "Product", "field_text": "Blurb", "field_categories": "Shelf"}


def upload(site, visitor, url, **form):
    table = BytesIO(b"id,Product,Blurb,Shelf\nnew-1,Kettle,It boils water quickly,Kettles\n")
    visitor.submit(url, {"file": (table, "new.csv"), **OTHER_NAMES, **form})
    return site.finished_job()


def test_history_names_the_changed_settings_and_only_an_admin_undoes_them(site, editor, admin):
    change_settings(site.project.workspace, error_rate=0.02, fields=Fields(title="name"))
    entry = site.project.history.entries().items[0]
    assert entry.summary == "Changed the settings (error rate 5% → 2%, title field title → name)"

    refused = editor.submit("/history/undo", {"id": entry.id})
    assert refused.status_code == 403
    assert "change these settings: error rate, title field" in text(refused)
    assert site.with_token("editor").post(f"/api/history/{entry.id}/undo").status_code == 403
    assert site.project.settings.error_rate == 0.02

    admin.submit("/history/undo", {"id": entry.id})
    assert site.project.settings.error_rate == 0.05
    assert site.project.history.entries().items[0].summary == f"Undid: {entry.summary}"


def test_an_editors_field_names_serve_their_own_upload_only(site, editor, articles):
    settings, attached = site.project.settings, site.project.indices.list()
    assert "1 new" in upload(site, editor, "/start/examples").outcome.summary
    upload(site, editor, "/start/documents", index=articles)
    assert (site.project.settings, site.project.indices.list()) == (settings, attached)


def test_an_editor_sets_language_and_error_rate_only_before_the_first_model(project, trained):
    change_settings(project.acting_as("eda", "editor").workspace, language="de", error_rate=0.1)
    with pytest.raises(NotAllowedError, match="learner"):
        change_settings(project.acting_as("eda", "editor").workspace, learner="rocchio")
    with pytest.raises(NotAllowedError, match="language"):
        change_settings(trained.acting_as("eda", "editor").workspace, language="de")


def test_the_workflows_refuse_an_editor_without_any_page(trained, articles):
    editor = trained.acting_as("eda", "editor")
    for change in (
        lambda: editor.indices.attach(articles, "external"),
        lambda: editor.indices.forget(articles),
        lambda: editor.references.extend(eu_citations=not trained.settings.links.eu_citations),
        lambda: Accounts(editor.workspace).add("friend", "admin"),
        lambda: Accounts(editor.workspace).edit("editor", role="admin"),
        lambda: Access(editor.workspace).invitation("admin"),
    ):
        with pytest.raises(NotAllowedError, match="only an admin"):
            change()
