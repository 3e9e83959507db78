"""Importing a taxonomy file again, after editors have changed what it gave."""

from dataclasses import replace

import pytest

from rubricator.core.taxonomy import Taxonomy, reshaping
from rubricator.core.taxonomy.concepts import ConceptRecord, format_path
from rubricator.core.taxonomy.releases import read_release
from rubricator.errors import InputError

PATHS = [
    "Kitchen",
    "Kitchen/Ovens",
    "Kitchen/Hobs",
    "Kitchen/Hobs/Gas",
    "Garden",
    "Garden/Mowers",
    "Attic",
    "Attic/Beams",
]


def record(path, with_id=True, **fields):
    labels = tuple(path.split("/"))
    return ConceptRecord(labels, **{"id": labels[-1].lower() if with_id else None} | fields)


def file(*changed, with_ids=True):
    others = {each.id for each in changed}
    return [record(path, with_ids) for path in PATHS if record(path).id not in others] + list(changed)


class Desk:
    def __init__(self, records):
        self.taxonomy, self.imported = Taxonomy(), {}
        self.read(records)

    def read(self, records, **options):
        release = read_release(self.taxonomy, records, self.imported.values(), **options)
        self.taxonomy = release.taxonomy
        self.imported |= {each.id: each for each in release.imported}
        return release

    def edit(self, concept, **fields):
        self.taxonomy = reshaping.with_concept(self.taxonomy, replace(self.taxonomy[concept], **fields))

    def path(self, concept):
        return format_path(self.taxonomy.labels(concept))


@pytest.mark.parametrize("with_ids", [True, False])
def test_an_unchanged_file_leaves_every_kind_of_edit_until_it_is_told_to_overwrite(with_ids):
    records = file(record("Kitchen/Ovens", synonyms=("Cookers",), definition="For baking."), with_ids=with_ids)
    desk = Desk(records)
    desk.edit("kitchen", label="Galley")
    desk.edit("mowers", parents=("kitchen",))
    desk.edit("ovens", synonyms=("Stoves",), definition="For roasting.")
    desk.taxonomy = reshaping.without(reshaping.merged(desk.taxonomy, "hobs", "ovens"), "attic")
    edited = list(desk.taxonomy)
    for _ in range(2):
        release = desk.read(records)
        assert (list(desk.taxonomy), release.conflicts) == (edited, ())
        assert release.named == {each.id for each in edited}
    assert {"Attic: deleted here", "Hobs: merged into Galley > Ovens here"} <= set(release.kept)
    desk.read(records, overwrite=True)
    assert {"hobs", "attic"} <= {each.id for each in desk.taxonomy}
    assert desk.taxonomy["ovens"].definition == "For baking."
    assert desk.path("mowers") == ("Garden > Mowers" if with_ids else "Galley > Mowers")


def test_a_release_applies_its_own_changes_beside_the_editors():
    desk = Desk(file(record("Kitchen/Ovens", synonyms=("Cookers", "Kilns"))))
    desk.edit("mowers", label="Lawn mowers")
    desk.edit("ovens", synonyms=("Cookers", "Kilns", "Stoves"))
    release = desk.read(file(record("Attic/Mowers"), record("Kitchen/Ovens", synonyms=("Cookers", "Ranges"))))
    assert (desk.path("mowers"), release.conflicts) == ("Attic > Lawn mowers", ())
    assert desk.taxonomy["ovens"].synonyms == ("Cookers", "Stoves", "Ranges")
    desk.read([record("Kitchen/Ovens", synonyms=("Roasters",))])
    desk.read(file())
    assert desk.taxonomy["ovens"].synonyms == ("Cookers", "Stoves", "Ranges", "Roasters")
    assert desk.path("mowers") == "Garden > Lawn mowers"


def test_where_both_changed_the_editors_side_stays_and_the_conflict_is_shown_until_it_is_settled():
    desk = Desk(file())
    desk.edit("ovens", label="Cookers")
    desk.taxonomy = reshaping.without(desk.taxonomy, "mowers")
    records = file(record("Kitchen/Stoves", id="ovens"), record("Attic/Mowers"), record("Attic/Mowers/Blades"))
    assert desk.read(records).conflicts == (
        'Blades: the file adds it under "Mowers", which was merged or deleted here',
        'Cookers: its label is "Cookers" here, and "Stoves" in the file',
        "Mowers: merged into Garden here, while the file changes its parents",
    )
    assert (desk.path("ovens"), desk.path("blades")) == ("Kitchen > Cookers", "Garden > Blades")
    assert len(desk.read(records).conflicts) == 2
    desk.edit("ovens", label="Stoves")
    assert len(desk.read(records).conflicts) == 1


def test_moves_that_would_make_a_cycle_together_are_a_conflict_but_a_files_own_cycle_is_an_error():
    desk = Desk(file())
    desk.edit("garden", parents=("attic",))
    release = desk.read(file(record("Attic", parents=("garden",))))
    assert release.conflicts == ('Attic: its parent is none here, and "Garden" in the file',)
    assert desk.path("garden") == "Attic > Garden"
    with pytest.raises(InputError, match="under itself"):
        desk.read(file(record("Kitchen", parents=("ovens",))))


def test_importing_an_export_does_not_make_the_editors_changes_the_files():
    original = file(record("Garden", synonyms=("Yard",)))
    desk = Desk(original)
    desk.edit("ovens", label="Cookers", synonyms=("Stoves",))
    desk.read(file(record("Garden", synonyms=("Yard",)), record("Kitchen/Cookers", id="ovens", synonyms=("Stoves",))))
    desk.read(original)
    assert (desk.taxonomy["ovens"].label, desk.taxonomy["ovens"].synonyms) == ("Cookers", ("Stoves",))
    desk.read(file(record("Kitchen/Ranges", id="ovens")))
    assert desk.taxonomy["ovens"].label == "Ranges"
