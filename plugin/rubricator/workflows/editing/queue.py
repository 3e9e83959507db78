"""One editor's queue in one index: random draws, suspect labels, and the documents that would teach most."""

from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import Literal, get_args

from rubricator.core.documents import Document
from rubricator.core.editing.following import Follower
from rubricator.core.editing.queue import RANDOM_EVERY, like, most_teaching
from rubricator.core.encoder import text_of
from rubricator.errors import InputError
from rubricator.store.queries import MAX_WINDOW
from rubricator.workflows.editing.drawing import EXAMPLE, Shuffled, Subject, find_subjects
from rubricator.workflows.editing.following import follower_of
from rubricator.workflows.editing.offers import Offer, Offers
from rubricator.workflows.examples import Examples
from rubricator.workflows.judgements import Judgements
from rubricator.workflows.workspace import Workspace

Only = Literal["random", "teaching"]
Offered = tuple[Offer, Subject]

MAX_SIZE = 1000
_LIKE = 8
_KEPT_ANSWERED = 20
"""So that a document whose answer is undone comes back as what it was."""
_FIRST_DRAW, _LATER_DRAWS = 20, 500


class Queue:
    def __init__(self, workspace: Workspace, index: str) -> None:
        self._workspace = workspace
        self._index = index
        self._offers = Offers(workspace, index)
        self._judgements = Judgements(workspace)
        self._examples = Examples(workspace)

    def follower(self) -> Follower:
        return follower_of(self._workspace, self._index)

    def next(self, size: int, only: Only | None = None, concept: str | None = None) -> list[Offered]:
        """The offers that are still open come first, so that nobody can pick the easy ones among the random draws."""
        if not 1 <= size <= MAX_SIZE:
            raise InputError(f"the queue gives 1 to {MAX_SIZE:,} documents at a time")
        if only not in (None, *get_args(Only)):
            raise InputError(f'"{only}" is no part of the queue: choose {" or ".join(get_args(Only))}')
        if concept and only == "random":
            raise InputError("random draws come from the whole index, so they cannot be kept to a concept")
        taxonomy, tray = self._workspace.published_taxonomy(), self._offers.own()
        branch = taxonomy.find(concept).id if concept else None
        waiting, mixed = self._open(tray.offers), only is None and branch is None
        most_random = size if only == "random" else -(-size // RANDOM_EVERY) if mixed else 0
        random = [each for each in waiting if each[0].reason == "random"][:most_random]
        teaching = [each for each in waiting if each[0].reason != "random" and each[0].concept == branch]
        teaching = [] if only == "random" else teaching[: size - len(random)]
        room = size - len(random) - len(teaching)
        turns = sum((tray.made + place) % RANDOM_EVERY == RANDOM_EVERY - 1 for place in range(room))
        others = self._offers.of_others() if room else []
        drawn = {each.id for each in (*others, *(offer for offer, _ in waiting)) if each.reason == "random"}
        draws = self._draws(f"{tray.author} {tray.made}", {*drawn, *tray.skipped})
        new = list(islice(draws, min(turns if mixed else room, most_random - len(random))))
        if only != "random" and len(new) < room:
            pending = [*waiting, *new]
            taken = {*tray.skipped, *(each.id for each in others), *(offer.id for offer, _ in pending)}
            new += self._teaching(room - len(new), taken, [subject.document for _, subject in pending], branch)
        if mixed:
            more = [each for each in waiting if each[0].reason == "random"][most_random:][: room - len(new)]
            random += more
            new += islice(draws, room - len(more) - len(new))
        # A random draw takes the place of any other offer of its document.
        fresh = {each[0].id: each for each in new}
        if fresh:
            still = {offer.id for offer, _ in waiting}
            answered = [each for each in tray.offers if each.id not in still][-_KEPT_ANSWERED:]
            kept = [each for each in (*answered, *(offer for offer, _ in waiting)) if each.id not in fresh]
            offers = (*kept, *(offer for offer, _ in fresh.values()))
            self._offers.store(replace(tray, offers=offers, made=tray.made + len(fresh)))
        old = [each for each in (*random, *teaching) if each[0].id not in fresh]
        return sorted([*old, *fresh.values()], key=lambda each: each[1].document.fingerprint)

    def can_draw(self) -> bool:
        return next(self._draws("", ()), None) is not None

    def like(self, documents: Sequence[Document]) -> list[tuple[Document, ...]]:
        """For each, the unanswered documents that probably belong where it does."""
        follower, answered = self.follower(), self._answered()
        return [tuple(like(follower, document, answered, _LIKE)) for document in documents]

    def _open(self, offers: Sequence[Offer]) -> list[Offered]:
        """Those whose documents still exist, and still lack their answers."""
        subjects = find_subjects(self._workspace, self._index, [each.id for each in offers])
        found = [(each, subjects[each.id][0]) for each in offers if each.id in subjects]
        judgements = self._judgements.of([subject.document for _, subject in found], self._index)
        return [each for each, judgement in zip(found, judgements, strict=True) if each[0].is_open(judgement)]

    def _draws(self, seed: str, taken: Container[str]) -> Iterator[Offered]:
        """Documents of any status. The user's own examples, and those labelled for a seed, would flatter the model."""
        order, passed, met = Shuffled(self._workspace, self._index, seed), [], set()
        offset, size, total = 0, _FIRST_DRAW, MAX_WINDOW
        while offset < min(total, MAX_WINDOW):
            page = order.page(min(size, MAX_WINDOW - offset), offset)
            judgements, given = self._judgements.of(page.items, self._index), self._examples.given_for(page.items)
            for document, judgement, example in zip(page.items, judgements, given, strict=True):
                if example or document.id in taken or document.id in met or not text_of(document):
                    continue
                met.add(document.id)
                said = judgement if judgement and judgement.fingerprint == document.fingerprint else None
                if judgement and (judgement.draw or judgement.chosen == "seed"):
                    continue
                if said and said.filed_under is not None:
                    passed.append(document.id)
                else:
                    yield (
                        Offer(document.id, "random", passed=tuple(passed)),
                        Subject(document.id, document, self._index),
                    )
                    passed = []
            offset, size, total = offset + size, _LATER_DRAWS, page.total

    def _teaching(self, count: int, taken: set[str], waiting: Sequence[Document], branch: str | None) -> list[Offered]:
        """Every other place goes to a suspect label while there are any."""
        follower = self.follower()
        model = follower.pool.model
        names = [EXAMPLE + each.key for each in model.quality.suspects if not branch]
        turns = (count + self._offers.own().made % 2) // 2
        suspects = self._first(turns, (Offer(name, "suspect") for name in names if name not in taken))
        within = set(model.taxonomy.subtree(branch)) if branch else None
        best = most_teaching(follower, taken | self._answered(), waiting, within)
        found = self._first(count - len(suspects), (Offer(document.id, reason, branch) for document, reason in best))
        taken = taken | {offer.id for offer, _ in suspects}
        rest = (Offer(name, "suspect") for name in names if name not in taken)
        return suspects + found + self._first(count - len(suspects) - len(found), rest)

    def _first(self, count: int, offers: Iterable[Offer]) -> list[Offered]:
        """The pool may be older than the index, so its documents are looked up again."""
        found: list[Offered] = []
        offers, tried = iter(offers), 0
        while len(found) < count and (some := list(islice(offers, max(count, tried)))):
            found, tried = found + self._open(some), tried + len(some)
        return found[:count]

    def _answered(self) -> set[str]:
        """The ids and the fingerprints of the documents that have concepts already, or that nobody could tell."""

        def load() -> set[str]:
            judged = [each for each in self._judgements.without_texts() if each.concepts is not None or each.draw]
            return {*(e.fingerprint for e in judged), *(e.id for e in judged if e.index == self._index)}

        return self._workspace.cached("answered", (self._index, self._judgements.stamp()), load)
