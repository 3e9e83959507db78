from urllib.parse import urlencode

import pytest

from rubricator.core.clustering.profile import Profile
from rubricator.workflows.readers.browsing import is_question
from support.acts import JOURNEYS, TRANSPORT, acts, law  # noqa: F401
from support.sites import Site, html, text


def search(visitor, **arguments):
    return visitor.get("/search/?" + urlencode(arguments, doseq=True))


def follow(visitor, page, selector, words):
    link = next(node for node in html(page).css(selector) if words in " ".join(node.text().split()))
    return visitor.get(link.attributes["href"])


def total(page):
    return int(text(page, "#total").split()[0])


def titles(page):
    return [node.text() for node in html(page).css(".hit h3")]


@pytest.mark.parametrize(
    ("typed", "expected"),
    [("how to descale", True), ("Miksi pesukone vuotaa?", True), ("can opener", False), ("WHO guidelines", False)],
)
def test_questions_are_told_from_words(typed, expected):
    assert is_question(typed) == expected


def test_words_are_highlighted_and_pages_follow_each_other(reader):
    first = search(reader, q="water")
    assert {node.text().lower()[:5] for node in html(first).css("mark")} == {"water"}
    second = follow(reader, first, ".pages a", "Next")
    assert len(titles(first)) == 10
    assert titles(second)
    assert not set(titles(first)) & set(titles(second))


def test_facets_add_up_side_by_side_and_narrow_downwards(reader):
    kitchen = follow(reader, search(reader), ".choice", "Kitchen")
    laundry = follow(reader, search(reader), ".choice", "Laundry")
    assert total(follow(reader, kitchen, ".choice", "Laundry")) == total(kitchen) + total(laundry)
    dishwashers = follow(reader, kitchen, ".choice", "Dishwashers")
    assert total(dishwashers) < total(kitchen)
    assert text(dishwashers, ".choice[aria-current]") == "Dishwashers"
    assert text(dishwashers, ".choice[aria-current] + .count") == str(total(dishwashers))
    narrowed = follow(reader, dishwashers, ".choice", "troubleshooting")
    assert set(text(narrowed, ".hit .badge.accent").split()) == {"troubleshooting"}
    assert total(follow(reader, narrowed, ".chip", "troubleshooting")) == total(dishwashers)


def test_a_concept_offers_the_documents_that_backed_off_above_it(site, reader, articles):
    find = site.project.workspace.published_taxonomy().find
    for title, stopped, guess in [
        ("Zeolite drying", "Kitchen", "Built-in dishwashers"),
        ("Zeolite filters", "Kitchen", "Coffee machines"),
        ("Zeolite powder", "Laundry", "Laundry"),
    ]:
        rubric = {
            "status": "backed-off",
            "concept": find(stopped).id,
            "path": find(stopped).id,
            "guess": find(guess).id,
        }
        site.project.client.index(index=articles, document={"title": title, "rubric": rubric}, refresh=True)
    page = search(reader, q="zeolite", concept="Dishwashers")
    assert titles(page) == []
    assert titles(follow(reader, page, ".notice a", "2 more documents")) == ["Zeolite drying", "Zeolite filters"]
    assert titles(follow(reader, page, ".notice a", "1 of them")) == ["Zeolite drying"]


def test_a_question_shows_its_reading_and_each_part_can_be_removed(reader):
    page = search(reader, q="Why does my dishwasher not drain?")
    assert text(page, "#reading b") == "Dishwashers troubleshooting"
    assert "Pin" not in text(page)
    assert text(follow(reader, page, "#reading a", "troubleshooting"), "#reading b") == "Dishwashers"
    assert text(follow(reader, page, "#reading a", "Dishwashers"), "#reading b") == "troubleshooting"
    assert not html(follow(reader, page, "#reading a", "words instead")).css("#reading")


def test_words_that_match_nothing_are_read_as_a_question(reader):
    assert "“dishwaser” as “dishwasher”" in text(search(reader, q="dishwaser"), "#reading")


def test_an_editor_pins_and_removes_answers(editor):
    page = search(editor, q="Why does my dishwasher not drain?")
    before, address = titles(page), page.request.full_path
    forms = [{n.attrs["name"]: n.attrs["value"] for n in form.css("input")} for form in html(page).css(".tools form")]
    assert titles(editor.submit("/search/pin", forms[2] | {"do": "pin"}, page=address))[0] == before[2]
    assert before[0] not in titles(editor.submit("/search/pin", forms[0] | {"do": "remove"}, page=address))
    for form in (forms[0], forms[2]):
        page = editor.submit("/search/pin", form | {"do": "unpin"}, page=address)
    assert titles(page) == before


