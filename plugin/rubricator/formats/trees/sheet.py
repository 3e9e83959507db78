"""A table of concepts, held by column."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest

from rubricator.formats.grid import Row
from rubricator.formats.records import Location

_CODE = re.compile(r"<?(\w+://|urn:)\S+|\w+:\S*\d\S*|(?!.*[^\W\dA-Z_]{4})\S*\d\S*|[A-Z]{1,3}")
_EXPORTED = {"id", "label", "parents", "path", "annotations"}


def is_code(cell: str) -> bool:
    """Whether a cell looks like an id, a notation or a URI rather than like a label."""
    return len(cell) < 300 and _CODE.fullmatch(cell) is not None


@dataclass(frozen=True, eq=False)
class Column:
    """One without a heading is named by its place, as in "column 2"."""

    name: str
    cells: Sequence[str]

    @cached_property
    def filled(self) -> list[str]:
        return list(filter(None, self.cells))

    @cached_property
    def values(self) -> set[str]:
        return set(self.filled)

    @cached_property
    def holds_codes(self) -> bool:
        codes = list(filter(is_code, self.filled))
        return len(codes) >= 0.8 * len(self.filled) and not all(code.isalpha() for code in codes)

    @cached_property
    def holds_labels(self) -> bool:
        return bool(self.filled) and not self.holds_codes and sum(map(len, self.filled)) < 100 * len(self.filled)

    @property
    def is_key(self) -> bool:
        """Whether it tells nearly all rows apart."""
        return len(self.values) >= 0.8 * len(self.filled) and 2 * len(self.filled) > len(self.cells)


@dataclass(frozen=True, slots=True)
class Sheet:
    """`nesting` gives the row that each row stands inside, where the file is nested or indented."""

    columns: Sequence[Column]
    locations: Sequence[Location]
    nesting: Sequence[int | None] = ()
    is_export: bool = False
    """Our own export says exactly what it means."""

    @classmethod
    def of(cls, headings: Sequence[str], rows: Sequence[Row], nesting: Sequence[int | None] = ()) -> "Sheet":
        columns = zip_longest(headings, zip_longest(*(row.cells for row in rows), fillvalue=""), fillvalue="")
        is_export = set(headings) >= _EXPORTED
        named = [
            Column(
                " ".join(heading.split()) or f"column {at}",
                (cells if is_export else _whole_numbers(cells)) or [""] * len(rows),
            )
            for at, (heading, cells) in enumerate(columns, 1)
        ]
        return cls(named, [row.location for row in rows], nesting, is_export)

    def describe(self) -> str:
        return "its columns are " + ", ".join(f'"{column.name[:30]}"' for column in self.columns[:12])


def _whole_numbers(cells: Sequence[str]) -> Sequence[str]:
    """A data frame writes 15 as 15.0 in a column that has gaps, as a column of parents does."""
    are_floats = all(re.fullmatch(r"-?\d+\.0", cell) for cell in filter(None, cells))
    return [cell.removesuffix(".0") for cell in cells] if are_floats else cells
