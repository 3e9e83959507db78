"""What is new or changed in a dossier since a reader's last visit. Nothing here touches the dossier itself."""

import datetime
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

from rubricator.core.dossiers.consolidation import Amendment, ConsolidatedAct, Consolidation
from rubricator.core.dossiers.dossier import TOP

PAUSE = datetime.timedelta(minutes=30)
"""Looking again within this time is the same visit, so that reloading a page does not clear its news."""

Event = Literal["added", "commented", "revised", "gone", "repealed", "changed"]


@dataclass(frozen=True, slots=True)
class State:
    """One document as a reader saw it. `marks` stand for the acts that changed it and for its comments."""

    fingerprint: str | None
    repealed: bool
    marks: frozenset[str]


@dataclass(frozen=True, slots=True)
class Sight:
    """The state of each document by its id, and the matches of each remembered search by its key."""

    states: Mapping[str, State] = field(default_factory=dict)
    matches: Mapping[str, frozenset[str]] = field(default_factory=dict)

    def over(self, earlier: "Sight") -> "Sight":
        """A match that drops out of a search and returns is not new again."""
        matches = {key: ids | earlier.matches.get(key, frozenset()) for key, ids in self.matches.items()}
        return Sight(self.states, matches)

    def including(self, other: "Sight") -> "Sight":
        return Sight({**other.states, **self.states}, {**other.matches, **self.matches})


@dataclass(frozen=True, slots=True)
class Visit:
    """`before` is what the reader had seen by `since`, the end of the visit before; `latest` what they saw `at`."""

    dossier: str
    reader: str
    since: datetime.datetime
    before: Sight
    at: datetime.datetime
    latest: Sight

    def continued(self, sight: Sight, now: datetime.datetime) -> "Visit":
        visit = self.ended() if now - self.at > PAUSE else self
        before = visit.before.including(Sight(matches=sight.matches))
        return replace(visit, before=before, at=now, latest=sight.over(self.latest))

    def ended(self) -> "Visit":
        return replace(self, since=self.at, before=self.latest)

    def including(self, own: Sight) -> "Visit":
        """What readers add themselves is no news to them, but what happens to it next is."""
        return replace(self, before=self.before.including(own), latest=self.latest.including(own))


@dataclass(frozen=True, slots=True)
class Development:
    """Something that happened to `document`. For a change, `by` is the id of the act that made it."""

    event: Event
    document: str
    description: str
    by: str | None = None


@dataclass(frozen=True, slots=True)
class Match:
    """`folder` is that of the search that found it."""

    document: str
    title: str
    date: datetime.date | None
    folder: str = TOP


@dataclass(frozen=True, slots=True)
class News:
    """`matches` are the best of the `match_count` documents that the remembered searches newly find.

    `broad` has the keys of the searches that find more documents than are watched.
    """

    since: datetime.datetime
    developments: tuple[Development, ...] = ()
    matches: tuple[Match, ...] = ()
    match_count: int = 0
    broad: tuple[str, ...] = ()

    @property
    def count(self) -> int:
        return len(self.developments) + self.match_count


def states(view: Consolidation) -> dict[str, State]:
    return {item.entry.document: _state(item) for item in view.items}


def developments(view: Consolidation, before: Sight, reader: str) -> Iterator[Development]:
    for item in view.items:
        if seen := before.states.get(item.entry.document):
            yield from _since(item, seen, reader)
        elif item.entry.added_by != reader:
            yield Development("added", item.entry.document, f"Added by {item.entry.added_by}")


def _since(item: ConsolidatedAct, seen: State, reader: str) -> Iterator[Development]:
    document = item.entry.document
    if item.fingerprint is None and seen.fingerprint:
        yield Development("gone", document, "No longer in the index")
    elif item.fingerprint != seen.fingerprint:
        yield Development("revised", document, "Its text has changed" if seen.fingerprint else "Back in the index")
    new = [change for change in _changes(item) if _mark(change) not in seen.marks]
    for change in new:
        effect = change.effect if change in item.changes else "An act that changes it was corrected"
        yield Development("changed", document, f"{effect} by {change.title}", change.document)
    if item.repealed and not seen.repealed and not any(change.link.relation == "repeals" for change in new):
        yield Development("repealed", document, "Its repeal has taken effect")
    for comment in item.entry.comments:
        if comment.id not in seen.marks and comment.author != reader:
            yield Development("commented", document, f"Comment by {comment.author}")


def _state(item: ConsolidatedAct) -> State:
    marks = [*map(_mark, _changes(item)), *(comment.id for comment in item.entry.comments)]
    return State(item.fingerprint, item.repealed, frozenset(marks))


def _changes(item: ConsolidatedAct) -> list[Amendment]:
    return [each for change in item.changes for each in (change, *change.corrigenda)]


def _mark(change: Amendment) -> str:
    return f"{change.link.relation} {change.document} {change.fingerprint}"
