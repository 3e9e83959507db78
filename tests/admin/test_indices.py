"""Uploading documents, and attaching indices."""

import json
from datetime import timedelta
from io import BytesIO
from threading import Event

import pytest

from rubricator.core.documents import Fields
from rubricator.workflows import jobs, reading
from rubricator.workflows.annotating import Annotator
from rubricator.workflows.editing.configuring import change_settings
from support.forms import sent
from support.sites import html, text
from support.waiting import eventually

ARTICLES = b"id,title,text\n1,Cold oven,The oven stays cold\n2,Wet floor,The washing machine leaks\n"
PRODUCTS = b"sku,Product,Blurb\nA-7,Turbo dishwasher,The spray arm leaves no plate dirty\n"


@pytest.fixture
def index(site, unique):
    yield (name := unique("uploads"))
    if name in [each.index for each in site.project.indices.list()]:
        site.project.indices.forget(name)


def send(visitor, data, name="a.csv", **form):
    response = visitor.submit("/start/documents", {"file": (BytesIO(data), name), **form})
    assert response.status_code == 200, text(response, "[role=alert]")


def lines(count):
    return "".join(json.dumps({"id": n, "text": f"The oven {n} stays cold"}) + "\n" for n in range(count)).encode()


@pytest.mark.parametrize("role", ["admin", "editor"])
def test_an_upload_with_other_columns_leaves_the_earlier_ones_searchable(site, admin, index, request, role):
    send(admin, ARTICLES, new_index=index)
    site.finished_job()
    send(
        request.getfixturevalue(role), PRODUCTS, index=index, field_id="sku", field_title="Product", field_text="Blurb"
    )
    assert site.finished_job().outcome.summary == f'Added 1 document to "{index}"'
    assert [site.project.search(index, word).total for word in ("oven", "spray")] == [1, 1]
    assert site.project.worker(index).catch_up().counts.written == 0


def test_rows_without_a_title_or_a_text_are_not_added(site, admin, client, index):
    send(admin, ARTICLES + b"3,,\n4, , \n", new_index=index)
    job = site.finished_job()
    assert (job.outcome.summary, job.rejected) == (f'Added 2 documents to "{index}"', 2)
    assert job.rejections[0] == 'a.csv:4: the record has no text in "title" or "text"'
    assert client.count(index=index)["count"] == 2


@pytest.mark.parametrize("template", [False, True])
def test_our_index_takes_uploads_after_its_form_is_saved_and_after_detaching(site, admin, client, index, template):
    if template:
        shape = {"mappings": {"properties": {"title": {"type": "text"}}}}
        client.indices.put_index_template(name=index, index_patterns=[index], template=shape)
    send(admin, ARTICLES, new_index=index)
    site.finished_job()
    save = f"dialog form:has([name=name][value='{index}']) .primary"
    assert sent(admin, admin.get("/settings/indices/"), save, versioning="internal").status_code == 200
    assert index in text(admin.get("/start/"), "form[action$=documents] select")
    send(admin, ARTICLES.replace(b"cold", b"cool"), index=index)
    assert site.finished_job().outcome.summary.endswith("replacing 2 with the same ids")
    admin.submit(f"/settings/indices/forget?index={index}")
    send(admin, ARTICLES, new_index=index)
    assert site.finished_job().outcome.summary.endswith("replacing 2 with the same ids")


def test_the_attach_form_takes_its_fields_from_the_index_and_refuses_absent_ones(site, admin, client, index, request):
    change_settings(site.project.workspace, fields=Fields(title="Überschrift", text=("Inhalt",)))
    request.addfinalizer(lambda: change_settings(site.project.workspace, fields=Fields()))
    client.index(
        index=index, document={"name": "Robot", "about": "The robot vacuum cannot find its dock."}, refresh=True
    )
    page, button = admin.get("/settings/indices/"), "form[data-live] button"
    live = html(page).css_first("form[data-live]").attributes["data-live"]
    assert text(admin.submit(live, {"name": index}), "code") == "name about"
    assert admin.submit(live, {"name": index[:-1]}).text == ""
    refused = sent(admin, page, button, name=index, versioning="internal", field_title="heading", field_text="body")
    assert refused.status_code == 400 and 'they have some in "name" and "about"' in text(refused, "[role=alert]")
    assert 'is read by "name" and "about"' in text(sent(admin, page, button, name=index, versioning="internal"))
    assert site.project.fields(index) == Fields(title="name", text=("about",))


def test_an_upload_whose_server_stops_says_what_was_written(site, admin, index, monkeypatch):
    rubrics, release = Annotator.rubrics, Event()

    def hang_near_the_end(annotator, documents, name):
        if documents[0].id == "15":
            release.wait(60)
        return rubrics(annotator, documents, name)

    monkeypatch.setattr(reading, "BATCH_DOCUMENTS", 5)
    monkeypatch.setattr(Annotator, "rubrics", hang_near_the_end)
    send(admin, lines(20), "a.jsonl", new_index=index)
    latest = jobs.Jobs(site.project.workspace).latest
    eventually(lambda: "written" in latest().step, 20)
    with monkeypatch.context() as later:
        later.setattr(jobs, "DEAD_AFTER", timedelta(0))
        told = text(admin.get("/start/"), "[role=alert]")
    release.set()
    site.finished_job()
    assert "has stopped (last seen: " in told and " written): start it again" in told


def test_the_api_attaches_an_index_for_an_admin_who_names_its_versioning(site, client, index):
    client.index(index=index, id="1", document={"subject": "Cold oven", "body": "The oven stays cold"}, refresh=True)
    program, asked = site.with_token("admin"), {"name": index, "fields": {"title": "subject", "text": ["body"]}}
    assert "`versioning`" in program.post("/api/indices", json=asked).json["error"]
    asked["versioning"] = "external"
    for name, status in ((f"rubricator.{site.project.name}.accounts", 400), (f"{index}-missing", 404)):
        assert program.post("/api/indices", json=asked | {"name": name}).status_code == status
    attached = program.post("/api/indices", json=asked).json
    assert program.post("/api/indices", json=asked).json == attached in program.get("/api/indices").json["items"]
    assert site.project.worker(index).catch_up().counts.written == 1

    changed = asked | {"versioning": "internal"}
    assert program.post("/api/indices", json=changed).status_code == 409
    assert program.post("/api/indices", json=changed | {"revision": attached["revision"]}).status_code == 200
    assert program.delete(f"/api/indices?index={index}").status_code == 204
    assert index not in site.project.index_names()
