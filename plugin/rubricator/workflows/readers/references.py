"""The links between the documents of an index, and editors' changes to them."""

import datetime
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import get_args

from rubricator.core.dossiers.dossier import clean_comment
from rubricator.core.dossiers.extracts import Extract
from rubricator.core.links.eu import eu_citations
from rubricator.core.links.finder import LinkFinder
from rubricator.core.links.link import MAX_SENTENCE_LENGTH, Link, Relation
from rubricator.core.links.names import act_name
from rubricator.core.links.patterns import clean_target
from rubricator.core.links.settings import LinkField, LinkPattern, LinkSettings
from rubricator.core.links.stored import CHANGES, LinkEdit, edge, edited
from rubricator.core.taxonomy.reshaping import union
from rubricator.errors import ConflictError, InputError, NotFoundError
from rubricator.store.kinds import SETTINGS
from rubricator.store.links import LINK_EDITS, link_edits
from rubricator.store.queries import (
    MAX_WINDOW,
    any_of,
    field_is,
    rubric_is,
    with_ids,
)
from rubricator.store.targets import IndexNames
from rubricator.workflows.journal import Journal
from rubricator.workflows.readers.extracts import Shelf
from rubricator.workflows.workspace import Workspace

MAX_CITING = 20


@dataclass(frozen=True, slots=True)
class Linked:
    """A link, and the document at its far end. `document` is None if the index lacks it."""

    link: Link
    name: str
    document: str | None
    title: str = ""
    date: datetime.date | None = None
    by_editor: bool = False


@dataclass(frozen=True, slots=True)
class DocumentLinks:
    """`incoming` has every change in date order, then up to `MAX_CITING` of the `citing` ones that only cite it."""

    outgoing: tuple[Linked, ...]
    incoming: tuple[Linked, ...]
    citing: int
    rejected: tuple[Link, ...]


class LinkedShelf(Shelf):
    """Lays editors' word over the stored links, so that it counts at once, without a write to the user's index."""

    def edited(self, extracts: dict[str, Extract]) -> dict[str, Extract]:
        edits = self.edits(extracts.values())
        return {key: replace(each, links=edited(each.links, edits[key])) for key, each in extracts.items()}

    def edits(self, extracts: Collection[Extract]) -> dict[str, list[LinkEdit]]:
        found = link_edits(self._workspace.indices, [each.id for each in extracts])
        names = IndexNames(self._workspace.client, self._index.name)
        return {
            each.id: [edit for edit in found.get(each.id, ()) if edit.applies_to(names, each.fingerprint)]
            for each in extracts
        }

    def changing(self, acts: Iterable[Extract], relations: Sequence[Relation] = CHANGES) -> dict[str, Extract]:
        """The documents that may change any of these, before editors have their word."""
        if not (names := list({name for act in acts for name in (act.id, act.name)})):
            return {}
        edges = [edge(relation, name) for relation in relations for name in names]
        return self.matching(any_of(rubric_is(self.rubric, "links.edge", edges), with_ids(self._edited_towards(names))))

    def citing(self, act: Extract) -> tuple[int, dict[str, Extract]]:
        """How many documents have a stored citation of an act, and some of them."""
        query = rubric_is(self.rubric, "links.edge", [edge("cites", act.id), edge("cites", act.name)])
        hits = self._index.page(query, size=MAX_CITING)
        return hits.total, self.extracts(hit["_id"] for hit in hits.items)

    def _edited_towards(self, names: list[str]) -> list[str]:
        edits = self._workspace.collection(LINK_EDITS).page(field_is("link.target", names), size=MAX_WINDOW)
        return [edit.source for edit in edits.items]


