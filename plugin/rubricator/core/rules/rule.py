"""A rule, as an editor declares it."""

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
