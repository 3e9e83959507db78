import docx
import pytest
from playwright.sync_api import expect

from support.acts import CAGES, HEAT, HENS, RICE, SLAUGHTER, TRANSPORT, acts, law, shelved  # noqa: F401
from support.sites import Site, html, text

MARKUP = '<i title="x">&amp;</i>'


def test_a_reader_builds_a_dossier_sees_a_new_amendment_and_exports_it(browse, law, acts, tmp_path):  # noqa: F811
    page = browse(law, "reader", "ann")
    page.goto(f"/search/?index={acts}")
    page.get_by_label("Words or a question").fill("animal welfare")
    page.get_by_role("button", name="Search").click()
    expect(page.locator("#total")).to_have_text("7 documents")
    expect(page.locator("#clusters")).to_contain_text("Coverage")

    hit = page.locator(".hit", has_text="9005/1999 of")
    hit.get_by_role("button", name="Note", exact=True).click()
    hit.get_by_label("Keywords").fill("poultry=5")
    hit.get_by_role("button", name="Save the note").click()
    page.get_by_role("link", name="My notes").click()
    expect(page.locator("#clusters .chip")).to_have_text(["poultry 1", "Other 6"])
    page.get_by_text("Settings", exact=True).click()
    page.get_by_label("Stop words").fill("poultry")
    expect(page.locator("#clusters .chip")).to_have_count(0)
    assert law.reader("ann").viewpoints.profile().stop_words == ("poultry",)

    page.get_by_role("link", name="Similar words").click()
    page.get_by_role("button", name="Save to a dossier").click()
    page.get_by_label("All clusters").check()
    page.locator("#gather").get_by_role("button", name="Save").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Animal welfare")
    expect(page.locator(".act")).to_have_count(7)
    expect(page.locator(".act.repealed h3")).to_contain_text("9003/98")
    expect(page.get_by_text("no official consolidation")).to_be_visible()
    transport = page.locator(".act", has=page.get_by_role("heading", name=TRANSPORT["title"], exact=True))
    transport.get_by_label("Rank 4 of 5").click()
    expect(transport.locator(".history b")).to_have_text(["Amended", "Corrected"])
    arrangement = page.locator(".act h3").all_inner_texts()

    law.ingest([HEAT], acts)
    page.reload()
    expect(page.locator("#news")).to_contain_text(f"Amended by {HEAT['title']}")
    expect(transport.locator(".history b")).to_have_text(["Amended", "Amended", "Corrected"])
    newest = transport.locator(".history > li").nth(1)
    expect(newest.locator(".badge")).to_have_text("New")
    expect(newest.get_by_text("more than 30 degrees")).to_be_visible()
    expect(page.locator(".act h3")).to_have_text(arrangement)

    page.get_by_role("button", name="Export").click()
    with page.expect_download() as exported:
        page.get_by_role("link", name="Word").click()
    assert exported.value.suggested_filename == "Animal welfare.docx"
    exported.value.save_as(file := tmp_path / "dossier.docx")
    words = "\n".join(paragraph.text for paragraph in docx.Document(file).paragraphs)
    assert "more than 30 degrees" in words
    assert "ranked 4 of 5" in words
    assert "poultry" not in words


def test_a_team_arranges_a_dossier_and_others_only_read_what_is_shared(law, shelved):  # noqa: F811
    site = Site(law)
    bob, cat, eve = (site.signed_in("reader", *who) for who in [("bob", ["vets"]), ("cat", ["vets"]), ("eve", [])])
    address = bob.submit("/dossiers/", {"title": "Birds", "index": shelved}).request.path
    entry, change, arrange = f"{address}/entry", f"{address}/change", f"{address}/arrange"
    bob.submit(entry, {"document": [HENS["id"], CAGES["id"], RICE["id"]], "add": ""})
    bob.submit("/search/note", {"index": shelved, "document": HENS["id"], "keywords": "merger"})
    assert cat.get(address).status_code == cat.get(f"{address}/export").status_code == 404

    bob.submit(change, {"do": "share", "sharing": "everyone:vets"})
    cat.submit(change, {"do": "add-folder", "name": "Later"})
    cat.submit(entry, {"document": RICE["id"], "folder": "Later"})
    cat.submit(change, {"do": "rename-folder", "folder": "Later", "name": "Crops"})
    cat.submit(entry, {"document": CAGES["id"], "position": 1})
    cat.submit(entry, {"document": HENS["id"], "comment": "Ends in 2095"})
    assert text(bob.get(arrange), "main > .card h2") == "In no folder Crops"
    assert text(bob.get(address), "#news li") == "Regulation 9005/1999 · Comment by cat"
    assert not html(bob.submit(f"{address}/seen", page=address)).css("#news")

    page = eve.get(address)
    assert [node.text() for node in html(page).css(".act h3")] == [each["title"] for each in (CAGES, HENS, RICE)]
    assert "merger" in text(bob.get(address))
    assert "merger" not in text(page) + text(eve.get(f"/search/document?index={shelved}&id={HENS['id']}"))
    assert not html(page).css(".act form")
    assert eve.submit(entry, {"document": HENS["id"], "remove": ""}).status_code == 403


