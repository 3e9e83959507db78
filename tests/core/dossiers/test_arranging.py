import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rubricator.core.dossiers import arranging
from rubricator.core.dossiers.dossier import MAX_ENTRIES, Comment, Dossier, DossierEntry
from rubricator.errors import InputError, NotFoundError

NOW = datetime.datetime(2024, 1, 1, tzinfo=datetime.UTC)
EMPTY = Dossier("d", "Welfare", "acts", "ann", NOW)


def holding(documents, folder=""):
    return arranging.add(EMPTY, map(DossierEntry, documents), folder)


def layout(dossier):
    return {folder.name: "".join(entry.document for entry in folder.entries) for folder in dossier.folders}


def test_adding_again_leaves_a_document_where_the_reader_put_it():
    assert layout(arranging.add(holding("ab", "Law"), map(DossierEntry, "bcc"), "LAW")) == {"": "", "Law": "abc"}
    assert layout(arranging.add(holding("ab"), map(DossierEntry, "b"), "Law")) == {"": "ab"}


@pytest.mark.parametrize(("position", "order"), [(1, "cab"), (2, "acb"), (0, "cab"), (99, "abc"), (None, "abc")])
def test_a_document_moves_to_the_given_place(position, order):
    assert layout(arranging.move(holding("abc"), "c", position=position)) == {"": order}


def test_invisible_characters_do_not_make_another_folder():
    assert layout(arranging.move(holding("ab"), "a", "Re\u00adport")) == {"": "b", "Report": "a"}


def test_a_removed_document_comes_back_with_its_rank_and_comments():
    comment = Comment("1", "bob", "See Article 2", NOW)
    dossier = arranging.remove(arranging.rank(arranging.comment(holding("ab"), "a", comment), "a", 4), "a")
    assert layout(dossier) == {"": "b"}
    assert arranging.add(dossier, [DossierEntry("a")]).locate("a")[1] == DossierEntry("a", rank=4, comments=(comment,))


def test_a_comment_that_is_sent_twice_is_kept_once_and_only_its_author_deletes_it():
    comment = Comment("1", "bob", "See Article 2", NOW)
    dossier = arranging.comment(arranging.comment(holding("a"), "a", comment), "a", comment)
    assert dossier.locate("a")[1].comments == (comment,)
    with pytest.raises(NotFoundError, match="you have no comment"):
        arranging.delete_comment(dossier, "a", "1", "ann")
    assert arranging.delete_comment(dossier, "a", "1", "bob") == holding("a")


def test_sorting_by_date_puts_the_undated_last():
    entries = [
        DossierEntry("a"),
        DossierEntry("b", date=datetime.date(2010, 1, 1)),
        DossierEntry("c", date=datetime.date(1999, 1, 1)),
    ]
    assert layout(arranging.sort(arranging.add(EMPTY, entries), "date")) == {"": "cba"}


def test_two_folders_cannot_share_a_name():
    with pytest.raises(InputError, match="already has a folder"):
        arranging.rename_folder(arranging.add_folder(holding("a", "Law"), "Cases"), "Cases", " law ")


def test_a_dossier_has_a_stated_limit():
    with pytest.raises(InputError, match="may hold 1,000 documents"):
        holding(map(str, range(MAX_ENTRIES + 1)))


_FOLDERS, _PLACES = st.sampled_from(["", "x", "y"]), st.integers(-1, 6)


@given(
    st.lists(
        st.tuples(st.just(arranging.move), st.sampled_from("abcd"), _FOLDERS, _PLACES)
        | st.tuples(st.just(arranging.remove_folder), _FOLDERS)
        | st.tuples(st.just(arranging.move_folder), _FOLDERS, _PLACES)
        | st.tuples(st.just(arranging.rename_folder), _FOLDERS, _FOLDERS)
        | st.tuples(st.just(arranging.sort), st.sampled_from(list(arranging.ORDERS)))
    )
)
def test_no_rearrangement_loses_or_repeats_a_document(edits):
    dossier = holding("abcd", "x")
    for edit, *arguments in edits:
        try:
            dossier = edit(dossier, *arguments)
        except (InputError, NotFoundError):
            continue
    assert sorted(entry.document for entry in dossier.entries()) == list("abcd")
    assert dossier.folders[0].name == ""
