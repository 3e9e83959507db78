"""Understanding and suggestions over HTTP, in the search box and in the manual's recipes."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import expect

from support.needs import missing
from support.sites import serving, text

RECIPES = (Path(__file__).parents[2] / "docs" / "recipes.md").read_text(encoding="utf-8")


def recipe(language, index):
    return re.search(rf"^```{language}\n(.*?)^```", RECIPES, re.M | re.S)[1].replace('"articles"', f'"{index}"')


def check_printed(output):
    assert "Cloudy glasses and gritty plates" in output.splitlines()[:2]
    assert re.search(r"^door seal in Front loaders \(\d+\)$", output, re.M)


def test_the_python_recipe_runs_as_written(trained, articles, engine_url, monkeypatch, capsys):
    monkeypatch.setenv("RUBRICATOR_URL", engine_url)
    monkeypatch.setenv("RUBRICATOR_PROJECT", trained.name)
    exec(recipe("python", articles), {})
    check_printed(capsys.readouterr().out)


def test_the_node_recipe_runs_as_written(site, articles, engine_url):
    node = shutil.which("node") or missing("Node on the PATH")
    token = site.access.make_token(site.user("reader"), "recipe")
    with serving(site.project) as server:
        given = {"API_URL": server.url.rstrip("/"), "API_TOKEN": token, "ELASTICSEARCH_URL": engine_url.rstrip("/")}
        ran = subprocess.run(
            [node, "--input-type=module"],
            input=recipe("js", articles),
            env=os.environ | given,
            capture_output=True,
            text=True,
        )
    assert ran.returncode == 0, ran.stderr
    check_printed(ran.stdout)


def test_an_editors_pin_over_the_api_reaches_readers(site):
    editor, reader = site.with_token("editor"), site.with_token("reader")
    pin = {"query": "white goods", "concept": "kitchen"}
    assert editor.put("/api/query-pins", json={"query": "White goods", "concept": "Kitchen"}).json == pin
    assert editor.get("/api/query-pins").json["items"] == [pin]
    assert reader.get("/api/understand?q=white+goods").json["concepts"] == [
        {"id": "kitchen", "label": "Kitchen", "path": ["Kitchen"], "probability": 1}
    ]
    assert editor.delete("/api/query-pins?query=white+goods").status_code == 204
    assert not reader.get("/api/understand?q=white+goods").json["pinned"]


def test_a_concepts_page_pins_and_unpins_a_query(editor, trained):
    editor.submit("/concepts/queries/pin", {"id": "ovens", "query": "<b>range</b>"})
    assert "<b>range</b> Unpin" in text(editor.get("/concepts/show?id=ovens"))
    editor.submit("/concepts/queries/unpin", {"query": "<b>range</b>"})
    assert trained.query_pins.all() == []


@pytest.mark.usefixtures("articles")
def test_the_search_box_suggests_to_the_keyboard_and_a_choice_gives_its_count(browse, trained):
    page = browse(trained, "reader")
    page.goto("/search/?concept=ovens")
    box = page.get_by_role("combobox", name="Words or a question")
    box.fill("door se")
    wanted = page.get_by_role("option", name="door seal in Front loaders")
    count = re.search(r"\d+ documents", wanted.get_attribute("aria-label"))[0]
    expect(page.locator(".search-box [aria-live]")).to_have_text(re.compile(r"\d suggestions"))
    box.press("Escape")
    expect(box).to_have_attribute("aria-expanded", "false")
    expect(box).to_have_value("door se")

    box.press("ArrowDown")
    expect(wanted).to_be_visible()
    box.press("ArrowDown")
    box.press("ArrowDown")
    expect(box).to_have_attribute("aria-activedescendant", wanted.get_attribute("id"))
    box.press("Enter")
    expect(box).to_have_value("door seal")
    expect(page.get_by_role("main")).to_contain_text(count)

    box.fill("dish")
    expect(page.get_by_role("option", name="Dishwashers").first).to_be_visible()
    box.press("Enter")
    expect(page).to_have_url(re.compile(r"q=dish(&|$)"))
