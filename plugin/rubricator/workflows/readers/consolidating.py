"""Reading from the index all that a dossier's view needs."""

import datetime
from collections.abc import Mapping
from dataclasses import dataclass, replace

from rubricator.core.dossiers.consolidation import Consolidation, Histories, consolidate
from rubricator.core.dossiers.dossier import Dossier, Query
from rubricator.core.dossiers.news import Match
from rubricator.core.taxonomy.reshaping import union
from rubricator.workflows.editing.renames import namesakes
from rubricator.workflows.readers.queries import engine_query
from rubricator.workflows.readers.references import LinkedShelf
from rubricator.workflows.workspace import Workspace

MAX_WATCHED = 2000
"""How many of a remembered search's best hits are compared from one visit to the next."""


@dataclass(frozen=True, slots=True)
class Hits:
    ids: tuple[str, ...]
    total: int


class Consolidator:
    def __init__(self, workspace: Workspace, index: str) -> None:
        self._workspace = workspace
        self._index = workspace.index(index)
        self.shelf = LinkedShelf(workspace, index)

    def view(self, dossier: Dossier) -> Consolidation:
        acts = self.shelf.extracts(entry.document for entry in dossier.entries())
        changing = self.shelf.changing(acts.values())
        corrigenda = self.shelf.changing(changing.values(), ["corrects"])
        extracts = self.shelf.edited(corrigenda | changing | acts)
        targets = {link.target for document in acts for link in extracts[document].links}
        # Where the index has two copies of an act, a reference leads to the one in the dossier.
        resolved = self.shelf.resolve(targets) | {act.name: act.id for act in acts.values()}
        return consolidate(dossier, Histories(extracts.values(), datetime.date.today()), resolved)

    def hits(self, query: Query, size: int = MAX_WATCHED) -> Hits:
        """A remembered attribute may have been renamed since."""
        if query.attributes:
            others = namesakes(self._workspace, query.attributes, self._index.tally("attribute"))
            query = replace(query, attributes=union(query.attributes, others))
        wanted = engine_query(query, self.shelf.fields, self._workspace.published_tree())
        found = self._index.page(wanted, size=size)
        return Hits(tuple(dict.fromkeys(hit["_id"] for hit in found.items)), found.total)

    def matches(self, folders: Mapping[str, str]) -> tuple[Match, ...]:
        """`folders` has the folder for each document."""
        found = self.shelf.extracts(folders) if folders else {}
        return tuple(
            Match(each, found[each].title, found[each].date, folders[each]) for each in folders if each in found
        )
