"""What all tables share: rows of cells, under a header that may not be the first row."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice

from rubricator.formats.records import Location, Rejection

Cell = str | int | float | None
Known = Callable[[str], bool]
"""Says whether a column, given by its heading, is one that the reader is looking for."""

HEADER_ROWS = 50
_LEVEL = re.compile(r"(?:(?:category|cat)?(?:level|lvl|tier|l)|category|cat)(\d{1,2})(?:category|name|label)?")
_NAMED_LEVELS = {"maincategory": 0, "topcategory": 0, "category": 1, "subcategory": 2, "subsubcategory": 3}


@dataclass(frozen=True, slots=True)
class Row:
    cells: Sequence[str]
    location: Location

    def cell(self, column: int | None) -> str:
        return self.cells[column] if column is not None and column < len(self.cells) else ""


@dataclass(frozen=True, slots=True)
class Table:
    """Without a known column in its first rows, a table's header is its first row."""

    header: Row
    rows: Iterator[Row | Rejection]
    above: Sequence[Row] = ()

    @property
    def keys(self) -> list[str]:
        return [column_key(name) for name in self.header.cells]

    def column(self, *names: str) -> int | None:
        """The column with the first of these names that the header has."""
        keys = self.keys
        return next((keys.index(key) for key in map(column_key, names) if key in keys), None)

    def levels(self) -> list[int]:
        """The columns that each hold one level of a path, from the top down."""
        keys = self.keys
        numbered = sorted((int(match[1]), at) for at, key in enumerate(keys) if (match := _LEVEL.fullmatch(key)))
        named = sorted((_NAMED_LEVELS[key], at) for at, key in enumerate(keys) if key in _NAMED_LEVELS)
        return [at for _, at in max(numbered, named, key=len)]

    def describe(self) -> str:
        names = ", ".join(f'"{name[:30]}"' for name in [name for name in self.header.cells if name][:12])
        return f"its columns are {names}"


def column_key(name: str) -> str:
    """What is left of a column's name when letter case, spaces and punctuation do not count."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name[:200]).casefold())


def heading_words(name: str) -> list[str]:
    """The words of a heading, however they are joined: `post_title`, `postTitle` and `Post title` have the same."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", name[:200]))
    return re.findall(r"[^\W_]+", spaced.casefold())


def level_of(key: str) -> int | None:
    """The place from the top of a column that holds one level of a path."""
    return int(match[1]) if (match := _LEVEL.fullmatch(key)) else _NAMED_LEVELS.get(key)


def header_position(rows: Sequence[Sequence[str]], known: Known) -> int:
    """The first row to name two known columns. Failing that, the widest to name one: a title above it is narrower."""

    def likeness(position: int) -> tuple[int, int]:
        names = sum(map(known, set(rows[position])))
        return min(names, 2), sum(map(bool, rows[position])) if names == 1 else 0

    return max(range(len(rows)), key=likeness, default=0)


def _is_filled(cells: Sequence[str]) -> bool:
    """A table copied from a Markdown page may still have its code fence."""
    return any(cells) and not (len(cells) == 1 and re.fullmatch(r"```\w*", cells[0]))


def find_table(rows: Iterable[Row | Rejection], known: Known) -> Table | None:
    filled = (row for row in rows if isinstance(row, Rejection) or _is_filled(row.cells))
    first = list(islice(filled, HEADER_ROWS))
    readable = [row for row in first if isinstance(row, Row)]
    if not readable:
        return None
    header = readable[header_position([row.cells for row in readable], known)]
    below = chain(first[first.index(header) + 1 :], filled)
    # Exports that were joined end to end repeat their header.
    others = (row for row in below if isinstance(row, Rejection) or row.cells != header.cells)
    return Table(header, others, readable[: readable.index(header)])
