"""The log of attributes' renamings. Each model records those in force when it was trained."""

from dataclasses import dataclass

from rubricator.store.collection import Kind


@dataclass(frozen=True, slots=True)
class Renaming:
    """`number` gives the order. Where the `new` name was taken, two attributes were `merged`."""

    id: str
    number: int
    old: str
    new: str
    merged: bool


RENAMINGS = Kind("renamings", Renaming, lambda renaming: renaming.id)
