"""The pages that show a trained project: the overview, concepts, Try it and settings."""

import json
from io import BytesIO

import pytest

from rubricator.core.links.settings import LinkField, LinkPattern, LinkSettings
from rubricator.core.taxonomy.concepts import ConceptRecord
from rubricator.workflows.figures import percent
from rubricator.workflows.journal import revision
from support.forms import sent
from support.sites import html, text

MARKUP = '<img src=x onerror="alert(1)"> & {{ 7 * 7 }}'
PIECE = {"X-Fragment": "/"}


@pytest.fixture
def concepts(site):
    """The shared project's concepts. Every edit is undone afterwards."""
    history = site.project.history
    known = {entry.id for entry in history.entries(size=500).items}
    yield site.project.concepts
    for entry in history.entries(size=500).items:
        if entry.id not in known and entry.undoable:
            history.undo(entry.id)


def identity(concepts, name):
    concept = concepts.taxonomy().find(name)
    return {"id": concept.id, "seen": revision(concept)}


def test_the_overview_counts_what_the_index_holds(site, editor, articles):
    statuses = site.project.workspace.index(articles).tally("status")
    page = editor.get("/")
    assert text(page, ".ring-total") == str(sum(statuses.values()))
    assert f"Filed{statuses['filed']}" in text(page, ".shares li")
    assert "Promised≤ 5%" in text(page, ".stat")
    assert "Backlog0" in text(editor.get("/settings/indices/status"), ".stat")


@pytest.mark.parametrize(
    ("share", "shown"), [(0, "0%"), (0.0001, "<0.1%"), (0.05, "5%"), (0.939, "93.9%"), (0.9999, ">99.9%"), (1, "100%")]
)
def test_rounding_never_hides_the_last_few_documents(share, shown):
    assert percent(share) == shown


def test_the_overview_notices_an_edit_and_advises_publishing(editor, concepts):
    assert "Everything is published" in editor.get("/unpublished").text
    assert "Review" in text(editor.get("/next-step"), "a")
    concepts.edit("Irons", label="Steam irons")
    assert "Laundry > Irons → Steam irons" in text(editor.get("/unpublished"), "li")
    assert text(editor.get("/next-step"), "h2") == "Publish your changes"


def test_checking_the_promise_is_advised_only_if_a_document_can_be_drawn(site, editor, unique):
    index, example = unique("taught"), site.project.examples.of("ovens").items[0]

    def advice(**document):
        site.project.ingest([document], index)
        return text(editor.get(f"/next-step?index={index}"), "h2")

    taught = advice(id=example.id, title=example.title, text=example.text)
    new = advice(id="new", text="The robot vacuum cannot find its dock.")
    site.project.indices.forget(index)
    assert (taught, new) == ("All is up to date", "Check the promise")


def test_a_reader_is_led_past_the_overview_and_offered_only_published_concepts(reader, editor, concepts):
    assert reader.get("/").status_code == 302
    concepts.add("Unannounced kettles")
    assert editor.get("/picker?q=unann").json["total"] == 1
    assert reader.get("/picker?q=unann").json["total"] == 0


@pytest.mark.parametrize(
    ("typed", "first"),
    [
        ("DISHWASHERS", ["Kitchen", "Dishwashers"]),
        ("cooktop", ["Kitchen", "Cooking", "Induction hobs"]),
        ("vacuum filters", ["Floor care", "Vacuum cleaners", "Filters"]),
        ("Kitchen > Refrigeration > Fil", ["Kitchen", "Refrigeration", "Filters"]),
        ("fréezers", ["Kitchen", "Refrigeration", "Freezers"]),
        ("", ["Floor care"]),
    ],
)
def test_the_picker_finds_a_concept_by_label_synonym_or_path(editor, typed, first):
    assert editor.get("/picker", query_string={"q": typed}).json["items"][0]["labels"] == first


def test_a_wide_branch_is_sent_a_page_at_a_time(editor, concepts):
    concepts.import_records([ConceptRecord(("Parts", f"Part {number:03}")) for number in range(130)])
    assert "Part 000" not in editor.get("/concepts/").text
    branch = html(editor.get("/concepts/branch?id=parts", headers=PIECE))
    assert len(branch.css("li")) == 100
    rest = editor.get(branch.css_first(".tree-more").attributes["href"])
    assert text(rest, ".tree li a").split("Part ")[1::29] == ["100 ", "129"]


