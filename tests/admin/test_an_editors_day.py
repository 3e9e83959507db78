"""An editor's day in a browser, while a worker follows an index that another program wrote."""

import re
from functools import partial

from elasticsearch.helpers import bulk
from playwright.sync_api import expect

from rubricator import sample
from rubricator.workflows.worker import Pace, running
from support.projects import json_lines
from support.waiting import eventually

STRAY = {"id": "stray", "title": "Zebu quorum", "text": "Xylophone zebu quorum."}


def test_upload_train_write_a_rule_group_review_publish_and_roll_back(browse, project, unique):
    project.concepts.import_file(sample.CONCEPTS)
    index, articles = unique("articles"), [*json_lines(sample.ARTICLES.read_text()), STRAY]
    bulk(project.client, ({"_index": index, "_id": each["id"], "_source": each} for each in articles), refresh=True)
    project.indices.attach(index, "internal")
    page = browse(project, "editor")
    climate_counts = partial(wait_for_facet, page, project.client, index, "Home climate")

    upload_and_train(page)
    with running(project.worker(index, Pace(poll=0.05))):
        before = sum(each.rubric.get("lvl0") == "Home climate" for each in project.classify(articles))
        climate_counts(before)
        moving = write_a_rule(page)
        group_concepts(page)
        review_by_keyboard(page)
        climate_counts(before + 1)

        go(page, "Publish")
        page.get_by_role("button", name="Train a new model").click()
        expect(page.locator("#changes")).to_contain_text(re.compile("Examples added.*Rules added", re.S))
        page.locator("#moves").get_by_role("link", name="To another branch").click()
        expect(page.locator("#moves [aria-current]")).to_contain_text("To another branch")
        expect(page.locator("#moves tbody")).to_contain_text("Dehumidifiers")
        page.get_by_role("button", name="Publish it").click()
        expect(page.get_by_text("Published the model")).to_be_visible()
        climate_counts(before + 1 + moving)

        go(page, "Publish")
        page.get_by_role("button", name="Roll back").click()
        expect(page.get_by_text("Rolled back to the model")).to_be_visible()
        climate_counts(before + 1)

    go(page, "History")
    expect(page.get_by_role("row", name="Added a rule")).to_contain_text("editor")


def upload_and_train(page):
    page.goto("/")
    page.get_by_label("Files of examples").set_input_files(sample.EXAMPLES)
    page.get_by_role("button", name="Upload examples").click()
    expect(page.get_by_text("Read 220 records")).to_be_visible()
    page.get_by_role("button", name="Train and publish").click()
    expect(page.get_by_text("Trained and published")).to_be_visible()


def write_a_rule(page):
    """Returns the number of documents that the page says would change."""
    go(page, "Rules")
    page.get_by_role("link", name="New rule").click()
    pick(page, page.get_by_role("combobox", name="Concept", exact=True), "Dehumidifiers")
    page.get_by_label("A match").select_option("always")
    pattern = page.get_by_label("Pattern", exact=True)
    pattern.fill('title:"door racks')
    expect(page.locator("#fault")).to_contain_text("never closed")
    expect(pattern).to_have_attribute("aria-invalid", "true")
    pattern.press("End")
    pattern.press('"')
    expect(page.locator("#impact mark")).to_have_text("door racks")
    expect(page.locator("#fault")).to_be_empty()
    moving = int(page.locator("#impact .stat", has_text="Would change").locator("b").inner_text())
    page.get_by_role("button", name="Save the rule").click()
    expect(page.get_by_text("Not published yet")).to_be_visible()
    return moving


def group_concepts(page):
    go(page, "α-groups")
    page.get_by_role("button", name="New group").click()
    page.get_by_role("dialog").get_by_label("Name").fill("hot things")
    for label in ("Irons", "Microwaves"):
        pick(page, page.get_by_role("combobox", name="Concepts"), label)
    page.get_by_role("button", name="Make the group").click()
    expect(page.locator(".grid tbody th")).to_have_text(["Irons", "Microwaves"])


def review_by_keyboard(page):
    """Files the stray document wrongly, takes that back, and files it under a child."""
    go(page, "Review")
    expect(page.locator("#reason")).to_be_visible()
    page.goto("/review/?id=stray&under=")
    heading = page.locator(".case h2")

    def press(key):
        with page.expect_navigation():
            page.keyboard.press(key)

    def key_of(label):
        return page.locator(".option", has_text=label).first.get_attribute("data-key")

    page.keyboard.press("f")
    pick(page, page.locator("dialog :focus"), "Freezers")
    press("Enter")
    expect(page.get_by_role("status")).to_contain_text("Freezers")
    press("u")
    expect(heading).to_have_text("Zebu quorum")

    page.keyboard.press("a")
    attribute = page.locator("[name=attribute]:checked").input_value()
    if not page.get_by_text("At the top").count():
        press("b")
    press(key_of("Home climate"))
    press(key_of("Air conditioners"))
    expect(page.get_by_role("status")).to_contain_text(f'Home climate > Air conditioners, as "{attribute}"')


def go(page, section):
    with page.expect_navigation():
        page.get_by_role("navigation", name="Main").get_by_role("link", name=section).click()


def pick(page, box, label):
    box.fill(label[:6])
    expect(page.get_by_role("listbox").get_by_role("option", selected=True)).to_contain_text(label)
    page.keyboard.press("Enter")


def wait_for_facet(page, client, index, label, count):
    query = {"term": {"rubric.lvl0": label}}

    def is_counted():
        client.indices.refresh(index=index)
        return client.count(index=index, query=query)["count"] == count

    eventually(is_counted)
    go(page, "Search")
    expect(page.locator(".facet .choice-row", has_text=label).locator(".count")).to_have_text([str(count)])
