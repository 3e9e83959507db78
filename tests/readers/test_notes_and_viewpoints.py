import pytest

from rubricator.core.clustering.clusterers import CLUSTERERS
from rubricator.core.clustering.profile import Profile
from rubricator.core.dossiers.dossier import Query
from rubricator.errors import ConflictError, InputError, NotFoundError
from rubricator.workflows.journal import revision
from rubricator.workflows.readers.notes import read_keywords, written_keywords
from support.acts import CAGES, HEAT, HENS, RICE, SLAUGHTER, TRANSPORT


def labels(desk, index, algorithm, query="welfare", **options):
    viewpoint = desk.viewpoints.cluster(index, query, Profile(algorithm), **options)
    return {each.label: set(each.ids) for each in viewpoint.clusters if not each.other}


def test_a_private_note_changes_nothing_that_another_reader_sees(readers, shelved):
    ann, bob, _ = readers
    dossier = bob.dossiers.create("Birds", shelved).id
    bob.dossiers.add(dossier, [HENS["id"]])

    def seen_by_bob():
        views = [bob.viewpoints.cluster(shelved, "welfare", Profile(algorithm)) for algorithm in CLUSTERERS]
        return views, bob.notes.visible(shelved), bob.dossiers.open(dossier).notes

    before = seen_by_bob()
    for each in (HENS, SLAUGHTER):
        ann.notes.write(shelved, each["id"], "merger=5", comment="Our client")
    assert labels(ann, shelved, "reader") == {"merger": {HENS["id"], SLAUGHTER["id"]}}
    assert seen_by_bob() == before


def test_a_note_reaches_the_team_then_everyone_then_nobody(readers, shelved):
    ann, bob, eve = readers
    poultry = {"poultry": {HENS["id"]}}
    ann.notes.write(shelved, HENS["id"], "poultry", sharing="team")
    assert (labels(bob, shelved, "team"), labels(bob, shelved, "community"), eve.notes.visible(shelved)) == (
        poultry,
        {},
        [],
    )
    ann.notes.write(shelved, HENS["id"], sharing="everyone", team=ann.reader.teams[0])
    assert (labels(bob, shelved, "team"), labels(eve, shelved, "community")) == (poultry, poultry)
    ann.notes.write(shelved, HENS["id"], sharing="private")
    assert bob.notes.visible(shelved) == eve.notes.visible(shelved) == []


def test_a_bad_note_is_refused_and_the_old_one_stays(readers, shelved):
    ann, _, eve = readers
    note = ann.notes.write(shelved, RICE["id"], "paddy=4.5, Prices, prices=2")
    assert [(each.text, each.score) for each in note.keywords] == [("paddy", 4.5), ("prices", 2)]
    for options, message in [
        ({"keywords": "paddy=9"}, "at most 5"),
        ({"keywords": "paddy=high"}, "needs a number"),
        ({"keywords": ""}, "is empty"),
        ({"sharing": "team", "team": eve.reader.teams[0]}, "not in the team"),
    ]:
        with pytest.raises(InputError, match=message):
            ann.notes.write(shelved, RICE["id"], **options)
    with pytest.raises(ConflictError):
        ann.notes.write(shelved, RICE["id"], "other", seen=revision(None))
    with pytest.raises(NotFoundError, match="has no document"):
        ann.notes.write(shelved, "nothing", "paddy")
    assert ann.notes.own(shelved, RICE["id"]) == note


def test_a_saved_profile_is_the_reader_s_alone(readers, shelved):
    ann, bob, _ = readers
    ann.viewpoints.save_profile(profile := Profile("lingo", {"team": 5}, cut=2, stemming=False, stop_words=("hens",)))
    assert (ann.viewpoints.profile(), bob.viewpoints.profile()) == (profile, Profile())
    viewpoint = ann.viewpoints.cluster(shelved, "welfare")
    assert viewpoint.algorithm == "lingo"
    assert not any(each.label.endswith("hens") for each in viewpoint.clusters)


def test_metadata_clusters_by_any_keyword_field(law, readers, unique):
    law.ingest([{**HENS, "kind": "Rule"}, {**CAGES, "kind": "Ban"}, {**RICE, "kind": "Rule"}], index := unique())
    assert "kind" in readers[0].viewpoints.keyword_fields(index)
    assert labels(readers[0], index, "metadata", "", keyword_field="kind") == {
        "Rule": {HENS["id"], RICE["id"]},
        "Ban": {CAGES["id"]},
    }


@pytest.mark.parametrize("field", ["text", "rubric.fingerprint", "unmapped"])
def test_metadata_shows_no_field_but_those_on_offer(readers, shelved, field):
    with pytest.raises(InputError, match="is no keyword field"):
        labels(readers[0], shelved, "metadata", keyword_field=field)


def test_clusters_go_only_into_a_dossier_on_their_index(readers, shelved, acts):
    ann = readers[0]
    dossier = ann.dossiers.create("Elsewhere", acts)
    with pytest.raises(InputError, match=f'holds documents of "{acts}"'):
        ann.dossiers.add_clusters(dossier.id, ann.viewpoints.cluster(shelved, "welfare"))


def test_clusters_follow_the_index_and_say_how_many_hits_they_cover(law, readers, acts):
    viewpoints = readers[0].viewpoints
    assert TRANSPORT["id"] in viewpoints.cluster(acts, Query("transport")).titles
    law.ingest([HEAT], acts)
    assert HEAT["id"] in viewpoints.cluster(acts, "transport").titles
    viewpoint = viewpoints.cluster(acts, "transport", size=2)
    assert (viewpoint.total, len(viewpoint.titles)) == (4, 2)
    with pytest.raises(InputError, match="1 to 2,000"):
        viewpoints.cluster(acts, size=2001)


def test_a_banned_label_goes_at_once_and_undo_brings_it_back(law, readers, shelved):
    before = labels(readers[0], shelved, "stc")
    law.banned_labels.ban(label := next(iter(before)).upper())
    assert label not in map(str.upper, labels(readers[0], shelved, "stc"))
    law.history.undo(law.history.entries().items[0].id)
    assert labels(readers[0], shelved, "stc") == before


def test_a_note_for_everyone_is_on_behalf_of_no_team_unless_it_names_one(readers, shelved):
    assert readers[0].notes.write(shelved, CAGES["id"], "size", sharing="everyone").team is None


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("price=2,5", "price=2.5"),
        ("price=2,5,tax=1,25\nlaw", "price=2.5, tax=1.25, law=3"),
        ("price=2, 5", "price=2, 5=3"),
        ("price=2,2005,tax=4,5 star", "price=2, 2005=3, tax=4, 5 star=3"),
    ],
)
def test_a_score_may_have_a_decimal_comma(typed, meant):
    assert written_keywords(read_keywords(typed)) == meant