def test_a_concepts_page_has_its_examples_terms_attributes_and_quality(editor):
    page = editor.get("/concepts/show?id=built-in-dishwashers")
    assert "Examples10" in text(page, ".stat")
    assert "of 10 held-out examples" in text(page)
    assert "integrated" in text(page, ".bars")
    assert "installation2 examples" in text(page)
    assert editor.get("/concepts/show?id=nothing").status_code == 404


def test_concepts_are_added_edited_moved_merged_and_deleted(site, editor, concepts):
    editor.submit("/concepts/add", {"label": "Kettles", "parent": "Kitchen", "synonyms": "jug\r\n\r\nboiler"})
    assert concepts.taxonomy().find("Kitchen > Kettles").synonyms == ("jug", "boiler")

    edit = {"label": "Water kettles", "synonyms": "", "related": ["coffee-machines", ""]}
    editor.submit("/concepts/edit", identity(concepts, "kettles") | edit)
    editor.submit("/concepts/move", identity(concepts, "kettles") | {"parents": ["cooking", "Laundry"]})
    kettles = concepts.taxonomy()["kettles"]
    assert (kettles.label, kettles.parents, kettles.related) == (
        "Water kettles",
        ("cooking", "laundry"),
        ("coffee-machines",),
    )

    editor.submit("/concepts/merge", identity(concepts, "kettles") | {"into": "Irons"})
    assert text(editor.get("/concepts/show?id=kettles"), "h1") == "Irons"
    editor.submit("/concepts/delete", identity(concepts, "irons"))
    assert "irons" not in concepts.taxonomy()
    assert site.project.history.entries().items[0].author == "editor"


def test_the_second_of_two_editors_gets_a_conflict_and_keeps_what_they_typed(editor, concepts):
    mine = identity(concepts, "ovens") | {"label": "Baking ovens", "synonyms": "range"}
    concepts.edit("ovens", label="Cookers")
    page = editor.submit("/concepts/edit", mine, page="/concepts/show?id=ovens")
    assert page.status_code == 409
    assert "Someone else changed this" in text(page, "#edit [role=alert]")
    assert [node.text() for node in html(page).css(".saved-now")] == [
        "Saved now: Cookers",
        "Saved now: fan oven, wall oven, electric oven",
    ]
    assert html(page).css_first("#edit [name=label]").attributes["value"] == "Baking ovens"
    assert concepts.taxonomy()["ovens"].label == "Cookers"


def test_labels_and_texts_stay_text(editor, concepts):
    added = editor.submit("/concepts/add", {"label": MARKUP, "synonyms": f"also {MARKUP}", "parent": "Kitchen"})
    assert text(added, "h1") == MARKUP
    tried = editor.submit("/try/", {"title": MARKUP, "text": f"</textarea>{MARKUP}"})
    refused = editor.submit("/concepts/add", {"label": "x", "parent": f"`{MARKUP}`"}, page="/concepts/")
    for page in (added, tried, refused, editor.get("/concepts/?q=img"), editor.get("/unpublished")):
        assert "&lt;img" in page.text
        assert not html(page).css("[onerror]")


def test_an_import_is_previewed_first_and_exports_again(editor, concepts):
    def upload():
        return {"file": (BytesIO("Garden > Mähroboter\r\n".encode("utf-8-sig")), "../my tree.txt")}

    assert "Garden > Mähroboter" in text(editor.submit("/concepts/import/preview", upload(), headers=PIECE), "li")
    assert not concepts.taxonomy().named("Garden")
    assert "2 added" in text(editor.submit("/concepts/import", upload(), page="/concepts/"))
    exported = editor.get("/concepts/export?format=jsonl")
    assert "attachment" in exported.headers["Content-Disposition"]
    assert ["Garden", "Mähroboter"] in [json.loads(line)["path"] for line in exported.text.splitlines()]


def test_a_broken_upload_is_named_as_its_sender_knows_it(editor):
    page = editor.submit("/concepts/import", {"file": (BytesIO(b'{"path": '), "tree.jsonl")}, page="/concepts/")
    assert page.status_code == 400
    assert text(page, "#import [role=alert]").startswith("tree.jsonl")


