"""Links as a rubric stores them, and editors' word on them."""

from collections.abc import Container, Iterable
from dataclasses import dataclass

import msgspec

from rubricator.core.documents import digest
from rubricator.core.links.link import Link, Relation
from rubricator.core.rubric import Rubric

CHANGES: tuple[Relation, ...] = ("repeals", "amends", "corrects")


@dataclass(frozen=True, slots=True)
class LinkEdit:
    """Whether a link from the document `source` holds.

    One that is not `by_editor` records how things stood before the first edit. Undoing that edit brings it back, so
    the link reads right even though the document's rubric was rewritten in between.
    """

    index: str
    source: str
    fingerprint: str
    link: Link
    holds: bool
    by_editor: bool = True

    @property
    def key(self) -> str:
        return digest(self.index, self.source, self.link.relation, self.link.target)

    def applies_to(self, names: Container[str], fingerprint: str) -> bool:
        """An editor's word outlives a change of text, and follows the same text beyond the `names` of its index."""
        return self.fingerprint == fingerprint or (self.by_editor and self.index in names)


def edited(links: Iterable[Link], edits: Iterable[LinkEdit]) -> tuple[Link, ...]:
    by_edge = {edge(link.relation, link.target): link for link in links}
    for edit in sorted(edits, key=lambda edit: edit.by_editor):
        name = edge(edit.link.relation, edit.link.target)
        if edit.holds:
            by_edge[name] = edit.link
        else:
            by_edge.pop(name, None)
    return tuple(sorted(by_edge.values(), key=lambda link: link.relation == "cites"))


def edge(relation: Relation, target: str) -> str:
    """The engine flattens a list of objects, so a query for a relation and its target needs both in one value."""
    return f"{relation}:{target}"


def link_fields(links: Iterable[Link], celex: str | None) -> Rubric:
    """`celex` lets the links of other acts reach one whose id is something else, such as a file name."""
    fields: Rubric = {}
    if stored := [_stored(link) for link in links]:
        fields["links"] = stored
    if celex:
        fields["celex"] = celex
    return fields


def stored_links(rubric: Rubric) -> tuple[Link, ...]:
    try:
        return msgspec.convert(rubric.get("links") or (), tuple[Link, ...])
    except msgspec.ValidationError:
        return ()


def _stored(link: Link) -> Rubric:
    fields = {name: value for name, value in msgspec.to_builtins(link).items() if value}
    return {**fields, "edge": edge(link.relation, link.target)}
