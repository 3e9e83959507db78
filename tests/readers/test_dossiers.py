from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from rubricator.core.clustering.clusterers import Cluster
from rubricator.core.clustering.profile import Profile
from rubricator.errors import ConflictError, InputError, NotAllowedError, NotFoundError
from rubricator.project import Project
from rubricator.store.connection import Connection, connect
from rubricator.workflows.readers.dossiers import heading_revision
from support.acts import CAGES, CORRIGENDUM, HEAT, HENS, JOURNEYS, OLD_SLAUGHTER, RICE, TRANSPORT


def started(desk, index, *records):
    dossier = desk.dossiers.create("Animal welfare", index).id
    desk.dossiers.add(dossier, [record["id"] for record in records])
    return dossier


def events(desk, dossier):
    return [(each.event, each.document, each.by) for each in desk.dossiers.open(dossier).news.developments]


def test_the_view_puts_each_act_with_what_changes_it(readers, shelved):
    ann = readers[0]
    view = ann.dossiers.consolidate(started(ann, shelved, TRANSPORT, OLD_SLAUGHTER, HENS))
    transport, slaughter, hens = view.items
    assert [(each.document, each.effect) for each in transport.changes] == [
        (JOURNEYS["id"], "Amended"),
        (CORRIGENDUM["id"], "Corrected"),
    ]
    assert "‘eight hours’" in transport.changes[0].passages[0]
    assert (transport.repealed, slaughter.repealed, hens.repealed) == (False, True, False)
    assert hens.changes[0].effect == "To be repealed from 1 January 2095"
    assert [(each.name, each.cited_by) for each in view.lacking] == [("Directive 91/9628", (TRANSPORT["id"],))]


def test_clusters_become_folders_and_their_search_is_remembered_once(readers, shelved):
    dossiers = readers[0].dossiers
    dossiers.create("Welfare", shelved)
    clusters = Cluster("Hens", (HENS["id"], CAGES["id"])), Cluster("Cages", (CAGES["id"], RICE["id"]))
    dossiers.add_clusters("welfare", replace(readers[0].viewpoints.cluster(shelved, "laying hens"), clusters=clusters))
    dossier = dossiers.add_search("welfare", "Laying  hens", folder="More")
    assert [(folder.name, len(folder.entries)) for folder in dossier.folders] == [
        ("", 0),
        ("Hens", 2),
        ("Cages", 1),
        ("More", 0),
    ]
    assert [query.text for query in dossier.queries] == ["laying hens"]


def test_a_private_keyword_does_not_become_a_folder_of_a_shared_dossier(readers, shelved):
    ann = readers[0]
    ann.dossiers.share(dossier := started(ann, shelved), "team")
    ann.notes.write(shelved, HENS["id"], "merger")
    viewpoint = ann.viewpoints.cluster(shelved, "welfare", Profile("reader"))
    with pytest.raises(InputError, match='"merger" comes from a note'):
        ann.dossiers.add_clusters(dossier, viewpoint)
    ann.notes.write(shelved, HENS["id"], sharing="team")
    assert ann.dossiers.add_clusters(dossier, viewpoint, ["merger"]).folders[1].name == "merger"


def test_a_folder_named_by_a_note_is_not_shared_further_than_the_note(readers, shelved):
    ann, bob, eve = readers
    bob.notes.write(shelved, CAGES["id"], "takeover", sharing="team")
    viewpoint = ann.viewpoints.cluster(shelved, "welfare", Profile("team"))
    ann.dossiers.add_clusters(dossier := started(ann, shelved), viewpoint, ["takeover"])
    ann.dossiers.share(dossier, "team")
    with pytest.raises(InputError, match='"takeover" comes from a note'):
        ann.dossiers.share(dossier, "everyone")
    ann.dossiers.rename_folder(dossier, "takeover", "Cages")
    ann.dossiers.share(dossier, "everyone")
    assert [folder.name for folder in eve.dossiers.get(dossier).folders] == ["", "Cages"]
    ann.dossiers.delete(dossier)


def test_the_view_holds_nothing_of_what_was_taken_out(readers, shelved):
    ann = readers[0]
    ann.dossiers.comment(dossier := started(ann, shelved, RICE), RICE["id"], "Our client")
    ann.dossiers.remove(dossier, RICE["id"])
    assert "Our client" not in repr(ann.dossiers.consolidate(dossier))