class References:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._journal = Journal(workspace)

    def of(self, index: str, document: str) -> DocumentLinks:
        shelf = LinkedShelf(self._workspace, index)
        (act,) = shelf.require([document])
        count, citing = shelf.citing(act)
        others = citing | shelf.changing([act])
        edits = shelf.edits([act, *others.values()])

        def linked(source: Extract, link: Link, other: Extract | None) -> Linked:
            by_editor = any(edit.by_editor and edit.link == link for edit in edits[source.id])
            if other is None:
                return Linked(link, act_name(link.target), None, by_editor=by_editor)
            return Linked(link, act_name(other.name), other.id, other.title, other.date, by_editor)

        links = edited(act.links, edits[act.id])
        resolved = shelf.resolve(link.target for link in links)
        targets = shelf.extracts(resolved.values())
        outgoing = [linked(act, link, targets.get(resolved.get(link.target, ""))) for link in links]
        incoming = [
            linked(other, link, other)
            for other in others.values()
            for link in edited(other.links, edits[other.id])
            if link.target in (act.id, act.name) and other.id != act.id
        ]
        incoming.sort(key=lambda each: (each.link.relation == "cites", each.date or datetime.date.max, each.name))
        count += sum(each.link.relation == "cites" for each in incoming) - len(citing)
        rejected = [edit.link for edit in edits[act.id] if edit.by_editor and not edit.holds]
        return DocumentLinks(tuple(outgoing), tuple(incoming), count, tuple(rejected))

    def add(self, index: str, source: str, link: Link) -> Link:
        """Add a link, or correct the one with its relation and target. The target may be written as a citation."""
        if link.relation not in get_args(Relation):
            raise InputError(f'there is no relation "{link.relation}": choose from {", ".join(get_args(Relation))}')
        if len(sentence := " ".join(clean_comment(link.sentence).split())) > MAX_SENTENCE_LENGTH:
            raise InputError(f"the sentence of a link may have {MAX_SENTENCE_LENGTH} characters, not {len(sentence)}")
        link = replace(link, target=self._target(index, link.target), sentence=sentence)
        self._edit(index, source, link, holds=True)
        return link

    def reject(self, index: str, source: str, relation: Relation, target: str) -> None:
        self._edit(index, source, Link(relation, self._target(index, target)), holds=False)

    def settings(self) -> LinkSettings:
        return self._workspace.settings().links

    def extend(
        self,
        patterns: Iterable[LinkPattern] = (),
        fields: Iterable[LinkField] = (),
        *,
        eu_citations: bool | None = None,
        reset: bool = False,
    ) -> LinkSettings:
        """Add to the settings, or with `reset` to the defaults. The result goes live with the next model."""
        patterns, fields = tuple(patterns), tuple(fields)
        if not (patterns or fields or reset) and eu_citations is None:
            return self.settings()
        with self._journal.change("Changed how links are found") as change:
            old = self._workspace.settings()
            base = LinkSettings() if reset else old.links
            new = replace(
                base,
                eu_citations=base.eu_citations if eu_citations is None else eu_citations,
                patterns=union(base.patterns, patterns),
                fields=union(base.fields, fields),
            )
            LinkFinder(new)
            if new != old.links:
                change.put(SETTINGS, replace(old, links=new))
        return new

    def _target(self, index: str, written: str) -> str:
        if (target := clean_target(written)) is None:
            raise InputError("name the link's target by its id or, for an EU act, by its citation")
        if target in Shelf(self._workspace, index).resolve([target]):
            return target
        return next((citation.target for citation in eu_citations(target)), target)

    def _edit(self, index: str, source: str, link: Link, *, holds: bool) -> None:
        shelf = LinkedShelf(self._workspace, index)
        (act,) = shelf.require([source])
        if link.target in (act.id, act.name):
            raise InputError("a document cannot link to itself")
        names = {link.target, *(each.name for each in shelf.extracts([link.target]).values())}
        current = shelf.edited({source: act})[source].links
        found = next((each for each in current if each.relation == link.relation and each.target in names), None)
        if found is None and not holds:
            raise NotFoundError(f'"{source}" has no link that {link.relation} "{link.target}"')
        if found:
            link = replace(link, target=found.target, sentence=link.sentence or found.sentence) if holds else found
        before = LinkEdit(index, source, act.fingerprint, found or link, found is not None, by_editor=False)
        with suppress(ConflictError):
            self._workspace.collection(LINK_EDITS).put_if(before, None)
        summary = f'{"Added" if holds else "Rejected"} the link "{source}" {link.relation} "{link.target}"'
        with self._journal.change(summary) as change:
            change.put(LINK_EDITS, LinkEdit(index, source, act.fingerprint, link, holds))
