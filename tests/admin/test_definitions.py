import json

from rubricator.core.taxonomy.concepts import Annotation, Concept
from rubricator.workflows.journal import revision
from support.projects import json_lines
from support.sites import text


def test_a_definition_is_written_in_the_shell_the_pages_and_the_api(empty_site, project, cli):
    editor, program = empty_site.signed_in("editor"), empty_site.with_token("editor")

    def exported():
        return json_lines(cli(project, "concepts", "export").stdout)[0].get("definition")

    def seen():
        return revision(project.concepts.taxonomy()["hobs"])

    cli(project, "concepts", "add", "Hobs", "--definition", " Cooktops  that heat pans. ")
    assert exported() == "Cooktops that heat pans."
    form = {"id": "hobs", "label": "Hobs", "synonyms": "", "definition": "<b>Gas</b>\r\nor induction", "seen": seen()}
    assert "<b>Gas</b> or induction" in text(editor.submit("/concepts/edit", form, page="/concepts/show?id=hobs"))
    assert exported() == "<b>Gas</b>\nor induction"
    changed = program.patch("/api/concept", json={"concept": "hobs", "definition": "Stoves.", "revision": seen()})
    assert changed.json["definition"] == exported() == "Stoves."
    assert cli(project, "concepts", "define", "Hobs", "x" * 20_001).exit_code == 1
    cli(project, "concepts", "define", "Hobs", "")
    assert exported() is None


def test_without_a_definition_a_scope_note_in_the_projects_language_explains_a_concept():
    notes = Annotation("scopeNote", "Liedet", "fi"), Annotation("scopeNote", "Cooktops", "en-GB")
    assert [Concept("h", "Hobs", annotations=notes).explained_in(each) for each in ("en", "de")] == ["Cooktops", ""]
    assert Concept("h", "Hobs", annotations=notes, definition="Stoves").explained_in("en") == "Stoves"


def guess(page):
    return json.loads(text(page, "#tried pre")).get("guess")


def test_try_it_shows_what_a_definition_does_before_it_is_published(default_encoder, empty_site, project):
    for label in ("Desk 7", "Gardening", "Cookery", "Motoring", "Music"):
        project.concepts.add(label)
    project.train()
    editor, concept = empty_site.signed_in("editor"), project.concepts.taxonomy().find("Desk 7")
    request = {"text": "I was charged twice and want my money back"}
    typed = {"concept": concept.id, "definition": "Refunds, double charges and other billing problems."}
    assert guess(editor.submit("/try/", request)) != concept.id

    page = editor.submit("/try/", request | typed)
    assert guess(page) == concept.id
    assert "unpublished definition of Desk 7" in text(page, "#tried .notice")
    assert project.concepts.taxonomy()[concept.id].definition == ""

    editor.submit("/concepts/define", typed | {"seen": revision(concept)})
    assert guess(editor.submit("/try/", request)) == concept.id
    project.train()
    page = editor.submit("/try/", request)
    assert guess(page) == concept.id
    assert "unpublished" not in text(page)
