"""Judgements: the one record of what was last said of a document, from which its correction and example follow."""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal

from rubricator.core.documents import Document, Example, Origin, Values, digest
from rubricator.core.text.likeness import alike

Chosen = Literal["random", "queue", "hand", "seed"]
"""How a document first came before an editor: drawn at random, from the queue, looked up, or listed under a seed."""


@dataclass(frozen=True, slots=True)
class Draw:
    """A document's place in the random sample of an index, which it keeps whatever is said of it later.

    `undecided` means that the editor could not tell. `held_out` is when the sample was given over to calibration.
    """

    index: str
    author: str
    at: datetime
    undecided: bool = False
    held_out: datetime | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Judgement:
    """`concepts` is empty if the document belongs nowhere, and None if nothing was said of them.

    Without an `attribute` the model chooses one; `attribute_withdrawn` also sets aside any that a file gives.
    `index` is the name under which the document was judged, and is empty for an example.
    A `model_labelled` judgement only teaches: it corrects no document, measures nothing and overrules no person.
    """

    id: str
    fingerprint: str
    title: str = ""
    text: str = ""
    values: Values = ()
    index: str = ""
    concepts: tuple[str, ...] | None = None
    attribute: str | None = None
    attribute_from_seeds: bool = False
    attribute_withdrawn: bool = False
    chosen: Chosen = "hand"
    draw: Draw | None = None
    model_labelled: bool = False
    author: str = ""
    at: datetime

    @property
    def key(self) -> str:
        return digest(self.id, self.fingerprint)

    @property
    def document(self) -> Document:
        return Document(self.id, self.title, self.text, dict(self.values))

    @property
    def filed_under(self) -> tuple[str, ...] | None:
        """The concepts that overrule the model's. A seed's documents are taken in bulk, so theirs only teach."""
        return None if self.model_labelled or self.chosen == "seed" else self.concepts

    @property
    def filed_as(self) -> str | None:
        """The attribute that overrules the model's."""
        return None if self.model_labelled else self.attribute

    @property
    def verdict(self) -> tuple[str, ...] | None:
        """Where a document of the random sample belongs, if that is known."""
        return self.filed_under if self.draw and not self.draw.undecided else None

    def placed(self, concepts: tuple[str, ...], chosen: Chosen) -> "Judgement":
        draw = self.draw and replace(self.draw, undecided=False)
        return replace(self, concepts=concepts, draw=draw, chosen=chosen if self.chosen == "seed" else self.chosen)

    def with_attribute(self, attribute: str | None, *, from_seeds: bool = False) -> "Judgement":
        return replace(
            self, attribute=attribute, attribute_from_seeds=from_seeds, attribute_withdrawn=attribute is None
        )

    def example(self, given: Example | None = None) -> Example | None:
        """What the document teaches, where a file has `given` these labels for it. What was not said stays as given."""
        if given and self.model_labelled:
            return given
        base, origin = given or Example(self.id, self.title, self.text, values=self.values), self._origin(given)
        if origin is None or not (base.title or base.text):
            return None
        concepts = base.concepts if self.concepts is None else self.concepts
        attribute = self.attribute or (None if self.attribute_withdrawn else base.attribute)
        return replace(base, concepts=concepts, attribute=attribute, origin=origin, nowhere=self.concepts == ())

    def _origin(self, given: Example | None) -> Origin | None:
        """A document keeps its place in the random sample, or among a file's examples, whatever is said of it."""
        if self.model_labelled:
            return "model"
        if self.verdict is not None and not (given and given.origin == "calibration"):
            return "spot-check"
        if self.chosen in ("queue", "hand"):
            return "checked" if given and given.origin == "data" else "editor"
        if given:
            return "seed" if given.origin == "data" and self.chosen == "seed" else given.origin
        return "seed" if self.chosen == "seed" or self.attribute else None


def in_force(
    judgements: Iterable[Judgement], documents: Iterable[Document], names: Container[str]
) -> list[Judgement | None]:
    """Each document's judgement: that of its id and text, or else, since texts change, that of its id under any of
    the `names` of its index.
    """
    by_id = defaultdict(list)
    for judgement in judgements:
        by_id[judgement.id].append(judgement)

    def find(document: Document) -> Judgement | None:
        if not (candidates := by_id.get(document.id)):
            return None
        text = document.fingerprint
        own = (each for each in candidates if each.fingerprint == text or (each.index and each.index in names))
        return max(own, key=lambda e: (e.filed_under is not None, e.fingerprint == text, e.at), default=None)

    return list(map(find, documents))


class Overlay:
    """Judgements laid over the examples that files gave, which are by key. Those stay stored as they were read."""

    def __init__(self, given: Mapping[str, Example], judgements: Iterable[Judgement]) -> None:
        self._given = given
        self.judgements = sorted(judgements, key=lambda each: (not each.model_labelled, each.at, each.key))
        self._by_text = defaultdict(list)
        for judgement in self.judgements:
            self._by_text[judgement.fingerprint].append(judgement)
        self._by_id = {each.id: each for each in self.judgements}
        self.over = {key: found for key, each in given.items() if (found := self._find(each))} if self._by_id else {}

    def examples(self) -> Iterator[tuple[str, Example]]:
        """Every example with its key, also those that are left without a label."""
        for key, given in self._given.items():
            yield key, (self.over[key].example(given) or given) if key in self.over else given
        used = {judgement.key for judgement in self.over.values()}
        for judgement in self.judgements:
            if judgement.key not in used and (example := judgement.example()):
                yield example.key, example

    def _find(self, example: Example) -> Judgement | None:
        """A judgement of the same text, or of the same id if the file has mended the text since."""
        if same_text := self._by_text.get(example.document.fingerprint):
            return max(reversed(same_text), key=lambda each: (not each.model_labelled, each.id == example.id))
        same_id = self._by_id.get(example.id)
        return same_id if same_id and alike(same_id.document, example.document) else None
