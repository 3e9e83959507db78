"""The rule, group, seed and publish pages."""

from io import BytesIO

import pytest

from rubricator.core.documents import Document
from rubricator.core.editing.moves import moves
from rubricator.workflows.editing.releases import Releases
from support.forms import piece, sent
from support.sites import html, text


@pytest.fixture(scope="module")
def other(site):
    return site.signed_in("editor", "second")


def tried(editor, url="/rules/trial", **rule):
    return editor.submit(url, {"kind": "concept", "concept": "Irons", **rule}, headers={"X-Fragment": "/rules/edit"})


def test_a_wrong_pattern_is_marked_where_it_goes_wrong_even_before_a_target_is_chosen(editor):
    fault = tried(editor, concept="", pattern='<i> "steam iron')
    assert fault.status_code == 200
    assert not html(fault).css("i")
    fault = tried(editor, concept="", pattern='leak "steam iron')
    assert (text(fault, "[data-fault] mark"), "never closed" in text(fault, "[data-fault]")) == ('"', True)
    assert "Choose the concept" in text(tried(editor, concept="", pattern="leak"), ".empty")


def test_a_trial_shows_matches_precision_and_the_documents_that_would_change(trained, editor):
    examples = tried(editor, pattern="soleplate")
    assert set(text(examples, "mark").lower().split()) <= {"soleplate", "soleplates"}
    assert "Precision100%" in text(examples, ".stats")
    assert "would overrule the label" in text(tried(editor, pattern="dock", effect="always"), ".notice")
    impact = tried(editor, "/rules/impact", pattern="dock", effect="always")
    assert "Robot vacuums" in text(impact, "li")
    assert "Irons" in text(impact, "li .path")
    assert trained.rules.all() == []


def test_a_trial_leads_to_all_the_documents_that_would_change(editor):
    impact = tried(editor, "/rules/impact", pattern="dock OR salt OR water", effect="always")
    link, listed = html(impact).css_first("#see-all"), 0
    url = link.attributes["href"]
    assert "dock OR salt" in text(editor.get(url), "code")
    while url:
        page = html(piece(editor, url))
        listed += len(page.css(".list li"))
        url = (later := page.css_first("[rel=next]")) and later.attributes["href"]
    assert link.text() == f"See all {listed}"
    assert listed > 25


def test_two_editors_of_one_rule_get_a_conflict_and_keep_what_they_typed(trained, editor, other):
    new, twin = (each.get("/rules/edit?concept=irons") for each in (editor, other))
    assert "Not published yet" in text(sent(editor, new, "#rule .primary", pattern="soleplate"), "tbody")
    assert "has a rule with that pattern" in text(sent(other, twin, "#rule .primary", pattern="soleplate"))

    url = f"/rules/edit?id={trained.rules.all()[0].id}"
    first, second = editor.get(url), other.get(url)
    sent(editor, first, "#rule .primary", pattern="soleplate OR creases")
    refused = sent(other, second, "#rule .primary", pattern="soleplate OR linen")
    assert (refused.status_code, text(refused, "textarea")) == (409, "soleplate OR linen")
    assert not html(refused).css(".saved-now")
    (kept,) = trained.rules.all()
    assert kept.rule.pattern == "soleplate OR creases"
    sent(editor, editor.get(f"/rules/edit?id={kept.id}"), ".danger")
    assert trained.rules.all() == []


def test_a_suggestion_is_accepted_with_one_click_and_rules_go_out_and_in_as_a_table(trained, editor):
    offered = piece(editor, "/rules/suggested")
    pattern = html(offered).css_first("tbody code").text()
    sent(editor, offered, "tbody button")
    (accepted,) = trained.rules.all()
    assert accepted.rule.pattern == pattern
    assert f"rule-{accepted.id}" not in piece(editor, "/rules/suggested").text

    table = editor.get("/rules/export?format=xlsx").data
    trained.rules.remove(accepted.id)
    assert "1 new" in text(editor.submit("/rules/import", {"file": (BytesIO(table), "rules.xlsx")}, page="/rules/"))
    bad = (BytesIO(b"concept,pattern\nIrons,(steam\nIrons,steam\nKites,wind\n"), "bad.csv")
    refused = editor.submit("/rules/import", {"file": bad, "replace": "on"}, page="/rules/")
    assert [row.text()[:9] for row in html(refused).css("#bad-rows li")] == ["bad.csv:2", "bad.csv:4"]
    assert trained.rules.all() == [accepted]
    trained.rules.remove(accepted.id)


def test_groups_are_made_split_merged_and_dissolved(trained, editor, other):
    def members(name):
        return set(trained.groups.get(name).concepts)

    create = editor.get("/groups/")
    assert "already" in text(sent(editor, create, "#create .primary", name="Cooling", concepts="Irons"), "#create")
    made = sent(editor, create, "#create .primary", name="hot", concepts=["Irons", "Ovens"])
    stale = other.get("/groups/show?name=hot")
    assert members("hot") == {"irons", "ovens"}
    assert "troubleshooting" in text(made, ".grid thead")

    split = sent(editor, made, ".ticked button", new="pressing", concepts="irons")
    assert (members("hot"), members("pressing")) == ({"ovens"}, {"irons"})
    assert sent(other, stale, "#rename .primary", new="warm").status_code == 409

    sent(editor, split, "#merge .primary", into="small appliances")
    sent(editor, editor.get("/groups/show?name=hot"), ".danger")
    assert "irons" in members("small appliances")
    assert {"hot", "pressing", "warm"}.isdisjoint(group.name for group in trained.groups.all())


