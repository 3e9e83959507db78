"""The types that requests and replies have in common."""

import dataclasses
from collections.abc import Iterable, Sequence
from typing import Annotated, Any, TypeVar

from flask import abort
from msgspec import Meta, Struct, structs

from rubricator.core.dossiers.dossier import Query
from rubricator.core.paging import Page
from rubricator.errors import InputError
from rubricator.formats.json_values import TOO_DEEP, is_too_deep
from rubricator.store.queries import MAX_QUERY_LENGTH, MAX_WINDOW
from rubricator_admin.access import account, attached_index, attached_indices

T = TypeVar("T")

MAX_NAME_LENGTH = 2000
MAX_PAGE_SIZE = 1000
MAX_BATCH_BYTES = 32 * 2**20

Name = Annotated[str, Meta(min_length=1, max_length=MAX_NAME_LENGTH)]
Names = Annotated[tuple[Name, ...], Meta(max_length=1000)]
Text = Annotated[str, Meta(max_length=5000)]
Words = Annotated[str, Meta(max_length=MAX_QUERY_LENGTH)]
Size = Annotated[int, Meta(ge=0, le=MAX_PAGE_SIZE)]
Offset = Annotated[int, Meta(ge=0, le=10**6)]
Rate = Annotated[float, Meta(gt=0, lt=1)]
ConceptName = Annotated[Name, Meta(description="An id, a path as in `Top > Leaf`, or an unambiguous label.")]
IndexName = Annotated[Name, Meta(description="An attached index. It may be left out if only one is attached.")]
Revision = Annotated[Name, Meta(description="The `revision` that you read. If it has changed since, you get 409.")]
Record = Annotated[
    dict[str, Any],
    Meta(
        description="A document as you index it, read by the project's field names.",
        examples=[{"id": "1", "title": "Water stays in the dishwasher", "text": "Clean the filter and the pump."}],
    ),
]


def one_of(names: Iterable[str]) -> Meta:
    """Lists the names of a table. The workflow that uses one refuses any other."""
    return Meta(max_length=MAX_NAME_LENGTH, extra_json_schema={"enum": list(names)})


class Given(Struct, kw_only=True, forbid_unknown_fields=True):
    def values(self, *without: str) -> dict[str, Any]:
        """The fields that have a value."""
        return {name: v for name, v in structs.asdict(self).items() if v is not None and name not in without}


class InIndex(Given, kw_only=True):
    index: IndexName | None = None

    def attached(self) -> str:
        return only_index(self.index)


class OneDocument(InIndex, kw_only=True):
    document: Name


class Seen(Given, kw_only=True):
    revision: Revision | None = None


class Paged(Given, kw_only=True):
    size: Size = 100
    offset: Offset = 0

    def cut(self, items: Sequence[T]) -> Page[T]:
        return Page(len(items), tuple(items[self.offset : self.offset + self.size]))

    def window(self) -> dict[str, Any]:
        """For a list that the engine pages through."""
        if self.size + self.offset > MAX_WINDOW:
            raise InputError(f"`size` and `offset` together reach only the first {MAX_WINDOW:,} items")
        return {"size": self.size, "offset": self.offset}


class PagedInIndex(Paged, kw_only=True):
    index: IndexName | None = None

    def attached(self) -> str:
        return only_index(self.index)


class Searched(Given, kw_only=True):
    """Words, and the concepts and attributes to keep to."""

    text: Words = ""
    concepts: Names = ()
    attributes: Names = ()

    def query(self) -> Query:
        return Query(self.text, self.concepts, self.attributes)


def shown(kind: type[T], item: object, **more: object) -> T:
    """A reply that takes from `item` whichever of its fields are not in `more`."""
    names = (field.name for field in dataclasses.fields(kind))  # type: ignore[arg-type]
    return kind(**{name: getattr(item, name) for name in names if name not in more}, **more)


def whole(items: Iterable[T]) -> Page[T]:
    return Page(len(listed := tuple(items)), listed)


def editors_only(what: str) -> None:
    if not account().can("editor"):
        abort(403, f"{what} needs the role editor, and you have the role {account().role}")


def check_nesting(records: Iterable[dict[str, Any]]) -> None:
    if any(map(is_too_deep, records)):
        raise InputError(TOO_DEEP)


def only_index(name: str | None) -> str:
    """A page shows which index it chose. A program would not notice, so it has to say."""
    if name is None and len(names := attached_indices()) > 1:
        raise InputError(f"name the `index`: choose from {', '.join(names)}")
    return attached_index(name)
