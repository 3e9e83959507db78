"""What a reader sees is what a click gives."""

import re

import pytest
from playwright.sync_api import expect

from rubricator.workflows.accounts.access import Access
from support.acts import HENS, law, shelved  # noqa: F401

PASSWORD = "plum kettle orbit"


@pytest.fixture(scope="module")
def with_backed_off(trained, articles):
    find = trained.workspace.published_taxonomy().find
    for attribute, guess in [("installation", "Built-in dishwashers"), ("installation", "Ovens"), ("tips", "Ovens")]:
        kitchen = find("Kitchen").id
        rubric = {"status": "backed-off", "concept": kitchen, "path": kitchen, "guess": find(guess).id}
        document = {"title": "A tank", "rubric": rubric | {"attribute": attribute}}
        trained.client.index(index=articles, document=document, refresh=True)
    return trained


def number(words):
    return int(re.search(r"\d+", words)[0])


def unfold(page):
    """Opens every branch of the facet, and waits for all that is fetched."""
    while page.locator("details:is(.branch, .rest):not([open])").count():
        page.evaluate("document.querySelectorAll('.branch, .rest').forEach((each) => (each.open = true))")
        expect(page.locator("details[open] > [data-load]:empty")).to_have_count(0)
    expect(page.get_by_text("Clustering…")).to_have_count(0)


@pytest.mark.parametrize(
    ("search", "then"),
    [
        pytest.param("q=gasket", None, id="words"),
        pytest.param("q=tank&concept=Dishwashers&attribute=installation", None, id="facets"),
        pytest.param("q=gasket&view=stc", "#clusters .chip", id="cluster"),
        pytest.param("q=tank&concept=Dishwashers", ".notice .count", id="backed-off"),
        pytest.param("q=Why+is+my+iron+blinking%3F", None, id="answers"),
        pytest.param("q=Which+gasket%3F&concept=Laundry", None, id="answers-under-a-facet"),
    ],
)
def test_every_count_leads_to_that_many_results(browse, with_backed_off, search, then):
    page = browse(with_backed_off, "reader")
    page.goto(f"/search/?{search}")
    if then:
        page.locator(then).first.click()
        expect(page.get_by_label(re.compile("^Remove (Cluster|Backed off)"))).to_be_visible()
    unfold(page)
    # The clicks lead to a second tab, so that the page need not be loaded and unfolded again for each.
    with page.expect_popup() as opened:
        page.evaluate("window.open('', 'beside')")
    page.evaluate("document.querySelectorAll('.count').forEach((each) => (each.closest('a').target = 'beside'))")
    beside, counts = opened.value, page.locator(".count").all()
    assert len(counts) > 2
    for count in counts:
        shown = number(count.inner_text())
        with beside.expect_navigation():
            count.dispatch_event("click")
        assert number(beside.locator("#total").inner_text()) == shown, beside.url
        assert beside.locator(".hit").count() == min(shown, 10), beside.url


def test_an_answer_opens_at_its_paragraph(browse, trained, unique):
    filler = "The oven is tested at the factory before it is packed, wrapped and sent to the shop that sells it.\n\n"
    answer = "To change the lamp of the oven, unscrew its glass cover, pull out the old bulb and push in a new one."
    trained.ingest(
        [{"id": "manual", "title": "Oven manual", "text": filler * 600 + answer + "\n\n" + filler * 40}],
        index := unique(),
    )
    page = browse(trained, "reader")
    page.goto(f"/search/?index={index}&q=How+do+I+change+the+oven+lamp%3F")
    expect(page.locator(".snippet")).to_have_text(answer)
    page.get_by_role("link", name="Oven manual").click()
    trained.indices.forget(index)
    expect(page.locator("#answer")).to_have_text(answer)
    expect(page.locator("#answer")).to_be_in_viewport()
    expect(page.locator("mark")).to_have_text(["change", "lamp", "oven"])


def test_a_note_outlives_the_end_of_the_sign_in(browse, law, shelved):  # noqa: F811
    page, access = browse(law, role=None), Access(law.workspace)
    page.goto(f"/welcome/{access.setup_link()}")
    page.get_by_label("Name").fill("joe")
    page.get_by_label("Password", exact=True).fill(PASSWORD)
    page.get_by_label("Password again").fill(PASSWORD)
    with page.expect_navigation():
        page.keyboard.press("Enter")
    page.goto(f"/search/document?index={shelved}&id={HENS['id']}")
    page.get_by_role("button", name="Note", exact=True).click()
    page.get_by_label("Comment").fill("A long thought")
    page.get_by_label("Who can read it").select_option("everyone")
    page.context.clear_cookies()
    page.get_by_role("button", name="Save the note").click()
    page.get_by_label("Name").fill("joe")
    page.get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("not saved yet")
    page.get_by_role("button", name="Save the note").click()
    expect(page.locator(".note")).to_contain_text("Everyone A long thought", use_inner_text=True)
    expect(page.get_by_role("dialog")).to_have_count(0)


def test_a_very_long_keyword_does_not_widen_a_page(browse, law, shelved):  # noqa: F811
    desk = law.reader("kim")
    desk.notes.write(shelved, HENS["id"], "w" * 190, comment="m" * 400, sharing="everyone")
    dossier = desk.dossiers.share(desk.dossiers.create("Wide", shelved).id, "everyone").id
    desk.dossiers.add(dossier, [HENS["id"]], "w" * 190)
    page = browse(law, "reader", viewport={"width": 400, "height": 700})
    places = f"/search/?index={shelved}&q=hens&view=community", f"/search/document?index={shelved}&id={HENS['id']}"
    for url in (*places, f"/dossiers/{dossier}", f"/dossiers/{dossier}/arrange"):
        page.goto(url)
        unfold(page)
        assert page.locator("html").evaluate("root => root.scrollWidth") == 400, url
