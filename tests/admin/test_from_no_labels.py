"""A new project in a browser: from a taxonomy and an unlabelled file to a promised rate, without a shell."""

from playwright.sync_api import expect

from support.topics import LEAVES, examples

DOCUMENTS = examples(150)
TRUTH = {each.id: each.concepts[0] for each in DOCUMENTS}


def test_a_taxonomy_and_an_unlabelled_file_become_a_promised_rate(browse, project, unique, tmp_path):
    (taxonomy := tmp_path / "taxonomy.txt").write_text("".join(f"{top} > {leaf}\n" for leaf, top in LEAVES.items()))
    (table := tmp_path / "documents.csv").write_text("id,text\n" + "".join(f"{e.id},{e.text}\n" for e in DOCUMENTS))
    page = browse(project, "admin")
    page.goto("/")
    page.get_by_label("Taxonomy file").set_input_files(taxonomy)
    with page.expect_navigation():
        page.get_by_role("button", name="Import concepts").click()
    page.goto("/")
    page.get_by_label("Error rate, in %").fill("30")
    page.get_by_role("button", name="Train and publish").click()
    expect(page.get_by_text("Trained and published")).to_be_visible()
    page.get_by_label("Files of documents").set_input_files(table)
    page.get_by_label("Name of the new index").fill(index := unique("documents"))
    page.get_by_role("button", name="Upload documents").click()
    page.get_by_role("link", name="See the overview").click()
    advice = page.locator(".next-step")
    expect(advice.locator("h2")).to_contain_text("Answer about")

    for _ in range(3):
        advice.get_by_role("link", name="Review").click()
        for _ in range(4):
            answer(page)
        # A colleague gives the rest of the round's answers, since a page for each would take a minute.
        colleague = project.acting_as("colleague").review(index)
        while colleague.progress().step != "learn":
            leaves = {each.id: TRUTH[each.id] for each in colleague.next(10)}
            colleague.answer([{"id": name, "categories": [[LEAVES[leaf], leaf]]} for name, leaf in leaves.items()])
        page.reload()
        page.get_by_role("button", name="Learn from").click()
        expect(page.get_by_text("Trained and published")).to_be_visible()
        is_promised = "the rate is promised" in progress(page)
        page.goto("/")
        if is_promised:
            break
        advice.get_by_role("button", name="Update the documents").click()
    expect(page.locator(".stat", has_text="by the published model")).to_contain_text("≤ 30%")
    expect(page.locator(".labelling")).to_contain_text("more answers file deeper")
    assert sum(each.rubric.get("concept") == TRUTH[each.id] for each in project.classify(table)) > 135


def test_like_documents_are_ticked_by_one_key_and_filed_with_the_next(browse, trained, unique):
    texts = [f"The robot vacuum cannot find its dock in room {number}" for number in range(3)]
    others = ["Descaling a steam iron", "The oven bakes unevenly", "Frost in the freezer"]
    trained.ingest([{"id": str(n), "text": text} for n, text in enumerate(texts + others)], index := unique("alike"))
    page = browse(trained)
    page.goto(f"/review/?index={index}&id=0")
    page.keyboard.press("l")
    page.keyboard.press("1")
    expect(page.get_by_role("status")).to_contain_text("Robot vacuums, with 2 like it")
    assert sorted(each["id"] for each in trained.judgements(index)) == ["0", "1", "2"]


def progress(page):
    expect(page.locator("#progress")).to_contain_text("answer")
    return page.locator("#progress").inner_text()


def answer(page):
    """By its key if the concept is on the shortlist, and otherwise by its name."""
    leaf = TRUTH[page.locator("#decide [name=id]").input_value()]
    if (option := page.locator(f"[name=choice][value={leaf}]")).count():
        key = option.get_attribute("data-key")
    else:
        page.keyboard.press("f")
        page.locator("dialog :focus").fill(leaf)
        expect(page.get_by_role("listbox").get_by_role("option", selected=True)).to_contain_text(leaf)
        page.keyboard.press(key := "Enter")
    with page.expect_navigation():
        page.keyboard.press(key)
