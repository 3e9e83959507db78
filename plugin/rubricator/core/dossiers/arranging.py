"""The edits of a dossier. Each states an intent, so it can be made again on a dossier that changed meanwhile."""

import datetime
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from rubricator.core.dossiers.dossier import MAX_ENTRIES, TOP, Comment, Dossier, DossierEntry, Folder, Query
from rubricator.core.taxonomy.concepts import clean_label, fold_label
from rubricator.errors import InputError, NotFoundError

T = TypeVar("T")

ORDERS: Mapping[str, Callable[[DossierEntry], Any]] = {
    "rank": lambda entry: -entry.rank,
    "date": lambda entry: entry.date or datetime.date.max,
    "title": lambda entry: fold_label(entry.title),
}


def add(dossier: Dossier, entries: Iterable[DossierEntry], folder: str = TOP, *, from_note: bool = False) -> Dossier:
    """New documents go to the end of the folder, which is made if need be. Those already held stay where they are."""
    held = {entry.document for entry in dossier.entries()}
    removed = {entry.document: entry for entry in dossier.removed}
    new = {
        entry.document: replace(removed.get(entry.document, entry), added_by=entry.added_by)
        for entry in entries
        if entry.document not in held
    }
    if not new:
        return dossier
    dossier = add_folder(dossier, folder, from_note=from_note)
    dossier = replace(dossier, removed=tuple(entry for entry in dossier.removed if entry.document not in new))
    return _refill(dossier, folder, lambda old: (*old, *new.values()))


def put(dossier: Dossier, entries: Sequence[DossierEntry], folder: str = TOP) -> Dossier:
    """`add`, but documents that are held elsewhere move to a folder that is named."""
    dossier = add(dossier, entries, folder)
    for entry in entries if folder.strip() else ():
        if dossier.locate(entry.document)[0] is not dossier.folder(folder):
            dossier = move(dossier, entry.document, folder)
    return dossier


def remember(dossier: Dossier, query: Query, folder: str = TOP) -> Dossier:
    """Watch a search. Its new matches belong in the folder that was last named for it."""
    if all(query.key != each.key for each in dossier.queries):
        dossier = replace(dossier, queries=(*dossier.queries, query))
    if not folder.strip():
        return dossier
    dossier = add_folder(_unbound(dossier, query.key), folder)
    own = _named_folder(dossier, folder)
    return _swap(dossier, own, replace(own, searches=(*own.searches, query.key)))


def forget(dossier: Dossier, key: str) -> Dossier:
    return replace(_unbound(dossier, key), queries=tuple(each for each in dossier.queries if each.key != key))


def remove(dossier: Dossier, document: str) -> Dossier:
    folder, entry = dossier.locate(document)
    if entry.rank or entry.comments:
        dossier = replace(dossier, removed=(*dossier.removed, entry)[-MAX_ENTRIES:])
    return _refill(dossier, folder.name, lambda old: (each for each in old if each is not entry))


def move(dossier: Dossier, document: str, folder: str | None = None, position: int | None = None) -> Dossier:
    """Positions count from 1; without one, the document goes last."""
    source, entry = dossier.locate(document)
    folder = source.name if folder is None else folder
    dossier = _refill(dossier, source.name, lambda old: (each for each in old if each is not entry))
    return _refill(add_folder(dossier, folder), folder, lambda old: _inserted(old, entry, position))


def rank(dossier: Dossier, document: str, stars: int) -> Dossier:
    return _with_entry(dossier, document, lambda entry: replace(entry, rank=stars))


def comment(dossier: Dossier, document: str, new: Comment) -> Dossier:
    if not new.text:
        raise InputError("the comment is empty")
    return _with_entry(dossier, document, lambda entry: replace(entry, comments=(*_but(entry, new.id), new)))


def delete_comment(dossier: Dossier, document: str, comment_id: str, author: str) -> Dossier:
    if not any(each.id == comment_id and each.author == author for each in dossier.locate(document)[1].comments):
        raise NotFoundError(f'you have no comment "{comment_id}" on the document "{document}"')
    return _with_entry(dossier, document, lambda entry: replace(entry, comments=_but(entry, comment_id)))


def sort(dossier: Dossier, order: str, folder: str | None = None) -> Dossier:
    """Sort one folder or all. Ties keep their order, and undated documents go last."""
    if order not in ORDERS:
        raise InputError(f'there is no order "{order}": choose from {", ".join(ORDERS)}')
    for name in [each.name for each in dossier.folders] if folder is None else [folder]:
        dossier = _refill(dossier, name, lambda old: sorted(old, key=ORDERS[order]))
    return dossier


def add_folder(dossier: Dossier, name: str, *, from_note: bool = False) -> Dossier:
    if dossier.folder(name):
        return dossier
    return replace(dossier, folders=(*dossier.folders, Folder(clean_label(name), from_note=from_note)))


def rename_folder(dossier: Dossier, name: str, new_name: str) -> Dossier:
    folder = _named_folder(dossier, name)
    if dossier.folder(new_name := clean_label(new_name)) not in (None, folder):
        raise InputError(f'the dossier already has a folder "{new_name}"')
    return _swap(dossier, folder, replace(folder, name=new_name, from_note=False))


def move_folder(dossier: Dossier, name: str, position: int) -> Dossier:
    folder = _named_folder(dossier, name)
    top, *others = (each for each in dossier.folders if each is not folder)
    return replace(dossier, folders=(top, *_inserted(tuple(others), folder, position)))


def remove_folder(dossier: Dossier, name: str) -> Dossier:
    """Its documents stay in the dossier."""
    folder = _named_folder(dossier, name)
    dossier = replace(dossier, folders=tuple(each for each in dossier.folders if each is not folder))
    return _refill(dossier, TOP, lambda old: (*old, *folder.entries))


def _unbound(dossier: Dossier, key: str) -> Dossier:
    folders = (replace(each, searches=tuple(own for own in each.searches if own != key)) for each in dossier.folders)
    return replace(dossier, folders=tuple(folders))


def _named_folder(dossier: Dossier, name: str) -> Folder:
    if (folder := dossier.folder(name)) is None or folder.name == TOP:
        raise NotFoundError(f'the dossier "{dossier.title}" has no folder "{name}"')
    return folder


def _refill(
    dossier: Dossier, name: str, change: Callable[[tuple[DossierEntry, ...]], Iterable[DossierEntry]]
) -> Dossier:
    folder = dossier.folder(name) or _named_folder(dossier, name)
    return _swap(dossier, folder, replace(folder, entries=tuple(change(folder.entries))))


def _swap(dossier: Dossier, old: Folder, new: Folder) -> Dossier:
    return replace(dossier, folders=tuple(new if folder is old else folder for folder in dossier.folders))


def _with_entry(dossier: Dossier, document: str, change: Callable[[DossierEntry], DossierEntry]) -> Dossier:
    folder, entry = dossier.locate(document)
    return _refill(dossier, folder.name, lambda old: (change(each) if each is entry else each for each in old))


def _but(entry: DossierEntry, comment_id: str) -> tuple[Comment, ...]:
    return tuple(each for each in entry.comments if each.id != comment_id)


def _inserted(items: tuple[T, ...], item: T, position: int | None) -> tuple[T, ...]:
    cut = len(items) if position is None else max(position, 1) - 1
    return (*items[:cut], item, *items[cut:])
