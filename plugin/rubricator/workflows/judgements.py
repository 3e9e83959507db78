"""Reading and recording judgements. Review and Seeds both write through here."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from datetime import UTC, datetime

from rubricator.core.documents import Document
from rubricator.core.editing.judgements import Chosen, Judgement, in_force
from rubricator.core.text.likeness import alike
from rubricator.store.kinds import JUDGEMENTS
from rubricator.store.queries import MAX_WINDOW, field_is, latest_first
from rubricator.store.targets import IndexNames
from rubricator.workflows.journal import Change
from rubricator.workflows.workspace import Workspace

_IDS_AT_ONCE = 1000


class Judgements:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._client = workspace.client
        self._author = workspace.author
        self._stored = workspace.collection(JUDGEMENTS)

    def of(self, documents: Sequence[Document], index: str) -> list[Judgement | None]:
        """The judgement in force for each document of an index. For examples, the index is empty."""
        ids, found = sorted({document.id for document in documents}), list[Judgement]()
        for start in range(0, len(ids), _IDS_AT_ONCE):
            found += self._stored.page(field_is("id", ids[start : start + _IDS_AT_ONCE]), size=MAX_WINDOW).items
        return in_force(found, documents, IndexNames(self._client, index) if index else ())

    def sample(self, index: str, *, latest: int | None = None) -> list[Judgement]:
        """Those of the documents that were drawn at random from an index: all, or the `latest` so many."""
        drawn = field_is("draw.index", index)
        if latest is None:
            return list(self._stored.scan(drawn))
        return list(self._stored.page(drawn, sort=latest_first("draw.at"), size=latest).items)

    def latest(self, size: int) -> Sequence[Judgement]:
        return self._stored.page(sort=latest_first("at"), size=size).items

    def without_texts(self) -> list[Judgement]:
        """All of them, which is much quicker so."""
        return list(self._stored.scan(size=5000, without=("title", "text")))

    def stamp(self) -> Hashable:
        return self._stored.stamp()

    def record(
        self,
        change: Change,
        documents: Sequence[Document],
        index: str,
        chosen: Chosen,
        say: Callable[[Judgement], Judgement | None],
        *,
        model_labelled: bool = False,
    ) -> None:
        """Store what `say` makes of each document's judgement so far, which may be a blank one. None deletes it.

        A person's word replaces a model's whole, and a model's is ignored where a person has spoken.
        """
        now, paths = datetime.now(UTC), self._workspace.value_paths()
        for document, old in zip(documents, self.of(documents, index), strict=True):
            if old and model_labelled and not old.model_labelled:
                continue
            start = Judgement(id=document.id, fingerprint="", chosen=chosen, model_labelled=model_labelled, at=now)
            is_same = old is not None and (old.fingerprint == document.fingerprint or alike(old.document, document))
            if old and is_same:
                change.delete(JUDGEMENTS, old.key)
            if old and not old.model_labelled:
                # What was said of quite another text stays an example of that text, and a verdict on it.
                start = old if is_same else replace(old, draw=None, chosen="seed" if old.chosen == "seed" else "hand")
            text = {"fingerprint": document.fingerprint, "title": document.title, "text": document.text}
            start = replace(start, index=index or start.index, values=document.values(paths), **text)  # type: ignore[arg-type]
            if new := say(start):
                # "I cannot tell" says nothing new, so a colleague's correction stays theirs.
                is_silent = old is not None and replace(new, draw=start.draw) == start and new.verdict is None
                change.put(JUDGEMENTS, new if is_silent else replace(new, author=self._author, at=now))
