"""What editors declare besides concepts and examples."""

from dataclasses import dataclass
from typing import Literal

from rubricator.core.documents import digest

TargetKind = Literal["concept", "attribute"]
Effect = Literal["for", "against", "always", "never"]


@dataclass(frozen=True, slots=True)
class Rule:
    """A pattern that speaks for or against a concept (by id) or an attribute (by name)."""

    kind: TargetKind
    target: str
    pattern: str
    effect: Effect = "for"
    comment: str = ""

    @property
    def id(self) -> str:
        return digest(self.kind, self.target, self.pattern)

    @property
    def supports(self) -> bool:
        """Whether it speaks for its target rather than against it."""
        return self.effect in ("for", "always")


@dataclass(frozen=True, slots=True)
class Group:
    """An α-group's own facts; concepts join it through their `group`. Without `attributes` it has its seeds'."""

    name: str
    attributes: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Cues:
    """An editor's changes to the words by which a question asks for an attribute."""

    attribute: str
    added: tuple[str, ...] = ()
    removed: tuple[str, ...] = ()
