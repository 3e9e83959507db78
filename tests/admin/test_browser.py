"""What only a browser can show: the guided start from end to end, and our scripts."""

import re
from threading import Event

import pytest
from playwright.sync_api import expect

from rubricator import sample
from rubricator.core.taxonomy.concepts import ConceptRecord
from rubricator.project import Project
from rubricator.workflows.accounts.access import Access
from rubricator.workflows.jobs import Jobs, Outcome


@pytest.fixture(scope="module")
def shop(client, module_unique):
    project = Project(client, module_unique("shop"))
    paths = [("Kitchen", "Ovens"), ("Kitchen", "Hobs"), ("Garden",), *(("Parts", f"Part {n}") for n in range(70))]
    project.concepts.import_records([ConceptRecord(path) for path in paths])
    return project


def test_an_empty_project_leads_from_the_first_link_to_filed_documents(browse, project, tmp_path):
    page = browse(project, role=None)
    page.goto(f"/welcome/{Access(project.workspace).setup_link()}")
    page.get_by_label("Name").fill("first")
    page.get_by_label("Password", exact=True).fill("plum kettle orbit")
    page.get_by_label("Password again").fill("plum kettle orbit")
    page.keyboard.press("Enter")

    page.get_by_label("Taxonomy file").set_input_files(sample.CONCEPTS)
    expect(page.get_by_text("The project would have 30 concepts")).to_be_visible()
    page.get_by_role("button", name="Import concepts").click()
    expect(page.get_by_text("30 added")).to_be_visible()

    (examples := tmp_path / "labelled.jsonl").write_bytes(sample.EXAMPLES.read_bytes() + b"not a record\n")
    page.get_by_label("Files of examples").set_input_files(examples)
    page.get_by_role("button", name="Upload examples").click()
    page.get_by_text("1 record could not be used").click()
    expect(page.locator(".notice li")).to_have_text(re.compile(r"^labelled\.jsonl:\d+: "))

    page.get_by_role("button", name="Train and publish").click()
    expect(page.get_by_text("Trained and published a model of 30 concepts")).to_be_visible()

    page.get_by_label("Files of documents").set_input_files(sample.ARTICLES)
    page.get_by_role("button", name="Upload documents").click()
    expect(page.get_by_text("Added 82 documents")).to_be_visible()
    page.get_by_role("link", name="See the overview").click()
    expect(page.get_by_role("img", name="82 documents")).to_be_visible()
    expect(page.get_by_text("Everything is published")).to_be_visible()

    page.get_by_role("link", name="Try it").click()
    page.get_by_label("Text", exact=True).fill("The robot vacuum cannot find its dock.")
    expect(page.locator("#tried .path").first).to_contain_text("Robot vacuums")


def test_the_tree_opens_on_demand_and_is_searched_as_one_types(browse, shop):
    page = browse(shop)
    page.goto("/concepts/")
    expect(page.get_by_role("link", name="Ovens")).to_have_count(0)
    page.locator("summary", has_text="Concepts under Kitchen").press("Enter")
    expect(page.get_by_role("link", name="Ovens")).to_be_visible()
    page.get_by_label("Find a concept").fill("part 42")
    expect(page.locator(".tree li")).to_have_count(1)


def test_a_concept_is_moved_by_keyboard_and_a_refusal_reopens_the_dialog(browse, shop):
    page = browse(shop)
    page.goto("/concepts/show?id=kitchen")
    page.get_by_role("button", name="Move", exact=True).press("Enter")

    def pick(label):
        page.get_by_role("combobox", name="Parents").fill(label[:3])
        expect(page.get_by_role("option", selected=True)).to_contain_text(label)
        page.keyboard.press("Enter")
        page.keyboard.press("Enter")

    pick("Ovens")
    expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("cannot lie under itself")
    assert page.url.endswith("/concepts/show?id=kitchen")
    page.get_by_role("button", name="Remove Ovens").press("Enter")
    pick("Garden")
    expect(page.get_by_text('"Kitchen" is moved')).to_be_visible()
    assert shop.concepts.taxonomy()["kitchen"].parents == ("garden",)
    shop.concepts.edit("kitchen", parents=())


def test_deleting_asks_first(browse, shop):
    page = browse(shop)
    page.goto("/concepts/show?id=hobs")
    page.get_by_role("button", name="Delete").click()
    page.get_by_role("button", name="Cancel").click()
    assert "hobs" in shop.concepts.taxonomy()
    page.get_by_role("button", name="Delete").click()
    page.get_by_role("button", name="Go ahead").click()
    expect(page.get_by_text("The concept is deleted")).to_be_visible()


def test_the_end_of_a_job_leaves_what_is_being_typed(browse, shop):
    page, end = browse(shop, "admin"), Event()
    Jobs(shop.workspace).start("Waiting", lambda _: Outcome(f"Waited: {end.wait(60)}"))
    page.goto("/settings/indices/")
    (name := page.get_by_label("Index, alias or pattern")).fill("half-typed")
    end.set()
    expect(page.get_by_role("status")).to_contain_text("Waiting has ended")
    expect(name).to_have_value("half-typed")
    page.get_by_role("link", name="See how it went").click()
    expect(page.get_by_text("Waited: True")).to_be_visible()


def test_pages_fit_a_phone_and_its_menu_opens(browse, shop):
    page = browse(shop, "admin", viewport={"width": 320, "height": 640})
    for url in ("/start/", "/concepts/", "/concepts/show?id=ovens", "/settings/", "/settings/users/", "/account/"):
        page.goto(url)
        assert page.locator("html").evaluate("root => root.scrollWidth") == 320, url
    page.get_by_role("button", name="Menu").click()
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_text("You are signed out")).to_be_visible()
