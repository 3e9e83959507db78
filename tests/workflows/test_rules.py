import json

import pytest

from rubricator.errors import ConflictError, InputError
from rubricator.workflows.journal import revision
from support.manuals import article, articles, record


def test_a_rule_is_tried_saved_and_obeyed(project, cli, unique):
    project.train(map(record, articles(range(6))))
    index, odd = unique("articles"), {"id": "odd", "text": f"{article('p0', 'repair', 9).text} zebra"}
    project.ingest([odd, record(article("p1", "prices", 9))], index)

    rule = ("zebra", "--concept", "Gadget3", "--effect", "always")
    tried = cli(project, "rules", "try", *rule, "--index", index).stdout
    assert "matches 1 of 2 documents" in tried
    assert "→ Top > Gadget3" in tried
    on_examples = cli(project, "rules", "try", "technician", "--attribute", "Prices", "--effect", "always", "--json")
    report = json.loads(on_examples.stdout)
    assert report["examples"]["precision"] == 0
    assert report["impact"]["changed"] == report["examples"]["matched"] > 0
    assert project.rules.all() == []

    cli(project, "rules", "add", *rule)
    cli(project, "rules", "add", "home", "--attribute", "prices")
    assert "not live" in cli(project, "rules", "list").stdout
    project.train()
    assert project.classify_text(odd["text"])["lvl1"] == "Top > Gadget3"
    assert project.rules.all(attribute="prices")[0].weight.beta == 0
    assert cli(project, "rules", "suggest").exit_code == 0


def test_rules_are_edited_through_the_history_and_travel_as_a_table(project, cli, tmp_path):
    project.concepts.add("Filters")
    project.concepts.add("Filters", project.concepts.add("Fridges").id)
    refused = cli(project, "rules", "add", 'water "filter', "--concept", "Fridges")
    assert (refused.exit_code, "character 7: the quote is never closed" in refused.stderr) == (1, True)

    first = project.rules.add("-cheap +price*", attribute="prices", comment="=1+1")
    project.rules.add("café", concept=project.concepts.taxonomy().at(("Filters",)), effect="never")
    saved, table = [each.rule for each in project.rules.all()], tmp_path / "rules.csv"
    cli(project, "rules", "export", "--output", table)
    cli(project, "rules", "export", "--output", tmp_path / "rules.xlsx")
    assert (tmp_path / "rules.xlsx").read_bytes().startswith(b"PK")
    assert "café" in cli(project, "rules", "export").stdout

    project.rules.save(project.rules.draft("cost", attribute="Prices"), replacing=first.id, seen=revision(first))
    with pytest.raises(ConflictError):
        project.rules.save(first, replacing=first.id, seen=revision(first))
    with pytest.raises(ConflictError, match="another rule"):
        project.rules.save(project.rules.draft("cost", attribute="prices", effect="never"))
    assert "1 added, 0 changed, 1 known, 1 removed" in cli(project, "rules", "import", table, "--replace").stdout
    cli(project, "rules", "remove", first.id[:8])
    project.history.undo(project.history.entries().items[0].id)
    assert [each.rule for each in project.rules.all()] == saved

    table.write_text("Concept,Pattern\n")
    assert "nothing was changed" in cli(project, "rules", "import", table, "--replace").stderr
    table.write_text("Concept,Pattern\nFridges,(cold\nOvens,hot\nFridges,cold\n")
    assert "nothing was changed" in cli(project, "rules", "import", table, "--replace").stderr
    with pytest.raises(InputError, match=r"2 rows cannot be used.*csv:2: the pattern.*csv:3: there is no concept"):
        project.rules.import_file(table)
    partly = cli(project, "rules", "import", table)
    assert (partly.exit_code, "rules.csv:2: the pattern is wrong" in partly.stderr) == (1, True)
    assert len(project.rules.all()) == 3
