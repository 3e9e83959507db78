"""What the queue has offered to whom. It is stored, so that an answer is known for a random draw whenever it comes."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta

from rubricator.core.documents import digest
from rubricator.core.editing.judgements import Judgement
from rubricator.core.editing.queue import Reason
from rubricator.store.collection import Kind
from rubricator.store.queries import field_is
from rubricator.workflows.workspace import Workspace

_RESERVED_FOR = timedelta(hours=24)
_KEPT_SKIPS = 2000


@dataclass(frozen=True, slots=True)
class Offer:
    """`concept` is the branch to which the queue was kept.

    On its way to a random draw, the random order `passed` over these documents, as they had their answers already.
    They join the sample along with it, or that would lack the hard documents which the queue seeks out.
    """

    id: str
    reason: Reason
    concept: str | None = None
    passed: tuple[str, ...] = ()

    def is_open(self, judgement: Judgement | None) -> bool:
        """A model's answer settles neither a random draw nor a suspect label."""
        if judgement is None:
            return True
        if self.reason == "random":
            return judgement.draw is None
        return (judgement.filed_under if self.reason == "suspect" else judgement.concepts) is None


@dataclass(frozen=True, slots=True)
class Tray:
    """One editor's offers in one index, the oldest first. `made` counts all that there ever were."""

    index: str
    author: str
    at: datetime
    offers: tuple[Offer, ...] = ()
    made: int = 0
    skipped: tuple[str, ...] = ()


_TRAYS = Kind("offers", Tray, lambda tray: digest(tray.index, tray.author))


class Offers:
    def __init__(self, workspace: Workspace, index: str) -> None:
        self._stored = workspace.collection(_TRAYS)
        self._index = index
        self._author = workspace.author

    def own(self) -> Tray:
        empty = Tray(self._index, self._author, datetime.now(UTC))
        return self._stored.get(_TRAYS.key(empty)) or empty

    def of_others(self) -> list[Offer]:
        """Those that other editors may be working on."""
        since = datetime.now(UTC) - _RESERVED_FOR
        trays = (tray for tray in self._trays() if tray.author != self._author and tray.at > since)
        return [each for tray in trays for each in tray.offers]

    def latest(self) -> dict[str, Offer]:
        """By id, whoever it was made to. A document that was drawn stays a random draw."""
        offers = (each for tray in self._trays() for each in tray.offers)
        return {each.id: each for each in sorted(offers, key=lambda each: each.reason == "random")}

    def store(self, tray: Tray) -> None:
        self._stored.put(replace(tray, at=datetime.now(UTC)))

    def skip(self, ids: list[str]) -> None:
        """The editor is offered these no more, but for a random draw that is open already."""
        tray = self.own()
        offers = tuple(each for each in tray.offers if each.id not in ids or each.reason == "random")
        self.store(replace(tray, offers=offers, skipped=(*tray.skipped, *ids)[-_KEPT_SKIPS:]))

    def _trays(self) -> tuple[Tray, ...]:
        return tuple(self._stored.page(field_is("index", self._index), size=1000).items)
