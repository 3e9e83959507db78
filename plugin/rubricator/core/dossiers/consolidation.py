"""Each document of a dossier with what amends, corrects or repeals it."""

import datetime
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from rubricator.core.dossiers.dossier import Dossier, DossierEntry
from rubricator.core.dossiers.extracts import Extract
from rubricator.core.links.link import Link, Relation
from rubricator.core.links.names import act_name

NOTICE = (
    "This view was put together automatically, from the references found in the documents of the index. "
    "It may be incomplete or wrong, and it is no official consolidation: check the authentic texts."
)
_EFFECTS = {"repeals": "Repealed", "amends": "Amended", "corrects": "Corrected"}


@dataclass(frozen=True, slots=True)
class Amendment:
    """What the act `document` does to another. `effect` says it in words; `corrigenda` correct the act itself."""

    document: str
    title: str
    date: datetime.date | None
    fingerprint: str
    link: Link
    effect: str
    passages: tuple[str, ...] = ()
    corrigenda: tuple["Amendment", ...] = ()


@dataclass(frozen=True, slots=True)
class Reference:
    """`document` is the id under which the index holds the target, if it does."""

    relation: Relation
    target: str
    name: str
    document: str | None


@dataclass(frozen=True, slots=True)
class ConsolidatedAct:
    """`changes` are in date order, the undated last. Without a `fingerprint`, the index no longer has the document."""

    entry: DossierEntry
    name: str
    title: str
    date: datetime.date | None
    fingerprint: str | None = None
    summary: str = ""
    repealed: bool = False
    changes: tuple[Amendment, ...] = ()
    references: tuple[Reference, ...] = ()


@dataclass(frozen=True, slots=True)
class Section:
    folder: str
    items: tuple[ConsolidatedAct, ...]


@dataclass(frozen=True, slots=True)
class Lacking:
    """A document that the index lacks, with the ids of those in the dossier that refer to it."""

    target: str
    name: str
    cited_by: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Consolidation:
    dossier: Dossier
    day: datetime.date
    sections: tuple[Section, ...]
    lacking: tuple[Lacking, ...]
    notice: str = NOTICE

    @property
    def items(self) -> list[ConsolidatedAct]:
        return [item for section in self.sections for item in section.items]


class Histories:
    """What some documents do to each other, as things stand on one day."""

    def __init__(self, extracts: Iterable[Extract], day: datetime.date) -> None:
        self.day = day
        self.extracts = {each.id: each for each in extracts}
        self._incoming: dict[str, list[tuple[Extract, Link]]] = defaultdict(list)
        for each in self.extracts.values():
            for link in each.links:
                if link.relation != "cites":
                    self._incoming[link.target].append((each, link))

    def changes(self, act: Extract) -> tuple[Amendment, ...]:
        return tuple(
            self._change(source, link, tuple(self._change(*pair) for pair in self._to(source, "corrects")))
            for source, link in self._to(act)
        )

    def is_repealed(self, act: Extract) -> bool:
        return any(self._has_repealed(source, link) for source, link in self._to(act))

    def _to(self, act: Extract, relation: Relation | None = None) -> list[tuple[Extract, Link]]:
        pairs = [pair for name in {act.id, act.name} for pair in self._incoming.get(name, ())]
        wanted = [(source, link) for source, link in pairs if source.id != act.id and relation in (None, link.relation)]
        return sorted(wanted, key=lambda pair: (pair[0].date or datetime.date.max, pair[0].id, pair[1].relation))

    def _has_repealed(self, source: Extract, link: Link) -> bool:
        return link.has_repealed(self.day) and (source.date or self.day) <= self.day

    def _change(self, source: Extract, link: Link, corrigenda: tuple[Amendment, ...] = ()) -> Amendment:
        effect = _EFFECTS[link.relation] + " in part" * link.partial
        if link.deferred or max(link.effective or self.day, source.date or self.day) > self.day:
            effect = f"To be {effect.lower()}"
        if link.effective:
            effect += f" from {written(link.effective)}"
        elif link.deferred:
            effect += " from a day not named"
        passages = source.passages.get(link.target, ())
        return Amendment(source.id, source.title, source.date, source.fingerprint, link, effect, passages, corrigenda)


def consolidate(dossier: Dossier, histories: Histories, resolved: Mapping[str, str]) -> Consolidation:
    """`resolved` gives the id of each target that the index holds. What was taken out is no part of the view."""
    sections = tuple(
        Section(folder.name, tuple(_item(entry, histories, resolved) for entry in folder.entries))
        for folder in dossier.folders
    )
    citing: dict[str, dict[str, None]] = defaultdict(dict)
    for item in (item for section in sections for item in section.items):
        for reference in item.references:
            if reference.document is None:
                citing[reference.target][item.entry.document] = None
    by_need = sorted(citing, key=lambda target: (-len(citing[target]), target))
    lacking = tuple(Lacking(target, act_name(target), tuple(citing[target])) for target in by_need)
    return Consolidation(replace(dossier, removed=()), histories.day, sections, lacking)


def written(day: datetime.date | None) -> str:
    return f"{day.day} {day:%B %Y}" if day else "undated"


def _item(entry: DossierEntry, histories: Histories, resolved: Mapping[str, str]) -> ConsolidatedAct:
    if (act := histories.extracts.get(entry.document)) is None:
        return ConsolidatedAct(entry, act_name(entry.document), entry.title or entry.document, entry.date)
    references = tuple(
        Reference(link.overall_relation, link.target, act_name(link.target), resolved.get(link.target))
        for link in act.links
    )
    return ConsolidatedAct(
        entry,
        act_name(act.name),
        act.title,
        act.date,
        act.fingerprint,
        act.summary,
        histories.is_repealed(act),
        histories.changes(act),
        tuple(dict.fromkeys(references)),
    )
