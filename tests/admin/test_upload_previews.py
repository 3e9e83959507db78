"""An upload is shown as it is understood, and can be steered, before anything is stored."""

from playwright.sync_api import expect

LAYOUTS = {
    "a column a level.csv": "4,Boats,,\n9,Boats,Yachts,\n2,Boats,Yachts,Sloops\n",
    "id and path.txt": "# Shop\nurn:c:b : Boats\nurn:c:b-1 : Boats > Yachts\nurn:c:b-1-1 : Boats > Yachts > Sloops\n",
    "codes.csv": "Seq. No.,2022 US   Code,2022 US Title\n1,,\n2,31-33,Boats\n3,321,Yachts\n4,3211,Sloops\n",
}


def choose(page, label, name, content):
    page.get_by_label(label).set_input_files({"name": name, "mimeType": "text/plain", "buffer": content.encode()})


def test_a_published_layout_goes_from_file_to_tree(browse, project):
    page = browse(project)
    page.goto("/start/")
    for name, content in LAYOUTS.items():
        choose(page, "Taxonomy file", name, content)
        expect(page.locator("#import-preview")).to_contain_text(name)
        expect(page.locator("#import-preview")).to_contain_text("1 / 1 / 1")
    assert not len(project.concepts.taxonomy())
    page.get_by_role("button", name="Import concepts").click()
    expect(page.get_by_text("3 added")).to_be_visible()
    assert project.concepts.taxonomy().at(("Boats", "Yachts", "Sloops"))


def test_a_refused_taxonomy_is_mended_in_the_chooser(browse, project):
    page = browse(project)
    page.goto("/start/")
    choose(page, "Taxonomy file", "tree.csv", "Name,Shelf\nx,Boats/Canoes\ny,Tents/Pegs\n")
    preview = page.locator("#import-preview")
    preview.get_by_label("Labels").select_option("Shelf")
    expect(preview.get_by_role("alert")).to_contain_text("may be a path or one label")
    preview.get_by_label("Between levels").select_option("/")
    expect(preview).to_contain_text("The project would have 4 concepts")
    page.get_by_role("button", name="Import concepts").click()
    expect(page.get_by_text("4 added")).to_be_visible()


def test_the_columns_of_examples_are_chosen_before_they_are_stored(browse, project):
    page = browse(project)
    page.goto("/start/")
    choose(page, "Files of examples", "Beispiele.csv", 'Kopf;"Inhalt, kurz";Rubrik\nKanu;Für zwei;Boote::Kanus\n')
    preview = page.locator("#examples-preview")
    expect(preview.get_by_role("alert")).to_contain_text("Beispiele.csv:1: no column is named")
    preview.get_by_role("checkbox", name="Inhalt, kurz").check()
    expect(preview).to_contain_text("Of 1 record, 0 have a text and a label")
    preview.get_by_label("Concepts", exact=True).select_option("Rubrik")
    expect(preview).to_contain_text("Of 1 record, 1 has a text and a label")
    assert not project.examples.all()
    page.get_by_role("button", name="Upload examples").click()
    expect(page.get_by_text("Read 1 record: 1 new")).to_be_visible()
    assert [(each.text, each.concepts) for each in project.examples.all()] == [("Für zwei", ("kanus",))]
