"""Reloading a page that shows a secret, and what has to stay in sight where room is short."""

import re

import pytest
from playwright.sync_api import expect

from rubricator.core.taxonomy.concepts import ConceptRecord
from support.sites import html, text
from support.waiting import eventually

PHONE = {"width": 360, "height": 700}


def fields_of(page, button):
    form = html(page).css_first(f"form:has({button})")
    return {each.attributes["name"]: each.attributes["value"] for each in form.css("input[type=hidden]")}


def test_reloading_leaves_a_new_link_good_and_a_new_click_replaces_it(site, admin):
    button = f'[aria-label="New link for {site.user("reader", "forgetful")}"]'
    form = fields_of(admin.get("/settings/users/"), button)
    link = text(shown := admin.submit("/settings/users/", form), ".secret code")
    assert "has not been replaced" in admin.submit("/settings/users/", form).text
    assert site.stranger().get(link).status_code == 200

    assert text(admin.submit("/settings/users/", fields_of(shown, button)), ".secret code") not in ("", link)
    assert site.stranger().get(link).status_code == 404


def test_reloading_makes_no_second_token(site, reader):
    form = {**fields_of(reader.get("/account/"), "[name=label]"), "label": "Site search"}
    assert [len(html(reader.submit("/account/", form)).css(".secret")) for _ in range(2)] == [1, 0]
    assert len(site.access.tokens("reader")) == 1


def test_a_key_works_as_the_capital_that_the_page_shows(browse, trained, articles):
    page = browse(trained)
    page.goto(f"/review/?index={articles}")
    page.keyboard.press("Shift+F")
    expect(page.locator("dialog#elsewhere")).to_be_visible()


@pytest.mark.parametrize("url", ["/settings/users/", "/account/", "/rules/"])
def test_a_tables_buttons_stay_in_sight_on_a_phone(browse, site, url):
    name = site.user("admin", "someone.with.a.long.name@example.org", ["Customer documentation"])
    site.access.make_token(name, "The search box of the help centre")
    site.project.rules.add('"drain pump" OR "rinse aid"', concept="Dishwashers")
    page = browse(site.project, "admin", name, viewport=PHONE)
    page.goto(url)
    box = page.locator("tbody tr > :last-child :is(a, button)").last.bounding_box()
    assert box["x"] + box["width"] <= PHONE["width"]


def test_the_picker_shows_the_end_of_a_long_path(browse, project):
    path = ("Large household appliances", "Appliances for the kitchen", "Spare parts and accessories", "Door seals")
    project.concepts.import_records([ConceptRecord(path)])
    page = browse(project, viewport=PHONE)
    page.goto("/concepts/")
    page.get_by_role("button", name="Add a concept").click()
    page.get_by_label("Under", exact=True).fill("seals")
    page.get_by_role("option", name=re.compile("^Door seals")).click()
    page.keyboard.press("Tab")
    box = page.get_by_label("Under", exact=True)
    eventually(lambda: box.evaluate("e => e.scrollLeft > 0 && e.scrollWidth - e.clientWidth - e.scrollLeft < 2"))
