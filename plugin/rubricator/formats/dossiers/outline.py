"""What an exported dossier holds, in order, as blocks of plain text."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

from rubricator.core.dossiers.consolidation import Amendment, ConsolidatedAct, Consolidation, Reference, written
from rubricator.core.dossiers.dossier import MAX_RANK
from rubricator.core.links.names import official_page
from rubricator.core.text.excerpts import shorten

Style = Literal["title", "section", "document", "change", "text", "aside", "quote", "item", "subitem"]

_IN_CONTENTS = 160
_UNWRITABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True, slots=True)
class Run:
    """`link` is "#" and an anchor, or an address. Both are ours: no text of a user's goes into one."""

    text: str
    link: str | None = None
    strong: bool = False


@dataclass(frozen=True, slots=True)
class Block:
    style: Style
    runs: tuple[Run, ...]
    anchor: str | None = None


def outline(view: Consolidation) -> list[Block]:
    """The first block is the title."""
    return list(_Outline(view).blocks())


def _block(style: Style, *runs: Run | str, anchor: str | None = None) -> Block:
    whole = (Run(run) if isinstance(run, str) else run for run in runs)
    return Block(style, tuple(Run(_UNWRITABLE.sub(" ", r.text), r.link, r.strong) for r in whole if r.text), anchor)


def _listed(runs: Iterable[Run]) -> list[Run | str]:
    return [part for run in runs for part in (", ", run)][1:]


class _Outline:
    def __init__(self, view: Consolidation) -> None:
        self._view = view
        self._items = {item.entry.document: item for item in view.items}
        self._anchors = {document: f"document_{number}" for number, document in enumerate(self._items, 1)}
        self._sections = [section for section in view.sections if section.items]
        changes = (change for item in view.items for change in item.changes)
        # An act that is not in the dossier itself is reached where it first changes one that is.
        self._first_changes: dict[str, Amendment] = {}
        for number, change in enumerate(changes, 1):
            if change.document not in self._anchors:
                self._anchors[change.document] = f"change_{number}"
                self._first_changes[change.document] = change

    def blocks(self) -> Iterator[Block]:
        view, dossier = self._view, self._view.dossier
        yield _block("title", dossier.title)
        yield _block("aside", f"Compiled by {dossier.owner}. As of {written(view.day)}. {view.notice}")
        if dossier.description:
            yield _block("text", dossier.description)
        yield from self._contents()
        for number, section in enumerate(self._sections, 1):
            yield _block("section", section.folder or "Documents", anchor=f"folder_{number}")
            for item in section.items:
                yield from self._item(item)
        if view.lacking:
            yield _block("section", "Cited, but not in the index", anchor="lacking")
        for each in view.lacking:
            citing = (Run(self._items[document].name, self._link(document)) for document in each.cited_by)
            yield _block("item", Run(each.name, official_page(each.target)), ", named in ", *_listed(citing))

    def _contents(self) -> Iterator[Block]:
        yield _block("section", "Contents")
        for number, section in enumerate(self._sections, 1):
            yield _block("item", Run(section.folder or "Documents", f"#folder_{number}", strong=True))
            for item in section.items:
                title = Run(shorten(item.title, _IN_CONTENTS), self._link(item.entry.document))
                yield _block("subitem", title, " (repealed)" * item.repealed)
        if self._view.lacking:
            yield _block("item", Run("Cited, but not in the index", "#lacking", strong=True))

    def _item(self, item: ConsolidatedAct) -> Iterator[Block]:
        entry = item.entry
        yield _block("document", item.title, anchor=self._anchors[entry.document])
        facts = [entry.document, written(item.date), *[f"ranked {entry.rank} of {MAX_RANK}"] * bool(entry.rank)]
        status = "No longer in the index" if item.fingerprint is None else "Repealed" * item.repealed
        yield _block("aside", Run(status, strong=True), " · " * bool(status) + " · ".join(facts))
        if item.summary:
            yield _block("text", Run("Extract:", strong=True), f" {item.summary}")
        for comment in entry.comments:
            yield _block("text", Run(f"Comment by {comment.author}:", strong=True), f" {comment.text}")
        for relation in ("repeals", "amends", "corrects", "cites"):
            if references := [self._reference(each) for each in item.references if each.relation == relation]:
                yield _block("text", Run(f"{relation.capitalize()}:", strong=True), " ", *_listed(references))
        for change in item.changes:
            yield from self._change(change)

    def _change(self, change: Amendment) -> Iterator[Block]:
        is_first = self._first_changes.get(change.document) is change
        heading = f"{change.effect} ({'act of ' * bool(change.date)}{written(change.date)})"
        yield _block("change", heading, anchor=self._anchors[change.document] if is_first else None)
        yield _block("text", "By ", Run(change.title, None if is_first else self._link(change.document)))
        for passage in filter(None, change.passages or [change.link.sentence]):
            yield _block("quote", passage)
        for corrigendum in change.corrigenda:
            yield _block("aside", f"That act was itself corrected by {corrigendum.title} ({written(corrigendum.date)})")

    def _reference(self, reference: Reference) -> Run:
        link = self._link(reference.document) if reference.document else "#lacking"
        return Run(reference.name, link or official_page(reference.target))

    def _link(self, document: str) -> str | None:
        return f"#{self._anchors[document]}" if document in self._anchors else None