def test_news_are_per_reader_and_leave_the_arrangement_alone(law, readers, acts):
    ann, bob, _ = readers
    dossier = started(ann, acts, RICE, HENS)
    ann.dossiers.add_search(dossier, "transport", folder="Transport")
    arranged = ann.dossiers.share(dossier, "team")
    assert events(bob, dossier) == []

    law.ingest([HEAT, {**RICE, "text": "The price is free."}], acts)
    law.client.delete(index=acts, id=HENS["id"], refresh=True)
    expected = [("revised", RICE["id"], None), ("gone", HENS["id"], None), ("changed", TRANSPORT["id"], HEAT["id"])]
    opened = ann.dossiers.open(dossier)
    assert [match.document for match in opened.news.matches] == [HEAT["id"]]
    assert opened.view.items[1].title == HENS["title"]
    assert events(ann, dossier) == expected
    ann.dossiers.mark_seen(dossier)
    assert (events(ann, dossier), ann.dossiers.open(dossier).news.matches) == ([], ())
    assert events(bob, dossier) == expected
    assert ann.dossiers.get(dossier) == arranged


def test_what_a_colleague_adds_is_news_and_one_s_own_work_is_not(readers, shelved):
    ann, bob, _ = readers
    ann.dossiers.share(dossier := started(ann, shelved, HENS), "team")
    bob.dossiers.add(dossier, [RICE["id"]])
    bob.dossiers.comment(dossier, HENS["id"], "Ends in 2095.")
    assert events(ann, dossier) == [("commented", HENS["id"], None), ("added", RICE["id"], None)]
    assert events(bob, dossier) == []


def test_sharing_decides_who_reads_and_who_changes(readers, shelved):
    ann, bob, eve = readers
    dossier = started(ann, shelved, HENS)
    for attempt in (bob.dossiers.open, bob.dossiers.delete, lambda name: bob.dossiers.rank(name, HENS["id"], 1)):
        with pytest.raises(NotFoundError):
            attempt(dossier)
    assert bob.dossiers.all() == []

    ann.dossiers.share(dossier, "team")
    bob.dossiers.rank(dossier, HENS["id"], 5)
    assert eve.dossiers.all() == []
    with pytest.raises(NotAllowedError, match="may share or delete"):
        bob.dossiers.share(dossier, "everyone")

    ann.dossiers.share(dossier, "everyone")
    assert eve.dossiers.open(dossier).view.items[0].entry.rank == 5
    with pytest.raises(NotAllowedError, match="only read"):
        eve.dossiers.remove(dossier, HENS["id"])
    ann.dossiers.delete(dossier)
    assert eve.dossiers.all() == []


def test_concurrent_edits_are_all_kept(readers, shelved):
    ann, bob, _ = readers
    ann.dossiers.share(dossier := started(ann, shelved, HENS), "team")
    with ThreadPoolExecutor(8) as pool:
        edits = [pool.submit((ann, bob)[n % 2].dossiers.comment, dossier, HENS["id"], str(n)) for n in range(10)]
        edits += [pool.submit(bob.dossiers.add, dossier, [each["id"]], each["id"]) for each in (RICE, CAGES)]
    assert not any(edit.exception() for edit in edits)
    kept = ann.dossiers.get(dossier)
    assert sorted(int(each.text) for each in kept.locate(HENS["id"])[1].comments) == list(range(10))
    assert kept.size == 3


def test_an_edit_whose_reply_is_lost_is_made_once(law, readers, shelved, proxy):
    dossier = started(readers[0], shelved, HENS)
    behind = Project(connect(Connection(proxy.url)), law.name).reader(readers[0].reader.name)
    proxy.drop(times=1, path="_doc", after=True)
    behind.dossiers.comment(dossier, HENS["id"], "Once")
    assert [each.text for each in behind.dossiers.get(dossier).locate(HENS["id"])[1].comments] == ["Once"]


def test_typing_over_a_colleague_s_description_is_a_conflict(readers, shelved):
    ann, bob, _ = readers
    seen = heading_revision(dossier := ann.dossiers.share(started(ann, shelved), "team"))
    bob.dossiers.describe(dossier.id, description="For the appeal", seen=seen)
    with pytest.raises(ConflictError):
        ann.dossiers.describe(dossier.id, description="For the hearing", seen=seen)
    assert ann.dossiers.get(dossier.id).description == "For the appeal"


def test_mistakes_are_named_and_add_nothing(readers, shelved):
    dossiers = readers[0].dossiers
    first, second = started(readers[0], shelved), started(readers[0], shelved)
    with pytest.raises(InputError, match=f"several dossiers.*{second}"):
        dossiers.get("animal welfare")
    with pytest.raises(NotFoundError, match='no document "typo"'):
        dossiers.add(first, [HENS["id"], "typo"])
    with pytest.raises(NotFoundError, match='no document ""'):
        dossiers.add(first, [""])
    with pytest.raises(InputError, match="needs a title"):
        dossiers.create(" ", shelved)
    with pytest.raises(NotFoundError, match="no index"):
        dossiers.create("Lost", f"{shelved}-typo")
    assert dossiers.get(first).size == 0
