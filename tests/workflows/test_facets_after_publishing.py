"""Facets and filters follow the published tree, though the documents still have the rubrics of earlier models."""

from collections import Counter

from elasticsearch import helpers

from rubricator.core.taxonomy.concepts import ConceptRecord
from rubricator.core.taxonomy.drift import Drift
from rubricator.workflows.editing.review import Review

PATHS = [("Kitchen", "Ovens"), ("Kitchen", "Hobs"), ("Kitchen", "Irons"), ("Laundry", "Dryers"), ("Laundry", "Pegs")]


def shown(nodes, parent=None):
    for node in nodes:
        yield (parent, node.id), node.count
        yield from shown(node.children, node.id)


def test_each_document_counts_once_where_the_published_tree_has_its_concept(project, client, unique):
    project.concepts.import_records([ConceptRecord(path) for path in PATHS])
    project.train()
    documents = [{"id": f"{leaf}{n}", "title": leaf} for _, leaf in PATHS for n in range(3)]
    project.ingest(documents, index := unique("documents"))
    Review(project.workspace, index).decide("Ovens0", ["Ovens", "Hobs", "Irons"])

    def check():
        taxonomy, counts = project.workspace.published_taxonomy(), Counter()
        for hit in helpers.scan(client, index=index):
            concepts = hit["_source"]["rubric"].get("concept") or []
            heirs = filter(None, map(taxonomy.current, [concepts] if isinstance(concepts, str) else concepts))
            counts.update({step for heir in heirs for step in taxonomy.lineage(heir)})
        expected = {(next(iter(taxonomy[each].parents), None), each): count for each, count in counts.items()}
        assert dict(shown(project.search(index).facets.concepts)) == expected
        assert {each: project.search(index, concepts=[each]).total for each in counts} == counts
        return counts

    assert check()["kitchen"] == 9
    project.concepts.edit("Irons", parents=["Laundry"])
    project.concepts.merge("Hobs", "Ovens")
    project.train()
    assert check() == {"kitchen": 6, "ovens": 6, "laundry": 10, "irons": 4, "dryers": 3, "pegs": 3}
    project.ingest(documents[::2], index)
    project.concepts.merge("Pegs", "Kitchen")
    project.concepts.add("Mangles", "laundry")
    project.train()
    project.ingest({"id": "new", "title": "Mangles"}, index)
    assert check()["mangles"] == 1
    project.models.roll_back()
    assert "mangles" not in check()

    project.worker(index).catch_up()
    check()
    project.models.publish(project.workspace.published_id())
    assert project.workspace.models.drift() == Drift()
