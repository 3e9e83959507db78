"""The documents that the worker would file differently under another model, with editors' corrections in force."""

from collections.abc import Container, Sequence
from dataclasses import dataclass

from rubricator.core.documents import Document
from rubricator.core.model import Model
from rubricator.core.rubric import Filing
from rubricator.core.rules.rule import TargetKind
from rubricator.core.taxonomy.concepts import format_path
from rubricator.workflows.annotating import Annotator
from rubricator.workflows.editing.renames import AttributeNames
from rubricator.workflows.workspace import Workspace


@dataclass(frozen=True, slots=True)
class Shift:
    """A document's concepts or its attribute under each model; None is unfiled, or no attribute."""

    document: Document
    before: str | None
    after: str | None


class Refiling:
    """`names` are the published model's, if the other was trained anew; otherwise it is a copy with other rules.

    Without an `index`, no corrections apply.
    """

    def __init__(
        self,
        workspace: Workspace,
        published: Model,
        other: Model,
        names: AttributeNames | None,
        index: Container[str] | None,
    ) -> None:
        self._old, self._new = published, other
        self._old_annotator = Annotator(workspace, published)
        self._new_annotator = Annotator(workspace, other) if names else self._old_annotator
        self._renamed = {name: names.today(name) for name in names.known} if names else {}
        self._index = index

    def shifts(self, documents: Sequence[Document], about: TargetKind) -> list[Shift]:
        """A shift tells `about` the concepts or the attribute, unless only the other changes.

        A document that only follows its concept or attribute, as that is renamed, moved or merged, makes none.
        """
        old, new = self._old.classify(documents), self._new.classify(documents)
        if documents and self._index is not None:
            old = self._old_annotator.judged(documents, old, self._index)
            new = self._new_annotator.judged(documents, new, self._index)
        found = []
        for document, before, after in zip(documents, old, new, strict=True):
            moved = set(map(self._new.taxonomy.current, before.concepts)) != set(after.concepts)
            relabelled = self._renamed.get(before.attribute or "", before.attribute) != after.attribute
            if moved and (about == "concept" or not relabelled):
                found.append(Shift(document, _paths(self._old, before), _paths(self._new, after)))
            elif relabelled:
                found.append(Shift(document, before.attribute, after.attribute))
        return found


def _paths(model: Model, filing: Filing) -> str | None:
    return "; ".join(format_path(model.taxonomy.labels(concept)) for concept in filing.concepts) or None
