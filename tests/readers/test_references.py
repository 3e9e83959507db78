import pytest

from rubricator.core.links.link import Link
from rubricator.core.links.settings import LinkField, LinkPattern
from rubricator.errors import InputError, NotFoundError
from rubricator.project import Project
from support.acts import ACTS, CORRIGENDUM, JOURNEYS, RICE, SLAUGHTER, TRANSPORT


def changing(project, index, document=TRANSPORT["id"]):
    incoming = project.references.of(index, document).incoming
    return [each.document for each in incoming if each.link.relation != "cites"]


def stored(project, index, record):
    links = project.client.get(index=index, id=record["id"])["_source"]["rubric"].get("links", [])
    return [link["edge"] for link in links]


@pytest.fixture
def own(law):
    """Takes back a test's link edits, which would follow the same texts into other indices."""
    yield law
    for entry in law.history.entries().items:
        if "the link" in entry.summary and not (entry.undone or entry.summary.startswith("Undid")):
            law.history.undo(entry.id)


def test_links_are_shown_both_ways_with_their_sentences(law, shelved):
    links = law.references.of(shelved, TRANSPORT["id"])
    assert [(each.name, each.document) for each in links.outgoing] == [("Directive 91/9628", None)]
    assert [(each.link.relation, each.document) for each in links.incoming] == [
        ("amends", JOURNEYS["id"]),
        ("corrects", CORRIGENDUM["id"]),
        ("cites", SLAUGHTER["id"]),
    ]
    assert all("9001/2005" in each.link.sentence for each in links.incoming)
    assert links.citing == 1


def test_an_editor_s_word_counts_at_once_outlives_ingesting_and_can_be_undone(own, acts):
    own.references.reject(acts, JOURNEYS["id"], "amends", TRANSPORT["id"])
    own.references.add(acts, RICE["id"], Link("amends", "Regulation (EC) No 9001/2005", "See the annex."))
    assert changing(own, acts) == [RICE["id"], CORRIGENDUM["id"]]
    assert own.references.of(acts, RICE["id"]).outgoing[0].by_editor
    assert [link.target for link in own.references.of(acts, JOURNEYS["id"]).rejected] == [TRANSPORT["id"]]

    own.ingest(ACTS, acts)
    assert (stored(own, acts, JOURNEYS), stored(own, acts, RICE)) == ([], ["amends:32005R9001"])
    assert changing(own, acts) == [RICE["id"], CORRIGENDUM["id"]]

    for entry in own.history.entries().items[:2]:
        own.history.undo(entry.id)
    assert changing(own, acts) == [JOURNEYS["id"], CORRIGENDUM["id"]]


def test_a_rejection_outlives_a_change_of_text(own, acts):
    own.references.reject(acts, JOURNEYS["id"], "amends", TRANSPORT["id"])
    own.ingest([{**JOURNEYS, "text": JOURNEYS["text"] + " Signed."}], acts)
    assert changing(own, acts) == [CORRIGENDUM["id"]]


def test_impossible_edits_are_refused(law, shelved):
    with pytest.raises(NotFoundError, match="has no link that repeals"):
        law.references.reject(shelved, JOURNEYS["id"], "repeals", TRANSPORT["id"])
    with pytest.raises(InputError, match="itself"):
        law.references.add(shelved, RICE["id"], Link("cites", RICE["id"]))
    with pytest.raises(InputError, match="not valid RE2"):
        law.references.extend([LinkPattern("(a")])


def test_acts_named_by_their_files_find_each_other(law, unique, tmp_path):
    (folder := tmp_path / "oj").mkdir()
    for name, record in {"transport.txt": TRANSPORT, "journeys.txt": JOURNEYS}.items():
        (folder / name).write_text(f"{record['title']}\n\n{record['text']}")
    law.ingest(folder, index := unique())
    assert changing(law, index, "oj/transport.txt") == ["oj/journeys.txt"]
    assert law.references.of(index, "oj/journeys.txt").outgoing[0].document == "oj/transport.txt"
    law.references.reject(index, "oj/journeys.txt", "amends", "oj/transport.txt")
    assert changing(law, index, "oj/transport.txt") == []


def test_another_collection_links_by_its_own_pattern_and_field(client, unique):
    project = Project(client, unique())
    project.references.extend([LinkPattern("POL-[0-9]+")], [LinkField("replaces", "repeals")], eu_citations=False)
    project.train(ACTS)
    policies = [
        {"id": "POL-1", "text": "Leave is 25 days."},
        {"id": "POL-2", "text": "POL-1 is amended as follows: leave is 30 days.", "date": "2020-01-01"},
        {"id": "POL-3", "text": "Leave is unlimited.", "replaces": ["POL-1"], "date": "2021-01-01"},
    ]
    project.ingest(policies, index := unique())
    assert changing(project, index, "POL-1") == ["POL-2", "POL-3"]
