"""The syntax tree of a pattern."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from rubricator.core.values import Scale
from rubricator.errors import InputError

Part = Literal["title", "text"]
PARTS: tuple[Part, ...] = ("title", "text")


class RuleError(InputError):
    """A pattern that cannot be used. `position` counts characters from 0."""

    def __init__(self, position: int, reason: str) -> None:
        super().__init__(f"the pattern is wrong at character {position + 1}: {reason}")
        self.position = position
        self.reason = reason


@dataclass(frozen=True, slots=True)
class Phrase:
    """One word, or several in a row."""

    text: str


@dataclass(frozen=True, slots=True)
class Near:
    """Words in any order, with at most `gap` others among them."""

    text: str
    gap: int


@dataclass(frozen=True, slots=True)
class Prefix:
    text: str


@dataclass(frozen=True, slots=True)
class Regex:
    text: str


@dataclass(frozen=True, slots=True)
class Between:
    """A whole value, from `low` up to but without `high`."""

    scale: Scale
    low: float | str
    high: float | str


Sought = Phrase | Near | Prefix | Regex | Between


@dataclass(frozen=True, slots=True)
class Leaf:
    """Something to look for, in the field at a `path`, or else in one `part` of the document or in both."""

    sought: Sought
    part: Part | None = None
    path: str | None = None


@dataclass(frozen=True, slots=True)
class AnyOf:
    wanted: tuple["Expression", ...]


@dataclass(frozen=True, slots=True)
class AllOf:
    wanted: tuple["Expression", ...]
    unwanted: tuple["Expression", ...] = ()


Expression = Leaf | AnyOf | AllOf
"""None of them holds for a document without any of its leaves, so only documents with a hit need a look."""


def wanted_leaves(expression: Expression) -> Iterator[Leaf]:
    if isinstance(expression, Leaf):
        yield expression
    else:
        for part in expression.wanted:
            yield from wanted_leaves(part)


def leaves(expression: Expression) -> Iterator[Leaf]:
    """The unwanted ones too."""
    if isinstance(expression, Leaf):
        yield expression
    else:
        for part in expression.wanted + (expression.unwanted if isinstance(expression, AllOf) else ()):
            yield from leaves(part)
