"""What editors declare about attributes: α-groups, and the cues by which questions ask for them."""

from dataclasses import dataclass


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
