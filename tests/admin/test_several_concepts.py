"""A project whose documents may get several concepts: where a hit opens, and what an editor says."""

from rubricator.workflows.search import search
from support.forms import sent
from support.sites import Site, html, text
from support.topics import LEAVES, examples, on_topics

LONG = on_topics("cats", "plums", "horses")
PARAGRAPHS = LONG.split("\n\n")


def test_a_hit_opens_at_its_section_and_an_editor_ticks_several_concepts(project, unique):
    records = [
        {"text": each.text, "categories": [[LEAVES[each.concepts[0]], *each.concepts]]} for each in examples(120)
    ]
    project.train(records, max_concepts=3)
    index = unique("long")
    project.ingest([{"id": "long", "text": LONG}], index)

    def opened(words="", **options):
        (hit,) = search(project.workspace, index, words, **options).hits
        return hit.section and (hit.section.concept, hit.snippet[:20])

    assert opened(concepts=["fruit"]) == ("plums", PARAGRAPHS[1][:20])
    assert opened(PARAGRAPHS[2].split()[0]) == ("horses", PARAGRAPHS[2][:20])
    assert opened() is None

    editor = Site(project).signed_in("editor")
    (hit,) = editor.get(f"/api/search?index={index}&concept=plums").json["hits"]
    assert LONG[hit["section"]["start"] : hit["section"]["end"]].strip() == PARAGRAPHS[1]
    link = html(editor.get(f"/search/?index={index}&concept=plums")).css_first(".hit h3 a").attributes["href"]
    address, anchor = link.split("#")
    assert text(editor.get(address), f"#{anchor} p") == PARAGRAPHS[1]

    page = editor.get(f"/review/?index={index}&id=long")
    assert {box.attributes["value"] for box in html(page).css(".option [checked]")} == {"cats", "plums", "horses"}
    sent(editor, page, "[data-key=y]", concepts=["cats", "plums"])
    (hit,) = search(project.workspace, index).hits
    assert [each["concept"] for each in hit.rubric["sections"]] in (["cats", "plums"], ["plums", "cats"])

    project.workspace.client.update(index=index, id="long", doc={"text": f"Preface. {LONG}"}, refresh=True)
    assert opened(concepts=["plums"]) is None
