"""Links as a rubric stores them, and editors' word on them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import msgspec

from rubricator.core.documents import Document, digest
from rubricator.core.links import eu
from rubricator.core.links.acts import read_act
from rubricator.core.links.link import Link, Relation
from rubricator.core.rubric import Rubric

CHANGES: tuple[Relation, ...] = ("repeals", "amends", "corrects")

_ACT = re.compile(r"3([0-9]{4})([RLDHO])([0-9]{4})")
_KINDS = {"R": "Regulation", "L": "Directive", "D": "Decision", "H": "Recommendation", "O": "Guideline"}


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

    def applies_to(self, index: str, fingerprint: str) -> bool:
        """An editor's word outlives a change of text, and follows the same text to another name, such as an alias."""
        return self.fingerprint == fingerprint or (self.by_editor and self.index == index)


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


def link_fields(document: Document, links: Iterable[Link], *, eu_citations: bool) -> Rubric:
    """`celex` lets the links of other acts reach one whose id is something else, such as a file name."""
    fields: Rubric = {}
    if stored := [_stored(link) for link in links]:
        fields["links"] = stored
    if eu_citations and (act := read_act(document)) and act.celex not in (None, document.id):
        fields["celex"] = act.celex
    return fields


def stored_links(rubric: Rubric) -> tuple[Link, ...]:
    try:
        return msgspec.convert(rubric.get("links") or (), tuple[Link, ...])
    except msgspec.ValidationError:
        return ()


def act_name(target: str) -> str:
    """A CELEX number as lawyers cite it, such as "Regulation 1/2005"; any other id as it is."""
    if not (parts := _ACT.fullmatch(target)):
        return target
    year, letter, number = int(parts[1]), parts[2], int(parts[3])
    written = year % 100 if year < 1999 else year
    if letter != "R" or year >= 2015:
        return f"{_KINDS[letter]} {written}/{number}"
    # Without its "No", Regulation No 2023/2006 would be an act of 2023.
    name = f"Regulation {number}/{written}"
    is_clear = any(citation.target == target for citation in eu.eu_citations(name))
    return name if is_clear else f"Regulation No {number}/{written}"


def official_page(target: str) -> str | None:
    return f"https://eur-lex.europa.eu/legal-content/EN/TXT/?uri=CELEX:{target}" if _ACT.fullmatch(target) else None


def _stored(link: Link) -> Rubric:
    fields = {name: value for name, value in msgspec.to_builtins(link).items() if value}
    return {**fields, "edge": edge(link.relation, link.target)}
