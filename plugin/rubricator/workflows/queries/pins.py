"""Editors' pins of a query to a concept. They apply at once, in every index, and outlive retraining."""

from rubricator.core.queries.pins import QueryPin, pin_key, plain_query
from rubricator.errors import InputError, NotFoundError
from rubricator.store.kinds import QUERY_PINS
from rubricator.store.queries import check_query, field_is
from rubricator.workflows.journal import Journal
from rubricator.workflows.workspace import Workspace


class QueryPins:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._pins = workspace.collection(QUERY_PINS)

    def all(self, concept: str | None = None) -> list[QueryPin]:
        """All pins, or those of one concept. A pin of a merged concept is given under its heir."""
        taxonomy = self._workspace.taxonomy()
        found = taxonomy.find(concept) if concept else None
        pins = self._pins.scan(field_is("concept", [found.id, *found.replaces]) if found else None)
        current = (QueryPin(pin.query, taxonomy.current(pin.concept) or pin.concept) for pin in pins)
        return sorted(current, key=lambda pin: pin.query)

    def pin(self, query: str, concept: str) -> QueryPin:
        """A query has one pin, so this replaces any earlier one. The concept must be published."""
        check_query(query)
        if not plain_query(query):
            raise InputError("the query is empty")
        found = self._workspace.published_taxonomy().find(concept)
        pin = QueryPin(plain_query(query), found.id)
        with Journal(self._workspace).change(f'Pinned the query "{pin.query}" to "{found.label}"') as change:
            change.put(QUERY_PINS, pin)
        return pin

    def unpin(self, query: str) -> None:
        with Journal(self._workspace).change(f'Unpinned the query "{plain_query(query)}"') as change:
            if self._pins.get(pin_key(query)) is None:
                raise NotFoundError(f'the query "{plain_query(query)}" is not pinned')
            change.delete(QUERY_PINS, pin_key(query))
