"""All that training reads."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from rubricator.core.documents import Document, Example
from rubricator.core.encoder import Encoder
from rubricator.core.rules.rule import Rule
from rubricator.core.settings import Settings
from rubricator.core.taxonomy import Taxonomy
from rubricator.core.taxonomy.attributes import Group

Progress = Callable[[str], None]
"""Told the name of each step as it begins."""


def silent(step: str) -> None:
    """The progress of a caller that shows none."""


@dataclass(frozen=True, slots=True)
class TrainingSet:
    """Examples and rules name only concepts of the taxonomy, and come in a fixed order."""

    taxonomy: Taxonomy
    examples: Sequence[Example] = ()
    rules: Sequence[Rule] = ()
    groups: Sequence[Group] = ()
    settings: Settings = field(default_factory=Settings)
    encoder: Encoder | None = None
    unlabelled: Sequence[Document] = ()
