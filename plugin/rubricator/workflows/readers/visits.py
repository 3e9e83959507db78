"""What each reader has seen of a dossier."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from itertools import islice

from rubricator.core.dossiers import news
from rubricator.core.dossiers.consolidation import Consolidation
from rubricator.core.dossiers.dossier import TOP, Dossier, DossierEntry, Folder, Query
from rubricator.core.dossiers.news import News, Sight, Visit
from rubricator.store.queries import (
    field_is,
)
from rubricator.store.readers import VISITS, visit_key
from rubricator.store.updating import update
from rubricator.workflows.readers.consolidating import MAX_WATCHED, Consolidator
from rubricator.workflows.workspace import Workspace

MAX_MATCHES_SHOWN = 50

_Change = Callable[[Visit | None], Visit | None]


class Visits:
    def __init__(self, workspace: Workspace, reader: str) -> None:
        self._workspace = workspace
        self._reader = reader
        self._stored = workspace.collection(VISITS)

    def record(self, view: Consolidation) -> News:
        """Note that the reader sees this view, and say what is new to them. On a first visit, nothing is."""
        return self._news(view, lambda visited: self._change(view.dossier.id, visited))

    def peek(self, view: Consolidation) -> News:
        """What `record` would say, without counting as a visit."""
        return self._news(view, lambda visited: visited(self._stored.get(visit_key(view.dossier.id, self._reader))))

    def _news(self, view: Consolidation, apply: Callable[[_Change], Visit | None]) -> News:
        dossier, consolidator = view.dossier, Consolidator(self._workspace, view.dossier.index)
        hits = {query.key: consolidator.hits(query) for query in dossier.queries}
        sight = Sight(news.states(view), {key: frozenset(found.ids) for key, found in hits.items()})
        now = datetime.now(UTC)
        first = Visit(dossier.id, self._reader, now, sight, now, sight)
        visit = apply(lambda old: old.continued(sight, now) if old else first) or first
        fresh: dict[str, str] = {}
        for query in dossier.queries:
            for each in hits[query.key].ids:
                if each not in visit.before.matches[query.key] and each not in sight.states and not fresh.get(each):
                    fresh[each] = dossier.folder_of(query)
        return News(
            visit.since,
            tuple(news.developments(view, visit.before, self._reader)),
            consolidator.matches(dict(islice(fresh.items(), MAX_MATCHES_SHOWN))),
            len(fresh),
            tuple(key for key, found in hits.items() if found.total > MAX_WATCHED),
        )

    def start_watching(
        self, dossier: Dossier, entries: Sequence[DossierEntry] = (), queries: Sequence[Query] = ()
    ) -> None:
        """Take what the reader has just added as seen, so that whatever happens to it from now on is news."""
        consolidator = Consolidator(self._workspace, dossier.index)
        first_visit = self._stored.get(visit_key(dossier.id, self._reader)) is None
        own = dossier if first_visit else replace(dossier, folders=(Folder(TOP, tuple(entries)),))
        matches = {query.key: frozenset(consolidator.hits(query).ids) for query in queries}
        sight, now = Sight(news.states(consolidator.view(own)) if own.size else {}, matches), datetime.now(UTC)
        first = Visit(dossier.id, self._reader, now, sight, now, sight)
        self._change(dossier.id, lambda old: old.including(sight) if old else first)

    def end(self, dossier: str) -> None:
        self._change(dossier, lambda old: old.ended() if old else None)

    def forget(self, dossier: str) -> None:
        """For all readers."""
        self._stored.refresh()
        self._stored.delete(*self._stored.keys(field_is("dossier", dossier)))

    def _change(self, dossier: str, change: _Change) -> Visit | None:
        return update(self._stored, visit_key(dossier, self._reader), change, refresh=False)
