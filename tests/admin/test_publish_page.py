"""Publishing through the pages and the API, and how a server brings a publication to the documents."""

from support.forms import piece, sent
from support.manuals import articles, record
from support.sites import Site, html, serving, text
from support.waiting import eventually


def test_a_much_worse_model_needs_its_own_button_or_force(empty_site):
    project, editor, api = empty_site.project, empty_site.signed_in("editor"), empty_site.with_token("editor")
    live = project.train(map(record, articles(range(6), 12))).model
    project.rules.add("technician OR discount", concept="Gadget0", effect="always")
    api.post("/api/train", json={"publish": True})
    assert "kept but not published" in empty_site.finished_job().error
    worse = project.models.all()[0].info.id
    assert "it errs on" in api.get(f"/api/models/{worse}").json["objection"]
    assert api.post(f"/api/models/{worse}/publish", json={}).status_code == 409
    refused = sent(editor, editor.get("/publish/"), ".candidate button")
    assert (refused.status_code, "--force" in refused.text, project.workspace.published_id()) == (409, False, live)

    sent(editor, piece(editor, f"/publish/quality?model={worse}"), "#objection button")
    assert project.workspace.published_id() == worse
    project.models.roll_back()
    project.rules.add("cloth", concept="Gadget1", effect="always")
    worst = project.train(publish=False).model
    assert api.post(f"/api/models/{worst}/publish", json={"force": True}).json["publication"]["model"] == worst


def test_a_share_of_errors_from_few_examples_comes_with_its_margin_and_a_caution(empty_site):
    empty_site.project.train(map(record, articles(range(3), 3)))
    quality = piece(empty_site.signed_in("editor"), "/publish/quality")
    assert "not enough to promise the error rate for attributes" in text(quality, ".notice")
    rows = [row.text() for row in html(quality).css("#quality tr") if "wrong" in row.text().lower()]
    assert ["up to" in row for row in rows] == [True, True]


def test_an_error_rate_may_be_typed_with_its_sign(empty_site):
    admin = empty_site.signed_in("admin")
    sent(admin, admin.get("/settings/"), "main form .primary", error_rate="50%")
    assert empty_site.project.settings.error_rate == 0.5


def test_a_server_follows_each_index_from_its_attaching_to_its_detaching(project, client, unique):
    def label():
        return client.get(index=index, id="1")["_source"].get("rubric", {}).get("lvl0")

    client.index(index=(index := unique("theirs")), id="1", document={"title": "Ovens"}, refresh=True)
    project.concepts.add("Ovens")
    project.concepts.add("Hobs")
    with serving(project, workers=True) as server:
        project.train()
        project.indices.attach(index, "internal")
        eventually(lambda: label() == "Ovens")
        project.concepts.edit("Ovens", label="Cookers", synonyms=["Ovens"])
        project.train()
        eventually(lambda: label() == "Cookers")

        site = Site(project)
        site.app.config["SUPERVISOR"] = server.app.config["SUPERVISOR"]
        assert site.signed_in("admin").submit("/settings/indices/forget", {"index": index}).status_code == 200
    assert project.indices.list() == []
