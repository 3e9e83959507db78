"""A project in English and German, by the command line, the API and the pages."""

import json

import pytest

from rubricator import sample
from rubricator.core.taxonomy.translations import Translation, translations
from rubricator.project import Project
from support.forms import sent
from support.projects import write_lines
from support.sites import Site, text

GERMAN = [
    {"path": ["Kitchen"], "translations": {"de": "Küche"}},
    {"path": ["Kitchen", "Dishwashers"], "translations": {"de": "Geschirrspüler"}},
]
DOCUMENTS = [
    {"id": "de", "title": "Geschirrspüler", "text": "Das Wasser läuft nicht ab.", "lang": "de"},
    {"id": "en", "title": "The dishwasher does not drain", "text": "Water stays in the tub.", "lang": "en"},
]


@pytest.fixture(scope="module")
def bilingual(client, module_unique, tmp_path_factory):
    project, folder = Project(client, module_unique("bilingual")), tmp_path_factory.mktemp("languages")
    project.concepts.import_file(sample.CONCEPTS, language="en,de")
    project.concepts.import_file(write_lines(folder / "german.jsonl", GERMAN))
    project.train(sample.EXAMPLES, language_field="lang")
    index = module_unique("articles")
    project.ingest(write_lines(folder / "documents.jsonl", DOCUMENTS), index)
    return project, index


@pytest.fixture(scope="module")
def editor(bilingual):
    return Site(bilingual[0]).signed_in("editor")


def test_the_command_line_shows_concepts_in_the_language_asked_for(bilingual, cli):
    project, index = bilingual
    shown = cli(project, "search", "--index", index, "--concept", "Geschirrspüler", "--language", "de").stdout
    assert "Küche (2)\n    Geschirrspüler (2) *" in shown
    assert "  Küche > Geschirrspüler\n" in shown


def test_the_api_shows_facets_in_the_language_asked_for(bilingual):
    project, index = bilingual
    reader = Site(project).with_token("reader")
    found = (reader.get(f"/api/search?index={index}{asked}").json for asked in ("", "&language=de", "&language=fr"))
    assert [each["facets"]["concepts"][0]["label"] for each in found] == ["Kitchen", "Küche", "Kitchen"]


def test_the_search_page_follows_the_browser_until_the_reader_chooses(bilingual):
    reader, german = Site(bilingual[0]).signed_in("reader"), {"Accept-Language": "de-CH, en;q=0.8"}
    assert "Küche" in text(reader.get("/search/", headers=german), "#filters")
    reader.get("/search/?language=en", headers=german)
    assert "Kitchen" in text(reader.get("/search/", headers=german), "#filters")


def test_no_rate_is_claimed_for_an_index_in_a_language_without_examples(bilingual, editor):
    project, index = bilingual
    drift = project.indices.drift(index)
    assert not drift.promised
    assert "50% of the documents are in German, and the error rate of 5% is promised only for Eng" in drift.problems[0]
    assert "The error rate is promised for English only." in text(editor.get("/"))


def test_an_editors_translation_is_exported_and_backed_up(bilingual, editor, cli, project, tmp_path):
    page = editor.get("/concepts/show?id=ovens")
    assert "In German: no label yet." in text(page)
    page = sent(editor, page, "#edit button.primary", label_de="Backöfen", synonyms_de="Ofen\r\nBackrohr")
    assert "In German: Backöfen, Ofen, Backrohr." in text(page)
    exported = map(json.loads, cli(bilingual[0], "concepts", "export").stdout.splitlines())
    ovens = next(each for each in exported if each["id"] == "ovens")
    assert ovens["translations"] == {"de": {"label": "Backöfen", "synonyms": ["Ofen", "Backrohr"]}}
    bilingual[0].backup(tmp_path / "backup")
    project.restore(tmp_path / "backup")
    assert translations(project.taxonomy()["ovens"]) == {"de": Translation("Backöfen", ("Ofen", "Backrohr"))}
    assert project.model().quality == bilingual[0].model().quality