def test_an_answer_is_pinned_and_taken_back(site, editor, articles):
    offered = html(editor.get("/concepts/answers/?id=freezers&attribute=troubleshooting&q=oven", headers=PIECE))
    form = {node.attributes["name"]: node.attributes["value"] for node in offered.css_first("form").css("input")}
    page = editor.post(
        "/concepts/answers/pin", data=form | {"_page": "/concepts/show?id=freezers"}, follow_redirects=True
    )
    assert "Pinnedtroubleshooting" in text(page)
    assert [(pin.index, pin.document) for pin in site.project.answers.pins()] == [(articles, form["document"])]
    editor.post("/concepts/answers/unpin", data=form)
    assert not site.project.answers.pins()


def test_try_it_shows_the_path_and_marks_the_evidence(editor):
    page = editor.submit("/try/", {"text": "The robot vacuum cannot find its dock and has lost the map."})
    assert text(page, "#tried .path") == "Floor careVacuum cleanersRobot vacuums"
    assert "robot" in text(page, "mark")
    assert text(editor.submit("/try/", {"any": ""}), "textarea")
    assert editor.submit("/try/", {"text": "oven", "error_rate": "nan"}).status_code == 400


def test_settings_are_checked_saved_and_never_silently_overwritten(site, admin, concepts):
    page = html(admin.get("/settings/"))
    form = {node.attributes["name"]: node.attributes["value"] for node in page.css("main input")}
    form |= {node.attributes["name"]: node.css_first("[selected]").attributes["value"] for node in page.css("select")}
    assert admin.post("/settings/save", data=form | {"error_rate": "250"}).status_code == 400
    assert admin.post("/settings/save", data=form | {"learner": "oracle"}).status_code == 400
    admin.post("/settings/save", data=form | {"error_rate": "2,5", "field_text": "text, summary"})
    assert (site.project.settings.error_rate, site.project.settings.fields.text) == (0.025, ("text", "summary"))
    refused = admin.post("/settings/save", data=form)
    assert (refused.status_code, text(refused, ".saved-now")) == (409, "Saved now: 2.5 Saved now: text, summary")


def test_link_patterns_are_added_checked_kept_and_removed(site, admin, concepts):
    def save(**typed):
        return sent(admin, admin.get("/settings/"), "main .primary", **typed)

    refused = save(link_pattern_1="POL-(")
    assert "is not valid RE2" in text(refused, "[role=alert]")
    assert html(refused).css_first("[name=link_pattern_1]").attributes["value"] == "POL-("

    save(link_pattern_1=r" DIN (\d+)", link_pattern_1_target=r"din-\1", link_pattern_1_relation="repeals")
    save(link_pattern_2="POL-[0-9]+", link_field_1="supersedes", link_field_1_relation="amends", eu_citations=[])
    patterns = LinkPattern(r" DIN (\d+)", r"din-\1", "repeals"), LinkPattern("POL-[0-9]+")
    assert site.project.settings.links == LinkSettings(False, patterns, (LinkField("supersedes", "amends"),))
    save(link_pattern_1="", link_field_1=" ")
    assert site.project.settings.links == LinkSettings(False, patterns[1:])


def test_once_a_model_is_published_an_editor_changes_neither_language_nor_error_rate(site, editor, concepts):
    before = site.project.settings
    assert editor.submit("/start/train", {"language": "de", "error_rate": "50"}).status_code == 409
    editor.submit("/concepts/import", {"file": (BytesIO(b"Garten"), "tree.txt"), "language": "de"})
    assert (site.project.settings, concepts.taxonomy().find("Garten").parents) == (before, ())
    assert not html(editor.get("/concepts/")).css("[name=language]")


@pytest.mark.parametrize("url", ["/rules/?concept=zzzz", "/rules/edit?id=gone", "/publish/?model=gone"])
def test_an_old_link_leads_on_to_a_page_and_not_to_a_command(editor, url):
    page = editor.get(url)
    assert (page.status_code, html(page).css(".lead code")) == (404, [])