def test_a_cluster_narrows_the_results_until_an_editor_bans_its_label(editor, articles):
    chip = html(editor.get("/search/clusters?q=water&view=stc")).css_first(".chip")
    label, size = chip.text().rsplit(maxsplit=1)
    assert total(editor.get(chip.attributes["href"])) == int(size)
    editor.submit("/search/ban", {"index": articles, "label": label})
    assert "That cluster is gone" in text(editor.get(chip.attributes["href"]))
    editor.submit("/search/allow", {"label": label})
    assert total(editor.get(chip.attributes["href"])) == int(size)


def test_an_editor_rejects_and_restores_a_link_on_the_document_s_page(law, acts):  # noqa: F811
    editor, address = Site(law).signed_in("editor"), f"/search/document/links?index={acts}&id={TRANSPORT['id']}"
    link = {"index": acts, "source": JOURNEYS["id"], "relation": "amends", "target": TRANSPORT["id"]}
    assert "Regulation (EC) No 9001/2005 is amended" in text(editor.get(address), "blockquote")
    editor.submit("/search/links/reject", link)
    assert "Amended by" not in text(editor.get(address), "body")
    editor.submit("/search/links/add", link | {"sentence": "<b>So it says</b>"})
    assert "<b>So it says</b>" in text(editor.get(address), "blockquote")


def first_cluster(visitor, **arguments):
    """The address of the largest cluster."""
    return html(visitor.get("/search/clusters?" + urlencode(arguments))).css_first(".chip").attributes["href"]


def test_a_cluster_s_link_gives_the_same_documents_to_a_reader_with_another_profile(site, reader):
    link, other = first_cluster(reader, q="water"), site.signed_in("reader", "fussy")
    site.project.reader("fussy").viewpoints.save_profile(Profile("lingo", cut=3, stemming=False))
    assert titles(other.get(link)) == titles(reader.get(link))
    assert "Cluster: " in text(other.get(link))


@pytest.mark.parametrize("what", ["search", "cluster"])
def test_saving_from_inside_a_cluster_saves_what_is_shown(site, reader, what):
    inside = reader.get(first_cluster(reader, q="water"))
    page = reader.get(html(inside).css("#filters .count")[-1].attributes["href"])
    form = {node.attrs["name"]: node.attrs["value"] for node in html(page).css("#gather [type=hidden]")}
    reader.submit("/dossiers/gather", form | {"what": what, "size": 20, "title": what})
    assert total(page) < total(inside)
    assert [entry.title for entry in site.project.reader("reader").dossiers.get(what).entries()] == titles(page)


def test_a_question_keeps_to_the_ticked_facets_and_a_click_keeps_the_question(reader):
    page = search(reader, q="How do I clean the filter?", concept="Laundry")
    assert all(path.text().startswith("Laundry") for path in html(page).css(".hit .path"))
    narrowed = follow(reader, page, ".choice", "cleaning and care")
    assert html(narrowed).css_first("[type=search]").attributes["value"] == "How do I clean the filter?"
    assert html(narrowed).css("#reading")
    assert set(text(narrowed, ".hit .badge.accent").split()) == {"cleaning", "and", "care"}


def test_the_pages_of_a_question_hold_each_of_its_documents_once(reader):
    page, seen = search(reader, q="Which water filter?"), []
    expected = total(page)
    while page:
        seen += titles(page)
        page = html(page).css("[rel=next]") and follow(reader, page, ".pages a", "Next")
    assert len(seen) == len(set(seen)) == expected > 60


def test_the_way_back_from_a_document_keeps_the_facets_and_the_page(reader):
    page = search(reader, q="water", concept="Kitchen", page=2)
    document = follow(reader, page, ".hit h3 a", "")
    assert titles(follow(reader, document, ".crumbs a", "Search")) == titles(page)


@pytest.mark.parametrize("typed", ["water", "Why is it leaking?"])
def test_a_page_past_the_end_is_the_last(reader, typed):
    page = search(reader, q=typed, page=500)
    assert titles(page)
    assert text(page, ".pages .muted").endswith(f"{total(page)} of {total(page)}")


def test_metadata_names_the_concepts_that_were_searched_for_and_keeps_namesakes_apart(reader):
    labels = text(reader.get("/search/clusters?q=filter&view=metadata"), ".chip")
    assert "Refrigeration > Filters" in labels
    assert "Vacuum cleaners > Filters" in labels