def test_a_refused_save_leaves_no_empty_dossier(law, shelved):  # noqa: F811
    fay, form = Site(law).signed_in("reader", "fay"), {"index": shelved, "what": "search", "q": "hens", "title": "Hens"}
    assert fay.submit("/dossiers/gather", form | {"size": 5000}).status_code == 400
    assert "Added 2 documents" in text(fay.submit("/dossiers/gather", form | {"size": 20}))
    assert [each.size for each in law.reader("fay").dossiers.all() if each.owner == "fay"] == [2]


def test_a_document_goes_only_into_a_dossier_on_its_index(law, shelved, unique):  # noqa: F811
    law.ingest([HENS], other := unique())
    dossier = law.reader("gus").dossiers.create("Elsewhere", other)
    form = {"index": shelved, "what": "document", "document": HENS["id"], "dossier": dossier.id}
    status = Site(law).signed_in("reader", "gus").submit("/dossiers/gather", form).status_code
    law.indices.forget(other)
    assert status == 400


def test_users_text_stays_text_on_every_page(law, unique):  # noqa: F811
    record = {"id": f"a/../{MARKUP}?#", "title": "a <ACME> b", "text": f"{SLAUGHTER['text']} <ACME>"}
    law.ingest([record], index := unique())
    dan, where = Site(law).signed_in("reader", "dan"), {"index": index, "document": record["id"]}
    dan.submit("/search/note", where | {"keywords": "<i>k</i>", "comment": MARKUP})
    dan.submit("/dossiers/gather", where | {"what": "document", "title": MARKUP, "folder": MARKUP})
    address = f"/dossiers/{law.reader('dan').dossiers.get(MARKUP).id}"
    dan.submit(f"{address}/entry", where | {"comment": MARKUP})
    results = dan.get(f"/search/?index={index}&q=acme")
    document = dan.get(html(results).css_first(".hit h3 a").attributes["href"])
    for page in (results, document, dan.get("/dossiers/"), dan.get(address), dan.get(f"{address}/arrange")):
        assert MARKUP in text(page)
        assert not html(page).css("i, acme")
    law.indices.forget(index)
    assert dan.get(address).status_code == dan.get(f"{address}/export").status_code == 404


def test_adding_a_held_document_to_another_folder_moves_it(law, shelved):  # noqa: F811
    dossiers, hal = law.reader("hal").dossiers, Site(law).signed_in("reader", "hal")
    key = dossiers.create("Moving", shelved).id
    form = {"index": shelved, "what": "document", "document": HENS["id"], "dossier": key}
    for folder, said in [("Old", "Added to “Old”"), ("New", "Moved to “New”"), ("", "It is in “New”")]:
        assert said in text(hal.submit("/dossiers/gather", form | {"folder": folder}, page="/dossiers/"))
    assert dossiers.get(key).locate(HENS["id"])[0].name == "New"


@pytest.mark.parametrize(("watched", "folder"), [("nothing", "Acts"), ("degrees", "Found")])
def test_news_show_in_the_list_and_are_added_to_the_folder_that_they_belong_in(law, acts, watched, folder):  # noqa: F811
    dossiers, ida = law.reader("ida").dossiers, Site(law).signed_in("reader", "ida")
    key = dossiers.create("Watching", acts).id
    dossiers.add(key, [TRANSPORT["id"]], "Acts")
    dossiers.add_search(key, watched, size=0, folder="Search")
    dossiers.rename_folder(key, "Search", "Found")
    count = html(ida.get("/dossiers/")).css_first("td [data-load]").attributes["data-load"]
    assert text(ida.get(count), "body") == "Nothing"
    law.ingest([HEAT], acts)
    assert text(ida.get(count), "body").endswith(" new")
    last = html(ida.get(f"/dossiers/{key}")).css("#news li form")[-1]
    ida.submit(f"/dossiers/{key}/entry", {n.attrs["name"]: n.attrs["value"] for n in last.css("input")} | {"add": ""})
    assert dossiers.get(key).locate(HEAT["id"])[0].name == folder