def test_an_admin_invites_users_into_teams_but_cannot_remove_the_last_admin(site, admin):
    site.accounts.add("earlier", "reader", ["Support"])
    page = admin.submit("/settings/users/", {"name": "new", "role": "editor", "new_teams": "support, Legal,"})
    assert site.accounts.get("new").teams == ("Support", "Legal")
    assert "sign in as new" in text(site.stranger().get(text(page, ".secret code")))

    demoted = {"name": "admin", "role": "editor", "active": "on", "seen": revision(site.accounts.get("admin"))}
    assert "only admin" in text(admin.submit("/settings/users/edit", demoted))
    assert site.accounts.get("admin").role == "admin"


def test_a_failed_upload_names_the_columns_and_keeps_the_field_names_to_be_mended(site, editor):
    table = BytesIO("Überschrift;Inhalt;Rubrik\r\nOfen;Er bleibt kalt.;Küche\r\n".encode("cp1252"))
    form, typed = "form[action$=examples]", {"field_text": "Inhlat", "field_categories": "Rubrik"}
    url = sent(editor, editor.get("/start/"), f"{form} button", file=(table, "Beispiele.csv"), **typed).request.url
    assert site.finished_job().state == "failed"
    page = editor.get(url)
    assert '"Überschrift", "Inhalt", "Rubrik"' in text(page, "[role=alert]")
    assert {name: html(page).css_first(f"{form} [open] [name={name}]").attributes["value"] for name in typed} == typed


def test_a_deleted_index_is_named_and_the_others_stay_within_reach(site, admin, articles, unique):
    site.project.ingest([{"id": "1", "text": "oven"}], gone := unique("a"))
    site.project.client.indices.delete(index=gone)
    advice, page = admin.get("/next-step"), admin.get("/review/")
    assert "is no longer attached" in text(admin.submit(f"/settings/indices/forget?index={gone}"))
    assert (text(advice, "h2"), page.status_code) == ("The index is gone", 404)
    assert text(page, "main select option") == f"{gone} {articles}"


def test_a_page_that_is_uploaded_again_replaces_itself(site, admin, client, unique):
    index = unique("uploads")
    for words in (b"The oven is cold.", b"The oven is hot."):
        admin.submit("/start/documents", {"new_index": index, "file": (BytesIO(words), "Ofen prüfen.txt")})
        assert site.finished_job().state == "done"
    admin.submit(f"/settings/indices/forget?index={index}")
    (hit,) = client.search(index=index)["hits"]["hits"]
    assert (hit["_id"], hit["_source"]["text"]) == ("uploads/Ofen prüfen.txt", "The oven is hot.")


def test_an_admin_attaches_an_index_files_it_and_detaches_it(site, admin, editor, client, unique):
    index = unique("theirs")
    client.index(index=index, id="1", document={"body": "The robot vacuum cannot find its dock."}, refresh=True)

    def upload(visitor, **target):
        return visitor.submit("/start/documents", {"file": (BytesIO(b'{"id": 1, "body": "x"}'), "a.jsonl"), **target})

    assert upload(editor, new_index=index).status_code == 403
    assert "another program's documents" in text(upload(admin, new_index=index))

    attach = {"name": index, "field_text": "body", "seen": revision(None)}
    assert admin.submit("/settings/indices/attach", attach).status_code == 400
    admin.submit("/settings/indices/attach", attach | {"versioning": "internal"}, page="/settings/indices/")
    assert "attached already" in text(admin.submit("/settings/indices/attach", attach | {"versioning": "external"}))
    listing, save = admin.get("/settings/indices/"), f"dialog form:has([name=name][value='{index}']) .primary"
    sent(admin, listing, save, field_title="heading")
    assert sent(admin, listing, save, field_date="day").status_code == 409
    assert site.project.fields(index).title == "heading"
    assert "another program's documents" in text(upload(editor, index=index))
    assert "Backlog1" in text(editor.get(f"/settings/indices/status?index={index}"), ".stat")

    editor.submit(f"/settings/indices/catch-up?index={index}")
    assert site.finished_job().outcome.summary == f'the index "{index}" is updated: 1 document changed'
    assert client.get(index=index, id="1")["_source"]["rubric"]["concept"] == "robot-vacuums"

    admin.submit(f"/settings/indices/forget?index={index}")
    assert editor.get(f"/?index={index}").status_code == 404