def test_a_proposal_shows_its_overlap_and_is_accepted_once(trained, editor):
    proposal, page = trained.groups.proposals()[0], piece(editor, "/groups/proposals")
    assert html(page).css_first(".overlap").text() == f"{proposal.overlap:.0%}"
    assert "Proposed" in text(piece(editor, "/groups/grid"), ".grid")
    sent(editor, page, "form button")
    assert set(proposal.concepts) <= set(trained.groups.get(proposal.name).concepts)
    assert sent(editor, page, "form button").status_code in (404, 409)


def test_a_seeds_documents_are_labelled_and_a_second_editor_gets_a_conflict(trained, articles, editor, other):
    def labels():
        return {each.id: each.attribute for each in trained.seeds.documents("robot-vacuums", index=articles)}

    first, second = (piece(each, "/seeds/?concept=robot-vacuums") for each in (editor, other))
    assert "Tick the documents" in text(sent(editor, first, ".primary", attribute="pairing"), "[role=alert]")
    sent(editor, first, ".primary", ids="help-007", attribute="pairing")
    assert sent(other, second, ".primary", ids="help-007", attribute="networks").status_code == 409
    assert trained.attributes.seeds()["robot-vacuums"]["pairing"] == 1

    sent(editor, editor.get("/seeds/"), "#rename .primary", name="pairing", new="connecting")
    assert "connecting" in text(piece(editor, "/seeds/"), "tbody")
    sent(editor, piece(editor, "/seeds/?concept=robot-vacuums"), "[name=clear]", ids="help-007")
    assert labels()["help-007"] is None


def test_accepting_a_discovered_attribute_leaves_the_labels_that_were_given(trained, articles, editor):
    def labels():
        return {each.id: each.attribute for each in trained.seeds.documents("dishwashers", index=articles)}

    before = labels()
    sent(editor, piece(editor, "/seeds/?concept=dishwashers&view=discovered"), ".primary", attribute="renamed")
    changed = {each: label for each, label in labels().items() if label != before[each]}
    assert {(before[each], label) for each, label in changed.items()} == {(None, "renamed")}


def test_a_new_model_is_compared_published_and_rolled_back_once(trained, articles, site, editor, other):
    old = trained.workspace.published_id()
    trained.rules.add("dock", concept="Irons", effect="always")
    trained.concepts.edit("ovens", label="Cookers")
    assert "Rules added" in text(piece(editor, "/publish/unpublished"), "li")
    new = trained.train(publish=False).model
    trained.rules.add("linen", concept="Irons")

    page, stale = editor.get("/publish/"), other.get("/publish/")
    quality = piece(editor, f"/publish/quality?model={new}")
    assert "rules added (1)" in text(quality, ".notice")
    assert "Ovens → Cookers" in text(quality, "#changes")
    assert len(html(quality).css_first("#curves svg").css("polyline")) == 2
    movement = Releases(trained.workspace).movement(new, articles)
    assert movement.read == movement.total == trained.search(articles).total
    assert next(move for move in movement.moves if move.id == "help-007").direction == "elsewhere"
    assert "Irons" in text(piece(editor, f"/publish/moves?model={new}&direction=elsewhere"), "tbody")

    oven = [Document("oven", "Oven door", "The fan oven does not heat, and its grill element stays cold.")]
    assert not list(moves(trained.workspace.model(), trained.workspace.model(new), oven))

    published = sent(editor, page, ".candidate button")
    assert trained.workspace.published_id() == new
    assert f"has not read {movement.total} documents in “{articles}”" in text(published, "#behind")
    assert text(editor.get("/next-step"), "h2") == "Update the documents"
    sent(editor, published, "#behind button")
    assert site.finished_job().state == "done"
    assert trained.client.get(index=articles, id="help-007")["_source"]["rubric"]["concept"] == "irons"
    assert not html(editor.get("/publish/")).css("#behind")
    assert "editor published the model" in text(sent(other, stale, ".candidate button"), "[role=alert]")
    sent(editor, published, "button[title^=Publish]")
    assert sent(editor, published, "button[title^=Publish]").status_code == 409
    assert trained.workspace.published_id() == old
    assert not html(editor.get("/publish/")).css(".candidate")


def test_a_form_for_a_concept_that_a_colleague_deleted_never_comes_back_on_its_parents_page(empty_site):
    concepts, editor = empty_site.project.concepts, empty_site.signed_in("editor")
    concepts.add("Hobs", concepts.add("Kitchen").id)
    page = editor.get("/concepts/show?id=hobs")
    concepts.delete("hobs")
    refused = sent(editor, page, "form[action$='/edit'] button.primary", label="Cooktops")
    assert 'no concept "hobs" any more' in text(refused, "body")
    assert html(refused).css_first("input[value=Cooktops]") is None


def test_an_import_shows_its_conflicts_with_editors_and_takes_the_files_side_only_when_told_to(empty_site):
    concepts, editor = empty_site.project.concepts, empty_site.signed_in("editor")

    def imported(label, url="/concepts/import", **options):
        return editor.submit(url, {"file": (BytesIO(f"id,label\nhobs,{label}\n".encode()), "tree.csv"), **options})

    imported("Hobs")
    concepts.edit("hobs", label="Cooktops")
    assert "nothing has changed" in text(imported("Hobs"), ".notice")
    conflict = 'its label is "Cooktops" here, and "Rings" in the file'
    assert conflict in text(imported("Rings", "/concepts/import/preview"), "#conflicts")
    assert conflict in text(imported("Rings"), ".notice")
    assert concepts.taxonomy()["hobs"].label == "Cooktops"
    imported("Rings", overwrite="on")
    assert concepts.taxonomy()["hobs"].label == "Rings"
